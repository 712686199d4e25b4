"""How rocFFT solution maps plug into the workbench."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from workbench.core.diff import Diff
from workbench.core.lookup import Lookup
from workbench.formats import Format
from workbench.formats.rocfft.answers import PlanAnswers
from workbench.formats.rocfft.choices import MapChoices
from workbench.formats.rocfft.diff import MapDiff
from workbench.formats.rocfft.document import SolutionMap

if TYPE_CHECKING:
    from workbench.plots.chart import Chart
    from workbench.plots.theme import Palette
    from workbench.views.base import Screen


class Rocfft(Format[SolutionMap]):
    document = SolutionMap
    choices = MapChoices
    diff = MapDiff

    notation = PlanAnswers.notation

    def lookup(self, document: SolutionMap, /) -> Lookup:
        return PlanAnswers(MapChoices(document))

    def still_reads(self, old_path: str, new_path: str, /) -> bool:
        """From a folder, rocFFT reads the map that is named for its GPU."""
        old, new = (path.rpartition("/")[2] for path in (old_path, new_path))
        return old == new or not old.endswith("_rocfft_solution_map.dat")

    def charts(self, subject: SolutionMap | Diff[SolutionMap], palette: "Palette") -> Sequence["Chart"]:
        from workbench.formats.rocfft.plots.charts import diff_charts, document_charts

        return diff_charts(subject, palette) if isinstance(subject, Diff) else document_charts(subject, palette)

    def screen(self) -> "Screen":
        from workbench.formats.rocfft.views.screens import SCREEN

        return SCREEN
