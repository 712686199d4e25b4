"""The tabs of a reproducibility report."""

from workbench.formats.rocsparse.views.details import LOOK, ChangeDetail, ResultDetail
from workbench.formats.rocsparse.views.overview import OverviewView
from workbench.views.base import Screen, Tab
from workbench.views.browse import BrowseView
from workbench.views.compare import CompareView, make_compare_tab

SCREEN = Screen(
    (
        Tab("Overview", OverviewView),
        Tab("Tables", lambda state: BrowseView(state, {"tests": {"Details": ResultDetail}})),
        make_compare_tab(lambda state: CompareView(state, ChangeDetail)),
    ),
    look=lambda _: LOOK,
)
