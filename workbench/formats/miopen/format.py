"""How find-dbs plug into the workbench."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from workbench.core.diff import Diff
from workbench.core.lookup import Lookup
from workbench.formats import Format
from workbench.formats.miopen.answers import FindAnswers
from workbench.formats.miopen.choices import FindChoices
from workbench.formats.miopen.diff import FindDiff
from workbench.formats.miopen.document import FindDb
from workbench.formats.miopen.naming import read_as

if TYPE_CHECKING:
    from workbench.plots.chart import Chart
    from workbench.plots.theme import Palette
    from workbench.views.base import Screen


class Miopen(Format[FindDb]):
    document, choices, diff = FindDb, FindChoices, FindDiff

    notation = FindAnswers.notation

    def lookup(self, document: FindDb, /) -> Lookup:
        return FindAnswers(FindChoices(document))

    def still_reads(self, old_path: str, new_path: str, /) -> bool:
        return read_as(old_path) in (None, read_as(new_path))

    def charts(self, subject: FindDb | Diff[FindDb], palette: "Palette") -> Sequence["Chart"]:
        from workbench.formats.miopen.plots.charts import document_charts

        return super().charts(subject, palette) if isinstance(subject, Diff) else document_charts(subject, palette)

    def screen(self) -> "Screen":
        from workbench.formats.miopen.views.screens import SCREEN

        return SCREEN
