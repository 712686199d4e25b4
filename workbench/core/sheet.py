"""Delimited text as spreadsheets and people save it."""

import csv
import io
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from workbench.core.errors import ReadError, build_truncation_error

_SEPARATORS = ",;\t|"
_HEAD_CHARACTERS = 1 << 16
_MARKS = {",": "comma", ".": "point"}
_DECIMAL = re.compile(r"[+-]?\d*([.,])\d+(?:[eE][+-]?\d+)?")
#: A number whose one mark may stand for decimals or for thousands.
GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")


class Row(NamedTuple):
    """A row of stripped cells. `line` and `last_line` count from 1."""

    line: int
    last_line: int
    cells: list[str]


def normalise_heading(name: str) -> str:
    """Drop a heading's case, spacing and punctuation, so that `Time (ms)` and `time_ms` are one."""
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")


def find_separator(text: str, is_known: Callable[[list[str]], bool]) -> str | None:
    """Find the first separator under which a line near the top has normalised headings that the caller knows."""
    for line in text[:_HEAD_CHARACTERS].splitlines():
        for mark in _SEPARATORS:
            if is_known([normalise_heading(cell) for cell in line.split(mark)]):
                return mark
    return None


def find_header_separator(text: str, required: Collection[str]) -> str | None:
    """Find the separator under which a header has the `required` columns, or None if there is no such header."""
    # Most text that is asked about is no table at all, and splitting it is slow.
    head = text[:_HEAD_CHARACTERS].casefold()
    if not all(word in head for key in required for word in key.split("_")):
        return None
    return find_separator(text, set(required).issubset)


@dataclass(frozen=True)
class Sheet:
    """The rows that hold anything."""

    file: str
    delimiter: str
    rows: list[Row]
    _decimal_marks: dict[int, set[str]] = field(default_factory=dict)

    @classmethod
    def parse(cls, file: str, text: str, separator: str | None) -> "Sheet":
        """Split a text into rows.

        Without a `separator` it splits at commas, so that the caller can say what is missing.
        """
        delimiter = separator or ","
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        rows, line = [], 1
        try:
            for cells in reader:
                if any(stripped := [cell.strip() for cell in cells]):
                    rows.append(Row(line, reader.line_num, stripped))
                line = reader.line_num + 1
        except csv.Error as error:
            raise ReadError(file, f"this is not valid CSV ({error})", "Check its quotes.", line) from None
        return cls(file, delimiter, rows)

    @classmethod
    def parse_with_header(cls, file: str, text: str, required: Collection[str]) -> "Sheet":
        return cls.parse(file, text, find_header_separator(text, required))

    def is_header(self, row: Row, required: Collection[str]) -> bool:
        return set(required) <= set(map(normalise_heading, row.cells))

    def read_records(self, required: Collection[str]) -> list[tuple[Row, dict[str, str]]]:
        """Read the rows below the first header that has the `required` keys. Titles above it are skipped."""
        start = next((n for n, row in enumerate(self.rows) if self.is_header(row, required)), None)
        if start is None:
            raise ReadError(self.file, f"no row names the columns {', '.join(required)}", "Add a header row.")
        header = self.rows[start]
        keys = list(map(normalise_heading, header.cells))
        if repeated := [key for key in required if keys.count(key) > 1]:
            raise ReadError(self.file, f"two columns are called {repeated[0]}", "Rename one.", header.line)
        body = (row for row in self.rows[start + 1 :] if row.cells != header.cells)
        return [(row, self.read_record(keys, row)) for row in body]

    def read_record(self, keys: list[str], row: Row) -> dict[str, str]:
        """Give a row's cells by key. Too many or too few would shift values into the wrong column."""
        named = max((n for n, key in enumerate(keys, 1) if key), default=0)
        if len(row.cells) < named and row is self.rows[-1]:
            raise build_truncation_error(self.file, row.line)
        if len(row.cells) < named or any(row.cells[len(keys) :]):
            cause = f"this row has {len(row.cells)} cells under {named} headings"
            remedy = f"Give each column a cell, and quote any that holds {self.delimiter!r}."
            raise ReadError(self.file, cause, remedy, row.line)
        return {key: cell for key, cell in zip(keys, row.cells, strict=False) if key}

    def read_number(self, cell: str, row: Row, column: str) -> float:
        """Read a real number, with a decimal point or comma. `1,500` is read only where its column shows which."""
        if (grouped := GROUPED.fullmatch(cell)) and not self._is_decimal_mark(grouped[1], row.cells.index(cell)):
            cause = f"{column} is {cell!r}, where the {_MARKS[grouped[1]]} may mark decimals or thousands"
            raise ReadError(self.file, cause, "Write it with a decimal point and no grouping.", row.line)
        try:
            return float(cell.replace(",", "."))
        except ValueError:
            cause = f"{column} is {cell!r}, which is not a plain number"
            raise ReadError(self.file, cause, "Write it without a unit or grouping.", row.line) from None

    def _is_decimal_mark(self, mark: str, column: int) -> bool:
        if column not in self._decimal_marks:
            cells = (cell for row in self.rows for cell in row.cells[column : column + 1])
            found = (_DECIMAL.fullmatch(cell) for cell in cells if not GROUPED.fullmatch(cell))
            self._decimal_marks[column] = {match[1] for match in found if match}
        sure = self._decimal_marks[column]
        return "," not in sure if mark == "." else sure == {","} and self.delimiter != ","

    def read_integer(self, cell: str, row: Row, column: str) -> int:
        """Read a whole number within 64 bits. `3.0` is one; `1.000` may be a thousand, so it is refused."""
        if (match := re.fullmatch(r"([+-]?[0-9]{1,19})(?:[.,]00?)?", cell)) and abs(int(match[1])) < 1 << 63:
            return int(match[1])
        cause = f"{column} is {cell!r}, which is not a plain whole number"
        raise ReadError(self.file, cause, "Write it with digits only.", row.line)
