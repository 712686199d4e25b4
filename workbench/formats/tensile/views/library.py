"""A library's grid, and the questions that it answers."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from workbench.formats.tensile.library.document import Library
from workbench.formats.tensile.library.tables import compute_solution_id, write_example_options
from workbench.formats.tensile.log_syntax import parse_question
from workbench.formats.tensile.plots.grid import Question, split_tables
from workbench.formats.tensile.views.grid import GridPane, show_beside_grid
from workbench.formats.tensile.views.lookup import GridLookup
from workbench.formats.tensile.views.shards import find_chosen_shard
from workbench.formats.tensile.views.solution import render_glance, render_kernel_name
from workbench.model.answer import Answer
from workbench.problems.gemm import make_gemm
from workbench.views.base import View
from workbench.views.parts import markup
from workbench.views.parts.choice import Choice
from workbench.views.parts.layout import column, set_visible, split
from workbench.views.parts.table import DataTable
from workbench.views.state import State

_CANDIDATES = 5


class LibraryGrid(View):
    """One table of the selected shard, turned to the size that was selected or looked up, if one was."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._showing: tuple[int, ...] = ()
        self._tables: dict[str, pl.DataFrame] = {}
        self.shard = Choice("Shard", state.guard(lambda value: state.select([int(value)])), look="bare-menu")
        self.which = Choice("Table", state.guard(lambda _: self._show_table()), look="bare-menu")
        self.pane = GridPane(state, self._on_pick, self.shard, self.which)
        self.table = DataTable("Sizes", state.guard(self._on_pick))
        self._content = split(column(self.pane), column(self.table))
        self._empty = markup.Html(markup.empty_state("No shard to draw", "Every shard of this library is missing."))

    def refresh(self) -> None:
        library = self.state.get_document(Library)
        self._showing, name = self.state.selection, find_chosen_shard(self.state)
        self.children = [self._content if name else self._empty]
        if name is None:
            return
        shards = library.table().filter("present")
        options = {str(row_id): label for row_id, label in shards.select("id", "problem_type").rows()}
        self.shard.offer(options, str(shards.filter(shard=name)["id"][0]))
        set_visible(self.shard, len(options) > 1)
        # Hidden while reading, so that a damaged shard is not shown with the last one's grid.
        self._show_sizes(visible=False)
        sizes = library.sizes(shard=name)
        self._show_sizes(visible=True)
        self._tables = split_tables(sizes) or {"none": sizes}
        holding = (label for label, rows in self._tables.items() if rows["id"].is_in(self._showing).any())
        self.which.offer(list(self._tables), next(holding, ""))
        set_visible(self.which, len(self._tables) > 1)
        self._show_table()

    def select(self) -> None:
        if self.state.selection != self._showing:
            self.refresh()

    def _show_sizes(self, *, visible: bool) -> None:
        set_visible(self.pane.plot, visible)
        set_visible(self.table, visible)

    def _show_table(self) -> None:
        sizes = self.state.filter_by_workload("sizes", self._tables[self.which.value])
        show_beside_grid(self.state, self.table, sizes, self._showing)
        self.pane.show(sizes, self._showing)

    def _on_pick(self, ids: list[int]) -> None:
        self.table.select(ids)
        self.pane.select(ids)


class LibraryLookup(GridLookup):
    help = "Size, transposes, types, features: m=64 n=64 k=64 TN bf16 out=f32 bias. Add index=7400 to test a solution."

    def write_question(self, entry: Mapping[str, Any]) -> str:
        return f"{super().write_question(entry)} {entry['problem_type']}"

    def suggest_example(self) -> str:
        name = find_chosen_shard(self.state)
        options = write_example_options(self.state.get_document(Library).store, name) if name else ""
        return f"m=1000 n=3000 k=1024 {options}".strip()

    def answer(self, question: str) -> Sequence[object]:
        library = self.state.get_document(Library)
        answer = library.resolve(question)
        if answer.index is not None:
            row_id = compute_solution_id(library.store, answer.index)
            self.link(f"Show solution {answer.index}", "Solutions", "solutions", row_id)
        self._follow(answer)
        if _is_about_one_solution(answer):
            solution = library.solution(answer.index)
            tone = markup.callout("good" if answer.found else "warn", answer.reason)
            return [tone, render_glance(vars(solution)), render_kernel_name(solution.name)]
        parts: list[object] = [markup.callout("good" if answer.found else "warn", answer.reason)]
        if answer.steps:
            parts += [markup.heading("How it got there"), markup.steps(answer.steps)]
        if answer.found:
            keywords = {"top": _CANDIDATES} | parse_question(question)
            parts += self._render_candidates(library.select(**keywords))
            del keywords["top"]
            self._draw_table(answer, make_gemm(keywords).size[:2])
        return [*parts, *map(markup.hint, answer.notes)]

    def _follow(self, answer: Answer) -> None:
        """Select the row that answered, or else its shard, so that the other tabs turn to it."""
        library = self.state.get_document(Library)
        if _is_about_one_solution(answer):
            self.state.select(library.table().filter(shard=library.solution(answer.index).shard)["id"])
        elif answer.found and (row_id := answer.candidates[0].row_id) is not None:
            self.state.select([row_id])
        elif answer.shard:
            self.state.select(library.table().filter(shard=answer.shard)["id"])

    def _render_candidates(self, answer: Answer) -> list[object]:
        rows = [
            (rank, solution.index, solution.tile, solution.split, table, ", ".join(map(str, key or ())))
            for rank, (solution, table, key, *_) in enumerate(answer.candidates, 1)
        ]
        headings = ("#", "index", "tile", "split", "table", "row")
        name = render_kernel_name(answer.candidates[0].solution.name)
        return [markup.heading("Candidates, best first"), markup.grid(headings, rows), markup.heading("Name"), name]

    def _draw_table(self, answer: Answer, asked: tuple[int, int]) -> None:
        row_id = answer.candidates[0].row_id
        for sizes in split_tables(self.state.get_document(Library).sizes(shard=answer.shard)).values():
            if row_id in sizes["id"]:
                self.draw(sizes, Question(*asked, row_id))


def _is_about_one_solution(answer: Answer) -> bool:
    """Tell whether the question named an index, so that no table was searched."""
    return "table" not in answer.fields
