"""Which row of one logic file a size would get, once a library is built from it."""

from itertools import islice

from workbench.core.gpus import Gpu
from workbench.formats.tensile import xcc
from workbench.formats.tensile.log_syntax import fill_defaults, get_call, parse_question, place_on_gpu
from workbench.formats.tensile.logic.model import POOLS, Header
from workbench.formats.tensile.logic.read import Contents
from workbench.formats.tensile.logic.scope import fit_gemm
from workbench.formats.tensile.matching import GRID, GRID_CAVEAT, SizeTable
from workbench.formats.tensile.parameters import format_shape
from workbench.model.answer import EXACT, MISS, UNCLEAR, Answer
from workbench.model.query import LISTED, Query
from workbench.problems.datatypes import has_only_fnuz
from workbench.problems.gemm import DIMENSIONS, Gemm, convert_to_fnuz, format_size, make_gemm
from workbench.problems.logged_gemm import make_call

TIE_CAVEAT = "More than one file answers. The reason names them."


def build_size_table(contents: Contents) -> SizeTable:
    """Build the table as the build writes it: a grid has no speeds, and a table by distance has no batch."""
    rule, rows = contents.header.rule, contents.rows
    speeds = [0.0 if rule == "GridBased" else row.perf for row in rows]
    if rule in ("Equality", "Range", "GridBased"):
        return SizeTable(rule, DIMENSIONS, [row.key[: contents.header.size_length] for row in rows], speeds)
    return SizeTable(rule, ("m", "n", "k"), [(*row.key[:2], row.key[3]) for row in rows], speeds)


def fit(header: Header, asked: Gemm) -> tuple[Gemm, str]:
    """Do as `fit_gemm`, for a GEMM as a log spells it."""
    gemm, misfit = fit_gemm(header, asked)
    if misfit and has_only_fnuz(header.arch) and (other := convert_to_fnuz(asked)) is not asked:
        gemm, misfit = fit_gemm(header, other)
    if not misfit and header.opt_in in asked.model_fields_set and not getattr(asked, header.opt_in or ""):
        return gemm, f"This file is only for GEMMs with {header.opt_in}."
    return gemm, misfit


def complete_from_header(header: Header, query: Query) -> Query:
    """State in a question what it leaves to a file."""
    call = make_call(fit(header, get_call(query).gemm)[0], {})
    return query._replace(subject=call, group=call.kind)


def resolve(contents: Contents, table: SizeTable, asked: Gemm) -> Answer:
    """Find the row that a GEMM gets. The answer's `solution` is a position in this file, and no index of a library."""
    gemm, misfit = fit(contents.header, asked)
    if misfit:
        return build_miss(misfit, gemm)
    if table.rule in POOLS or not table.searchable:
        reason = f"The file cannot tell: a {table.rule} file does not choose from a table of sizes."
        return build_miss(reason, gemm)
    size, passed_over = gemm.size, dict[int, str]()

    def is_usable(position: int) -> bool:
        if rejection := _describe_rejection(contents, contents.rows[position].solution, size):
            passed_over[position] = rejection
        return not rejection

    match, told = next(table.search(size, is_usable), None), ""
    for position, rejection in islice(passed_over.items(), 1):
        row = contents.rows[position]
        told = f" The row {format_size(row.key[: contents.header.size_length])} is passed over: {rejection}."
    if match is None:
        reason = f"This {table.rule} table has no usable row for that size.{told} A library would try its next table."
        return build_miss(reason, gemm)
    row = contents.rows[match.position]
    is_exact, parameters = table.is_exact(match, size), contents.solutions[row.solution].parameters
    tile = format_shape(parameters[name] for name in ("MacroTile0", "MacroTile1") if name in parameters)
    return Answer(
        EXACT if is_exact else GRID,
        f"Solution {row.solution}: {table.explain(match, size)}.{told}",
        gemm,
        row.id,
        caveats=() if is_exact else (GRID_CAVEAT,),
        solution=row.solution,
        exact=is_exact,
        tied=(),
        tile=tile,
        entry=format_size(row.key[: contents.header.size_length]),
        kernel=f"#{row.solution}, tile {tile}",
        kernel_name=contents.solutions[row.solution].kernel_name,
    )


def build_miss(reason: str, gemm: Gemm, tied: tuple[str, ...] = ()) -> Answer:
    """Answer with no row. `tied` names the files of a tree whose kernels differ, none of which is known to win."""
    return Answer(
        UNCLEAR if tied else MISS,
        reason,
        gemm,
        caveats=[TIE_CAVEAT] * bool(tied),
        solution=None,
        exact=False,
        tied=tied,
    )


def _describe_rejection(contents: Contents, number: int, size: tuple[int, ...]) -> str:
    if not 0 <= number < len(contents.solutions):
        return f"there is no solution {number}"
    solution = contents.solutions[number]
    if fault := solution.find_xcc_fault(contents.header.cu_count):
        return f"{xcc.CHECK} rejects solution {number}, as {fault}"
    unmet = [demand for demand in solution.asserts if not demand.holds(size)]
    return f"solution {number} needs {min(unmet)}" if unmet else ""


def read_gemm(text: str) -> Query:
    """Read a single question, in which what is left unsaid is the file's own."""
    return Query(LISTED, text, make_call(make_gemm(parse_question(text)), {}))


def complete_gemm(query: Query, gpu: Gpu) -> Gemm:
    """Give a query's GEMM. A log tells all of it, whereas a list leaves to the file what it does not say."""
    gemm = place_on_gpu(query, gpu)
    return gemm if query.library == LISTED else fill_defaults(gemm)
