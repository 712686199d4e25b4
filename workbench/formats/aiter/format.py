"""How AITER's tables plug into the workbench."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from workbench.core.diff import Diff
from workbench.core.lookup import Lookup
from workbench.formats import Format
from workbench.formats.aiter import folder, neighbours
from workbench.formats.aiter.answers import TunedAnswers
from workbench.formats.aiter.choices import TunedChoices
from workbench.formats.aiter.diff import TunedDiff
from workbench.formats.aiter.document import TunedTable

if TYPE_CHECKING:
    from workbench.plots.chart import Chart
    from workbench.plots.theme import Palette
    from workbench.views.base import Screen


class Aiter(Format[TunedTable]):
    document, choices, diff = TunedTable, TunedChoices, TunedDiff
    read_folder = staticmethod(folder.read_folder)
    siblings, joined = staticmethod(neighbours.siblings), staticmethod(folder.joined)
    read_list, clashes = staticmethod(folder.read_list), staticmethod(folder.clashes)

    notation = TunedAnswers.notation

    def lookup(self, document: TunedTable, /) -> Lookup:
        return TunedAnswers(TunedChoices(document))

    def still_reads(self, old_path: str, new_path: str, /) -> bool:
        return neighbours.still_reads(old_path, new_path)

    def charts(self, subject: TunedTable | Diff[TunedTable], palette: "Palette") -> Sequence["Chart"]:
        from workbench.formats.aiter.plots.charts import diff_charts, document_charts

        return diff_charts(subject) if isinstance(subject, Diff) else document_charts(subject, palette)

    def screen(self) -> "Screen":
        from workbench.formats.aiter.views.screens import SCREEN

        return SCREEN
