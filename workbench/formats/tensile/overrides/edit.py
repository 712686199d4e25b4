"""Edits of one row."""

import operator
import re
from collections.abc import Collection, Sequence

from workbench.core.errors import EditError
from workbench.formats.tensile.overrides.model import MEASURED, WINNER, Row
from workbench.formats.tensile.overrides.schema import NAME_COLUMNS
from workbench.formats.tensile.overrides.tables import find_rows_in_force

_LARGEST_INDEX = (1 << 31) - 1
_TYPED_WINNER = re.compile(r"(?:gemm_)?(hipblaslt|rocblas|cublaslt)_(\S+)", re.IGNORECASE)
_OF_THE_OLD_SOLUTION = (*MEASURED, "ms", "required_workspace")


def find_row(rows: Sequence[Row], wanted: int | str) -> Row:
    """Find the row with an id, or the one in force for a problem."""
    if isinstance(wanted, str) and (used := find_rows_in_force(rows).get(wanted)):
        return used
    for row in rows:
        if wanted == (row.meaning.problem if isinstance(wanted, str) else row.id):
            return row
    raise EditError(f"There is no row {wanted!r}. Give an id or a problem from the table of entries.")


def list_uncovered(rows: Sequence[Row], removed: Collection[int]) -> list[Row]:
    """List the hidden rows that come into force once those with these ids are gone."""
    problems = {row.meaning.problem for row in rows if row.id in removed}
    rivals = [row for row in rows if row.meaning.problem in problems]
    before, after = find_rows_in_force(rivals), find_rows_in_force([row for row in rivals if row.id not in removed])
    return [row for problem, row in after.items() if row is not before[problem]]


def replace_solution(row: Row, solution: int | str, kernel_name: str | None = None) -> Row:
    """Give a row another solution. The time and the names were the old solution's, so they go."""
    column = "solution_index" if row.dialect == "hipblaslt" else "winner"
    value = _spell_winner(row, solution)
    if value == row.cells[column] and kernel_name in (None, row.cells.get("kernel_name")):
        return row
    cells = row.cells | {column: value} | {name: "" for name in NAME_COLUMNS if name in row.cells}
    if value != row.cells[column]:
        cells |= {name: "0" for name in _OF_THE_OLD_SOLUTION if name in cells}
    if kernel_name is not None:
        cells["kernel_name"] = _check_name(row, kernel_name)
    # hipBLASLt takes a line that ends in an empty cell for one cut short.
    unwanted = NAME_COLUMNS if not row.is_versioned else list(cells)[-1:]
    return row.replace_cells({name: cell for name, cell in cells.items() if cell or name not in unwanted})


def _check_name(row: Row, name: str) -> str:
    if row.dialect == "tunableop":
        raise EditError("A TunableOp row has no place for a kernel's name. Give only the winner.")
    if not isinstance(name, str) or not re.fullmatch(r"[\w.+-]+", name.strip(), re.ASCII):
        raise EditError(f"{name!r} is no kernel's name. Copy it from the library's solution, or from a bench log.")
    return name.strip()


def _spell_winner(row: Row, solution: int | str) -> str:
    if row.dialect == "tunableop" and isinstance(solution, str):
        typed = _TYPED_WINNER.fullmatch(solution.strip())
        if typed and typed[1].lower() == "hipblaslt" and re.fullmatch(r"-?\d+", typed[2]):
            return _spell_winner(row, typed[2])
        if typed:
            rest = typed[2].lower() if typed[1].lower() == "cublaslt" else typed[2].upper()
        spelled = f"Gemm_{typed[1].capitalize()}_{rest}" if typed else solution.strip().capitalize()
        if WINNER.fullmatch(spelled):
            return spelled
    try:
        index = int(solution) if isinstance(solution, str) else operator.index(solution)
    except (TypeError, ValueError):
        others = ", Default, or a winner such as Rocblas_-12" if row.dialect == "tunableop" else ""
        raise EditError(f"{solution!r} is no solution. Give a hipBLASLt index{others}.") from None
    if not row.lowest_index <= index <= _LARGEST_INDEX:
        cause = f"The library would ignore the index {index}."
        raise EditError(f"{cause} It takes {row.lowest_index} to {_LARGEST_INDEX}.")
    if row.dialect == "hipblaslt":
        return str(index)
    # Older releases put the transposes in the winner, and know no other spelling.
    older = re.match("Gemm_Hipblaslt_[NTC]{2}_", row.cells["winner"])
    return f"{older[0] if older else 'Gemm_Hipblaslt_'}{index}"
