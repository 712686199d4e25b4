"""The tabs of a find-db."""

from workbench.formats.miopen.document import FindDb
from workbench.formats.miopen.naming import shorten_solver
from workbench.formats.miopen.views.candidates import describe_shape
from workbench.formats.miopen.views.entry import CandidateDetail, ChangeDetail, EntryDetail
from workbench.formats.miopen.views.lookup import FindLookup
from workbench.formats.miopen.views.solvers import SolversView
from workbench.formats.miopen.views.what_if import FindWhatIf
from workbench.views.base import Screen, Tab
from workbench.views.browse import BrowseView
from workbench.views.compare import CompareView
from workbench.views.coverage import COVERAGE
from workbench.views.parts.table import Look
from workbench.views.state import State

_BELOW = ("winner", "engine", "new_engine", "user_winner", "system_winner")
_SOLVERS = (*_BELOW, "kernel", "runner_up", "before_winner", "after_winner")
_DETAILS = {"entries": EntryDetail, "candidates": CandidateDetail}


def _look(state: State) -> Look:
    palette = state.palette.learn(state.get_document(FindDb).content.entries["winner"])
    return Look(
        headings={"engine": "solver", "new_engine": "new solver", "median_slowdown": "median", "slowdown": "vs best"},
        texts={
            "problem": describe_shape,
            "change": lambda change: change.replace("unchanged", "same winner"),
            "what_changed": shorten_solver,
            **dict.fromkeys(_SOLVERS, shorten_solver),
            "wins": "{:,}".format,
            "new_engine": lambda name: f"→ {shorten_solver(name)}",
            "system_winner": lambda name: f"hides {shorten_solver(name)}",
        },
        swatches=dict.fromkeys(set(_SOLVERS) - {"new_engine", "system_winner"}, palette),
        below=_BELOW,
    )


_TABS = (
    Tab("Entries", lambda state: BrowseView(state, _DETAILS, list(_DETAILS))),
    Tab("Compare", lambda state: CompareView(state, ChangeDetail)),
    Tab("Solvers", SolversView),
    Tab("Look up", FindLookup),
    COVERAGE,
    Tab("What if", FindWhatIf),
)
SCREEN = Screen(_TABS, _look)
