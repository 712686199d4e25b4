"""Two logic files, compared by size and by the parameters of each size's solution."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

import polars as pl

from workbench.core.diff import DiffOptions
from workbench.core.errors import WorkbenchError
from workbench.core.gate import Topic
from workbench.core.summary import Summary
from workbench.core.units import change, count
from workbench.formats.tensile.logic.choices import IS_PLACEHOLDER, LogicChoices
from workbench.formats.tensile.logic.document import Logic
from workbench.formats.tensile.logic.model import POOLS
from workbench.formats.tensile.logic.perf import is_unit_known, other_unit, with_perf
from workbench.formats.tensile.logic.scope import scope_changes
from workbench.formats.tensile.logic.tables import used_solutions
from workbench.formats.tensile.logic.twins import Twins, successors
from workbench.formats.tensile.parameters import (
    Difference,
    counted_differences,
    differences,
    differences_table,
    in_brief,
    tuned_first,
    type_changes,
)
from workbench.formats.tensile.size_choices import ROUTE, SizeDiff
from workbench.formats.tensile.sizes import size_names

# These differ between layouts and releases, and do not change what is chosen.
_BOOKKEEPING = ("MinimumRequiredVersion", "IndexOrder")


class LogicDiff(SizeDiff[Logic]):
    """Beside the sizes: `solutions` that only one side has, `type_changes`, `derived_changes` and the `header`."""

    _old: LogicChoices
    _new: LogicChoices

    def __init__(self, before: LogicChoices, after: LogicChoices, options: DiffOptions) -> None:
        super().__init__(before, after, options)
        self._was, self._now = self.before.contents.header, self.after.contents.header
        if self._was.size_length != self._now.size_length:
            raise WorkbenchError(
                f"{self.before.name} is {self._was.rule} logic and {self.after.name} is {self._now.rule} logic. "
                "Ranges can be compared only with ranges."
            )
        if self._is_pool:
            self._noun = "solution"

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("changes", "solutions", "type_changes", "derived_changes", "header")

    def brief_columns(self, name: str | None = None) -> tuple[str, ...]:
        if name == "solutions":
            return ("change", "index", "tile", "depth_u", "split", "sizes")
        if name in (None, "changes") and self._is_pool:
            return ("change", "problem", "what_changed")
        if name in (None, "changes"):
            table = self.table()
            perf = ("before_perf", "after_perf", "perf_ratio") if table.filter("retuned")["perf_ratio"].count() else ()
            return ("change", *size_names(table), "before_tile", "after_tile", *perf, "what_changed")
        return super().brief_columns(name)

    def summary(self) -> Summary:
        summary = super().summary()
        sentence, notes = summary.sentence, []
        if not self._lost_scope():
            if self._is_pool:
                sides = Counter(self.table()["change"])
                changed = f"{sides['changed']:,} changed, " if sides["changed"] else ""
                sentence = f"A pool with no sizes: {changed}{count(sides['added'], 'solution')} added, "
                sentence += f"{sides['removed']:,} removed."
            elif fallen := self._count_fallen():
                sentence += f" As recorded, {fallen:,} slower."
            sentence = f"{sentence} Both are for {self._now.label}."
        if renumbered := int(self.table()["renumbered"].sum()):
            notes.append(f"{count(renumbered, 'size')} only renumbered")
        if retyped := self.table("type_changes")["parameter"].n_unique():
            notes.append(f"{count(retyped, 'parameter')} changed in scalar type alone")
        if derived := self.table("derived_changes")["parameter"].n_unique():
            notes.append(f"{count(derived, 'parameter')} changed with no effect on the kernel")
        remark = (f"Not counted as changes: {'; '.join(notes)}.",) if notes else ()
        return replace(summary, sentence=sentence, notes=(*self._perf_in_words(), *summary.notes, *remark))

    def objections(self) -> Iterator[tuple[Topic, str]]:
        yield from super().objections()
        if not is_unit_known(self.table()):
            retuned = count(self.table().filter("retuned")["perf_ratio"].count(), "retuned size")
            yield "unjudged", f"The perf of {retuned} is in another unit, and no other size shows the factor."

    def lost(self) -> int:
        """A table that takes the nearest size still answers the placeholder that stood in it before it was tuned."""
        is_nearest = self._now.rule not in ("Equality", "Range", *POOLS) and self._new.in_force.height
        return super().lost() - (self.table().filter(IS_PLACEHOLDER, change="removed").height if is_nearest else 0)

    def _count_fallen(self) -> int:
        """The sizes whose perf fell by enough to fail the gate."""
        return self.table().filter("fails_gate", as_recorded="slower").height

    def _sameness_in_words(self) -> str:
        return "The same kernel in all of" if self._count_fallen() else super()._sameness_in_words()

    def _perf_in_words(self) -> Iterator[str]:
        ratios = self.table().filter("retuned")["perf_ratio"].drop_nulls().sort()
        if unit := other_unit(self.table()):
            yield f"Recorded perf is about {unit:.3g} times what it was, so its unit seems to have changed."
        elif len(ratios):
            span = " to ".join(dict.fromkeys(map(change, (ratios[0], ratios[-1]))))
            yield f"Recorded perf of {count(len(ratios), 'retuned size')}: {span}. Higher is better; it is not proven."

    def _shaped(self, rows: pl.DataFrame) -> pl.DataFrame:
        return with_perf(super()._shaped(rows), self.options.threshold)

    def _regressions(self) -> Iterator[str]:
        yield from super()._regressions()
        if (fallen := self.table().filter("fails_gate", as_recorded="slower").sort("perf_ratio")).height:
            problem, old, new = fallen.select("problem", "before_perf", "after_perf").row(0)
            amount = count(fallen.height, "size")
            yield f"{amount} with a large fall in recorded perf; worst {old:g} → {new:g}: {problem}."

    def _build_table(self, name: str) -> pl.DataFrame:
        if name == "solutions":
            return self._one_sided_solutions()
        if name == "type_changes":
            return counted_differences(self._type_changes())
        if name == "header":
            return differences_table(differences(self._was.settings, self._now.settings))
        for route in self._routes if self._is_pool and name == "derived_changes" else ():
            self._old.between(self._new, *route)
        table = super()._build_table(name)
        if self._is_pool and name == "changes":
            # With no sizes to route, what the library can do is the solutions themselves.
            return pl.concat([table, self._pool_changes()], how="diagonal")
        return table

    def _pool_changes(self) -> pl.DataFrame:
        """A solution that went and one like it that came are one that changed."""
        solutions, (old, new) = self.table("solutions"), (side.contents.solutions for side in (self.before, self.after))
        gone, come = (solutions.filter(change=name)["index"].to_list() for name in ("removed", "added"))
        earlier = successors({n: old[n] for n in gone}, {n: new[n] for n in come})
        edits = {now: tuned_first(self._old.between(self._new, was, now)) for now, was in earlier.items()}
        index, is_added = pl.col("index"), pl.col("change") == "added"
        edit = pl.when(is_added).then(index.replace_strict(edits, default=None, return_dtype=pl.String))
        return solutions.filter(is_added | ~index.is_in(list(earlier.values()))).select(
            "id",
            change=pl.when(edit.is_null()).then("change").otherwise(pl.lit("changed")),
            problem="name",
            what_changed=edit.fill_null(
                pl.format("solution {}, tile {}", "index", pl.col("tile").fill_null("unknown"))
            ),
        )

    @property
    def _is_pool(self) -> bool:
        return self._was.rule in POOLS and self._now.rule in POOLS

    @cached_property
    def _twins(self) -> tuple[list[int | None], list[int | None]]:
        """For each old solution its number afterwards, and for each new one its number before."""
        old, new = self.before.contents.solutions, self.after.contents.solutions
        return list(map(Twins(new).find, old)), list(map(Twins(old).find, new))

    def _one_sided_solutions(self) -> pl.DataFrame:
        parts = (
            used_solutions(side.contents, side.columns)
            .filter(pl.Series(twins, dtype=pl.Int64).is_null())
            .select(pl.lit(change).alias("change"), "index", "tile", "depth_u", "split", "sizes", "name")
            for side, twins, change in ((self.after, self._twins[1], "added"), (self.before, self._twins[0], "removed"))
        )
        return pl.concat(parts).with_columns(id=pl.int_range(pl.len()))

    @cached_property
    def _routes(self) -> list[tuple[int, int]]:
        """The pairs of solutions that stand in for each other."""
        if not self._is_pool:
            return sorted(set(self.table().select(ROUTE).drop_nulls().iter_rows()))
        return sorted((old, new) for new, old in enumerate(self._twins[1]) if old is not None)

    def _type_changes(self) -> Iterator[Difference]:
        yield from type_changes(self._was.settings, self._now.settings)
        olds, news = (dict(enumerate(side.contents.solutions)) for side in (self.before, self.after))
        for old, new in ((olds.get(route[0]), news.get(route[1])) for route in self._routes):
            if old and new and old.packed != new.packed:
                yield from type_changes(old.parameters, new.parameters)

    def _warnings(self) -> Iterable[str]:
        old, new = self._was.settings, self._now.settings
        decisive = {found.parameter for found in scope_changes(self._was, self._now)}
        decisive |= (old.keys() & new.keys()) - set(_BOOKKEEPING)
        devices = old.get("DeviceNames"), new.get("DeviceNames")
        if isinstance(devices[0], list) and isinstance(devices[1], list) and all(d in devices[1] for d in devices[0]):
            decisive.discard("DeviceNames")
        if unlike := [found for found in differences(old, new) if found.parameter in decisive]:
            yield f"The headers differ, so the two may not serve the same GEMMs: {in_brief(unlike)}."
        for side, contents in (("before", self.before.contents), ("after", self.after.contents)):
            if contents.malformed:
                yield f"{count(len(contents.malformed), 'malformed row')} {side}, counted as absent."
