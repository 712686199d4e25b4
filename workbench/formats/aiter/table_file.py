"""One file: its lines as they were written, and their cells."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import polars as pl

from workbench.core.findings import Fault
from workbench.core.lines import Lines
from workbench.formats.aiter.families import Family


@dataclass(frozen=True, eq=False)
class TableFile:
    name: str
    family: Family
    lines: Lines
    #: The headings are as AITER spells them. Our names beside them are "" for a column with no heading.
    headings: tuple[str, ...]
    names: tuple[str, ...]
    key: tuple[str, ...]
    #: `id`, the 1-based `line`, its `width` in cells, and each named column as text.
    cells: pl.DataFrame
    faults: tuple[Fault, ...]

    def write_rows(self, rows: Iterable[Sequence[str]]) -> list[str]:
        """Write each row as a line of this file, without a line end."""
        out = io.StringIO(newline="")
        csv.writer(out, lineterminator="\n").writerows(rows)
        return out.getvalue().split("\n")[:-1]

    def order_cells(self, cells: pl.DataFrame) -> list[tuple[str, ...]]:
        """Give the cells of rows that have our columns, in the order of this file."""
        blank = pl.repeat("", pl.len())
        return cells.select((pl.col(name) if name else blank).alias(str(n)) for n, name in enumerate(self.names)).rows()


def split_lines(text: str) -> list[str]:
    """Split a text into lines with their ends, and only where a CSV reader does."""
    return list(io.StringIO(text, newline=""))
