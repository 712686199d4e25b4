"""The tabs of a find-db."""

from workbench.formats.miopen.document import FindDb
from workbench.formats.miopen.naming import shorten_solver
from workbench.formats.miopen.views.candidates import describe_shape
from workbench.formats.miopen.views.entry import ChangeDetail, EntryDetail, WorkspaceCard
from workbench.formats.miopen.views.lookup import FindLookup
from workbench.formats.miopen.views.what_if import FindWhatIf
from workbench.problems.convolution_keys import split_keys
from workbench.views.base import Cards, Screen, Tab
from workbench.views.browse import BrowseView
from workbench.views.candidates import CandidateCard
from workbench.views.compare import CompareView, make_compare_tab
from workbench.views.coverage import COVERAGE
from workbench.views.explore.view import EXPLORE
from workbench.views.parts.look import Look
from workbench.views.state import State

_SOLVERS: tuple[str, ...] = ("winner", "engine", "new_engine", "user_winner", "system_winner", "kernel", "runner_up")
_SOLVERS += ("before_winner", "after_winner")
_CARDS: dict[str, Cards] = {
    "entries": {"Details": EntryDetail, "Workspace": WorkspaceCard},
    "candidates": {"Details": CandidateCard},
}
_COLUMNS = {"entries": ("problem", "winner", "time_ms"), "candidates": ("problem", "engine", "time_ms", "slowdown")}
_HEADINGS = {"engine": "solver", "new_engine": "new solver", "median_slowdown": "median", "slowdown": "vs best"}
_HEADINGS |= {"direction": "dir", "dtype": "type", "system_winner": "hides"}
_DIRECTIONS = {"F": "fwd", "B": "bwd", "W": "wrw"}


def _look(state: State) -> Look:
    palette = state.palette.learn(state.get_document(FindDb).content.entries["winner"])
    return Look(
        headings=_HEADINGS,
        texts={
            "direction": lambda letter: _DIRECTIONS.get(letter, letter),
            "what_changed": shorten_solver,
            **dict.fromkeys(_SOLVERS, shorten_solver),
            "wins": "{:,}".format,
        },
        swatches=dict.fromkeys(set(_SOLVERS) - {"new_engine", "system_winner"}, palette),
        split_problems=split_keys,
        minor=("out_d", "out_h", "out_w", "variant"),
        label_problem=describe_shape,
    )


_TABS = (
    Tab("Entries", lambda state: BrowseView(state, _CARDS, columns=_COLUMNS)),
    make_compare_tab(lambda state: CompareView(state, ChangeDetail)),
    EXPLORE,
    Tab("Look up", FindLookup),
    COVERAGE,
    Tab("What if", FindWhatIf),
)
SCREEN = Screen(_TABS, _look)
