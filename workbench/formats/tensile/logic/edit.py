"""Edits, as functions from contents to contents."""

import operator
from collections.abc import Sequence
from dataclasses import replace

from pydantic import ValidationError

from workbench.core.errors import EditError
from workbench.formats.tensile.logic.model import POOLS, Header, Malformed, Row, Solution, Target
from workbench.formats.tensile.logic.read import Contents
from workbench.problems.gemm import LARGEST, size_text

Size = tuple[int, ...]
_WITH_LEADING_DIMENSIONS = 8


def valid_size(header: Header, size: Sequence[int]) -> Size:
    ranged = header.rule == "Range"
    form = "the lower and upper bound of each of M, N, batch and K (-1 for none)" if ranged else "(M, N, batch, K)"
    try:
        numbers = tuple(map(operator.index, size))
    except TypeError:
        numbers = ()
    if len(numbers) not in (header.size_length, _WITH_LEADING_DIMENSIONS):
        raise EditError(f"A size here is {form}, as whole numbers, not {size!r}.")
    return numbers[: header.size_length]


def valid_target(contents: Contents, solution: object, perf: object) -> Target:
    try:
        target = Target.model_validate({"solution": solution, "perf": perf})
    except ValidationError as error:
        if error.errors()[0]["loc"] == ("perf",):
            raise EditError(f"A perf is a number that is 0 or more, not {perf!r}.") from None
        raise EditError(f"A solution is its position in the file, from 0, not {solution!r}.") from None
    if target.solution >= len(contents.solutions):
        raise EditError(f"There is no solution {solution}: this file has 0 to {len(contents.solutions) - 1}.")
    return target


def set_solution(contents: Contents, size: Size, target: Target) -> Contents:
    """Every row with the size's key follows, or a hidden one could take over. A malformed one is mended."""
    _require(contents, size)
    identity, wanted = contents.header.identity, contents.header.identity(size)
    rows = list(contents.rows)
    for position, row in enumerate(rows):
        if row.key[0] == size[0] and identity(row.key) == wanted and (row.solution != target.solution or target.perf):
            rows[position] = row._replace(solution=target.solution, perf=target.perf)
    if mended := [Row(row.id, row.key, target.solution, target.perf) for row in contents.malformed if _has(row, size)]:
        rows = sorted(rows + mended)
    return contents._replace(rows=tuple(rows), malformed=tuple(r for r in contents.malformed if not _has(r, size)))


def add_size(contents: Contents, size: Size, target: Target, row_id: int) -> Contents:
    header = contents.header
    if header.rule in POOLS:
        raise EditError(f"A {header.rule} file is a pool of solutions, and has no table of sizes.")
    if header.rule == "Range":
        if any(low < -1 or (high != -1 and high < low) for low, high in zip(size[::2], size[1::2], strict=True)):
            raise EditError(f"{size_text(size)} is an empty range: a lower bound is above its upper bound.")
    elif min(size) < 1:
        raise EditError(f"{size_text(size)} is no size: each number must be at least 1.")
    if max(size) > LARGEST:
        raise EditError(f"{size_text(size)} does not fit in 64 bits.")
    if any(row.key[: len(size)] == size for row in contents.rows):
        raise EditError(f"{size_text(size)} is in the table already. Point it at another solution instead.")
    if any(_has(row, size) for row in contents.malformed):
        return set_solution(contents, size, target)
    for twin in contents.rows if header.ignores_batch else ():
        if header.identity(twin.key) == header.identity(size):
            raise EditError(
                f"A {header.rule} table has no batch in its key, so {size_text(size)} is in it already, as "
                f"{size_text(twin.key[: len(size)])}. Point that at another solution instead."
            )
    return contents._replace(rows=(*contents.rows, Row(row_id, new_key(contents, size), target.solution, target.perf)))


def new_key(contents: Contents, size: Size) -> Size:
    """The key for a new size, with packed leading dimensions if the table's other keys have them."""
    if len(size) == _WITH_LEADING_DIMENSIONS or not contents.rows or len(contents.rows[-1].key) == len(size):
        return size
    (m, n, _, k), (trans_a, trans_b) = size, list(contents.header.transposes)
    return (*size, m, m, m if trans_a == "N" else k, k if trans_b == "N" else n)


def remove_size(contents: Contents, size: Size) -> Contents:
    _require(contents, size)
    return contents._replace(
        rows=tuple(row for row in contents.rows if not _has(row, size)),
        malformed=tuple(row for row in contents.malformed if not _has(row, size)),
    )


def prune(contents: Contents) -> Contents:
    contents = contents._replace(malformed=())
    if contents.header.rule in POOLS or not contents.rows:
        return contents
    if any(not 0 <= row.solution < len(contents.solutions) for row in contents.rows):
        raise EditError("A size points at a solution that does not exist. Point it elsewhere or remove it first.")
    rows = sorted(in_force(contents).values())
    numbers = {old: new for new, old in enumerate(sorted({row.solution for row in rows}))}
    return contents._replace(
        solutions=tuple(renumbered(contents.solutions[old], new) for old, new in numbers.items()),
        rows=tuple(row._replace(solution=numbers[row.solution]) for row in rows),
    )


def renumbered(solution: Solution, index: int) -> Solution:
    if solution.stored.get("SolutionIndex", index) == index:
        return solution
    return replace(solution, stored=solution.stored | {"SolutionIndex": index})


def in_force(contents: Contents) -> dict[Size, Row]:
    """By `Header.identity`, the row that a built library reaches: the last in a grid, else the fastest."""
    rows: dict[Size, Row] = {}
    identity, is_grid = contents.header.identity, contents.header.rule == "GridBased"
    for row in contents.rows:
        rival = rows.get(size := identity(row.key))
        if rival is None or is_grid or row.perf > rival.perf:
            rows[size] = row
    return rows


def _has(row: Row | Malformed, size: Size) -> bool:
    return row.key[: len(size)] == size


def _require(contents: Contents, size: Size) -> None:
    if not any(_has(row, size) for rows in (contents.rows, contents.malformed) for row in rows):
        raise EditError(f"{size_text(size)} is not in the table. Sizes are written (M, N, batch, K).")
