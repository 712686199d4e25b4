"""Writing an override file in the one form that its library reads."""

from collections.abc import Mapping, Sequence

from workbench.formats.tensile.overrides.model import REQUIRED, VERSION, VERSION_PREFIX, Dialect, Row
from workbench.formats.tensile.overrides.read import Parsed

_INDENT = "    "


def afresh(dialect: Dialect, validators: Mapping[str, str], rows: Sequence[Row]) -> str:
    return "".join([*(_validator(dialect, *item) for item in validators.items()), *map(_row, rows)])


def patched(read: Parsed, validators: Mapping[str, str], rows: Sequence[Row]) -> str:
    """The text that was read, with only the lines of changed validators and rows written again."""
    lines = list(read.lines)
    by_id = {row.id: row for row in rows}
    for old in read.rows:
        if (row := by_id.pop(old.id, None)) is not old:
            lines[old.lines.start : old.lines.stop] = [_row(row) if row else "", *[""] * (len(old.lines) - 1)]
    first = ""
    for name, value in validators.items():
        if name not in read.validators:
            first += _validator(read.dialect, name, value)
        elif value != read.validators[name]:
            lines[read.validator_lines[name]] = _validator(read.dialect, name, value)
    text = first + "".join(lines)
    if by_id and text and not text.endswith("\n"):
        text += "\n"
    return text + "".join(map(_row, by_id.values()))


def _validator(dialect: Dialect, name: str, value: str) -> str:
    return f"{VERSION_PREFIX}{value}\n" if dialect == "hipblaslt" and name == VERSION else f"Validator,{name},{value}\n"


def _row(row: Row) -> str:
    if row.dialect == "tunableop":
        return ",".join(row.cells.values()) + "\n"
    in_order = iter(REQUIRED)
    names = [next(in_order) if name in REQUIRED else name for name in row.cells]
    return f"{_INDENT}{','.join(names)}\n{_INDENT}{','.join(row.cells[name] for name in names)}\n"
