"""The files of one family as the one table that AITER makes of them, and the rows that it never gets to."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from workbench.formats.aiter import columns
from workbench.formats.aiter.families import Family
from workbench.formats.aiter.index import LayerIndex
from workbench.formats.aiter.rows import build_typed_rows, read_text
from workbench.formats.aiter.spelling import PATTERNS
from workbench.formats.aiter.table_file import TableFile

BOOKKEEPING = ("id", "line", "width", "file")


@dataclass(frozen=True, eq=False)
class JoinedFamily:
    """A table that is opened alone is a join of one file."""

    family: Family
    files: tuple[TableFile, ...]
    is_in_folder: bool = False
    #: The header of the untuned sibling, by which a join looks for collisions. Empty where it does not look.
    collides_on: tuple[str, ...] = ()

    @cached_property
    def key(self) -> tuple[str, ...]:
        key = [name for file in self.files for name in file.key]
        return columns.order_key([*key, "gfx"] if "cu_num" in key else key)

    @property
    def batch_size(self) -> str | None:
        """The key column that varies from call to call, where the others are the model's and the GPU's."""
        return next((name for name in ("M", "token") if name in self.key), None)

    @cached_property
    def cells(self) -> pl.DataFrame:
        """The cells of all files. One is null where a row's file lacks the column."""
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
        """The typed rows, with `in_force`.

        A row whose key another has is `hidden_by` that id, and `clash` says what AITER does. A MoE row that an earlier
        one of another activation takes the calls from is `answered_by` that id. It has a key of its own, so it is no
        repeat. `misspelt` names a key column whose cell AITER never matches.
        """
        rows = build_typed_rows(self.cells, self.key, fills_gfx=self.family.tries == "rounded")
        own, survivor = pl.col("id"), self._find_survivors(rows)
        is_read = rows.select(~self.lacks_key & (own == survivor)).to_series()
        # A problem's text has no prefixes, and AITER tells cells apart by them too.
        exact = ["problem", *(name for name in self.key if name in PATTERNS), "in_force"]
        first = self._find_first(rows.with_columns(in_force=is_read), exact, by_time=self.family.takes_quickest)
        is_purged, is_hidden = own != survivor, pl.lit(is_read) & (own != first)
        is_repeat = ~self.cells.drop(BOOKKEEPING).select(pl.struct(pl.all()).is_first_distinct()).to_series()
        otherwise = "hides" if self.family.tries is None or self.family.is_lenient else "raises"
        on_reading = pl.when(is_repeat).then(pl.lit("drops")).otherwise(pl.lit(otherwise))
        is_used = pl.lit(is_read) & ~is_hidden & read_text(rows, columns.TAG).ne_missing(columns.FALLBACK)
        rows = rows.with_columns(
            clash=pl.when(is_purged).then(pl.lit("rewrites")).when(is_hidden).then(on_reading),
            hidden_by=pl.when(is_purged).then(survivor).when(is_hidden).then(first),
            in_force=is_used & self._misspelt.is_null(),
            misspelt=self._misspelt,
        )
        taker = pl.first("id").over("in_force", *self.compared) if self.family.is_lenient else own
        rows = rows.with_columns(answered_by=pl.when(pl.col("in_force") & (taker != own)).then(taker))
        return rows.with_columns(pl.col("in_force") & pl.col("answered_by").is_null())

    @cached_property
    def compared(self) -> tuple[str, ...]:
        """The key columns that a look-up compares. AITER asks with the activation as an enum, which equals no text."""
        return tuple(name for name in self.key if name != "act_type" or not self.family.is_lenient)

    @cached_property
    def index(self) -> LayerIndex:
        return LayerIndex(self.rows.filter("in_force"), self.key, self.batch_size)

    @cached_property
    def misspelt_index(self) -> LayerIndex:
        return LayerIndex(self.misspelt_rows, self.key, self.batch_size)

    @property
    def misspelt_rows(self) -> pl.DataFrame:
        return self.rows.filter(pl.col("misspelt").is_not_null())

    @property
    def _misspelt(self) -> pl.Expr:
        """The key column whose cell AITER never matches. In an unknown family, only the GPU's spelling is known."""
        is_known = self.family.tries or self.family.takes_quickest
        names = [name for name in self.compared if name in PATTERNS and (is_known or name == "gfx")]
        wrong = (pl.when(~pl.col(name).str.contains(PATTERNS[name])).then(pl.lit(name)) for name in names)
        return pl.coalesce(*wrong, pl.lit(None, pl.String))

    @property
    def lacks_key(self) -> pl.Expr:
        """For a CU count that tells no GPU, AITER takes the one that it runs on."""
        lacks = [pl.col(name).is_null() for name in self.compared if name != "gfx"]
        if "gfx" in self.cells.columns and self.family.tries != "rounded":
            lacks.append(pl.col("gfx").is_null() & pl.lit(self.cells["gfx"].is_not_null()))
        return pl.any_horizontal(pl.col("id").is_null(), *lacks)

    @property
    def collisions(self) -> pl.DataFrame:
        """The rows on which AITER raises."""
        return self.rows.filter(pl.col("clash").is_in(["rewrites", "raises"]))

    def _find_survivors(self, rows: pl.DataFrame) -> pl.Series:
        """Find for each row the id of the one that is left of its key once a join has looked for collisions."""
        if columns.TAG in rows.columns:
            # A join fills in 0 for a file with no such column, and takes that for another tag than an empty one.
            rows = rows.with_columns(self.cells[columns.TAG].fill_null("0"))
        key = [name for name in {*self.collides_on, *columns.GPU, columns.TAG} if name in rows.columns]
        return self._find_first(rows, key, by_time=True) if self.collides_on and key else rows["id"]

    def _find_first(self, rows: pl.DataFrame, key: list[str], *, by_time: bool) -> pl.Series:
        """Find for each row the id of the first with its key, or of the one with the lowest `us`, even if that is 0."""
        rows = rows.select("id", *key)
        if by_time:
            us = self.cells.with_columns(us=read_text(self.cells, "us").cast(pl.Float64).fill_nan(None))["us"]
            rows = rows.with_columns(us).sort("us", nulls_last=True, maintain_order=True)
        return rows.select("id", hidden_by=pl.first("id").over(key)).sort("id")["hidden_by"]
