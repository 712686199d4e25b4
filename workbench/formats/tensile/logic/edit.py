"""The patches that edit a logic file. Their rows are `Row`s, and their pool is its solutions."""

import operator
from collections.abc import Iterable, Sequence
from dataclasses import replace

from pydantic import ValidationError

from workbench.core.errors import EditError
from workbench.formats.tensile.logic.model import POOLS, Header, Malformed, Row, Solution, Target
from workbench.formats.tensile.logic.read import Contents
from workbench.model.patch import Patch
from workbench.problems.gemm import LARGEST, format_size

Size = tuple[int, ...]
_WITH_LEADING_DIMENSIONS = 8


def check_size(header: Header, size: Sequence[int]) -> Size:
    ranged = header.rule == "Range"
    form = "the lower and upper bound of each of M, N, batch and K (-1 for none)" if ranged else "(M, N, batch, K)"
    try:
        numbers = tuple(map(operator.index, size))
    except TypeError:
        numbers = ()
    if len(numbers) not in (header.size_length, _WITH_LEADING_DIMENSIONS):
        raise EditError(f"A size here is {form}, as whole numbers, not {size!r}.")
    return numbers[: header.size_length]


def check_target(contents: Contents, solution: object, perf: object) -> Target:
    try:
        target = Target.model_validate({"solution": solution, "perf": perf})
    except ValidationError as error:
        if error.errors()[0]["loc"] == ("perf",):
            raise EditError(f"A perf is a number that is 0 or more, not {perf!r}.") from None
        raise EditError(f"A solution is its position in the file, from 0, not {solution!r}.") from None
    if target.solution >= len(contents.solutions):
        raise EditError(f"There is no solution {solution}: this file has 0 to {len(contents.solutions) - 1}.")
    return target


def plan_solution(contents: Contents, size: Size, target: Target) -> Patch:
    """Plan to repoint every row with the size's key, or a hidden one could take over. A malformed one is mended."""
    _require(contents, size)
    identity, wanted = contents.header.identify, contents.header.identify(size)
    sized = (row for row in contents.rows if row.key[0] == size[0] and identity(row.key) == wanted)
    changing = [row for row in sized if (row.solution, row.perf) != (target.solution, target.perf or row.perf)]
    keys = {row.id: row.key for row in changing} | {row.id: row.key for row in contents.malformed if _has(row, size)}
    return Patch({row_id: Row(row_id, key, target.solution, target.perf) for row_id, key in keys.items()})


def plan_size(contents: Contents, size: Size, target: Target, row_id: int) -> Patch:
    header = contents.header
    if header.rule in POOLS:
        raise EditError(f"A {header.rule} file is a pool of solutions, and has no table of sizes.")
    if header.rule == "Range":
        if any(low < -1 or (high != -1 and high < low) for low, high in zip(size[::2], size[1::2], strict=True)):
            raise EditError(f"{format_size(size)} is an empty range: a lower bound is above its upper bound.")
    elif min(size) < 1:
        raise EditError(f"{format_size(size)} is no size: each number must be at least 1.")
    if max(size) > LARGEST:
        raise EditError(f"{format_size(size)} does not fit in 64 bits.")
    if any(row.key[: len(size)] == size for row in contents.rows):
        raise EditError(f"{format_size(size)} is in the table already. Point it at another solution instead.")
    if any(_has(row, size) for row in contents.malformed):
        return plan_solution(contents, size, target)
    for twin in contents.rows if header.ignores_batch else ():
        if header.identify(twin.key) == header.identify(size):
            raise EditError(
                f"A {header.rule} table has no batch in its key, so {format_size(size)} is in it already, as "
                f"{format_size(twin.key[: len(size)])}. Point that at another solution instead."
            )
    return Patch({row_id: Row(row_id, build_key(contents, size), target.solution, target.perf)})


def build_key(contents: Contents, size: Size) -> Size:
    """Build the key for a new size, with packed leading dimensions if the table's other keys have them."""
    if len(size) == _WITH_LEADING_DIMENSIONS or not contents.rows or len(contents.rows[-1].key) == len(size):
        return size
    (m, n, _, k), (trans_a, trans_b) = size, list(contents.header.transposes)
    return (*size, m, m, m if trans_a == "N" else k, k if trans_b == "N" else n)


def plan_size_removal(contents: Contents, size: Size) -> Patch:
    _require(contents, size)
    return Patch(remove=[row.id for rows in (contents.rows, contents.malformed) for row in rows if _has(row, size)])


def plan_pruning(contents: Contents) -> Patch:
    malformed = Patch(remove=[row.id for row in contents.malformed])
    if contents.header.rule in POOLS or not contents.rows:
        return malformed
    if any(not 0 <= row.solution < len(contents.solutions) for row in contents.rows):
        raise EditError("A size points at a solution that does not exist. Point it elsewhere or remove it first.")
    used = {row.id: row for row in find_rows_in_force(contents).values()}
    hidden = Patch(remove=[row.id for row in contents.rows if row.id not in used])
    kept = sorted({row.solution for row in used.values()})
    return malformed.then(hidden).then(plan_pool(contents.solutions, kept, used.values()))


def plan_pool(solutions: Sequence[Solution], kept: Sequence[int], rows: Iterable[Row]) -> Patch:
    """Plan to keep only these solutions, numbered from 0, with the rows that then point elsewhere."""
    numbers = {old: new for new, old in enumerate(kept)}
    put = {
        row.id: row._replace(solution=numbers[row.solution]) for row in rows if numbers[row.solution] != row.solution
    }
    return Patch(put, pool=[renumber(solutions[old], new) for old, new in numbers.items()])


def apply_rows(contents: Contents, patch: Patch) -> Contents:
    removed, rows = set(patch.remove), {row.id: row for row in contents.rows} | dict(patch.put)
    return Contents(
        contents.header,
        contents.solutions if patch.pool is None else tuple(patch.pool),
        tuple(rows[row] for row in sorted(rows.keys() - removed)),
        tuple(row for row in contents.malformed if row.id not in removed and row.id not in rows),
    )


def renumber(solution: Solution, index: int) -> Solution:
    if solution.stored.get("SolutionIndex", index) == index:
        return solution
    return replace(solution, stored=solution.stored | {"SolutionIndex": index})


def find_rows_in_force(contents: Contents) -> dict[Size, Row]:
    """Find by `Header.identify` the row that a built library reaches: the last in a grid, and else the fastest."""
    rows: dict[Size, Row] = {}
    identity, is_grid = contents.header.identify, contents.header.rule == "GridBased"
    for row in contents.rows:
        rival = rows.get(size := identity(row.key))
        if rival is None or is_grid or row.perf > rival.perf:
            rows[size] = row
    return rows


def _has(row: Row | Malformed, size: Size) -> bool:
    return row.key[: len(size)] == size


def _require(contents: Contents, size: Size) -> None:
    if not any(_has(row, size) for rows in (contents.rows, contents.malformed) for row in rows):
        raise EditError(f"{format_size(size)} is not in the table. Sizes are written (M, N, batch, K).")
