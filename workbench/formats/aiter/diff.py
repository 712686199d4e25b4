"""Two tables, compared by the rows in force."""

from collections.abc import Iterator

import polars as pl

from workbench.core.choices import moved_scope
from workbench.core.units import count
from workbench.formats.aiter import pairing
from workbench.formats.aiter.document import TunedTable
from workbench.stats.choice_diff import ChoiceDiff


class TunedDiff(ChoiceDiff[TunedTable]):
    _chosen = "kernel"

    def _shaped(self, rows: pl.DataFrame) -> pl.DataFrame:
        alone = pl.coalesce("after_label", "before_label")
        words = pl.coalesce("what_changed", pl.when(pl.col("change") == "unchanged").then(pl.lit("")).otherwise(alone))
        key = dict.fromkeys((*self._new.about, *self._old.about))
        sides = (f"{side}_{name}" for name in ("winner", "backend") for side in ("before", "after"))
        return rows.with_columns(what_changed=words).select(*self._leading, *key, *sides, "before_id")

    def _lost_scope(self) -> str:
        old, new = ({joined.family.name for joined in side.joins} for side in (self.before, self.after))
        families = [] if "" in new else sorted(old - new - {""})
        return ", ".join(filter(None, [*families, super()._lost_scope()]))

    def _warnings(self) -> Iterator[str]:
        if (moved := moved_scope(self._old, self._new)) and self._old.unserved(self._new):
            yield f"The two are for different GPUs, {moved[0]} and {moved[1]}. Rows are paired by their shapes."
        if self.before.read_only or self.after.read_only:
            return
        (old,), (new,) = self.before.joins, self.after.joins
        if len({old.family.name, new.family.name} - {""}) > 1:
            yield f"The two are of different families, {old.family.name} and {new.family.name}."
        else:
            yield from pairing.caution(old, new)
        was, now = (side.frame().filter(~pl.col("in_force"))["entry"].sort() for side in (self._old, self._new))
        if len(was) != len(now) or (old.files[0].names == new.files[0].names and not was.equals(now)):
            amounts = f"{count(len(was), 'row')} before, {len(now):,} after"
            yield f"The rows that AITER does not use differ too, and are not listed: {amounts}."
