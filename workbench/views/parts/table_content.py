"""Which columns a table shows, and what the page is told about them and their cells."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from workbench.core import units
from workbench.views.parts.look import OTHER_WORDS, Look
from workbench.views.parts.problem_columns import (
    add_problem_columns,
    choose_for_whole_table,
    choose_problem_columns,
)

_HIDDEN = ("id", "before_id")
#: The first of these that a table has stays in the row's first line, however little room there is.
_KEY_FIGURES = ("ratio", "perf_ratio", "measured_total_ms", "calls", "time_ms", "min_time_ms")
#: Under a row, these are understood without their headings.
_SELF_EXPLAINING = (
    "problem",
    OTHER_WORDS,
    "what_changed",
    "times",
    "message",
    "where",
    "code",
    "change",
    "reason",
    "note",
    "op",
    "counts",
    "plan",
    "sides",
)
#: A problem column that fewer rows than this have is the first to go under the rows.
_SPARSE_SHARE = 0.3
_SAMPLED_ROWS, _SAMPLED_FOR_VARIETY = 40, 1000
_LONGEST_CELL = 600


class TableContent:
    """A frame as it is shown. `toggled` has the columns that the user has added or taken away."""

    def __init__(self, frame: pl.DataFrame, columns: Sequence[str], look: Look, toggled: Mapping[str, bool]) -> None:
        self._look, self._toggled = look, toggled
        self.rows, self.problem_columns = add_problem_columns(frame, look)
        self._whole = choose_for_whole_table(self.rows, self.problem_columns, look)
        # However a view names the problem, all of it goes in that one place.
        slots = ("problem" if name in self.problem_columns else name for name in columns)
        self._wanted = [name for name in dict.fromkeys(slots) if name in self.rows and name not in _HIDDEN]

    def list_visible(self) -> list[str]:
        """List the columns of the unfiltered table, with those that it says once above."""
        return [*self._list_columns(self._whole.varying), *self._whole.shared]

    def lay_out(self, mask: pl.Series | None, filter_names: Mapping[str, str]) -> dict[str, Any]:
        """Describe the columns for the rows that pass a filter. The page decides which of them fit in one line."""
        problems, rows = self._whole, self.rows
        if mask is not None and mask.any():
            needed = (*self.problem_columns, *self.list_visible(), *(["problem"] if self.problem_columns else []))
            rows = rows[list(dict.fromkeys(needed))].filter(mask)
            narrowed = choose_problem_columns(rows, self.problem_columns, self._look)
            problems = narrowed if narrowed.varying else problems
        names = [name for name in self._list_columns(problems.varying) if self._is_worth_showing(rows[name])]
        key_figure = next((name for name in _KEY_FIGURES if name in names), None)
        heading, fixed = self._look.write_heading, {*_HIDDEN, *problems.varying}
        return {
            "columns": [self._describe(rows[name], name in problems.varying, name == key_figure) for name in names],
            "shared": [
                {
                    "heading": heading(name),
                    "isLabelled": name not in _SELF_EXPLAINING,
                    "cell": self._write_cell(name, value),
                }
                for name, value in (problems.shared.items() if "problem" in self._wanted else ())
            ],
            "fields": [
                {
                    "name": name,
                    "word": word,
                    "heading": heading(name),
                    "isShown": name in names,
                    "isFixed": name in fixed,
                }
                for name, word in filter_names.items()
                if name not in _HIDDEN and self.rows[name].count()
            ],
        }

    def write_cells(self, values: pl.Series) -> list[str | dict[str, str]]:
        return [self._write_cell(values.name, value) for value in values.to_list()]

    def _list_columns(self, problem: Sequence[str]) -> list[str]:
        wanted = (name for slot in self._wanted for name in (problem if slot == "problem" else [slot]))
        added = (name for name, is_shown in self._toggled.items() if is_shown and name in self.rows)
        return [name for name in dict.fromkeys((*wanted, *added)) if name in problem or self._toggled.get(name, True)]

    def _is_worth_showing(self, column: pl.Series) -> bool:
        is_blank = not column.count() or (column.dtype == pl.String and not (column != "").any())
        return not is_blank or column.is_empty() or column.name in self._look.missing

    def _describe(self, column: pl.Series, is_problem: bool, is_key_figure: bool) -> dict[str, object]:
        name, look, is_numeric = column.name, self._look, column.dtype.is_numeric()
        sample = [
            *column.gather_every(max(1, len(column) // _SAMPLED_ROWS)).to_list(),
            column.max() if is_numeric else None,
        ]
        is_decorated = name in look.swatches or bool(look.get_tones(name))
        if is_problem:
            # The more values a column has, the more it says about a row.
            variety = column.gather_every(max(1, len(column) // _SAMPLED_FOR_VARIETY)).n_unique()
            priority = 4 if column.count() < _SPARSE_SHARE * len(column) else 1 + 1 / (1 + variety)
        else:
            priority = 0 if is_key_figure else 2 if is_numeric else 3
        return {
            "name": name,
            "heading": look.write_heading(name),
            "longest": max((units.shorten(look.write_text(name, value), 200) for value in sample), key=len),
            "priority": priority,
            "isProblem": is_problem,
            "isNumeric": is_numeric,
            "isFlag": column.dtype == pl.Boolean,
            "isDecorated": is_decorated,
            "isLabelled": not is_decorated and name not in _SELF_EXPLAINING,
        }

    def _write_cell(self, name: str, value: Any) -> str | dict[str, str]:
        look, extras = self._look, {}
        text = units.shorten_name(look.write_text(name, value), _LONGEST_CELL)
        if isinstance(value, str):
            if tone := look.get_tones(name).get(value):
                extras["tone"] = str(tone)
            if name in look.swatches:
                extras["colour"] = look.swatches[name](value)
            if name in look.texts:
                extras["title"] = units.shorten(units.make_printable(value), _LONGEST_CELL)
        return {"text": text, **extras} if extras else text
