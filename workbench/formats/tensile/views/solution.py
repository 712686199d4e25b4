"""Cards for one solution, and for a size whose solution changed."""

from collections.abc import Mapping
from typing import Any

import ipywidgets
import polars as pl
from markupsafe import Markup

from workbench.core.units import count
from workbench.diffs.entry_diff import EntryDiff
from workbench.formats.tensile.library.document import Library
from workbench.formats.tensile.library.kernels import read_parameters
from workbench.formats.tensile.logic.document import Logic
from workbench.formats.tensile.parameters import build_values_table
from workbench.problems.gemm import DIMENSIONS
from workbench.views.base import Detail
from workbench.views.parts import markup
from workbench.views.parts.choice import Choice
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
    """The sizes that use a solution, its parameters, and its name."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._rows = pl.DataFrame()
        self.section = Choice("Section", state.guard(lambda _: self.show(self._rows)), ["Sizes", "Parameters", "Name"])
        self.sizes, self.parameters = DataTable("Sizes that use it"), DataTable("Parameters")
        self._name = markup.Html()

    def show(self, rows: pl.DataFrame) -> None:
        self._rows = rows
        if rows.height != 1:
            self.children = [self.text]
            super().show(rows)
            return
        solution = rows.row(0, named=True)
        sizes, parameters = self._read_contents(solution["index"])
        title = f"Solution {solution['index']}, used by {count(sizes.height, 'size')}"
        self.text.show(markup.heading(title), render_glance(solution))
        if self.section.value == "Sizes":
            self.sizes.show(sizes, [*DIMENSIONS, "table"], empty="No size uses this solution.")
        elif self.section.value == "Parameters":
            self.parameters.show(build_values_table(parameters))
        else:
            self._name.show(render_kernel_name(solution["name"]), markup.hint(solution.get("shard", "")))
        panes: dict[str, ipywidgets.DOMWidget] = {
            "Sizes": self.sizes,
            "Parameters": self.parameters,
            "Name": self._name,
        }
        self.children = [self.text, self.section, panes[self.section.value]]

    def _read_contents(self, index: int) -> tuple[pl.DataFrame, Mapping[str, Any]]:
        logic = self.state.get_document(Logic)
        return logic.table().filter(solution=index), logic.parameters(index)


class BuiltSolutionDetail(SolutionDetail):
    def _read_contents(self, index: int) -> tuple[pl.DataFrame, Mapping[str, Any]]:
        library = self.state.get_document(Library)
        return library.sizes(index=index), read_parameters(library.solution(index))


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
