"""An override file's choices, and bringing another's rows in, such as those that TunableOp writes for each GPU."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import polars as pl
from typing_extensions import Self

from workbench.core.choices import MergeableChoices
from workbench.core.errors import WorkbenchError
from workbench.core.units import count
from workbench.formats.tensile.overrides.document import Overrides
from workbench.problems.gemm import DIMENSIONS


class OverrideChoices(MergeableChoices[Overrides]):
    noun, about, measure = "GEMM", ("op", "transposes", "dtype", *DIMENSIONS), "time_ms"

    def _rows(self) -> pl.DataFrame:
        kept = ("id", "problem", *self.about, "kernel_name", "time_ms", "in_force")
        choice = pl.concat_str("winner", "kernel_name", separator=" ", ignore_nulls=True)
        return self.document.table().select(*kept, choice=choice, label="winner")

    @property
    def scopes(self) -> tuple[str, ...]:
        return tuple(filter(None, [self.document.arch]))

    @property
    def header(self) -> Mapping[str, str]:
        return self.document.validators

    def with_header(self, fields: Mapping[str, object]) -> Overrides:
        document = self.document
        for name, value in fields.items():
            document = document.remove_validator(name) if value is None else document.set_validator(name, str(value))
        return document

    def spelt_out(self) -> pl.Series:
        return self.in_force["choice"]

    def _entries(self) -> pl.Series:
        return pl.Series(
            [repr((sorted(row.cells.items()), row.tail)) for row in self.document.rows], dtype=pl.String
        ).hash()

    def leftovers(self, base: Self | None) -> Counter[str]:
        document, read = self.document, self.document.as_read
        hidden = (row for row, counts in zip(document.rows, self.rows["in_force"], strict=True) if not counts)
        rows = (",".join([*row.cells.values(), row.tail]).rstrip(",") for row in hidden)
        return Counter([*(read.lines[line].strip() for line in read.skipped), *rows])

    def kernels(self) -> pl.DataFrame:
        return (
            self.rows.unpivot(["kernel_name", "label"], index="id", value_name="kernel").drop("variable").drop_nulls()
        )

    def differences(self, after: Self, suspects: pl.DataFrame) -> pl.Series:
        old, new = (pl.col(f"{side}_label") for side in ("before", "after"))
        other_kernel = pl.col("before_kernel_name") != pl.col("after_kernel_name")
        # Within a build the index says all. Across builds only a kernel's name does, where both rows have one.
        differs = (old != new) | other_kernel if self.header == after.header else other_kernel.fill_null(old != new)
        was, now = (side.str.strip_prefix("Gemm_") for side in (old, new))
        words = pl.when(old == new).then(now + " is another kernel").otherwise(was + " → " + now)
        return suspects.select(pl.when(differs).then(words).otherwise(pl.lit(""))).to_series()

    def ready(self, theirs: Self) -> tuple[Self, Self, list[str]]:
        ours, other = self.document, theirs.document
        if (ours.dialect, self.header) != (other.dialect, theirs.header):
            raise WorkbenchError(
                f"{ours.name} and {other.name} have different version or validator lines, so their indices "
                "belong to different builds. Their diff shows which lines differ."
            )
        return self, theirs, []

    def take(self, theirs: Self, pairs: pl.DataFrame) -> tuple[Overrides, list[str]]:
        ours = self.document
        rows, their_rows = ({row.id: row for row in side.rows} for side in (ours, theirs.document))
        first_id = max(len(ours.as_read.rows), max(rows, default=0) + 1)
        added = pairs.filter(pl.col("before_id").is_null())["after_id"]
        rows |= {n: replace(their_rows[their], id=n, lines=range(0)) for n, their in enumerate(added, first_id)}
        for own, their in pairs.select("before_id", "after_id").drop_nulls().rows():
            tail = their_rows[their].tail or ("" if "base_id" in pairs else rows[own].tail)
            rows[own] = replace(rows[own], cells=their_rows[their].cells, tail=tail)
        gone = set(pairs.filter(pl.col("after_id").is_null())["problem"])
        kept = tuple(row for row in rows.values() if row.meaning.problem not in gone)
        notes = [f"Added {count(len(added), 'row')}."] if len(added) else []
        return replace(ours, rows=kept) if pairs.height else ours, notes
