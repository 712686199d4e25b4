"""Cards for one solution, and for a size whose solution changed."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import polars as pl
from markupsafe import Markup

from workbench.core.units import count
from workbench.diffs.entry_diff import EntryDiff
from workbench.formats.tensile.library.document import Library
from workbench.formats.tensile.library.kernels import read_parameters
from workbench.formats.tensile.logic.document import Logic
from workbench.formats.tensile.parameters import build_values_table
from workbench.problems.gemm import DIMENSIONS
from workbench.views.base import Cards, Detail
from workbench.views.parts import markup
from workbench.views.parts.layout import add_classes
from workbench.views.parts.table import DataTable
from workbench.views.state import State

_MOST_DIFFERENCES = 60


def render_glance(solution: Mapping[str, Any]) -> Markup:
    """Word a solution's few main settings. `solution` is a row of sizes or of solutions."""
    tile, depth, split = (solution[name] for name in ("tile", "depth_u", "split"))
    return markup.facts(
        [
            ("tile", tile and f"{tile} per workgroup"),
            ("depth", depth and f"{depth} of K in each step"),
            ("split", f"K is split {split} ways" if split and split > 1 else "none" if split == 1 else split),
            ("instruction", solution["instruction"]),
        ]
    )


def render_kernel_name(name: str) -> Markup:
    return markup.tag("div", "wb-kernel-name", name)


class SolutionDetail(Detail):
    def show(self, rows: pl.DataFrame) -> None:
        if rows.height != 1:
            super().show(rows)
            return
        solution = rows.row(0, named=True)
        sizes = _list_its_sizes(self.state, solution["index"])
        title = f"Solution {solution['index']}, used by {count(sizes.height, 'size')}"
        name = render_kernel_name(solution["name"])
        self.text.show(markup.heading(title), render_glance(solution), name, markup.hint(solution.get("shard", "")))


class _TableCard(Detail):
    """A card that is a table about the selected solution."""

    def __init__(self, state: State, label: str, fill: Callable[[DataTable, State, int], None]) -> None:
        super().__init__(state)
        add_classes(self, "wb-frameless")
        self.table, self._fill = DataTable(label, look=state.look()), fill

    def show(self, rows: pl.DataFrame) -> None:
        self.children = [self.table if rows.height == 1 else self.text]
        if rows.height == 1:
            self._fill(self.table, self.state, rows["index"][0])
        else:
            super().show(rows)


def _list_its_sizes(state: State, index: int) -> pl.DataFrame:
    document = state.document
    return document.sizes(index=index) if isinstance(document, Library) else document.table().filter(solution=index)


def _show_sizes(table: DataTable, state: State, index: int) -> None:
    table.show(_list_its_sizes(state, index), [*DIMENSIONS, "table"], empty="No size uses this solution.")


def _show_parameters(table: DataTable, state: State, index: int) -> None:
    document = state.document
    is_built = isinstance(document, Library)
    values = (
        read_parameters(state.get_document(Library).solution(index))
        if is_built
        else state.get_document(Logic).parameters(index)
    )
    table.show(build_values_table(values))


SOLUTION_CARDS: Cards = {
    "Details": SolutionDetail,
    "Its sizes": partial(_TableCard, label="Sizes that use it", fill=_show_sizes),
    "Parameters": partial(_TableCard, label="Parameters", fill=_show_parameters),
}


class ChangeDetail(Detail):
    """Which parameters differ for the selected size."""

    def show(self, rows: pl.DataFrame) -> None:
        if rows.height != 1:
            super().show(rows)
            return
        row = rows.row(0, named=True)
        sides = [
            (side, f"solution {row[f'{side}_solution']}, tile {row[f'{side}_tile']}{_describe_perf(row, side)}")
            for side in ("before", "after")
            if row[f"{side}_solution"] is not None
        ]
        differences = self.state.get_diff(EntryDiff).parameters(row["id"]).drop("id")
        if differences.height:
            rest = differences.height - _MOST_DIFFERENCES
            body = [markup.grid(differences.columns, differences.head(_MOST_DIFFERENCES).rows())]
            body += [markup.hint(f"And {rest} more.")] if rest > 0 else []
        else:
            same = "The same kernel under another number." if row["renumbered"] else "The same kernel."
            body = [markup.hint(same if row["change"] == "unchanged" else f"This was {row['change']}.")]
        self.text.show(markup.heading(row["problem"]), markup.facts(sides), *body)


def _describe_perf(row: Mapping[str, Any], side: str) -> str:
    perf = row.get(f"{side}_perf")
    return f", perf {perf:g}" if perf else ""
