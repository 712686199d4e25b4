"""The tabs of a solution map."""

from workbench.formats.rocfft.document import SolutionMap
from workbench.formats.rocfft.plots.charts import list_overview_charts
from workbench.formats.rocfft.views.copying import CopyView
from workbench.formats.rocfft.views.details import ChangeDetail, KernelDetail, NodeDetail, RootDetail
from workbench.formats.rocfft.views.lookup import PlanLookup
from workbench.views.base import Screen, Tab, require_peers
from workbench.views.browse import BrowseView
from workbench.views.charts import ChartsView
from workbench.views.compare import CompareView
from workbench.views.coverage import COVERAGE
from workbench.views.parts.layout import add_classes
from workbench.views.parts.table import Look

_DETAILS = {"roots": RootDetail, "nodes": NodeDetail, "kernels": KernelDetail}
_TYPES = {
    "SOL_DUMMY": "dummy",
    "SOL_BUILTIN_KERNEL": "built-in",
    "SOL_KERNEL_ONLY": "kernel",
    "SOL_LEAF_NODE": "leaf",
    "SOL_INTERNAL_NODE": "internal",
}
_LOOK = Look(
    headings={"root_count": "used by"},
    texts={"type": _TYPES.__getitem__},
)

SCREEN = Screen(
    (
        Tab("Plans", lambda state: BrowseView(state, _DETAILS)),
        Tab(
            "Compare", lambda state: add_classes(CompareView(state, ChangeDetail, details_first=True), "wb-fft-compare")
        ),
        Tab(
            "Overview",
            lambda state: ChartsView(
                state, ["problem", "launches"], lambda s: list_overview_charts(s.get_plotted(SolutionMap))
            ),
        ),
        Tab("Look up", PlanLookup),
        COVERAGE,
        Tab("Copy roots", CopyView, require_peers(1, "No other map", "Open the map that has the roots to copy.")),
    ),
    look=lambda _: _LOOK,
)
