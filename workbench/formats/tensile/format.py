from workbench.core.format import Format
from workbench.formats.tensile.library import read as library
from workbench.formats.tensile.library.diff import LibraryDiff
from workbench.formats.tensile.library.document import Library
from workbench.formats.tensile.library.encoding import is_library
from workbench.formats.tensile.logic import document as logic
from workbench.formats.tensile.logic.diff import LogicDiff
from workbench.formats.tensile.logic.merge import merge as merge_logic
from workbench.formats.tensile.logic.read import is_logic
from workbench.formats.tensile.overrides import document as overrides
from workbench.formats.tensile.overrides.diff import OverridesDiff
from workbench.formats.tensile.overrides.merge import merge as merge_overrides
from workbench.formats.tensile.overrides.read import is_overrides

_POLICIES = ("refuse", "ours", "theirs", "faster")

FORMATS: tuple[Format, ...] = (
    Format(
        kind=Library.kind, recognises=is_library, read=library.read, read_folder=library.read_folder, diff=LibraryDiff
    ),
    Format(
        kind=logic.Logic.kind,
        recognises=is_logic,
        read=logic.read,
        diff=LogicDiff,
        merge=merge_logic,
        merge_policies=_POLICIES,
    ),
    Format(
        kind=overrides.Overrides.kind,
        recognises=is_overrides,
        read=overrides.read,
        diff=OverridesDiff,
        merge=merge_overrides,
        merge_policies=_POLICIES,
    ),
)
