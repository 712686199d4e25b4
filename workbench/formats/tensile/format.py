"""How Tensile's kinds plug into the workbench."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from workbench.core.diff import Diff
from workbench.core.document import D
from workbench.core.lookup import Lookup
from workbench.formats import Format
from workbench.formats.tensile.library import read as library
from workbench.formats.tensile.library.answers import LibraryAnswers
from workbench.formats.tensile.library.choices import LibraryChoices
from workbench.formats.tensile.library.diff import LibraryDiff
from workbench.formats.tensile.library.document import Library
from workbench.formats.tensile.logic import document as logic
from workbench.formats.tensile.logic.answers import LogicAnswers
from workbench.formats.tensile.logic.choices import LogicChoices
from workbench.formats.tensile.logic.diff import LogicDiff
from workbench.formats.tensile.logic.siblings import siblings
from workbench.formats.tensile.logic.tree import LogicTree, gathered
from workbench.formats.tensile.notation import GEMMS
from workbench.formats.tensile.overrides import document as overrides
from workbench.formats.tensile.overrides.answers import OverrideAnswers
from workbench.formats.tensile.overrides.choices import OverrideChoices
from workbench.formats.tensile.overrides.diff import OverridesDiff

if TYPE_CHECKING:
    from workbench.plots.chart import Chart
    from workbench.plots.theme import Palette
    from workbench.views.base import Screen


class _Tensile(Format[D]):
    notation = GEMMS

    def charts(self, subject: D | Diff[D], palette: "Palette") -> Sequence["Chart"]:
        from workbench.formats.tensile.plots.charts import diff_charts, document_charts

        return diff_charts(subject, palette) if isinstance(subject, Diff) else document_charts(subject, palette)

    def screen(self) -> "Screen":
        from workbench.formats.tensile.views.screens import SCREENS

        return SCREENS[self.document.kind]


class LibraryFormat(_Tensile[Library]):
    document, choices, diff = Library, LibraryChoices, LibraryDiff
    read_folder, bundles = staticmethod(library.read_folder), staticmethod(library.bundles)
    lookup = staticmethod(LibraryAnswers)


class LogicFormat(_Tensile[logic.Logic]):
    document, choices, diff = logic.Logic, LogicChoices, LogicDiff
    siblings, lookup = staticmethod(siblings), staticmethod(LogicAnswers)

    def still_reads(self, old_path: str, new_path: str, /) -> bool:
        """The build takes every `.yaml` that is not in a folder called Experimental."""
        was, now = (path.endswith(".yaml") and "Experimental" not in path.split("/") for path in (old_path, new_path))
        return now or not was

    def scope_columns(self, document: logic.Logic, /) -> Mapping[str, str]:
        header = document.contents.header
        return {"arch": header.arch, "gpu": header.gpu, "problem_type": header.label.rpartition(" on ")[0]}


class LogicTreeFormat(_Tensile[LogicTree]):
    """No file is one, and two are compared as folders."""

    document, gathered, lookup = LogicTree, staticmethod(gathered), staticmethod(LogicAnswers)

    def charts(self, subject: object, palette: "Palette") -> Sequence["Chart"]:
        return ()


class OverridesFormat(_Tensile[overrides.Overrides]):
    document, choices, diff = overrides.Overrides, OverrideChoices, OverridesDiff

    def lookup(self, document: overrides.Overrides, /) -> Lookup:
        return OverrideAnswers(OverrideChoices(document))
