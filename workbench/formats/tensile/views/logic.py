"""A logic file's card, grid and look-up."""

from collections.abc import Sequence
from contextlib import suppress

import polars as pl

from workbench.core.errors import EditError, WorkbenchError
from workbench.core.units import count
from workbench.formats.tensile.log_syntax import parse_question
from workbench.formats.tensile.logic.document import Logic, parse_fitting_size
from workbench.formats.tensile.logic.model import POOLS
from workbench.formats.tensile.plots.grid import Question
from workbench.formats.tensile.sizes import list_sizes
from workbench.formats.tensile.views.grid import GridPane, show_beside_grid
from workbench.formats.tensile.views.lookup import GridLookup
from workbench.formats.tensile.views.solution import render_glance, render_kernel_name
from workbench.problems.gemm import format_size, make_gemm
from workbench.views.base import Detail, View
from workbench.views.parts import markup
from workbench.views.parts.choice import Choice
from workbench.views.parts.field import Field
from workbench.views.parts.layout import add_classes, button, column, row, set_visible, split
from workbench.views.parts.table import DataTable
from workbench.views.state import State


def _build_solution_menu(label: str) -> Choice:
    menu = Choice(label, lambda _: None, look="menu")
    add_classes(menu, "wb-grow")
    return menu


def _list_solution_options(state: State) -> dict[str, str]:
    return {str(number): f"{number}: {label}" for number, label in enumerate(state.get_document(Logic).columns.labels)}


class SizeDetail(Detail):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        guard = state.guard
        self._sizes: list[tuple[int, ...]] = []
        self._name = markup.Html()
        self._actions = row(
            button("Remove", guard(self._remove)),
            button("Add a size…", guard(lambda: state.select(())), classes="wb-link"),
        )
        self.new_size = Field("New size", guard(self._add), placeholder="m=1024 n=512 k=4096")
        self.new_solution = _build_solution_menu("Its solution")
        self._prune = button(
            "Prune", guard(lambda: state.edit(state.get_document(Logic).prune())), tooltip="Renumbers solutions"
        )
        self._adding = column(
            markup.Html(markup.heading("Add a size")),
            self.new_size,
            row(self.new_solution, button("Add size", guard(self._add)), classes="wb-nowrap"),
            markup.Html(
                markup.heading("Tidy up"),
                markup.hint("Drop repeated and malformed rows, and the solutions that no size uses."),
            ),
            self._prune,
        )

    def show(self, rows: pl.DataFrame) -> None:
        logic = self.state.get_document(Logic)
        self._sizes = list_sizes(rows)
        self._name.show()
        if logic.library_type in POOLS:
            self.text.show(
                markup.empty_state("A pool of solutions", "This kind of file has no sizes. Choose Solutions.")
            )
            self.children = [self.text]
        elif rows.is_empty():
            self.text.show(markup.hint("Select a size to see its kernel or to remove it."))
            self.new_solution.offer(_list_solution_options(self.state))
            self.children = [self.text, self._adding]
        else:
            self._describe(rows)
            self.children = [self.text, self._actions, self._name]

    def _describe(self, rows: pl.DataFrame) -> None:
        if rows.height > 1:
            self.text.show(markup.heading(f"{count(rows.height, 'size')} selected"))
            return
        size = rows.row(0, named=True)
        perf = markup.hint(f"Solution {size['solution']}. Perf: {size['perf'] or 'not recorded'}.")
        self.text.show(markup.heading(format_size(self._sizes[0])), perf, render_glance(size))
        self._name.show(
            *map(render_kernel_name, self.state.document.table("solutions").filter(index=size["solution"])["name"])
        )

    def _remove(self) -> None:
        logic = self.state.get_document(Logic)
        for size in self._sizes:
            logic = logic.remove_size(size)
        self.state.edit(logic)

    def _add(self) -> None:
        if not self.new_size.value.strip():
            raise EditError("Type the new size first, such as m=1024 n=512 k=4096.")
        logic = self.state.get_document(Logic)
        self.state.edit(logic.add_size(parse_fitting_size(logic, self.new_size.value), int(self.new_solution.value)))
        self.state.select(set(self.state.document.table()["id"]) - set(logic.table()["id"]))


class LogicGrid(View):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.pane = GridPane(state, state.select)
        self._edit = button("Change the kernel…", state.guard(lambda: state.show_card("Kernel")))
        self.table = DataTable("Plotted sizes", state.guard(state.select))
        self.children = [split(column(self.pane), column(self.table, self._edit))]

    def refresh(self) -> None:
        sizes, selection = self.state.table(), self.state.selection
        show_beside_grid(self.state, self.table, sizes, selection)
        changes = None
        # Compare says why, when the two cannot be compared.
        with suppress(WorkbenchError):
            changes = self.state.diff.changes() if self.state.baseline else None
        self.pane.show(sizes, selection, keep_place=True, changes=changes)
        set_visible(self._edit, self.table.selection)

    def select(self) -> None:
        self.table.select(self.state.selection)
        self.pane.select(self.state.selection)
        set_visible(self._edit, self.table.selection)


class LogicLookup(GridLookup):
    help = "A size, such as m=1024 n=512 k=4096. Transposes, types and the GPU are this file's unless you state them."

    def answer(self, question: str) -> Sequence[object]:
        logic = self.state.get_document(Logic)
        answer = logic.resolve(question)
        gemm = make_gemm(parse_question(question))
        self.draw(logic.table(), Question(gemm.m, gemm.n, answer.row_id))
        if answer.row_id is None:
            return [markup.callout("warn", answer.reason)]
        self.state.select([answer.row_id])
        solution = logic.table("solutions").row(answer.solution, named=True)
        self.link(f"Show solution {answer.solution}", "Sizes", "solutions", solution["id"])
        return [markup.callout("good", answer.reason), render_glance(solution), render_kernel_name(solution["name"])]
