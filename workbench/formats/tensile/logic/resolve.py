"""Which row of one logic file a size would get, once a library is built from it."""

from dataclasses import dataclass
from itertools import islice

from workbench.core.document import Answer, understood
from workbench.formats.tensile import xcc
from workbench.formats.tensile.logic.model import POOLS, Header
from workbench.formats.tensile.logic.read import Contents
from workbench.formats.tensile.logic.scope import fitted
from workbench.formats.tensile.matching import SizeTable
from workbench.problems.datatypes import has_only_fnuz
from workbench.problems.gemm import DIMENSIONS, Gemm, in_fnuz, size_text


@dataclass(frozen=True)
class RowAnswer(Answer):
    """`solution` is a position in this file, and no index of a built library."""

    solution: int | None = None
    row_id: int | None = None
    #: Whether the row is for this very size.
    exact: bool = False
    #: In a tree, the files that answer alike in rank. With no row, their kernels differ and none is known to win.
    tied: tuple[str, ...] = ()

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


def fit(header: Header, asked: Gemm) -> tuple[Gemm, str]:
    """As `fitted`, for a GEMM as a log spells it."""
    gemm, misfit = fitted(header, asked)
    if misfit and has_only_fnuz(header.arch) and (other := in_fnuz(asked)) is not asked:
        gemm, misfit = fitted(header, other)
    if not misfit and header.opt_in in asked.model_fields_set and not getattr(asked, header.opt_in or ""):
        return gemm, f"This file is only for GEMMs with {header.opt_in}."
    return gemm, misfit


def resolve(contents: Contents, table: SizeTable, asked: Gemm) -> RowAnswer:
    gemm, misfit = fit(contents.header, asked)
    if misfit:
        return RowAnswer(understood(misfit, gemm))
    if table.rule in POOLS or not table.searchable:
        reason = f"The file cannot tell: a {table.rule} file does not choose from a table of sizes."
        return RowAnswer(understood(reason, gemm))
    size, passed_over = gemm.size, dict[int, str]()

    def usable(position: int) -> bool:
        if rejection := _rejection(contents, contents.rows[position].solution, size):
            passed_over[position] = rejection
        return not rejection

    match, told = next(table.search(size, usable), None), ""
    for position, rejection in islice(passed_over.items(), 1):
        row = contents.rows[position]
        told = f" The row {size_text(row.key[: contents.header.size_length])} is passed over: {rejection}."
    if match is None:
        reason = f"This {table.rule} table has no usable row for that size.{told} A library would try its next table."
        return RowAnswer(understood(reason, gemm))
    row = contents.rows[match.position]
    reason = understood(f"Solution {row.solution}: {table.explain(match, size)}.{told}", gemm)
    return RowAnswer(reason, row.solution, row.id, table.is_exact(match, size))


def _rejection(contents: Contents, number: int, size: tuple[int, ...]) -> str:
    if not 0 <= number < len(contents.solutions):
        return f"there is no solution {number}"
    solution = contents.solutions[number]
    if fault := solution.xcc_fault(contents.header.cu_count):
        return f"{xcc.CHECK} rejects solution {number}, as {fault}"
    unmet = [demand for demand in solution.asserts if not demand.holds(size)]
    return f"solution {number} needs {min(unmet)}" if unmet else ""
