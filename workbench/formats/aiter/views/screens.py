"""The tabs of a table, and of a folder of them."""

from functools import partial

from workbench.formats.aiter import columns
from workbench.formats.aiter.names import (
    find_common_words,
    shorten_family,
    shorten_kernel,
    shorten_problem,
    shorten_type,
)
from workbench.formats.aiter.views.entry import ChangeDetail, EntryDetail
from workbench.formats.aiter.views.lookup import TunedLookup
from workbench.views.base import Screen, Tab
from workbench.views.browse import BrowseView
from workbench.views.compare import CompareView, make_compare_tab
from workbench.views.coverage import COVERAGE
from workbench.views.explore.view import EXPLORE
from workbench.views.parts.look import Look
from workbench.views.state import State

_HEADINGS = {"cu_num": "CUs", "backend": "back end", "winner": "kernel", "tflops": "TFLOPS", "act_type": "act"}
_HEADINGS |= {"q_dtype_a": "a", "q_dtype_w": "w", "q_type": "quant", "doweight_stage1": "doweight", "use_g1u1": "g1u1"}
_HEADINGS |= {columns.TAG: "tag"}
_COLUMNS = ("problem", "backend", "tile", "time_ms")


def _look(state: State) -> Look:
    entries = state.document.entries
    return Look(
        headings=_HEADINGS,
        texts={
            "family": shorten_family,
            **dict.fromkeys(("winner", "kernel"), shorten_kernel),
            **dict.fromkeys(columns.TYPES, shorten_type),
        },
        missing={"time_ms": "none"},
        swatches={"backend": state.palette.learn(entries["backend"])},
        label_problem=partial(shorten_problem, common=find_common_words(entries["problem"])),
    )


_TABS = (
    Tab(
        "Entries", lambda state: BrowseView(state, {"entries": {"Details": EntryDetail}}, columns={"entries": _COLUMNS})
    ),
    make_compare_tab(lambda state: CompareView(state, ChangeDetail)),
    EXPLORE,
    Tab("Look up", TunedLookup),
    COVERAGE,
)
SCREEN = Screen(_TABS, _look)
