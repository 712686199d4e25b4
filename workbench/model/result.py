"""What documents, diffs and other results have in common: named tables, a summary, charts and a look in a cell."""

import copy
import hashlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

import polars as pl

from workbench.core.display import render_cell
from workbench.core.errors import WorkbenchError
from workbench.core.parallel import pause_collector
from workbench.core.summary import Summary

if TYPE_CHECKING:
    from workbench.plots.chart import Chart
    from workbench.plots.theme import Palette


def make_row_id(*key: object) -> int:
    """Make an id for a row that is known by its key. It has 52 bits, so a browser holds it exactly."""
    return int.from_bytes(hashlib.blake2b(repr(key).encode(), digest_size=8).digest(), "big") >> 12


class Result(ABC):
    """Every table of a result has an Int64 column `id`, which is unique within it and survives edits."""

    @property
    @abstractmethod
    def table_names(self) -> tuple[str, ...]:
        """The names that `table` takes. The first is the main table."""

    @property
    def chart_names(self) -> tuple[str, ...]:
        """The names that `wb.plot` takes. The first is its default."""
        from workbench.plots.theme import Palette

        return tuple(chart.name for chart in self.list_charts(Palette()))

    def chart_variants(self, chart: str) -> tuple[str, ...]:
        """List the variants of a chart that `wb.plot` takes, such as ops or layers. The first is its default.

        Args:
            chart: One of `chart_names`.

        Examples:
            >>> wb.load("sample_configs/measured/h100_device_run1.json").chart_variants("Slowdown")
            ('conv_fprop', 'conv_dgrad', 'conv_wgrad', 'all')
        """
        from workbench.plots.chart import find_chart
        from workbench.plots.theme import Palette

        return tuple(filter(None, find_chart(self.list_charts(Palette()), chart).variants))

    def list_charts(self, palette: "Palette") -> Sequence["Chart"]:
        """List the charts that the widget, the HTML report and `wb.plot` offer. None is drawn yet."""
        return ()

    def table(self, name: str | None = None) -> pl.DataFrame:
        """Give one of the tables as a polars frame.

        Args:
            name: One of `table_names`. The default is the first. Every document with entries also takes "entries".

        Examples:
            >>> db = wb.load("sample_configs/miopen/gfx90a68_after.fdb.txt")
            >>> db.table("entries").columns[:5]
            ['id', 'problem', 'kernel', 'time_ms', 'in_force']
        """
        name = self._find_table(name)
        if name not in self._tables:
            with pause_collector():
                self._tables[name] = self._build_table(name)
        # A clone shares the data, and keeps a caller's in-place change out of this value.
        return self._tables[name].clone()

    @abstractmethod
    def summary(self) -> Summary:
        """Give the answer for people: a `sentence`, with `figures`, `warnings` and `notes`.

        Examples:
            >>> wb.load("sample_configs/rocfft/gfx90a_after.dat").summary().sentence
            '13 tuned FFT problems for gfx90a.'
        """

    def brief_columns(self, name: str | None = None) -> tuple[str, ...]:
        """Name the columns of a table that are worth showing where space is short.

        Args:
            name: The table, as for `table`.

        Examples:
            >>> wb.load("sample_configs/rocfft/gfx90a_after.dat").brief_columns()
            ('problem', 'plan', 'launches')
        """
        name = self._find_table(name)
        return self._pick_brief_columns(name) or tuple(self.table(name).drop("id", "before_id", strict=False).columns)

    def _find_table(self, name: str | None) -> str:
        """Give the name under which a table is listed, or raise if there is no such table."""
        if name is not None and name not in self.table_names:
            raise WorkbenchError(f"There is no table {name!r}. Choose from: {', '.join(self.table_names)}.")
        return name or self.table_names[0]

    @abstractmethod
    def _build_table(self, name: str) -> pl.DataFrame: ...

    def _pick_brief_columns(self, name: str) -> tuple[str, ...] | None:
        """Choose the brief columns of a table. None stands for all of them."""
        return None

    def _preview(self) -> pl.DataFrame:
        """Give the rows that are shown when this is the value of a cell."""
        return self.table().select(self.brief_columns())

    @cached_property
    def _tables(self) -> dict[str, pl.DataFrame]:
        return {}

    def _repr_html_(self) -> str:
        summary = self.summary()
        return render_cell(summary.sentence, self._preview(), summary.figures, summary.warnings, summary.notes)


R = TypeVar("R", bound=Result)


def filter_tables(result: R, rows: pl.DataFrame, replaced: str | None = None) -> R:
    """Copy a result to draw from. `rows` replace its main table or another, and narrow the rest."""

    def build(name: str) -> pl.DataFrame:
        table = result.table(name)
        if name == (replaced or result.table_names[0]):
            return rows
        texts = [column for column in rows.select(pl.col(pl.String)).columns if column in table]
        return table.join(rows, on="problem" if "problem" in texts else texts[0], how="semi") if texts else table

    narrowed = copy.copy(result)
    vars(narrowed).update(_tables={}, _build_table=build)
    return narrowed
