"""Writing an override file in the one form that its library reads."""

from collections.abc import Mapping, Sequence

from workbench.core.lines import Lines
from workbench.formats.tensile.overrides.model import REQUIRED, VERSION, VERSION_PREFIX, Dialect, Row
from workbench.formats.tensile.overrides.parsed_file import ParsedFile

_INDENT = "    "


def write_afresh(read: ParsedFile, validators: Mapping[str, str], rows: Sequence[Row]) -> str:
    """Write every line again. Those that the library skips keep their place among the others."""
    end = len(read.lines)
    placed = [(line, read.lines[line].rstrip("\r\n") + "\n") for line in read.skipped]
    for name, value in validators.items():
        line = read.validator_lines[name][0] if name in read.validators and name != VERSION else -1
        placed.append((line, _write_validator(read.dialect, name, value)))
    placed += [(row.lines.start if row.lines else end, _write_row(row)) for row in rows]
    return "".join(text for _, text in sorted(placed, key=lambda pair: pair[0]))


def edit_lines(lines: Lines, read: ParsedFile, validators: Mapping[str, str], rows: Sequence[Row]) -> Lines:
    """Write again only the lines of the validators and rows that changed."""
    put, remove, by_id = dict[int, str](), list[int](), {row.id: row for row in rows}
    for old in read.rows:
        if (row := by_id.pop(old.id, None)) is not old:
            remove += old.lines
            put |= {old.lines.start: _write_row(row)} if row else {}
    for name, value in read.validators.items():
        for line in read.validator_lines[name] if validators.get(name) != value else ():
            remove.append(line)
            put |= {line: _write_validator(read.dialect, name, validators[name])} if name in validators else {}
    edited = lines.edit(put | dict(enumerate(map(_write_row, by_id.values()), lines.next_id)), remove)
    added = "".join(
        _write_validator(read.dialect, *item) for item in validators.items() if item[0] not in read.validators
    )
    return edited.edit({0: added + edited[0]}) if added else edited


def _write_validator(dialect: Dialect, name: str, value: str) -> str:
    return f"{VERSION_PREFIX}{value}\n" if dialect == "hipblaslt" and name == VERSION else f"Validator,{name},{value}\n"


def _write_row(row: Row) -> str:
    if row.dialect == "tunableop":
        cells = row.cells | ({"ms": row.cells.get("ms", "0"), "tail": row.tail} if row.tail else {})
        return ",".join(cells.values()) + "\n"
    if row.is_versioned:
        return f"{_INDENT}{','.join(row.cells)}\n{','.join(row.cells.values())}\n"
    in_order = iter(REQUIRED)
    names = [next(in_order) if name in REQUIRED else name for name in row.cells]
    return f"{_INDENT}{','.join(names)}\n{_INDENT}{','.join(row.cells[name] for name in names)}\n"
