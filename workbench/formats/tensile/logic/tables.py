"""A logic file as tables."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import polars as pl

from workbench.formats.tensile.logic.model import Solution
from workbench.formats.tensile.logic.read import Contents
from workbench.formats.tensile.parameters import COLUMN_NAMES, GLANCE, Parameters, format_shape, select_tuned
from workbench.formats.tensile.sizes import tabulate_keys
from workbench.formats.tensile.yaml_text import write_flow
from workbench.problems.gemm import DIMENSIONS, LARGEST

_OWN_COLUMNS = {"id", "index", "sizes", "name", *GLANCE}
# Merged solutions are numbered from here, clear of any position in a file.
_FIRST_MERGED_ID = 1 << 32


class SolutionColumns:
    """What depends on the solutions alone, and so is shared by documents that differ only in rows."""

    def __init__(self, solutions: Sequence[Solution]) -> None:
        self.solutions = solutions

    @cached_property
    def glance(self) -> pl.DataFrame:
        rows = [
            (
                _FIRST_MERGED_ID + index if item.origin is None else item.origin,
                index,
                *_read_glance(item.parameters),
                item.name,
            )
            for index, item in enumerate(self.solutions)
        ]
        return pl.DataFrame(rows, schema={"id": pl.Int64, "index": pl.Int64, **GLANCE, "name": pl.String}, orient="row")

    @cached_property
    def names(self) -> list[str]:
        return sorted(set().union(*(solution.parameters for solution in self.solutions)))

    @cached_property
    def values(self) -> dict[str, list[Any]]:
        """Each parameter's value in every solution; None where one lacks it."""
        every = [solution.parameters for solution in self.solutions]
        columns = zip(*(list(map(parameters.get, self.names)) for parameters in every), strict=True)
        return dict(zip(self.names, map(list, columns), strict=True))

    @cached_property
    def constants(self) -> dict[str, Any]:
        return {name: values[0] for name, values in self.values.items() if values.count(values[0]) == len(values)}

    @cached_property
    def varying(self) -> list[pl.Series]:
        names = (name for name in self.values if name not in self.constants and name not in _OWN_COLUMNS)
        return [_build_column(name, self.values[name]) for name in names]

    @cached_property
    def tuned(self) -> pl.DataFrame:
        """The parameters that people tune, under the file's names, but for those that the glance has."""
        every = [solution.parameters for solution in self.solutions]
        names = (name for name in select_tuned(self.names) if name.lower() not in COLUMN_NAMES)
        return pl.DataFrame([_build_column(name, [parameters.get(name) for parameters in every]) for name in names])

    @cached_property
    def labels(self) -> list[str]:
        """Each solution at a glance, and then by the parameters that tell it from those that look the same."""
        glances = self.glance.select("tile", "depth_u", "split").rows()
        labels = [
            f"{tile or '?'}, depth {depth or '?'}" + ("" if split in (1, None) else f", split {split}")
            for tile, depth, split in glances
        ]
        others = [name for name in self.values if name not in self.constants and name[:1] != "_"]
        tuned = select_tuned(others)
        pending = _group_alike(range(len(labels)), labels)
        while pending:
            group = pending.pop()
            if name := self._pick_most_telling(group, tuned) or self._pick_most_telling(group, others):
                for number in group:
                    value = self.values[name][number]
                    labels[number] += f", no {name}" if value is None else f", {name} {write_flow(value)}"
                pending += _group_alike(group, labels)
            else:
                for number in group[1:]:
                    labels[number] += f", a copy of {group[0]}"
        return labels

    def _pick_most_telling(self, group: Sequence[int], names: Sequence[str]) -> str | None:
        spread = {name: len({write_flow(self.values[name][number]) for number in group}) for name in names}
        return max((name for name in names if spread[name] > 1), key=spread.__getitem__, default=None)


def _group_alike(numbers: Sequence[int], labels: Sequence[str]) -> list[list[int]]:
    groups = defaultdict(list)
    for number in numbers:
        groups[labels[number]].append(number)
    return [group for group in groups.values() if len(group) > 1]


def build_sizes_table(contents: Contents, columns: SolutionColumns) -> pl.DataFrame:
    rows, length = contents.rows, contents.header.size_length
    name = pl.col("name").replace("", None).fill_null(pl.format("solution {}", "index"))
    keys = tabulate_keys([row.key[:length] for row in rows], DIMENSIONS, ranges=contents.header.rule == "Range")
    table = keys.with_columns(
        solution=pl.Series([row.solution for row in rows], dtype=pl.Int64),
        perf=pl.Series([row.perf or None for row in rows], dtype=pl.Float64),
    ).insert_column(0, pl.Series("id", [row.id for row in rows], dtype=pl.Int64))
    glance = columns.glance.select(pl.col("index").alias("solution"), *GLANCE, kernel=name)
    return table.join(glance, on="solution", how="left", maintain_order="left")


def build_solutions_table(contents: Contents, columns: SolutionColumns) -> pl.DataFrame:
    return count_solution_uses(contents, columns).hstack(columns.varying)


def count_solution_uses(contents: Contents, columns: SolutionColumns) -> pl.DataFrame:
    """List each solution at a glance, with the number of `sizes` that use it."""
    uses = Counter(row.solution for row in contents.rows)
    sizes = pl.Series("sizes", [uses[index] for index in range(len(contents.solutions))], dtype=pl.Int64)
    return columns.glance.hstack([sizes])


def _read_glance(parameters: Parameters) -> tuple[Any, ...]:
    numbers = (parameters.get(name) for name in ("MacroTile0", "MacroTile1", "DepthU", "GlobalSplitU"))
    m, n, depth, split = (number if type(number) is int and abs(number) <= LARGEST else None for number in numbers)
    instruction = parameters.get("MatrixInstruction")
    tile = None if m is None or n is None else f"{m}x{n}"
    return tile, depth, split, format_shape(instruction[:3]) if isinstance(instruction, list) else None, m, n


def _build_column(name: str, values: list[Any]) -> pl.Series:
    types = set(map(type, values)) - {type(None)}
    if types == {bool} or types == {str}:
        return pl.Series(name, values)
    if types <= {int, bool, float}:
        try:
            return pl.Series(name, values, dtype=pl.Float64 if float in types else pl.Int64)
        except (TypeError, OverflowError):
            pass
    spelled = {key: write_flow(value) for key, value in dict(zip(map(repr, values), values, strict=True)).items()}
    return pl.Series(name, [None if value is None else spelled[repr(value)] for value in values], dtype=pl.String)
