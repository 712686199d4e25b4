"""How timings plug into the workbench."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from workbench.core.diff import Diff
from workbench.formats import Format
from workbench.formats.timings.diff import BestCandidates, TimingsDiff
from workbench.formats.timings.document import Timings

if TYPE_CHECKING:
    from workbench.plots.chart import Chart
    from workbench.plots.theme import Palette
    from workbench.views.base import Screen


class TimingsFormat(Format[Timings]):
    document = Timings
    choices = BestCandidates
    diff = TimingsDiff

    def charts(self, subject: Timings | Diff[Timings], palette: "Palette") -> Sequence["Chart"]:
        from workbench.formats.timings.plots.charts import diff_charts, document_charts

        return diff_charts(subject, palette) if isinstance(subject, Diff) else document_charts(subject, palette)

    def screen(self) -> "Screen":
        from workbench.formats.timings.views.screens import SCREEN

        return SCREEN
