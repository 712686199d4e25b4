"""Edits, as functions from contents to contents."""

import operator
from collections.abc import Sequence
from dataclasses import replace

from workbench.core.errors import EditError
from workbench.core.validation import validated
from workbench.formats.tensile.gemm import LARGEST, size_text
from workbench.formats.tensile.logic.model import POOLS, Header, Row, Solution, Target
from workbench.formats.tensile.logic.read import Contents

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
    target = validated(Target, {"solution": solution, "perf": perf}, "The row")
    if target.solution >= len(contents.solutions):
        raise EditError(f"There is no solution {solution}: this file has 0 to {len(contents.solutions) - 1}.")
    return target


def set_solution(contents: Contents, size: Size, target: Target) -> Contents:
    rows = list(contents.rows)
    for position in _positions(contents, size):
        if rows[position].solution != target.solution or target.perf:
            rows[position] = rows[position]._replace(solution=target.solution, perf=target.perf)
    return contents._replace(rows=tuple(rows))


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
    return contents._replace(rows=(*contents.rows, Row(row_id, new_key(contents, size), target.solution, target.perf)))


def new_key(contents: Contents, size: Size) -> Size:
    """The key for a new size, with packed leading dimensions if the table's other keys have them."""
    if len(size) == _WITH_LEADING_DIMENSIONS or not contents.rows or len(contents.rows[-1].key) == len(size):
        return size
    (m, n, _, k), (trans_a, trans_b) = size, list(contents.header.transposes)
    return (*size, m, m, k if trans_a == "T" else m, n if trans_b == "T" else k)


def remove_size(contents: Contents, size: Size) -> Contents:
    gone = set(_positions(contents, size))
    return contents._replace(rows=tuple(row for position, row in enumerate(contents.rows) if position not in gone))


def prune(contents: Contents) -> Contents:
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
    """For each size, the row that a library built from this reaches: the last in a grid, else the fastest."""
    rows: dict[Size, Row] = {}
    length, is_grid = contents.header.size_length, contents.header.rule == "GridBased"
    for row in contents.rows:
        rival = rows.get(row.key[:length])
        if rival is None or is_grid or row.perf > rival.perf:
            rows[row.key[:length]] = row
    return rows


def _positions(contents: Contents, size: Size) -> list[int]:
    positions = [position for position, row in enumerate(contents.rows) if row.key[: len(size)] == size]
    if not positions:
        raise EditError(f"{size_text(size)} is not in the table. Sizes are written (M, N, batch, K).")
    return positions
