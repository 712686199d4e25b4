"""Which of the logic files that are for a GEMM answers it, and when that cannot be told."""

from bisect import bisect_left
from collections.abc import Mapping
from itertools import groupby

from workbench.formats.tensile.logic.document import Logic
from workbench.formats.tensile.logic.model import Header, Row
from workbench.formats.tensile.logic.resolve import TIE_CAVEAT, build_miss, build_size_table, resolve
from workbench.formats.tensile.logic.scope import list_capabilities
from workbench.model.answer import Answer
from workbench.problems.gemm import Gemm

_TRIED_FIRST = ("Equality", "Range")
_NAMED = 4
Turns = list[dict[str, Logic]]


def group_into_turns(files: Mapping[str, Logic]) -> Turns:
    """Group files in the order in which they are tried. The files of one turn have no order that is known."""
    turns = {name: _turn(logic.contents.header) for name, logic in files.items()}
    ranked = groupby(sorted(files, key=turns.__getitem__), turns.__getitem__)
    return [{name: files[name] for name in names} for _, names in ranked]


def find_first_answer(turns: Turns, gemm: Gemm) -> tuple[str | None, Answer]:
    """Give the name of the file that answers and its answer, or why none does."""
    misses: list[Answer] = []
    for files in turns:
        answers = {name: resolve(logic.contents, logic.size_table, gemm) for name, logic in files.items()}
        if found := {name: answer for name, answer in answers.items() if answer.found}:
            return _settle_tie(files, found, gemm) if len(found) > 1 else found.popitem()
        misses += answers.values()
    if not misses:
        return None, build_miss("No file is for these transposes, types and features on this GPU.", gemm)
    return None, misses[-1]


def _settle_tie(files: Mapping[str, Logic], found: dict[str, Answer], gemm: Gemm) -> tuple[str | None, Answer]:
    rows = {name: _find_row(files[name], answer) for name, answer in found.items()}
    best, names = _find_unbeaten(files, rows, gemm), tuple(found)
    first = best[0]
    if len({files[name].contents.solutions[rows[name].solution].fingerprint for name in best}) > 1:
        listed = " and ".join(f"solution {rows[name].solution} of {name}" for name in best[:_NAMED])
        reason = f"The files cannot tell: {listed} tie, their kernels differ, and the build decides which comes first."
        return None, build_miss(reason, gemm, names)
    others = ", ".join([name for name in names if name != first][:_NAMED])
    how = "with the same kernel" if len(best) == len(names) else "but in the table that the build joins, this row wins"
    return first, found[first].revise(f"{found[first].brief} It ties with {others}, {how}.", TIE_CAVEAT, tied=names)


def _find_unbeaten(files: Mapping[str, Logic], rows: Mapping[str, Row], gemm: Gemm) -> list[str]:
    """Find the files whose row no other beats.

    A build joins the tables of one kind and problem type, so there the table's own rule decides.
    """
    contents, *others = (files[name].contents for name in rows)
    header = contents.header
    if any(_identify_branch(other.header) != _identify_branch(header) for other in others):
        return list(rows)
    joined = contents._replace(rows=tuple(rows.values()))
    if (match := next(build_size_table(joined).search(gemm.size, lambda _: True), None)) is None:
        return list(rows)

    def rank_row(row: Row) -> tuple[object, ...]:
        return header.identify(row.key), header.rule == "GridBased" or row.perf

    return [name for name, row in rows.items() if rank_row(row) == rank_row(joined.rows[match.position])]


def _find_row(logic: Logic, answer: Answer) -> Row:
    rows = logic.contents.rows
    return rows[bisect_left(rows, answer.row_id or 0, key=lambda row: row.id)]


def _identify_branch(header: Header) -> tuple[object, ...]:
    settings = (header.settings.get(name) for name in ("DeviceNames", "PerfMetric", "Variant", "BiasDataTypeList"))
    return header.rule, header.arch, header.deciding, *settings


def _turn(header: Header) -> tuple[bool, bool, int, int]:
    rule = _TRIED_FIRST.index(header.rule) if header.rule in _TRIED_FIRST else len(_TRIED_FIRST)
    return header.cu_count is None, header.opt_in is None, len(list_capabilities(header)), rule
