"""What reading either dialect gives, with each way in which the text is not what the library reads."""

import re
from dataclasses import dataclass, field

from workbench.core import sheet
from workbench.core.errors import ReadError
from workbench.core.findings import Fault
from workbench.core.sheet import Sheet
from workbench.formats.tensile.overrides.model import Dialect, Row


@dataclass
class ParsedFile:
    """A parsed file. `validator_lines` and `skipped`, the lines that the library passes over unharmed, count from 0."""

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

    def get_text(self, row: sheet.Row) -> str:
        return self.lines[row.line - 1].rstrip("\r\n")

    def add_validator(self, name: str, value: str, row: sheet.Row) -> None:
        self.validators[name] = value
        self.validator_lines.setdefault(name, []).append(row.line - 1)

    def expect(self, row: sheet.Row, cells: list[str]) -> None:
        """Note a line that is not just its cells and commas. Only hipBLASLt allows an indent."""
        line = self.get_text(row)
        if (line.lstrip(" ") if self.dialect == "hipblaslt" else line) != ",".join(cells):
            message = "The library splits lines at plain commas, and keeps any quotes, padding or other spelling."
            self.note("spelling", message, row.line)


def drop_padding(cells: list[str]) -> list[str]:
    """Drop the empty cells with which a spreadsheet pads a row."""
    return cells[: max(position for position, cell in enumerate(cells, 1) if cell)]


def require_single_line(table: Sheet, row: sheet.Row, cells: list[str]) -> list[str]:
    if row.last_line != row.line or re.search(r'[,"\r\n]', "".join(cells)):
        cause = "a cell holds a comma, a quote or a line break, which the library cannot read"
        raise ReadError(table.file, cause, "Remove it.", row.line)
    return cells
