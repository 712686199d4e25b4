"""Reading both dialects leniently, and noting each way in which the text is not what the library reads."""

import io
import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from workbench.core import sheet
from workbench.core.errors import ReadError, truncated
from workbench.core.sheet import Sheet, header_key
from workbench.core.source import Source
from workbench.formats.tensile.overrides.model import (
    MEASURED,
    NAME_COLUMNS,
    REQUIRED,
    TUNABLEOP_COLUMNS,
    VERSION,
    VERSION_PREFIX,
    WINNER,
    Dialect,
    Row,
)

_FLAGS = re.MULTILINE | re.IGNORECASE
_TUNABLEOP = re.compile(r'^[ "]*(?:Validator[" ]*[,;\t|]|\w+TunableOp_\w+[" ]*[,;\t|])', _FLAGS)
_VERSION = re.compile(r'^[ "]*Git Version:([^\r\n]*)', _FLAGS)
_HEADER = re.compile(r"^(?=.*\btrans.?a\b)(?=.*\ba.type\b)(?!\[\d).*\bsolution.index\b", _FLAGS)
_KNOWN = (*REQUIRED, *NAME_COLUMNS, *MEASURED, "gcnArchName", "CUs", "bias_vector", "activation_type", "grouped_gemm")
_SPELLINGS = {header_key(name).replace("_", ""): name for name in _KNOWN}
_WHOLE = ("batch_count", "m", "n", "k", "solution_index")
_DECIMAL_COMMA = re.compile(r"[+-]?\d+,\d+(?:[eE][+-]?\d+)?")


class Fault(NamedTuple):
    """A fault of form, which writing the file afresh mends."""

    code: str
    message: str
    line: int | None = None


@dataclass
class Parsed:
    """`validators` has the version line or the validator lines, and `validator_lines` where each is."""

    dialect: Dialect
    lines: list[str]
    validators: dict[str, str] = field(default_factory=dict)
    validator_lines: dict[str, int] = field(default_factory=dict)
    rows: list[Row] = field(default_factory=list)
    faults: dict[str, Fault] = field(default_factory=dict)

    def note(self, code: str, message: str, line: int | None = None) -> None:
        self.faults.setdefault(code, Fault(code, message, line))

    def expect(self, row: sheet.Row, cells: list[str]) -> None:
        """Note a line that is not just its cells and commas. Only hipBLASLt allows an indent."""
        line = self.lines[row.line - 1].rstrip("\r\n")
        if (line.lstrip(" ") if self.dialect == "hipblaslt" else line) != ",".join(cells):
            message = "The library splits lines at plain commas, and keeps any quotes, padding or other spelling."
            self.note("spelling", message, row.line)


def is_overrides(source: Source) -> bool:
    # Long lines are cut, since looking for a header takes time that grows with the square of their length.
    head = "\n".join(line[:1000] for line in source.head.splitlines()[:50])
    return any(pattern.search(head) for pattern in (_TUNABLEOP, _VERSION, _HEADER))


def parse(source: Source) -> Parsed:
    text = source.text()
    table = Sheet.parse(source.name, text)
    parsed = Parsed("tunableop" if _TUNABLEOP.search(source.head) else "hipblaslt", list(io.StringIO(text, newline="")))
    if not source.encoding.is_utf8 or source.encoding.mark:
        form = "has a byte order mark" if source.encoding.is_utf8 else f"is saved as {source.encoding.label}"
        parsed.note("encoding", f"The file {form}, and the library reads plain bytes.")
    if "\r" in text:
        parsed.note("line-ends", "The lines end in CRLF. On Linux the library takes the CR for part of the version.")
    (_read_tunableop if parsed.dialect == "tunableop" else _read_tuning)(parsed, table)
    return parsed


def _read_tunableop(parsed: Parsed, table: Sheet) -> None:
    for row in table.rows:
        cells = _filled(row.cells)
        is_result = "TunableOp" in cells[0] or (len(cells) in (3, 4) and WINNER.fullmatch(cells[2]))
        if cells[0].casefold() == "validator":
            _require(table, row, len(cells) >= 3 or (len(row.cells) >= 3 and len(cells) == 2), "Validator,name,value")
            name, value = cells[1], ",".join(_single_line(table, row, cells)[2:])
            parsed.validators[name], parsed.validator_lines[name] = value, row.line - 1
            parsed.expect(row, ["Validator", name, value])
        elif is_result:
            parsed.rows.append(_result(parsed, table, row, cells))
        elif parsed.rows and not cells[0].startswith("#"):
            _require(table, row, False, "operator,parameters,winner,milliseconds")
        else:
            parsed.note("stray-line", "This line is neither a validator nor a result.", row.line)


def _result(parsed: Parsed, table: Sheet, row: sheet.Row, cells: list[str]) -> Row:
    _require(table, row, len(cells) in (3, 4), "operator,parameters,winner,milliseconds")
    if len(cells) == 3 and not parsed.lines[row.last_line - 1].endswith(("\n", "\r")):
        raise truncated(table.file, row.line)
    if len(cells) == 4:
        table.number(cells[3], row, "the time")
        cells[3] = cells[3].replace(",", ".")
    parsed.expect(row, cells)
    named = dict(zip(TUNABLEOP_COLUMNS, _single_line(table, row, cells), strict=False))
    return Row(len(parsed.rows), "tunableop", named, range(row.line - 1, row.last_line))


def _read_tuning(parsed: Parsed, table: Sheet) -> None:
    header: list[str] = []
    header_line = -1
    for row in table.rows:
        names = _column_names(row)
        if version := _VERSION.match(parsed.lines[row.line - 1]):
            _read_version(parsed, row.line, version[1])
        elif names:
            header, header_line = _valid_header(parsed, table, row, names), row.line
        elif not header or row.cells[0].startswith("#"):
            parsed.note("stray-line", "This line is no version, header or row.", row.line)
        else:
            own_header = header_line == row.line - 1
            if not own_header:
                parsed.note("no-header", "hipBLASLt ignores a row that has no header on the line above it.", row.line)
            lines = range(row.line - 1 - own_header, row.last_line)
            parsed.rows.append(Row(len(parsed.rows), "hipblaslt", _values(parsed, table, row, header), lines))
    if table.rows and (header_line == table.rows[-1].line or (not header and len(table.rows) > 1)):
        raise truncated(table.file, table.rows[-1].line)


def _column_names(row: sheet.Row) -> list[str]:
    """The names in a header line, spelled as hipBLASLt does; none for any other line."""
    if "trans" not in "".join(row.cells).lower():
        return []
    names = [_spelling(cell) for cell in _filled(row.cells)]
    return names if "transA" in names else []


@lru_cache(maxsize=512)
def _spelling(heading: str) -> str:
    return _SPELLINGS.get(header_key(heading).replace("_", ""), heading)


def _read_version(parsed: Parsed, line: int, rest: str) -> None:
    if VERSION not in parsed.validators:
        version = rest.strip(' \t",;|')
        parsed.validators[VERSION], parsed.validator_lines[VERSION] = version, line - 1
        if line != 1 or parsed.lines[0].rstrip("\r\n") != VERSION_PREFIX + version:
            parsed.note("version-line", f"The first line must be exactly {VERSION_PREFIX + version!r}.", line)


def _valid_header(parsed: Parsed, table: Sheet, row: sheet.Row, names: list[str]) -> list[str]:
    if absent := [name for name in REQUIRED if names.count(name) != 1]:
        if row is table.rows[-1]:
            raise truncated(table.file, row.line)
        cause = f"this header should name {absent[0]} once"
        raise ReadError(table.file, cause, f"hipBLASLt needs the columns {', '.join(REQUIRED)}.", row.line)
    if tuple(name for name in names if name in REQUIRED) != REQUIRED:
        parsed.note("column-order", f"hipBLASLt finds these only in this order: {', '.join(REQUIRED)}.", row.line)
    parsed.expect(row, names)
    return _single_line(table, row, names)


def _values(parsed: Parsed, table: Sheet, row: sheet.Row, header: list[str]) -> dict[str, str]:
    cells = table.record(header, row)
    for name, cell in cells.items():
        if name in _WHOLE:
            cells[name] = str(table.integer(cell, row, name))
        elif "," in cell and _DECIMAL_COMMA.fullmatch(cell):
            table.number(cell, row, name)
            cells[name] = cell.replace(",", ".")
    parsed.expect(row, _single_line(table, row, list(cells.values())))
    return cells


def _filled(cells: list[str]) -> list[str]:
    """Without the empty cells with which a spreadsheet pads a row."""
    return cells[: max(position for position, cell in enumerate(cells, 1) if cell)]


def _single_line(table: Sheet, row: sheet.Row, cells: list[str]) -> list[str]:
    if re.search(r'[,"\r\n]', "".join(cells)):
        cause = "a cell holds a comma, a quote or a line break, which the library cannot read"
        raise ReadError(table.file, cause, "Remove it.", row.line)
    return cells


def _require(table: Sheet, row: sheet.Row, sound: bool, form: str) -> None:
    if not sound:
        if row is table.rows[-1] and len(row.cells) < 3:
            raise truncated(table.file, row.line)
        raise ReadError(table.file, f"this line is not {form}", "Correct it, or remove it.", row.line)
