"""One file: its lines as they were written, and their cells."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from workbench.core.source import Encoding
from workbench.formats.aiter.families import Family


class Fault(NamedTuple):
    """Something that we read and AITER would not. Line 0 is the whole file."""

    code: str
    message: str
    line: int = 0


@dataclass(frozen=True, eq=False)
class TableFile:
    name: str
    family: Family
    encoding: Encoding
    lines: list[str]
    #: As AITER spells them, and beside them our names, which are "" for a column with no heading.
    headings: tuple[str, ...]
    names: tuple[str, ...]
    key: tuple[str, ...]
    #: `id`, the 1-based `line`, its `width` in cells, and each named column as text.
    cells: pl.DataFrame
    faults: tuple[Fault, ...]

    @property
    def newline(self) -> str:
        first = self.lines[0]
        return first[len(first.rstrip("\r\n")) :] or "\n"

    def written(self, rows: Iterable[Sequence[str]]) -> list[str]:
        """Each row as a line of this file."""
        out = io.StringIO(newline="")
        csv.writer(out, lineterminator=self.newline).writerows(rows)
        return lines_of(out.getvalue())

    def in_order(self, cells: pl.DataFrame) -> list[tuple[str, ...]]:
        """Rows that have our columns, as their cells stand in this file."""
        blank = pl.repeat("", pl.len())
        return cells.select((pl.col(name) if name else blank).alias(str(n)) for n, name in enumerate(self.names)).rows()


def lines_of(text: str) -> list[str]:
    """With their ends, and split only where a CSV reader does."""
    return list(io.StringIO(text, newline=""))
