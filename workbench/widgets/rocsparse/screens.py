"""The tabs of a reproducibility report."""

from workbench.widgets.rocsparse.details import LOOK, ChangeDetail, ResultDetail
from workbench.widgets.rocsparse.overview import OverviewView
from workbench.widgets.views.base import Screen, Tab
from workbench.widgets.views.browse import BrowseView
from workbench.widgets.views.compare import CompareView

SCREENS = {
    "rocsparse": Screen(
        (
            Tab("Overview", OverviewView),
            Tab("Tables", lambda state: BrowseView(state, {"tests": ResultDetail})),
            Tab("Compare", lambda state: CompareView(state, ChangeDetail)),
        ),
        look=lambda _: LOOK,
    )
}
