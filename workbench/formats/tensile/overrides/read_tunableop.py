"""Reading PyTorch's TunableOp results. PyTorch takes four fields of a line, and skips a line that it cannot use."""

import re

from workbench.core import sheet
from workbench.core.errors import ReadError, build_truncation_error
from workbench.core.sheet import Sheet, find_separator
from workbench.formats.tensile.overrides.model import TUNABLEOP_COLUMNS, WINNER, Row
from workbench.formats.tensile.overrides.parsed_file import ParsedFile, drop_padding, require_single_line

_FIELDS = len(TUNABLEOP_COLUMNS)
_OPERATOR = re.compile(r"\S*TunableOp\S*")
_LEAD = re.compile(r"validator|\w*tunableop\w*_[ntc]{2}")
_MEANINGFUL = re.compile("TunableOp|Gemm_|Default|(?i:validator)")
_DECIMALS = re.compile(r"\d+(?:[eE][+-]?\d+)?")


def read(parsed: ParsedFile, file: str) -> None:
    # A stray line's own quotes must not sway how the other lines are split.
    text = "".join("#\n" if _is_stray(line) else line for line in parsed.lines)
    table = Sheet.parse(file, text, find_separator(text, lambda keys: len(keys) > 2 and bool(_LEAD.fullmatch(keys[0]))))
    for row in table.rows:
        cells = drop_padding(row.cells)
        is_validator = cells[0].casefold() == "validator"
        is_result = _OPERATOR.fullmatch(cells[0]) or (len(cells) >= 3 and WINNER.fullmatch(cells[2]))
        if (is_validator or is_result) and len(row.cells) < 3 and _is_unended(parsed, row):
            raise build_truncation_error(file, row.line)
        if is_validator and len(cells) >= 2:
            name, value = cells[1], ",".join(require_single_line(table, row, cells)[2:])
            parsed.add_validator(name, value, row)
            parsed.expect(row, ["Validator", name, value][: max(len(row.cells), 2)])
        elif is_result and len(cells) >= 3:
            parsed.rows.append(_read_result(parsed, table, row, cells))
        else:
            require_single_line(table, row, [])
            parsed.skipped.append(row.line - 1)


def _read_result(parsed: ParsedFile, table: Sheet, row: sheet.Row, cells: list[str]) -> Row:
    cells, rest = cells[:_FIELDS], cells[_FIELDS:]
    if rest and cells[3].isdigit() and _DECIMALS.fullmatch(rest[0]):
        cause = f"the time is followed by {rest[0]!r}, which may be its decimals"
        raise ReadError(table.file, cause, "Write the time with a decimal point.", row.line)
    if len(cells) == _FIELDS:
        table.read_number(cells[3], row, "the time")
        cells[3] = cells[3].replace(",", ".")
    line, start = parsed.get_text(row), ",".join(cells) + ","
    tail = line.removeprefix(start) if rest and line.startswith(start) else ", ".join(rest)
    parsed.expect(row, [*cells, tail] if tail else cells)
    named = dict(zip(TUNABLEOP_COLUMNS, require_single_line(table, row, cells), strict=False))
    result = Row(len(parsed.rows), "tunableop", named, range(row.line - 1, row.last_line), tail)
    if len(row.cells) < _FIELDS and _is_unended(parsed, row):
        if not WINNER.fullmatch(cells[2]):
            raise build_truncation_error(table.file, row.line)
        parsed.open_ended = result
    return result


def _is_stray(line: str) -> bool:
    content = line.strip(' \t\r\n",;|')
    return content.startswith("#") or bool(content and not _MEANINGFUL.search(content))


def _is_unended(parsed: ParsedFile, row: sheet.Row) -> bool:
    return not parsed.lines[row.last_line - 1].endswith(("\n", "\r"))
