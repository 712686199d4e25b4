"""How rocSPARSE reports plug into the workbench."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from workbench.core.diff import Diff, DiffOptions
from workbench.formats import Format
from workbench.formats.rocsparse.diff import ReportDiff
from workbench.formats.rocsparse.document import SparseReport

if TYPE_CHECKING:
    from workbench.plots.chart import Chart
    from workbench.plots.theme import Palette
    from workbench.views.base import Screen


class Rocsparse(Format[SparseReport]):
    document = SparseReport

    def compare(self, before: SparseReport, after: SparseReport, options: DiffOptions) -> ReportDiff:
        return ReportDiff(before, after, options)

    def charts(self, subject: SparseReport | Diff[SparseReport], palette: "Palette") -> Sequence["Chart"]:
        from workbench.formats.rocsparse.plots.charts import diff_charts, document_charts

        return diff_charts(subject, palette) if isinstance(subject, Diff) else document_charts(subject, palette)

    def screen(self) -> "Screen":
        from workbench.formats.rocsparse.views.screens import SCREEN

        return SCREEN
