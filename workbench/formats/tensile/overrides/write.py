"""Writing an override file in the one form that its library reads."""

from collections.abc import Mapping, Sequence

from workbench.formats.tensile.overrides.model import REQUIRED, VERSION, VERSION_PREFIX, Dialect, Row
from workbench.formats.tensile.overrides.parsed import Parsed

_INDENT = "    "


def afresh(read: Parsed, validators: Mapping[str, str], rows: Sequence[Row]) -> str:
    """Every line written again. Those that the library skips keep their place among the others."""
    end = len(read.lines)
    placed = [(line, read.lines[line].rstrip("\r\n") + "\n") for line in read.skipped]
    for name, value in validators.items():
        line = read.validator_lines[name][0] if name in read.validators and name != VERSION else -1
        placed.append((line, _validator(read.dialect, name, value)))
    placed += [(row.lines.start if row.lines else end, _row(row)) for row in rows]
    return "".join(text for _, text in sorted(placed, key=lambda pair: pair[0]))


def patched(read: Parsed, validators: Mapping[str, str], rows: Sequence[Row]) -> str:
    """The text that was read, with only the lines of changed validators and rows written again."""
    lines = list(read.lines)
    by_id = {row.id: row for row in rows}
    for old in read.rows:
        if (row := by_id.pop(old.id, None)) is not old:
            lines[old.lines.start : old.lines.stop] = [_row(row) if row else "", *[""] * (len(old.lines) - 1)]
    for name, value in read.validators.items():
        for line in read.validator_lines[name] if validators.get(name) != value else ():
            lines[line] = _validator(read.dialect, name, validators[name]) if name in validators else ""
    added = (_validator(read.dialect, *item) for item in validators.items() if item[0] not in read.validators)
    text = "".join([*added, *lines])
    if by_id and text and not text.endswith("\n"):
        text += "\n"
    return text + "".join(map(_row, by_id.values()))


def _validator(dialect: Dialect, name: str, value: str) -> str:
    return f"{VERSION_PREFIX}{value}\n" if dialect == "hipblaslt" and name == VERSION else f"Validator,{name},{value}\n"


def _row(row: Row) -> str:
    if row.dialect == "tunableop":
        cells = row.cells | ({"ms": row.cells.get("ms", "0"), "tail": row.tail} if row.tail else {})
        return ",".join(cells.values()) + "\n"
    if row.is_versioned:
        return f"{_INDENT}{','.join(row.cells)}\n{','.join(row.cells.values())}\n"
    in_order = iter(REQUIRED)
    names = [next(in_order) if name in REQUIRED else name for name in row.cells]
    return f"{_INDENT}{','.join(names)}\n{_INDENT}{','.join(row.cells[name] for name in names)}\n"
