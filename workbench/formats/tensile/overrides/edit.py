"""Edits of one row."""

import operator
import re
from collections.abc import Sequence

from workbench.core.errors import EditError
from workbench.formats.tensile.overrides.model import MEASURED, NAME_COLUMNS, WINNER, Row

_LARGEST_INDEX = (1 << 31) - 1


def find(rows: Sequence[Row], wanted: int | str) -> Row:
    """The row with an id, or the one in force for a problem."""
    for row in rows:
        if wanted == (row.meaning.problem if isinstance(wanted, str) else row.id):
            return row
    raise EditError(f"There is no row {wanted!r}. Give an id or a problem from table().")


def with_solution(row: Row, solution: int | str) -> Row:
    """The time and the kernel name were the old solution's, so they go."""
    column = "solution_index" if row.dialect == "hipblaslt" else "winner"
    value = _winner(row, solution)
    if value == row.cells[column]:
        return row
    kept = {
        name: "0" if name in (*MEASURED, "ms") else cell for name, cell in row.cells.items() if name not in NAME_COLUMNS
    }
    return row.with_cells(kept | {column: value})


def valid_validator(text: str) -> str:
    if not isinstance(text, str) or not text.isprintable() or not text.isascii() or re.search('[,;|"]', text):
        raise EditError(f"{text!r} cannot stand in a version line: use plain characters, with no comma or quote.")
    return text.strip()


def _winner(row: Row, solution: int | str) -> str:
    if row.dialect == "tunableop" and isinstance(solution, str) and WINNER.fullmatch(solution.strip()):
        return solution.strip()
    try:
        index = int(solution) if isinstance(solution, str) else operator.index(solution)
    except (TypeError, ValueError):
        others = ", Default, or a winner such as Gemm_Rocblas_-12" if row.dialect == "tunableop" else ""
        raise EditError(f"{solution!r} is no solution. Give a hipBLASLt index{others}.") from None
    lowest = 1 if row.dialect == "hipblaslt" else 0
    if not lowest <= index <= _LARGEST_INDEX:
        raise EditError(f"The library would ignore the index {index}. It takes {lowest} to {_LARGEST_INDEX}.")
    if row.dialect == "hipblaslt":
        return str(index)
    # Older releases put the transposes in the winner, and know no other spelling.
    older = re.match("Gemm_Hipblaslt_[NTC]{2}_", row.cells["winner"])
    return f"{older[0] if older else 'Gemm_Hipblaslt_'}{index}"
