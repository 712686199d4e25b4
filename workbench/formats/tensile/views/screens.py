"""The tabs of Tensile's kinds."""

from workbench.core.summary import Tone
from workbench.formats.tensile.views.library import LibraryGrid, LibraryLookup
from workbench.formats.tensile.views.logic import LogicGrid, LogicLookup, SizeDetail
from workbench.formats.tensile.views.overrides import EntryDetail, OverridesLookup, ValidatorDetail, VerifyView
from workbench.formats.tensile.views.shards import ShardsView, TreeView
from workbench.formats.tensile.views.solution import SOLUTION_CARDS, ChangeDetail
from workbench.views.base import Screen, Tab
from workbench.views.browse import BrowseView
from workbench.views.compare import CompareView, make_compare_tab
from workbench.views.coverage import COVERAGE
from workbench.views.explore.view import EXPLORE
from workbench.views.lookup import LookupView
from workbench.views.parts.look import Look, split_by_entries
from workbench.views.state import State

_SIZES_LOOK = Look(
    headings={"depth_u": "depth", "before_tile": "tile before", "after_tile": "tile after", "perf_ratio": "Δ perf"},
    missing={"perf": "not recorded"},
    tones={
        "state": {"loaded": "good", "missing": "bad", "unreadable": "bad"},
    },
)


_STATUSES: dict[str, Tone] = {"ok": "good", "hidden": "warn", "unchecked": "plain"}
_STATUSES |= dict.fromkeys(("stale", "unfit", "other-gpu"), "bad")


def _build_overrides_look(state: State) -> Look:
    documents = [file.document for file in (state.file, *state.peers)]
    return Look(
        split_problems=split_by_entries(*(own.select_columns(["problem", *own.problem_columns]) for own in documents)),
        minor=("operator", "lda", "ldb", "ldc", "a_type", "b_type", "c_type", "compute_type"),
        headings={"transposes": "AB", "dtype": "type", "effective_index": "runs"},
        texts=dict.fromkeys(("winner", "kernel"), lambda winner: winner.removeprefix("Gemm_")),
        tones={"status": _STATUSES},
        swatches={"winner": state.palette.learn(state.document.table()["winner"])},
    )


_COMPARE = make_compare_tab(lambda state: CompareView(state, ChangeDetail, details_first=True))
_LIBRARY_TABS = (
    Tab("Shards", ShardsView),
    _COMPARE,
    Tab("Grid", LibraryGrid),
    EXPLORE,
    Tab("Solutions", lambda state: BrowseView(state, {"solutions": SOLUTION_CARDS}, ["solutions"])),
    Tab("Tree", TreeView),
    Tab("Look up", LibraryLookup),
    COVERAGE,
)
_LOGIC_TABS = (
    Tab("Sizes", lambda state: BrowseView(state, {"sizes": {"Details": SizeDetail}, "solutions": SOLUTION_CARDS})),
    _COMPARE,
    Tab("Grid", LogicGrid, has_content=lambda state: state.document.entries.height),
    EXPLORE,
    Tab("Look up", LogicLookup),
    COVERAGE,
)
_OVERRIDES_TABS = (
    Tab(
        "Entries",
        lambda state: BrowseView(
            state, {"entries": {"Details": EntryDetail}, "validators": {"Details": ValidatorDetail}}
        ),
    ),
    make_compare_tab(),
    EXPLORE,
    Tab("Look up", OverridesLookup),
    COVERAGE,
    Tab("Library", VerifyView, has_content=lambda _: False, action="Check against a built library…"),
)
SCREENS = {
    "tensile-logic-tree": Screen(
        (Tab("Files", BrowseView), Tab("Look up", LookupView), COVERAGE), checks_eagerly=False
    ),
    "tensile-library": Screen(_LIBRARY_TABS, lambda _: _SIZES_LOOK, checks_eagerly=False),
    "tensile-logic": Screen(_LOGIC_TABS, lambda _: _SIZES_LOOK),
    "gemm-overrides": Screen(_OVERRIDES_TABS, _build_overrides_look),
}
