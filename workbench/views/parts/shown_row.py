"""Finding the row that somebody has copied or typed as a table shows it."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from workbench.core.errors import WorkbenchError
from workbench.core.units import count
from workbench.views.parts.look import Look
from workbench.views.parts.problem_columns import add_problem_columns, choose_for_whole_table
from workbench.views.parts.row_filter import normalise_text

#: With more rows than this, the words are too common to be those of one row.
_MOST_CANDIDATES = 2000
_MOST_WORDS = 400


def find_shown_row(text: str, frame: pl.DataFrame, look: Look) -> dict[str, Any] | None:
    """Find the row whose problem the text spells out, in the table's order or by headings.

    Every word of the text must be one that this row shows, so that nothing that was asked is passed over.
    """
    rows, names = add_problem_columns(frame, look)
    words, needed = _split(text), choose_for_whole_table(rows, names, look).varying
    if not needed or len(words) > _MOST_WORDS:
        return None
    for name in needed:
        values = rows[name].unique()
        fits = [
            value is False or value is True or set(_split(look.write_text(name, value))) <= {*words} for value in values
        ]
        rows = rows.filter(
            rows[name].is_in(values.filter(pl.Series(fits, dtype=pl.Boolean)).implode(), nulls_equal=True)
        )
    scored = [
        (score, row)
        for row in rows.head(_MOST_CANDIDATES).rows(named=True)
        if (score := _count_spelt(words, row, needed, look)) and _shows_all(words, row, look)
    ]
    top = max((score for score, _ in scored), default=0)
    best = [row for score, row in scored if score == top]
    if len(problems := {tuple(row[name] for name in needed) for row in best}) > 1:
        raise WorkbenchError(f"This fits {count(len(problems), 'row')}. Put each value after its heading, as in N=64.")
    return next(iter(best), None)


def _split(text: str) -> list[str]:
    return re.findall(r"[^\s=,·]+", normalise_text(text).lower())


def _find(words: Sequence[str], part: Sequence[str], start: int = 0) -> int | None:
    return next((at for at in range(start, len(words)) if words[at : at + len(part)] == part), None)


def _count_spelt(words: list[str], row: Mapping[str, Any], needed: Sequence[str], look: Look) -> int:
    """Count the values of the row's problem, or give 0 if the words leave one out or have them in another order."""
    rest, unlabelled, spelt = list(words), [], 0
    for name in sorted(needed, key=lambda name: -len(look.write_heading(name))):
        heading, value = _split(look.write_heading(name)), _split(look.write_text(name, row[name]))
        at = _find(rest, heading + value) if value else None
        if at is not None:
            rest[at : at + len(heading + value)] = [""]
        elif row[name] is True and (at := _find(rest, heading)) is not None and rest[at + len(heading) :][:1] != ["no"]:
            # Under a row, a flag that is on stands as its heading alone.
            rest[at : at + len(heading)] = [""]
        else:
            unlabelled.append(name)
        spelt += at is not None
    position = 0
    for name in (name for name in needed if name in unlabelled and row[name] is not None):
        heading, value = _split(look.write_heading(name)), _split(look.write_text(name, row[name]))
        at = _find(rest, value, position)
        if heading != value and _find(rest, heading) is not None:
            return 0
        if at is not None:
            position, spelt = at + len(value), spelt + 1
        elif row[name] is not False:
            return 0
    return spelt


def _shows_all(words: Sequence[str], row: Mapping[str, Any], look: Look) -> bool:
    cells = (f"{look.write_heading(name)} {look.write_text(name, value)}" for name, value in row.items())
    return set(words) <= set(_split(" ".join(cells)))
