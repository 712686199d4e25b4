"""What documents and diffs have in common: named tables, a summary, and a display in a cell."""

import copy
import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import ClassVar, TypeVar

import polars as pl

from workbench.core.errors import WorkbenchError
from workbench.core.parallel import collector_paused
from workbench.core.summary import Summary


def row_id(*key: object) -> int:
    """An id for a row that is known by its key. It has 52 bits, so a browser holds it exactly."""
    return int.from_bytes(hashlib.blake2b(repr(key).encode(), digest_size=8).digest(), "big") >> 12


class Tabular(ABC):
    """Every table has an Int64 column `id`, unique within it, that survives edits."""

    #: Members for the workbench's own layers. They are no promise to users, so completion leaves them out.
    _internal: ClassVar[tuple[str, ...]] = ()
    _as_html: ClassVar[Callable[[Summary, pl.DataFrame], str] | None] = None
    _chart_names: ClassVar[Callable[["Tabular"], tuple[str, ...]] | None] = None

    @property
    @abstractmethod
    def table_names(self) -> tuple[str, ...]:
        """The names that `table` takes. The first is the main table."""

    @property
    def chart_names(self) -> tuple[str, ...]:
        """The names that `wb.plot` takes. The first is its default."""
        assert Tabular._chart_names is not None
        return Tabular._chart_names(self)

    def table(self, name: str | None = None) -> pl.DataFrame:
        """The main table, or the one named."""
        name = self.table_names[0] if name is None else name
        if name not in self.table_names:
            raise WorkbenchError(f"There is no table {name!r}. Choose from: {', '.join(self.table_names)}.")
        if name not in self._tables:
            with collector_paused():
                self._tables[name] = self._build_table(name)
        # A clone shares the data, and keeps a caller's in-place change out of this value.
        return self._tables[name].clone()

    @abstractmethod
    def summary(self) -> Summary:
        """A sentence and a few figures. It is shown after every edit, so it must be cheap."""

    def brief_columns(self, name: str | None = None) -> tuple[str, ...]:
        """The columns of a table that are worth showing where space is short."""
        return tuple(column for column in self.table(name).columns if column not in ("id", "before_id"))

    @abstractmethod
    def _build_table(self, name: str) -> pl.DataFrame: ...

    def _preview(self) -> pl.DataFrame:
        """The rows shown when this is the value of a cell. A lazy format overrides it to stay lazy."""
        return self.table().select(self.brief_columns())

    @cached_property
    def _tables(self) -> dict[str, pl.DataFrame]:
        return {}

    def _repr_html_(self) -> str | None:
        return Tabular._as_html(self.summary(), self._preview()) if Tabular._as_html else None

    def __dir__(self) -> list[str]:
        internal = {name for base in type(self).__mro__ for name in vars(base).get("_internal", ())}
        return [name for name in super().__dir__() if name not in internal]


T = TypeVar("T", bound=Tabular)


def with_rows(result: T, rows: pl.DataFrame) -> T:
    """A copy to draw from, whose main table is `rows`, and whose other tables have only what those are about."""

    def build(name: str) -> pl.DataFrame:
        table = result.table(name)
        if name == result.table_names[0]:
            return rows
        texts = [column for column in rows.select(pl.col(pl.String)).columns if column in table]
        return table.join(rows, on="problem" if "problem" in texts else texts[0], how="semi") if texts else table

    narrowed = copy.copy(result)
    vars(narrowed).update(_tables={}, _build_table=build)
    return narrowed


def display_with(
    as_html: Callable[[Summary, pl.DataFrame], str], chart_names: Callable[[Tabular], tuple[str, ...]]
) -> None:
    """Hand every result the way to show itself in a cell and to name its charts, which is a higher layer's work."""
    Tabular._as_html, Tabular._chart_names = as_html, chart_names
