"""What reading either dialect gives, with each way in which the text is not what the library reads."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from workbench.core import sheet
from workbench.core.errors import ReadError
from workbench.core.sheet import Sheet
from workbench.formats.tensile.overrides.model import Dialect, Row


class Fault(NamedTuple):
    """A fault of form, which writing the file afresh mends."""

    code: str
    message: str
    line: int | None = None


@dataclass
class Parsed:
    """`validator_lines` and `skipped`, the lines that the library passes over unharmed, are 0-based."""

    dialect: Dialect
    lines: list[str]
    validators: dict[str, str] = field(default_factory=dict)
    validator_lines: dict[str, list[int]] = field(default_factory=dict)
    rows: list[Row] = field(default_factory=list)
    faults: dict[str, Fault] = field(default_factory=dict)
    skipped: list[int] = field(default_factory=list)
    #: A last row that ends with its winner, which may therefore have lost digits.
    open_ended: Row | None = None

    def note(self, code: str, message: str, line: int | None = None) -> None:
        self.faults.setdefault(code, Fault(code, message, line))

    def text_of(self, row: sheet.Row) -> str:
        return self.lines[row.line - 1].rstrip("\r\n")

    def add_validator(self, name: str, value: str, row: sheet.Row) -> None:
        self.validators[name] = value
        self.validator_lines.setdefault(name, []).append(row.line - 1)

    def expect(self, row: sheet.Row, cells: list[str]) -> None:
        """Note a line that is not just its cells and commas. Only hipBLASLt allows an indent."""
        line = self.text_of(row)
        if (line.lstrip(" ") if self.dialect == "hipblaslt" else line) != ",".join(cells):
            message = "The library splits lines at plain commas, and keeps any quotes, padding or other spelling."
            self.note("spelling", message, row.line)


def filled(cells: list[str]) -> list[str]:
    """Without the empty cells with which a spreadsheet pads a row."""
    return cells[: max(position for position, cell in enumerate(cells, 1) if cell)]


def single_line(table: Sheet, row: sheet.Row, cells: list[str]) -> list[str]:
    if row.last_line != row.line or re.search(r'[,"\r\n]', "".join(cells)):
        cause = "a cell holds a comma, a quote or a line break, which the library cannot read"
        raise ReadError(table.file, cause, "Remove it.", row.line)
    return cells
