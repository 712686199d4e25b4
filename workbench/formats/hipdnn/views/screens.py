"""The tabs of a hipDNN config."""

from workbench.formats.hipdnn.document import Config
from workbench.formats.hipdnn.problem_columns import NAMES
from workbench.formats.hipdnn.views.change import ChangeDetail
from workbench.formats.hipdnn.views.entry import list_cards
from workbench.formats.hipdnn.views.lookup import ConfigLookup
from workbench.formats.hipdnn.views.what_if import ConfigWhatIf, ask_for_timings
from workbench.problems.tensors import drop_strides
from workbench.views.base import Screen, Tab
from workbench.views.browse import BrowseView
from workbench.views.compare import CompareView, make_compare_tab
from workbench.views.coverage import COVERAGE
from workbench.views.explore.view import EXPLORE
from workbench.views.parts.look import Look
from workbench.views.state import State

_COLUMNS = {"entries": ("problem", "index", "engine", "min_time_ms")}


def _look(state: State) -> Look:
    palette = state.palette
    for file in (state.file, *state.peers):
        palette.learn(file.document.table()["engine"])
    return Look(
        headings={
            **{name: name.removesuffix("_shape") for name in NAMES if name.endswith("_shape")},
            "index": "#",
            "min_time_ms": "min time",
            "workspace_size": "workspace",
            "shares_key": "shared",
            "before_engine": "before",
            "after_engine": "after",
        },
        texts={"op": lambda op: op.removeprefix("conv_")},
        label_problem=drop_strides,
        swatches=dict.fromkeys(
            ("engine", "kernel", "engine_name", "new_engine", "before_engine", "after_engine"), palette
        ),
    )


def _has_candidates(state: State) -> bool:
    return "candidates" in state.document.table_names


_TABS = (
    Tab(
        "Entries",
        lambda state: BrowseView(state, {"entries": list_cards(state.get_document(Config))}, ["entries"], _COLUMNS),
    ),
    make_compare_tab(lambda state: CompareView(state, ChangeDetail)),
    EXPLORE,
    Tab("Look up", ConfigLookup),
    COVERAGE,
    Tab(
        "What if",
        ConfigWhatIf,
        lambda state: None if _has_candidates(state) else ask_for_timings,
        _has_candidates,
        "Pick the winners by other rules…",
    ),
)
SCREEN = Screen(_TABS, _look)
