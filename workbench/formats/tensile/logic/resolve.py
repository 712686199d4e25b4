"""Which row of one logic file a size would get, once a library is built from it."""

from dataclasses import dataclass

from workbench.core.document import Answer, understood
from workbench.formats.tensile.logic.model import POOLS
from workbench.formats.tensile.logic.read import Contents
from workbench.formats.tensile.logic.scope import fitted
from workbench.formats.tensile.matching import SizeTable
from workbench.problems.gemm import DIMENSIONS, Gemm


@dataclass(frozen=True)
class RowAnswer(Answer):
    """`solution` is a position in this file, and no index of a built library."""

    solution: int | None = None
    row_id: int | None = None
    #: Whether the row is for this very size.
    exact: bool = False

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


def resolve(contents: Contents, table: SizeTable, asked: Gemm) -> RowAnswer:
    gemm, misfit = fitted(contents.header, asked)
    if misfit:
        return RowAnswer(understood(misfit, gemm))
    if table.rule in POOLS or not table.searchable:
        reason = f"The file cannot tell: a {table.rule} file does not choose from a table of sizes."
        return RowAnswer(understood(reason, gemm))
    solutions, size = contents.solutions, gemm.size

    def usable(position: int) -> bool:
        number = contents.rows[position].solution
        return 0 <= number < len(solutions) and all(demand.holds(size) for demand in solutions[number].asserts)

    if (match := next(table.search(size, usable), None)) is None:
        reason = f"This {table.rule} table has no usable row for that size. A library would try its next table."
        return RowAnswer(understood(reason, gemm))
    row = contents.rows[match.position]
    reason = understood(f"Solution {row.solution}: {table.explain(match, size)}.", gemm)
    return RowAnswer(reason, row.solution, row.id, table.is_exact(match, size))
