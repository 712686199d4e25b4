"""How the three Tensile kinds plug into the workbench."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from workbench.core.diff import Diff
from workbench.core.document import D
from workbench.formats import Format
from workbench.formats.tensile.library import read as library
from workbench.formats.tensile.library.choices import LibraryChoices
from workbench.formats.tensile.library.diff import LibraryDiff
from workbench.formats.tensile.library.document import Library
from workbench.formats.tensile.library.encoding import is_library
from workbench.formats.tensile.logic import document as logic
from workbench.formats.tensile.logic.choices import LogicChoices
from workbench.formats.tensile.logic.diff import LogicDiff
from workbench.formats.tensile.logic.read import is_logic
from workbench.formats.tensile.logic.siblings import siblings
from workbench.formats.tensile.overrides import document as overrides
from workbench.formats.tensile.overrides.choices import OverrideChoices
from workbench.formats.tensile.overrides.diff import OverridesDiff
from workbench.formats.tensile.overrides.read import is_overrides

if TYPE_CHECKING:
    from workbench.plots.chart import Chart
    from workbench.plots.theme import Palette
    from workbench.views.base import Screen


class _Tensile(Format[D]):
    def charts(self, subject: D | Diff[D], palette: "Palette") -> Sequence["Chart"]:
        from workbench.formats.tensile.plots.charts import diff_charts, document_charts

        return diff_charts(subject, palette) if isinstance(subject, Diff) else document_charts(subject, palette)

    def screen(self) -> "Screen":
        from workbench.formats.tensile.views.screens import SCREENS

        return SCREENS[self.document.kind]


class LibraryFormat(_Tensile[Library]):
    document, choices, diff = Library, LibraryChoices, LibraryDiff
    recognises, read = staticmethod(is_library), staticmethod(library.read)
    read_folder, bundles = staticmethod(library.read_folder), staticmethod(library.bundles)


class LogicFormat(_Tensile[logic.Logic]):
    document, choices, diff = logic.Logic, LogicChoices, LogicDiff
    recognises, read = staticmethod(is_logic), staticmethod(logic.read)
    siblings = staticmethod(siblings)


class OverridesFormat(_Tensile[overrides.Overrides]):
    document, choices, diff = overrides.Overrides, OverrideChoices, OverridesDiff
    recognises, read = staticmethod(is_overrides), staticmethod(overrides.read)
