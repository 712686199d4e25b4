"""Giving rows another kernel. A back end, an id and a name belong together, so they come from one row."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import polars as pl

from workbench.core.errors import EditError
from workbench.core.units import count, shorten_name
from workbench.formats.aiter import columns
from workbench.formats.aiter.joined import JoinedFamily
from workbench.formats.aiter.table_file import TableFile
from workbench.model.kernel_choice import refuse_unknown_parameters

#: The cells that say which kernel runs.
NAMING = ("libtype", "kernelId", *columns.KERNELS)
_CELL = re.compile(r',("(?:[^"]|"")*"[^,]*|[^,]*)')
_ALIASES = {"libtype": "backend", "kernelName": "kernel", "winner": "kernel"}
_MOST_NAMED = 3


def split_parameters(
    table: JoinedFamily, kernel_columns: Sequence[str], parameters: Mapping[str, Any]
) -> tuple[dict[str, str], dict[str, str]]:
    """Give the cells to write as they are, and the values by which to find a kernel among those of the table."""
    naming = [name for name in NAMING if name in table.cells.columns]
    given = {n if n in (*kernel_columns, "kernel") else columns.name_column(n): v for n, v in parameters.items()}
    given = {"libtype" if name == "backend" and "libtype" in naming else name: value for name, value in given.items()}
    refuse_unknown_parameters(given, list(dict.fromkeys((*table.settings, *naming, *kernel_columns, "kernel"))))
    # Whoever gives all of the naming cells can bring in a kernel that the table does not have yet.
    written = {*table.settings, *(naming if set(naming) <= given.keys() else ())}
    cells = {name: _spell_cell(table, name, value) for name, value in given.items() if name in written}
    return cells, {_ALIASES.get(name, name): str(value) for name, value in given.items() if name not in written}


def find_kernel(neighbours: pl.DataFrame, kernel_columns: Sequence[str], wanted: Mapping[str, str]) -> int:
    """Find the nearest row whose kernel has these values. Of several, it must be otherwise like the first row's."""
    tests = (pl.col(name).cast(pl.String).str.to_lowercase() == value.lower() for name, value in wanted.items())
    found = neighbours.filter(*tests).unique("kernel", keep="first", maintain_order=True)
    asked = ", ".join(f"{name}={value}" for name, value in wanted.items())
    if found.is_empty():
        raise EditError(
            f"No kernel that the table uses for this GPU and these types has {asked}. Only kernels that AITER has "
            "built can run, so take one with like=, or give its back end, its id and its name together."
        )
    own, others = neighbours.row(0, named=True), (name for name in kernel_columns if name not in wanted)
    alike = found.filter(pl.lit(value=True), *(pl.col(name).eq_missing(own[name]) for name in others))
    for rows in (found, alike):
        if rows.height == 1:
            return int(rows["id"][0])
    named = (f"like={row} is {shorten_name(name, 90)}" for row, name in found["id", "kernel"].head(_MOST_NAMED).rows())
    raise EditError(f"{count(found.height, 'kernel')} have {asked}. Give more parameters, or one: {'; '.join(named)}.")


def list_with_repeats(table: JoinedFamily, ids: Sequence[int]) -> list[int]:
    """Add the rows that repeat these exactly. AITER drops such a repeat, but raises once the two differ."""
    repeats = table.rows.filter(clash="drops").select("id", "hidden_by").rows()
    firsts = {*ids, *(first for own, first in repeats if own in ids)}
    return sorted({*firsts, *(own for own, first in repeats if first in firsts)})


def write_lines(table: JoinedFamily, donors: Mapping[int, int], cells: Mapping[str, str]) -> Iterator[tuple[int, str]]:
    """Write the line of each row whose kernel changes when it takes its donor's, and then these cells."""
    (file,) = table.files
    numbers, choice = dict(file.cells.select("id", "line").rows()), (*NAMING, *table.settings)
    for row, donor in donors.items():
        old, theirs = _split_line(file, numbers[row]), _split_line(file, numbers[donor])
        new = [
            cells.get(name, their) if name in choice else own
            for name, own, their in zip(file.names, old, theirs, strict=False)
        ]
        if any(_normalise(was) != _normalise(now) for was, now in zip(old, new, strict=False)):
            # An empty time sorts last where AITER settles a collision, while 0 or -1 would win it.
            untimed = ("" if name in columns.MEASURES else cell for name, cell in zip(file.names, new, strict=True))
            yield row, ",".join([*untimed, *old[len(new) :]])


def _split_line(file: TableFile, number: int) -> list[str]:
    """Give a line's cells as they are written, so that those which stay keep their quotes and their digits."""
    line = file.lines[number - 1].rstrip("\r\n")
    cells = [match[1] for match in _CELL.finditer(f",{line}")]
    return cells + [""] * (len(file.names) - len(cells))


def _normalise(cell: str) -> str:
    return re.sub(r"^(-?\d+)\.0+$", r"\1", cell.strip('" '))


def _spell_cell(table: JoinedFamily, name: str, value: object) -> str:
    text = _normalise(str(int(value) if isinstance(value, bool) else value))
    column = table.rows.get_column(name, default=pl.Series(dtype=pl.String))
    if column.dtype.is_integer():
        sign = "-?" if name == "kernelId" or (column < 0).any() else ""
        if not re.fullmatch(sign + "[0-9]{1,10}", text):
            raise EditError(f"{name} is a whole number{'' if sign else ' of 0 or more'}, not {value!r}.")
    elif value is None or not re.fullmatch(r"\w[\w.+:-]*", text, re.ASCII):
        raise EditError(f"{value!r} cannot be the {name} of a row. Give one word, as the tuner writes it.")
    return text
