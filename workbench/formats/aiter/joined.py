"""The files of one family as the one table that AITER makes of them, and the rows that it never gets to."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import polars as pl

from workbench.formats.aiter import columns
from workbench.formats.aiter.families import Family
from workbench.formats.aiter.rows import spelt, text, typed_rows, words
from workbench.formats.aiter.table_file import TableFile

BOOKKEEPING = ("id", "line", "width", "file")


class Entry(NamedTuple):
    """A row in force, with its `key` as a problem spells it."""

    key: dict[str, str | None]
    id: int
    file: str
    line: int
    winner: str | None
    backend: str | None
    time_ms: float | None


@dataclass(frozen=True, eq=False)
class Joined:
    """A table that is opened alone is a join of one file."""

    family: Family
    files: tuple[TableFile, ...]
    is_in_folder: bool = False
    #: The header of the untuned sibling, by which a join looks for collisions. Empty where it does not look.
    collides_on: tuple[str, ...] = ()

    @cached_property
    def key(self) -> tuple[str, ...]:
        key = [name for file in self.files for name in file.key]
        return columns.ordered([*key, "gfx"] if "cu_num" in key else key)

    @property
    def batch_size(self) -> str | None:
        """The key column that varies from call to call, where the others are the model's and the GPU's."""
        return next((name for name in ("M", "token") if name in self.key), None)

    @cached_property
    def cells(self) -> pl.DataFrame:
        """Null where a row's file lacks the column."""
        return pl.concat((file.cells.with_columns(file=pl.lit(file.name)) for file in self.files), how="diagonal")

    @cached_property
    def settings(self) -> tuple[str, ...]:
        """The columns that say how a kernel is run. New ones keep coming, except to the GEMMs."""
        if "M" in self.family.key:
            return ("splitK",) if "splitK" in self.cells.columns else ()
        others = (*BOOKKEEPING, *self.key, *columns.KERNELS, *columns.MEASURES, columns.TAG, "libtype", "kernelId")
        return tuple(sorted(set(self.cells.columns) - set(others)))

    @cached_property
    def rows(self) -> pl.DataFrame:
        """With `in_force`. A row whose key another has is `hidden_by` that id, and `clash` says what AITER does."""
        rows = typed_rows(self.cells, self.key, fills_gfx=self.family.tries == "rounded")
        own, survivor = pl.col("id"), self._survivors(rows)
        is_read = rows.select(~self.lacks_key & (own == survivor)).to_series()
        first = self._first(
            rows.select("id", "problem", in_force=is_read), ["problem", "in_force"], by_time=self.family.takes_quickest
        )
        is_purged, is_hidden = own != survivor, pl.lit(is_read) & (own != first)
        is_repeat = ~self.cells.drop(BOOKKEEPING).select(pl.struct(pl.all()).is_first_distinct()).to_series()
        otherwise = "hides" if self.family.tries is None or self.family.is_lenient else "raises"
        on_reading = pl.when(is_repeat).then(pl.lit("drops")).otherwise(pl.lit(otherwise))
        return rows.with_columns(
            clash=pl.when(is_purged).then(pl.lit("rewrites")).when(is_hidden).then(on_reading),
            hidden_by=pl.when(is_purged).then(survivor).when(is_hidden).then(first),
            in_force=pl.lit(is_read) & ~is_hidden & text(rows, columns.TAG).ne_missing(columns.FALLBACK),
        )

    @cached_property
    def layer(self) -> tuple[str, ...]:
        """The sizes that a model fixes."""
        return tuple(name for name in ("N", "K", "model_dim", "inter_dim") if name in self.key)

    @cached_property
    def by_layer(self) -> dict[tuple[str, ...], list[Entry]]:
        layers: dict[tuple[str, ...], list[Entry]] = {}
        rows = self.rows.filter("in_force")
        keys = rows.select(map(spelt, self.key)).rows(named=True) if self.key else [{}] * rows.height
        for key, rest in zip(keys, rows.select(Entry._fields[1:]).iter_rows(), strict=True):
            layers.setdefault(tuple(key[name] for name in self.layer), []).append(Entry(key, *rest))
        return layers

    @property
    def lacks_key(self) -> pl.Expr:
        """For a CU count that tells no GPU, AITER takes the one that it runs on."""
        lacks = [pl.col(name).is_null() for name in self.key if name != "gfx"]
        if "gfx" in self.cells.columns and self.family.tries != "rounded":
            lacks.append(pl.col("gfx").is_null() & pl.lit(self.cells["gfx"].is_not_null()))
        return pl.any_horizontal(pl.col("id").is_null(), *lacks)

    @property
    def collisions(self) -> pl.DataFrame:
        """The rows on which AITER raises."""
        return self.rows.filter(pl.col("clash").is_in(["rewrites", "raises"]))

    @cached_property
    def curves(self) -> pl.DataFrame:
        """The timed rows in force, by `size`. Those of one `curve` differ in nothing else.

        `beaten_by` is the larger size that is quickest, and `beaten_ms` its time.
        """
        size = self.batch_size
        rest = [name for name in self.key if name != size]
        timed = self.rows.filter(pl.col("in_force") & pl.col("time_ms").is_not_null() & pl.lit(size is not None))
        shown = ("id", "problem", "file", "line", "winner", "backend", "time_ms", "tflops")
        timed = timed.select(*shown, curve=words(rest), size=pl.col(size or "id"))
        time, best = pl.col("time_ms"), pl.col("time_ms").cum_min()
        return (
            timed.sort("size", descending=True, maintain_order=True)
            .with_columns(
                beaten_ms=best.shift().over("curve"),
                beaten_by=pl.when(time == best).then("size").forward_fill().shift().over("curve"),
            )
            .reverse()
        )

    def _survivors(self, rows: pl.DataFrame) -> pl.Series:
        """For each row, the id of the one that is left of its key once a join has looked for collisions."""
        if columns.TAG in rows.columns:
            # A join fills in 0 for a file with no such column, and takes that for another tag than an empty one.
            rows = rows.with_columns(self.cells[columns.TAG].fill_null("0"))
        key = [name for name in {*self.collides_on, *columns.GPU, columns.TAG} if name in rows.columns]
        return self._first(rows, key, by_time=True) if self.collides_on and key else rows["id"]

    def _first(self, rows: pl.DataFrame, key: list[str], *, by_time: bool) -> pl.Series:
        """For each row, the id of the first with its key, or of the one with the lowest `us`, even if that is 0."""
        rows = rows.select("id", *key)
        if by_time:
            us = self.cells.with_columns(us=text(self.cells, "us").cast(pl.Float64).fill_nan(None))["us"]
            rows = rows.with_columns(us).sort("us", nulls_last=True, maintain_order=True)
        return rows.select("id", hidden_by=pl.first("id").over(key)).sort("id")["hidden_by"]
