"""Which row of one logic file a size would get, once a library is built from it."""

import operator
from collections.abc import Callable
from dataclasses import dataclass

from workbench.core.document import Answer
from workbench.formats.tensile.gemm import DIMENSIONS
from workbench.formats.tensile.logic.model import POOLS
from workbench.formats.tensile.logic.read import Contents
from workbench.formats.tensile.matching import Key, SizeTable
from workbench.formats.tensile.parameters import Parameters

_MULTIPLES = {"AssertFree0ElementMultiple": 0, "AssertFree1ElementMultiple": 1, "AssertSummationElementMultiple": 3}
_BY_DIMENSION: dict[str, Callable[[int, int], bool]] = {
    "AssertSizeEqual": operator.eq,
    "AssertSizeGreaterThan": operator.gt,
    "AssertSizeLessThan": operator.lt,
    "AssertSizeMultiple": lambda size, value: size % value == 0,
}


@dataclass(frozen=True)
class RowAnswer(Answer):
    """`solution` is a position in this file, and no index of a built library."""

    solution: int | None = None
    row_id: int | None = None

    @property
    def found(self) -> bool:
        return self.row_id is not None


def size_table(contents: Contents) -> SizeTable:
    """The table as the build writes it: a grid has no speeds, and a table by distance has no batch."""
    rule, rows = contents.header.rule, contents.rows
    speeds = [0.0 if rule == "GridBased" else row.perf for row in rows]
    if rule in ("Equality", "Range", "GridBased"):
        return SizeTable(rule, DIMENSIONS, [row.key[: contents.header.size_length] for row in rows], speeds)
    return SizeTable(rule, ("m", "n", "k"), [(*row.key[:2], row.key[3]) for row in rows], speeds)


def resolve(contents: Contents, table: SizeTable, size: Key) -> RowAnswer:
    if table.rule in POOLS or not table.searchable:
        return RowAnswer(f"The file cannot tell: a {table.rule} file does not choose from a table of sizes.")

    def usable(position: int) -> bool:
        number = contents.rows[position].solution
        return 0 <= number < len(contents.solutions) and _asserts_hold(contents.solutions[number].parameters, size)

    if (match := next(table.search(size, usable), None)) is None:
        return RowAnswer(
            f"This {table.rule} table has no usable row for that size. A library would try its next table."
        )
    row = contents.rows[match.position]
    return RowAnswer(f"Solution {row.solution}: {table.explain(match, size)}.", row.solution, row.id)


def _asserts_hold(parameters: Parameters, size: Key) -> bool:
    tests = [("AssertSizeMultiple", dimension, parameters.get(name)) for name, dimension in _MULTIPLES.items()]
    for name in _BY_DIMENSION:
        if isinstance(bounds := parameters.get(name), dict):
            tests += [(name, dimension, value) for dimension, value in bounds.items()]
    return all(
        _BY_DIMENSION[name](size[dimension], value)
        for name, dimension, value in tests
        if type(dimension) is int and 0 <= dimension < len(size) and type(value) is int and value > 0
    )
