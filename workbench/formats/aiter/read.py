"""Telling a tuned table, reading it as people save it, and noting what AITER would make of that."""

import csv
import re
from collections.abc import Iterator, Sequence

import polars as pl

from workbench.core.errors import ReadError, UnknownFormat, build_truncation_error
from workbench.core.findings import Fault
from workbench.core.lines import Lines
from workbench.core.sheet import Row, Sheet, find_separator, normalise_heading
from workbench.core.source import Source
from workbench.core.units import shorten
from workbench.formats.aiter import columns
from workbench.formats.aiter.families import Family, find_family
from workbench.formats.aiter.table_file import TableFile, split_lines

_SPACE = re.compile(r"[^\S\r\n]")
_NUMBER = re.compile(r"[ \t]*[-+\d.e]+[ \t]*")
_TRUTHS = ("True", "TRUE", "true", "1", "1.0", "False", "FALSE", "false", "0", "0.0")


def _take_top(text: str) -> str:
    return "\n".join(line[:2000] for line in text[: 1 << 16].splitlines()[:30])


def is_table(source: Source) -> bool:
    return find_separator(_take_top(source.head), columns.is_tuned_header) is not None


def is_tuned_table(source: Source) -> bool:
    """Recognise a tuned table. A list of shapes is refused here by name, so that a folder's listing passes over it."""
    if is_table(source):
        return True
    first = _take_top(source.head).strip().partition("\n")[0]
    if find_separator(first, columns.is_untuned_header) or re.search(r"untuned[^/]*\.csv$", source.name):
        cause = "this is a list of shapes to tune, with no kernel or time, and so no tuned table"
        raise UnknownFormat(source.name, cause, "Open the table that AITER's tuner wrote from it.")
    return False


def read(source: Source, first_id: int = 0) -> TableFile:
    return parse_table(source.name, Lines.read(source), first_id=first_id)


def parse_table(name: str, stored: Lines, family: Family | None = None, first_id: int = 0) -> TableFile:
    text, encoding = stored.to_utf8().decode(), stored.encoding
    sheet, lines = Sheet.parse(name, text, find_separator(_take_top(text), columns.is_tuned_header)), split_lines(text)
    header, body = _split_header(sheet)
    names = _name_columns(name, header)
    key = columns.find_key(names)
    family = family or find_family(re.split("[/:]", name)[-1], key, header.cells)
    if lacking := [size for size in family.key if size in columns.SIZES and size not in key]:
        cause = f"there is no column {lacking[0]}, which every {family.name} table has"
        raise ReadError(name, cause, "Restore the column, or name the file for its family.", header.line)
    _refuse_misshapen(sheet, header, names, body, lines)
    cells, mended = _mend_numbers(sheet, body, _build_frame(names, body, first_id))
    headings = tuple(
        family.spell_column(columns.spell_heading(cell)) if family.tries else cell for cell in header.cells
    )
    faults = (
        *_find_stray_lines(lines, header, body),
        *_find_misspellings(sheet, lines, header, headings, body),
        *mended,
    )
    cells, mixed = _mend_flags(cells)
    faults += mixed
    if not encoding.is_utf8:
        faults = (Fault("encoding", f"The file is saved as {encoding.label}, and AITER reads UTF-8."), *faults)
    return TableFile(name, family, stored, headings, names, key, cells, faults)


def _split_header(sheet: Sheet) -> tuple[Row, list[Row]]:
    """Give the header, and the rows under it but for comments, notes and the header again."""
    for n, header in enumerate(sheet.rows[:30]):
        if columns.is_tuned_header(list(map(normalise_heading, header.cells))):
            return header, [row for row in sheet.rows[n + 1 :] if row.cells != header.cells and not _is_note(row)]
    raise ReadError(sheet.file, "it has no header of a tuned table", "Check its first line, and its quotes.", 1)


def _is_note(row: Row) -> bool:
    """Tell whether a row is a note. A stray quote makes one cell of many lines, which must not pass for a note."""
    return row.line == row.last_line and (row.cells[0].startswith("#") or not any(row.cells[1:]))


def _name_columns(file: str, header: Row) -> tuple[str, ...]:
    names, seen = tuple(map(columns.name_column, header.cells)), set[str]()
    for name in filter(None, names):
        if name in seen:
            raise ReadError(file, f"two columns mean {name}", "Rename or remove one.", header.line)
        seen.add(name)
    if not columns.find_key(names):
        raise ReadError(file, "no column is part of a key", "Check the header.", header.line)
    return names


def _refuse_misshapen(sheet: Sheet, header: Row, names: Sequence[str], body: list[Row], lines: list[str]) -> None:
    for row in (header, *body):
        if row.line != row.last_line:
            raise ReadError(sheet.file, "a quoted cell runs past the end of its line", "Close its quote.", row.line)
        if any(row.cells[len(names) :]):
            sheet.read_record(list(names), row)
    # Shipped tables have rows that stop short of `_tag`.
    is_open = body and body[-1].line == len(lines) and not lines[-1].endswith(("\n", "\r"))
    if is_open and set(names[len(body[-1].cells) :]) - {columns.TAG, ""}:
        raise build_truncation_error(sheet.file, len(lines))


def _build_frame(names: Sequence[str], body: list[Row], first_id: int) -> pl.DataFrame:
    blanks = [""] * len(names)
    padded = [row.cells + blanks[len(row.cells) :] for row in body]
    return pl.DataFrame(
        [
            pl.Series("id", range(first_id, first_id + len(body)), pl.Int64),
            pl.Series("line", [row.line for row in body], pl.Int64),
            pl.Series("width", [len(row.cells) for row in body], pl.Int64),
            *(pl.Series(name, [cells[n] for cells in padded], pl.String) for n, name in enumerate(names) if name),
        ]
    )


def _mend_numbers(sheet: Sheet, body: list[Row], cells: pl.DataFrame) -> tuple[pl.DataFrame, list[Fault]]:
    """Write every number and flag plainly. Only the cells that need it are visited one by one."""
    doubts = {}
    for name in cells.columns:
        cell = pl.col(name)
        if name in columns.FLAGS:
            doubts[name] = ~cell.is_in(_TRUTHS)
        elif name in columns.WHOLE_NUMBERS:
            doubts[name] = cell.cast(pl.Int64, strict=False).is_null()
        elif name in columns.MEASURES:
            number = cell.str.strip_suffix("%") if name in columns.ERRORS else cell
            doubts[name] = number.cast(pl.Float64, strict=False).is_null() | (sheet.delimiter != ",")
    faults: list[Fault] = []
    for doubted in cells.select(
        (test & ~pl.col(name).is_in(columns.BLANKS)).alias(name) for name, test in doubts.items()
    ):
        if places := doubted.arg_true().to_list():
            old = cells[doubted.name].gather(places).to_list()
            new = [_normalise_number(sheet, cell, body[n], doubted.name) for n, cell in zip(places, old, strict=True)]
            cells = cells.with_columns(cells[doubted.name].clone().scatter(places, new))
            commas = (body[n].line for n, cell in zip(places, old, strict=True) if "," in cell)
            if not faults and (line := next(commas, None)):
                faults.append(Fault("spelling", "A number has a decimal comma, so AITER takes it for text.", line))
    return cells, faults


def _mend_flags(cells: pl.DataFrame) -> tuple[pl.DataFrame, tuple[Fault, ...]]:
    """Mend a flag that is written both as words and as numbers, which pandas would read as text."""
    faults = []
    for name in (name for name in columns.FLAGS if name in cells.columns):
        is_number, is_word = (cells[name].is_in(_TRUTHS) & cells[name].str.contains(s) for s in ("^[01]", "^[^01]"))
        if is_number.any() and is_word.any():
            message = (
                f"The column {name} mixes numbers with True and False, so AITER takes it for text and finds no row."
            )
            faults.append(Fault("spelling", message, cells["line"].filter(is_number)[0]))
            cells = cells.with_columns(pl.col(name).replace({"0": "False", "0.0": "False", "1": "True", "1.0": "True"}))
    return cells, tuple(faults)


def _normalise_number(sheet: Sheet, cell: str, row: Row, name: str) -> str:
    if name in columns.FLAGS:
        raise ReadError(sheet.file, f"{name} is {cell!r}, which is no flag", "Write True or False.", row.line)
    if name in columns.WHOLE_NUMBERS:
        return str(sheet.read_integer(cell, row, name))
    if name in columns.ERRORS and cell.endswith("%"):
        bare = cell[:-1].rstrip()
        return f"{sheet.read_number(bare, row._replace(cells=[bare if c == cell else c for c in row.cells]), name)}%"
    sheet.read_number(cell, row, name)
    return cell.replace(",", ".")


def _find_stray_lines(lines: list[str], header: Row, body: list[Row]) -> Iterator[Fault]:
    used = {header.line, *(row.line for row in body)}
    for number, line in enumerate(lines, 1):
        if number not in used and line.strip():
            taken = "the header" if number < header.line else "a row"
            yield Fault("stray-line", f"AITER takes {shorten(line.strip(), 60)!r} for {taken}.", number)


def _find_misspellings(
    sheet: Sheet, lines: list[str], header: Row, headings: Sequence[str], body: list[Row]
) -> Iterator[Fault]:
    if sheet.delimiter != ",":
        yield Fault("spelling", f"The cells are separated by {sheet.delimiter!r}, and AITER splits at commas.")
    if wrong := [(cell, right) for cell, right in zip(header.cells, headings, strict=True) if cell != right]:
        yield Fault("spelling", "AITER looks for the column {1}, not {0}.".format(*wrong[0]), header.line)
    if line := next((row.line for row in body if len(row.cells) > len(headings)), None):
        yield Fault("spelling", "A row has more cells than the header, which shifts or stops AITER's reading.", line)
    spaced = (row.line for row in (header, *body) if sheet.delimiter == "," and _SPACE.search(lines[row.line - 1]))
    if line := next((line for line in spaced if _has_padded_text(lines[line - 1])), None):
        yield Fault("spelling", "A cell has spaces around its text, which AITER takes for part of it.", line)


def _has_padded_text(line: str) -> bool:
    return any(cell != cell.strip() and not _NUMBER.fullmatch(cell) for cell in next(csv.reader([line])))
