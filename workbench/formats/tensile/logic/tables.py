"""A logic file as tables."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import polars as pl

from workbench.formats.tensile.logic.model import Solution
from workbench.formats.tensile.logic.read import Contents
from workbench.formats.tensile.parameters import GLANCE, Parameters, shape_text, tuned_among
from workbench.formats.tensile.sizes import key_columns
from workbench.formats.tensile.yaml_text import flow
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
                *_glance(item.parameters),
                item.name,
            )
            for index, item in enumerate(self.solutions)
        ]
        return pl.DataFrame(rows, schema={"id": pl.Int64, "index": pl.Int64, **GLANCE, "name": pl.String}, orient="row")

    @cached_property
    def values(self) -> dict[str, list[Any]]:
        """Each parameter's value in every solution; None where one lacks it."""
        every = [solution.parameters for solution in self.solutions]
        names = sorted(set().union(*every))
        columns = zip(*(list(map(parameters.get, names)) for parameters in every), strict=True)
        return dict(zip(names, map(list, columns), strict=True))

    @cached_property
    def constants(self) -> dict[str, Any]:
        return {name: values[0] for name, values in self.values.items() if values.count(values[0]) == len(values)}

    @cached_property
    def varying(self) -> list[pl.Series]:
        names = (name for name in self.values if name not in self.constants and name not in _OWN_COLUMNS)
        return [_column(name, self.values[name]) for name in names]

    @cached_property
    def labels(self) -> list[str]:
        """Each solution at a glance, and then by the parameters that tell it from those that look the same."""
        glances = self.glance.select("tile", "depth_u", "split").rows()
        labels = [
            f"{tile or '?'}, depth {depth or '?'}" + ("" if split in (1, None) else f", split {split}")
            for tile, depth, split in glances
        ]
        others = [name for name in self.values if name not in self.constants and name[:1] != "_"]
        tuned = tuned_among(others)
        pending = _alike(range(len(labels)), labels)
        while pending:
            group = pending.pop()
            if name := self._most_telling(group, tuned) or self._most_telling(group, others):
                for number in group:
                    value = self.values[name][number]
                    labels[number] += f", no {name}" if value is None else f", {name} {flow(value)}"
                pending += _alike(group, labels)
            else:
                for number in group[1:]:
                    labels[number] += f", a copy of {group[0]}"
        return labels

    def _most_telling(self, group: Sequence[int], names: Sequence[str]) -> str | None:
        spread = {name: len({flow(self.values[name][number]) for number in group}) for name in names}
        return max((name for name in names if spread[name] > 1), key=spread.__getitem__, default=None)


def _alike(numbers: Sequence[int], labels: Sequence[str]) -> list[list[int]]:
    groups = defaultdict(list)
    for number in numbers:
        groups[labels[number]].append(number)
    return [group for group in groups.values() if len(group) > 1]


def sizes_table(contents: Contents, columns: SolutionColumns) -> pl.DataFrame:
    rows, length = contents.rows, contents.header.size_length
    keys = key_columns([row.key[:length] for row in rows], DIMENSIONS, ranges=contents.header.rule == "Range")
    table = keys.with_columns(
        solution=pl.Series([row.solution for row in rows], dtype=pl.Int64),
        perf=pl.Series([row.perf or None for row in rows], dtype=pl.Float64),
    ).insert_column(0, pl.Series("id", [row.id for row in rows], dtype=pl.Int64))
    glance = columns.glance.select(pl.col("index").alias("solution"), *GLANCE)
    return table.join(glance, on="solution", how="left", maintain_order="left")


def solutions_table(contents: Contents, columns: SolutionColumns) -> pl.DataFrame:
    return used_solutions(contents, columns).hstack(columns.varying)


def used_solutions(contents: Contents, columns: SolutionColumns) -> pl.DataFrame:
    """Each at a glance, with the number of `sizes` that use it."""
    uses = Counter(row.solution for row in contents.rows)
    sizes = pl.Series("sizes", [uses[index] for index in range(len(contents.solutions))], dtype=pl.Int64)
    return columns.glance.hstack([sizes])


def _glance(parameters: Parameters) -> tuple[Any, ...]:
    numbers = (parameters.get(name) for name in ("MacroTile0", "MacroTile1", "DepthU", "GlobalSplitU"))
    m, n, depth, split = (number if type(number) is int and abs(number) <= LARGEST else None for number in numbers)
    instruction = parameters.get("MatrixInstruction")
    tile = None if m is None or n is None else f"{m}x{n}"
    return tile, depth, split, shape_text(instruction[:3]) if isinstance(instruction, list) else None, m, n


def _column(name: str, values: list[Any]) -> pl.Series:
    types = set(map(type, values)) - {type(None)}
    if types == {bool} or types == {str}:
        return pl.Series(name, values)
    if types <= {int, bool, float}:
        try:
            return pl.Series(name, values, dtype=pl.Float64 if float in types else pl.Int64)
        except (TypeError, OverflowError):
            pass
    spelled = {key: flow(value) for key, value in dict(zip(map(repr, values), values, strict=True)).items()}
    return pl.Series(name, [None if value is None else spelled[repr(value)] for value in values], dtype=pl.String)
