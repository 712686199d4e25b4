"""The tabs of a set of timings."""

import polars as pl

from workbench.formats.timings.document import Timings
from workbench.formats.timings.plots.charts import build_palette
from workbench.plots.timed.problem import list_problem_charts
from workbench.problems.tensors import drop_strides
from workbench.views.base import Detail, Screen, Tab
from workbench.views.browse import BrowseView
from workbench.views.candidates import CandidatesPane
from workbench.views.compare import make_compare_tab
from workbench.views.explore.view import EXPLORE
from workbench.views.parts import markup
from workbench.views.parts.layout import add_classes
from workbench.views.parts.look import Look
from workbench.views.state import State


class ProblemDetail(Detail):
    """The candidates of the selected row's problem, or of the first problem until one is selected."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        add_classes(self, "wb-frameless")
        self.candidates = CandidatesPane(state)
        self.children = [self.text, self.candidates]

    def show(self, rows: pl.DataFrame) -> None:
        timings = self.state.get_document(Timings)
        problem = (rows if rows.height else timings.table("problems"))["problem"][0]
        ranked, samples = (timings.table(name).filter(problem=problem) for name in ("candidates", "samples"))
        self.text.show(markup.tag("div", "wb-mono", drop_strides(problem)))
        # The runner-up may be the winner's engine with other knobs.
        named = ranked.with_columns(pl.concat_str("engine_name", "knobs", separator=" ").str.strip_chars())
        self.candidates.show(named, list_problem_charts(ranked, samples, self.state.palette))


def _look(state: State) -> Look:
    timings = state.get_document(Timings)
    palette = build_palette(timings, state.palette)
    return Look(
        headings={"engine_name": "candidate", "margin_ratio": "margin"},
        # The text has each tensor's shape and strides, which the document's own columns leave together.
        problem_columns=(),
        label_problem=drop_strides,
        swatches={"engine_name": palette, "winner": palette, "kernel": palette},
    )


_TABLES = ("problems", "candidates", "samples")
_TABS = (
    Tab("Problems", lambda state: BrowseView(state, {name: {"Details": ProblemDetail} for name in _TABLES}, _TABLES)),
    make_compare_tab(),
    EXPLORE,
)
SCREEN = Screen(_TABS, _look)
