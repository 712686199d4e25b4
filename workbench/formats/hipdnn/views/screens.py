"""The tabs of a hipDNN config."""

from workbench.formats.hipdnn.views.change import ChangeDetail
from workbench.formats.hipdnn.views.entry import EntryDetail
from workbench.formats.hipdnn.views.lookup import ConfigLookup
from workbench.formats.hipdnn.views.what_if import ConfigWhatIf, ask_for_timings
from workbench.problems.tensors import drop_strides
from workbench.views.base import Screen, Tab
from workbench.views.browse import BrowseView
from workbench.views.charts import ChartsView
from workbench.views.compare import CompareView
from workbench.views.coverage import COVERAGE
from workbench.views.parts.table import Look
from workbench.views.state import State


def _look(state: State) -> Look:
    palette = state.palette
    for file in (state.file, *state.peers):
        palette.learn(file.document.table()["engine"])
    return Look(
        headings={
            "index": "#",
            "min_time_ms": "min time",
            "workspace_size": "needs",
            "shares_key": "shared",
            "before_engine": "before",
            "after_engine": "after",
        },
        texts={"problem": drop_strides, "change": lambda change: change.replace("unchanged", "same engine")},
        swatches=dict.fromkeys(("engine", "engine_name", "new_engine", "before_engine", "after_engine"), palette),
    )


_TABS = (
    Tab("Entries", lambda state: BrowseView(state, {"entries": EntryDetail}, ["entries"])),
    Tab("Compare", lambda state: CompareView(state, ChangeDetail)),
    Tab("Timings", lambda state: ChartsView(state, ["problem", "engine", "min_time_ms"])),
    Tab("Look up", ConfigLookup),
    COVERAGE,
    Tab("What if", ConfigWhatIf, lambda state: None if "candidates" in state.document.table_names else ask_for_timings),
)
SCREEN = Screen(_TABS, _look)
