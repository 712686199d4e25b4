"""Two logic files, compared by size and by the parameters of each size's solution."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

import polars as pl

from workbench.core.diff import DiffOptions
from workbench.core.errors import WorkbenchError
from workbench.core.summary import Summary
from workbench.core.units import count
from workbench.formats.tensile.asserts import Assert
from workbench.formats.tensile.logic.document import Logic, contents_of
from workbench.formats.tensile.logic.model import POOLS
from workbench.formats.tensile.logic.scope import scope_changes
from workbench.formats.tensile.parameters import (
    Difference,
    Parameters,
    counted_differences,
    differences,
    differences_table,
    essential,
    fingerprint,
    in_brief,
    type_changes,
)
from workbench.formats.tensile.sizes import SizeDiff, rows_in_force, size_label, size_names

# These differ between layouts and releases, and do not change what is chosen.
_BOOKKEEPING = ("MinimumRequiredVersion", "IndexOrder")


class LogicDiff(SizeDiff[Logic]):
    """Beside the sizes: `solutions` that only one side has, `type_changes`, `derived_changes` and the `header`."""

    def __init__(self, before: Logic, after: Logic, options: DiffOptions) -> None:
        super().__init__(before, after, options)
        self._old, self._new = contents_of(before), contents_of(after)
        if self._old.header.size_length != self._new.header.size_length:
            raise WorkbenchError(
                f"{before.name} is {before.library_type} logic and {after.name} is {after.library_type} logic. "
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
            return ("change", *size_names(self.table()), "after_tile", "what_changed")
        return super().brief_columns(name)

    def summary(self) -> Summary:
        summary = super().summary()
        sentence, notes = summary.sentence, []
        if not self._lost_scope():
            if self._is_pool:
                sides = Counter(self.table("solutions")["change"])
                added, removed = count(sides["added"], "solution"), sides["removed"]
                sentence = f"A pool with no sizes: {added} added, {removed:,} removed."
            sentence = f"{sentence} Both are for {self._new.header.label}."
        if renumbered := int(self.table()["renumbered"].sum()):
            notes.append(f"{count(renumbered, 'size')} only renumbered")
        if retyped := self.table("type_changes")["parameter"].n_unique():
            notes.append(f"{count(retyped, 'parameter')} changed in scalar type alone")
        if derived := self.table("derived_changes")["parameter"].n_unique():
            notes.append(f"{count(derived, 'parameter')} changed with no effect on the kernel")
        remark = (f"Not counted as changes: {'; '.join(notes)}.",) if notes else ()
        return replace(summary, sentence=sentence, notes=remark)

    def _build_table(self, name: str) -> pl.DataFrame:
        if name == "solutions":
            return self._one_sided_solutions()
        if name == "type_changes":
            return counted_differences(self._type_changes())
        if name == "derived_changes":
            for route in self._routes if self._is_pool else ():
                self._effective(*route)
            return self._derived_changes()
        if name == "header":
            return differences_table(differences(self._old.header.settings, self._new.header.settings))
        table = self._paired
        first = ("id", "problem", "change", "what_changed", *size_names(table))
        table = table.with_columns(problem=size_label(table)).select(*first, pl.exclude(first))
        if self._is_pool:
            # With no sizes to route, what the library can do is the solutions themselves.
            words = pl.format("solution {}, tile {}", "index", pl.col("tile").fill_null("unknown"))
            pool = self.table("solutions").select("id", "change", problem="name", what_changed=words)
            return pl.concat([table, pool], how="diagonal")
        return table

    @property
    def _is_pool(self) -> bool:
        return self._old.header.rule in POOLS and self._new.header.rule in POOLS

    def _sides(self) -> tuple[pl.DataFrame, pl.DataFrame, list[str]]:
        names = size_names(self.after.table())
        keys = [
            [name for name in names if name != "batch" or not side.header.ignores_batch]
            for side in (self._old, self._new)
        ]
        old, new = (
            rows_in_force(side.table(), key, pl.lit(side.library_type), "perf").select(
                "id", *names, "solution", "tile", "perf"
            )
            for side, key in zip((self.before, self.after), keys, strict=True)
        )
        return old, new, max(keys, key=len)

    def _parameters_after(self, solution: int) -> Parameters:
        return self._parameters(-1, solution)[1] or {}

    def _asserts(self, before: int, after: int) -> tuple[frozenset[Assert], frozenset[Assert]]:
        old, new = self._parameters(before, after)
        if old is None or new is None or old == new:
            return frozenset(), frozenset()
        return self._old.solutions[before].asserts, self._new.solutions[after].asserts

    def _differences(self, before: int, after: int) -> list[Difference]:
        old, new = self._parameters(before, after)
        if old is None or new is None:
            sides = ("(absent)" if side is None else str(number) for side, number in ((old, before), (new, after)))
            return [] if old is new else [Difference("solution", *sides)]
        return differences(old, new)

    def _parameters(self, before: int, after: int) -> tuple[Parameters | None, Parameters | None]:
        old, new = self._old.solutions, self._new.solutions
        return (
            old[before].parameters if 0 <= before < len(old) else None,
            new[after].parameters if 0 <= after < len(new) else None,
        )

    @cached_property
    def _fingerprints(self) -> tuple[list[object], list[object]]:
        sides = (self._old.solutions, self._new.solutions)
        old, new = ([fingerprint(essential(item.parameters)) for item in side] for side in sides)
        return list(old), list(new)

    def _one_sided_solutions(self) -> pl.DataFrame:
        old, new = self._fingerprints
        parts = (
            side.table("solutions")
            .filter(pl.Series([key not in other for key in own], dtype=pl.Boolean))
            .select(pl.lit(change).alias("change"), "index", "tile", "depth_u", "split", "sizes", "name")
            for side, own, other, change in (
                (self.after, new, set(old), "added"),
                (self.before, old, set(new), "removed"),
            )
        )
        return pl.concat(parts).with_columns(id=pl.int_range(pl.len()))

    @cached_property
    def _routes(self) -> list[tuple[int, int]]:
        """The pairs of solutions that stand in for each other."""
        if not self._is_pool:
            return sorted(set(self.table().select("before_solution", "after_solution").drop_nulls().iter_rows()))
        places = {key: index for index, key in reversed(list(enumerate(self._fingerprints[0])))}
        return sorted((places[key], index) for index, key in enumerate(self._fingerprints[1]) if key in places)

    def _type_changes(self) -> Iterator[Difference]:
        yield from type_changes(self._old.header.settings, self._new.header.settings)
        for route in self._routes:
            old, new = self._parameters(*route)
            if old and new:
                yield from type_changes(old, new)

    def _lost_scope(self) -> str:
        found = scope_changes(self._old.header, self._new.header)
        return f"{self._old.header.label} ({in_brief(found)})" if found else ""

    def _warnings(self) -> Iterable[str]:
        old, new = self._old.header.settings, self._new.header.settings
        decisive = {change.parameter for change in scope_changes(self._old.header, self._new.header)}
        decisive |= (old.keys() & new.keys()) - set(_BOOKKEEPING)
        devices = old.get("DeviceNames"), new.get("DeviceNames")
        if isinstance(devices[0], list) and isinstance(devices[1], list) and all(d in devices[1] for d in devices[0]):
            decisive.discard("DeviceNames")
        if found := [change for change in differences(old, new) if change.parameter in decisive]:
            yield f"The headers differ, so the two may not serve the same GEMMs: {in_brief(found)}."
        for side, contents in (("before", self._old), ("after", self._new)):
            if contents.malformed:
                yield f"{count(len(contents.malformed), 'malformed row')} {side}, counted as absent."
