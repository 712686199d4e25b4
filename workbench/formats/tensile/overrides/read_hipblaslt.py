"""Reading hipBLASLt's tuning file: a version line, then a header above every row."""

import re
from functools import lru_cache

from workbench.core import sheet
from workbench.core.errors import ReadError, build_truncation_error
from workbench.core.sheet import Sheet, find_separator, normalise_heading
from workbench.formats.tensile.overrides import schema
from workbench.formats.tensile.overrides.model import MEASURED, REQUIRED, VERSION, VERSION_PREFIX, Row
from workbench.formats.tensile.overrides.parsed_file import ParsedFile, drop_padding, require_single_line
from workbench.formats.tensile.overrides.recognition import VERSION_LINE

_FENCE = re.compile(r"\s*(?:```|~~~)")
_KNOWN = (*REQUIRED, *MEASURED, *schema.NAME_COLUMNS, *schema.COLUMNS, "activation_type", "grouped_gemm")
_SPELLINGS = {normalise_heading(name).replace("_", ""): name for name in _KNOWN}
_WHOLE = ("batch_count", "m", "n", "k", "solution_index")
_DECIMAL_COMMA = re.compile(r"[+-]?\d+,\d+(?:[eE][+-]?\d+)?")
#: The releases that know `schema_version` trim each line, find columns by name, and skip what is no row.
_HARMLESS_IF_VERSIONED = ("line-ends", "version-line", "column-order", "stray-line")


def read(parsed: ParsedFile, file: str) -> None:
    # A code fence has too few cells for a row, and would pass for the end of a truncated file.
    fences = [number for number, line in enumerate(parsed.lines) if _FENCE.match(line)]
    text = "".join("\n" if _FENCE.match(line) else line for line in parsed.lines)
    table = Sheet.parse(file, text, find_separator(text, lambda keys: bool({"transa", "trans_a"} & {*keys})))
    header: list[str] = []
    header_line, strays = -1, []
    for row in table.rows:
        names = _read_column_names(row)
        if version := VERSION_LINE.match(parsed.lines[row.line - 1]):
            _read_version(parsed, row, version[1])
        elif row is not table.rows[-1] and _is_interrupted(row, names, header):
            strays += [row.line - 1] if names or header_line != row.line - 1 else [row.line - 2, row.line - 1]
        elif names:
            header, header_line = _check_header(parsed, table, row, names), row.line
        elif not header or row.cells[0].startswith("#") or (schema.SCHEMA in header and _is_text(row, header_line)):
            strays.append(row.line - 1)
        else:
            own_header = header_line == row.line - 1
            if not own_header:
                parsed.note("no-header", "hipBLASLt ignores a row that has no header on the line above it.", row.line)
            lines = range(row.line - 1 - own_header, row.last_line)
            parsed.rows.append(Row(len(parsed.rows), "hipblaslt", _read_values(parsed, table, row, header), lines))
    if table.rows and (header_line == table.rows[-1].line or (not header and len(table.rows) > 1)):
        raise build_truncation_error(table.file, table.rows[-1].line)
    if strays := sorted([*strays, *fences]):
        parsed.note("stray-line", "This line is no version, header or row.", strays[0] + 1)
    if any(row.is_versioned for row in parsed.rows):
        parsed.faults = {code: fault for code, fault in parsed.faults.items() if code not in _HARMLESS_IF_VERSIONED}
        parsed.skipped = strays


def _is_interrupted(row: sheet.Row, names: list[str], header: list[str]) -> bool:
    """Tell whether a program left a header or a row half written. The next program appends after it."""
    if names:
        return names[0] == schema.SCHEMA and "solution_index" not in names
    return schema.SCHEMA in header and len(row.cells) < len(header)


def _is_text(row: sheet.Row, header_line: int) -> bool:
    return header_line != row.line - 1 and len(drop_padding(row.cells)) < len(REQUIRED)


def _read_column_names(row: sheet.Row) -> list[str]:
    """Give the names in a header line as hipBLASLt spells them, or none for any other line."""
    if "trans" not in "".join(row.cells).lower():
        return []
    names = [_spell_heading(cell) for cell in drop_padding(row.cells)]
    return names if "transA" in names else []


@lru_cache(maxsize=512)
def _spell_heading(heading: str) -> str:
    return _SPELLINGS.get(normalise_heading(heading).replace("_", ""), heading)


def _read_version(parsed: ParsedFile, row: sheet.Row, rest: str) -> None:
    if VERSION not in parsed.validators:
        version = rest.strip(' \t",;|')
        parsed.add_validator(VERSION, version, row)
        if row.line != 1 or parsed.get_text(row) != VERSION_PREFIX + version:
            parsed.note("version-line", f"The first line must be exactly {VERSION_PREFIX + version!r}.", row.line)


def _check_header(parsed: ParsedFile, table: Sheet, row: sheet.Row, names: list[str]) -> list[str]:
    if absent := [name for name in REQUIRED if names.count(name) != 1]:
        if row is table.rows[-1]:
            raise build_truncation_error(table.file, row.line)
        cause = f"this header should name {absent[0]} once"
        raise ReadError(table.file, cause, f"hipBLASLt needs the columns {', '.join(REQUIRED)}.", row.line)
    if tuple(name for name in names if name in REQUIRED) != REQUIRED:
        parsed.note("column-order", f"hipBLASLt finds these only in this order: {', '.join(REQUIRED)}.", row.line)
    parsed.expect(row, names)
    return require_single_line(table, row, names)


def _read_values(parsed: ParsedFile, table: Sheet, row: sheet.Row, header: list[str]) -> dict[str, str]:
    cells = table.read_record(header, row)
    for name, cell in cells.items():
        if name in _WHOLE:
            cells[name] = str(table.read_integer(cell, row, name))
        elif "," in cell and _DECIMAL_COMMA.fullmatch(cell):
            table.read_number(cell, row, name)
            cells[name] = cell.replace(",", ".")
    parsed.expect(row, require_single_line(table, row, list(cells.values())))
    return cells
