"""The tabs of a table, and of a folder of them."""

from functools import partial

from workbench.formats.aiter.plots.names import find_common_words, shorten_family, shorten_kernel, shorten_problem
from workbench.formats.aiter.views.entry import ChangeDetail, EntryDetail
from workbench.formats.aiter.views.lookup import TunedLookup
from workbench.formats.aiter.views.timings import TimingsView
from workbench.views.base import Screen, Tab
from workbench.views.browse import BrowseView
from workbench.views.compare import CompareView
from workbench.views.coverage import COVERAGE
from workbench.views.parts.table import Look
from workbench.views.state import State


def _look(state: State) -> Look:
    entries = state.document.table()
    shorter = partial(shorten_problem, common=find_common_words(entries["problem"]))
    return Look(
        headings={"cu_num": "CUs", "backend": "back end", "winner": "kernel", "tflops": "TFLOPS"},
        texts={"problem": shorter, "family": shorten_family, "winner": shorten_kernel},
        missing={"time_ms": "none"},
        swatches={"backend": state.palette.learn(entries["backend"])},
    )


_TABS = (
    Tab("Entries", lambda state: BrowseView(state, {"entries": EntryDetail})),
    Tab("Compare", lambda state: CompareView(state, ChangeDetail)),
    Tab("Timings", TimingsView),
    Tab("Look up", TunedLookup),
    COVERAGE,
)
SCREEN = Screen(_TABS, _look)
