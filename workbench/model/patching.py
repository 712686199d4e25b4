"""The part of a document that applies patches, and tells a merge what the file stores."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any, ClassVar, Generic, TypeVar

import polars as pl
from typing_extensions import Self

from workbench.core.edits import Edit
from workbench.core.errors import EditError
from workbench.core.units import count, format_duration
from workbench.model.comparing import Comparable
from workbench.model.kernel_changes import shorten_apart
from workbench.model.patch import Patch

P = TypeVar("P", bound="Patchable")
P_co = TypeVar("P_co", covariant=True)
#: An entry's `id`, or its `problem`.
EntryName = int | str


@dataclass(frozen=True)
class MergeSides(Generic[P_co]):
    """What went into a merge. `taken` has the pairs that were taken from theirs, and with a base their `action`."""

    base: P_co | None
    ours: P_co
    theirs: P_co
    taken: pl.DataFrame
    #: Whether theirs wins where the merge is in doubt.
    prefer_theirs: bool


class Patchable(Comparable):
    """A format that is not read-only writes `_apply` and `plan_copy`. The other methods have defaults.

    A merge with a base sees all that a file stores through `header`, `read_fields` and `list_leftovers`.
    """

    #: The fields that say only how long an entry's kernel took.
    timing_fields: ClassVar[frozenset[str]] = frozenset()

    def _apply(self, patch: Patch) -> Self:
        """Give the document with a patch applied. Every row that stays keeps its id and its text."""
        raise NotImplementedError(f"A {self.title} is not read-only, so it must apply patches.")

    def plan_copy(self, theirs: Self, pairs: pl.DataFrame) -> Patch:
        """Plan to put their entry of each pair in place of ours, or at the end where there is no `before_id`.

        In a merge with a base the pairs have `base_id`, and all that their entry stores must come along.
        """
        raise NotImplementedError(f"A {self.title} is not read-only, so it must copy entries.")

    def plan_removal(self, ids: pl.Series) -> Patch:
        """Plan to remove the entries with these ids."""
        return Patch(remove=ids.to_list())

    def apply(self, patch: Patch, edit: Edit | None = None) -> Self:
        """Apply a patch and list it as this `edit`. An empty patch gives the same document."""
        if patch:
            self._refuse_if_read_only()
        patched = self._apply(patch) if patch else self
        return self.record_edit(patched, edit) if edit else patched

    def remove_entry(self, entry: EntryName | Iterable[EntryName]) -> Self:
        """Remove one entry or many, as one edit. Only their own lines change.

        Args:
            entry: An `id` or a `problem` from `table("entries")`, or many of them. A problem stands for every entry
                that has it, so that none that was hidden comes into force.

        Examples:
            >>> tuned = wb.load("sample_configs/aiter/a8w8_blockscale_tuned_gemm_after.csv")
            >>> fewer = tuned.remove_entry(tuned.table().filter(N=4096)["problem"])
            >>> fewer.table().filter(N=4096).height
            0
        """
        self._refuse_if_read_only()
        found = self.find_entries(entry)
        if found.is_empty():
            return self
        ids, problems = found["id"].to_list(), found["problem"].unique()
        words = f"Remove {problems[0] if len(problems) == 1 else count(len(ids), self.terms.entry)}"
        return self.apply(self.plan_removal(found["id"]), Edit.call(words, "remove_entry", ids if ids[1:] else ids[0]))

    def _refuse_if_read_only(self) -> None:
        if self.read_only:
            raise EditError(f"{self.name} is a {self.title}, which is read-only.")

    def find_entries(self, names: EntryName | Iterable[EntryName]) -> pl.DataFrame:
        """Give the `id` and `problem` of the entries with these ids, and of every entry of these problems."""
        wanted = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
        problems = [name for name in wanted if isinstance(name, str)]
        ids = [int(name) for name in wanted if isinstance(name, Integral) and not isinstance(name, bool)]
        is_named = pl.col("id").is_in([one for one in ids if abs(one) < 1 << 63]) | pl.col("problem").is_in(problems)
        found = self.entries.select("id", "problem").filter(is_named)
        known = {*found["id"], *found["problem"]}
        for name in wanted:
            if isinstance(name, bool) or not isinstance(name, str | Integral) or name not in known:
                raise EditError(
                    f"{self.name} has no entry {name!r}. Give an id or a problem from the table of entries."
                )
        return found

    def remove_keys(self, ids: pl.Series) -> Self:
        """Remove these entries and those that they hide, which would otherwise come into force."""
        if ids.is_empty():
            return self
        keyed = self.keyed_entries.select("id", *self.entry_key)
        named = keyed.filter(pl.col("id").is_in(ids.implode()))
        return self.apply(self.plan_removal(keyed.join(named, self.entry_key, "semi", nulls_equal=True)["id"]))

    def filter_entries(self, ids: pl.Series) -> Self:
        """Give the document with only these entries, to draw from. A read-only one stays whole."""
        if self.read_only:
            return self
        return self.remove_keys(self.active_entries.filter(~pl.col("id").is_in(ids.implode()))["id"])

    def take_entries(self, theirs: Self, pairs: pl.DataFrame) -> tuple[Self, list[str]]:
        """Make each of these pairs as they have it, and give notes for the user. One without `after_id` is removed."""
        is_gone = pl.col("after_id").is_null()
        copied = self.plan_copy(theirs, wanted) if (wanted := pairs.filter(~is_gone)).height else Patch()
        return self.apply(copied).remove_keys(pairs.filter(is_gone)["before_id"]), list(copied.notes)

    @property
    def holds_many_scopes(self) -> bool:
        """Whether each entry names its own scope, so that a merge can bring in entries for another."""
        return "scope" in self.entry_key

    def prepare_merge(self, theirs: Self) -> tuple[Self, Self, list[str]]:
        """Bring both sides into a form in which they can be merged, with notes on what that took, or raise."""
        return self, theirs, []

    def finish_merge(self, sides: MergeSides[Self]) -> Patch:
        """Plan to finish this merged document by restoring what belongs to no single entry, such as their order."""
        return Patch()

    def describe_conflicts(self, theirs: Self, conflicts: pl.DataFrame) -> list[tuple[str, str]]:
        """Word our side and theirs of each pair of entries."""
        sides = []
        for row in conflicts.rows(named=True):
            old, new = shorten_apart(row["before_label"] or "", row["after_label"] or "")
            row |= {"before_label": old, "after_label": new}
            sides.append((describe_side(row, "before"), describe_side(row, "after")))
        return sides

    @cached_property
    def entry_digests(self) -> pl.DataFrame:
        """Each entry's `id`, and a `digest` of all that it stores, which can change while its kernel stays."""
        return self.entries.select("id", digest=self._digest_entries())

    def _digest_entries(self) -> pl.Series:
        return self.keyed_entries.select("fingerprint", *filter(None, [self.measure])).hash_rows()

    def read_fields(self, ids: pl.Series) -> list[Mapping[str, object]]:
        """Give all that these entries store, by name. Unless a format takes them apart, an entry is one field."""
        rows = ids.alias("id").to_frame().join(self.entry_digests, on="id", maintain_order="left")
        return [{"entry": digest} for digest in rows["digest"]]

    def pick_annotations(self, names: Collection[str]) -> set[str]:
        """Pick those of these fields that hold whatever kernel runs, so that they can come from either side."""
        return set()

    def plan_annotations(self, changes: Mapping[int, Mapping[str, object]]) -> Patch:
        """Plan to set these annotations of the entries with these ids, or to remove those that are None."""
        raise NotImplementedError("A format that has annotations must be able to change them.")

    def list_leftovers(self, base: Self | None) -> Counter[str]:
        """List what the file stores outside its header and its active entries, such as comments and hidden rows."""
        return Counter()

    def depends_on_header(self, field: str, value: object) -> bool:
        """Tell whether the entries of this file may not hold once a header field has this value."""
        return True


def describe_side(row: Mapping[str, Any], side: str) -> str:
    """Word one side of a pair of entries: its kernel, and its time or perf."""
    perf, time = row.get(f"{side}_perf"), format_duration(row.get(f"{side}_time_ms"))
    return f"{row[f'{side}_label']}{f', perf {perf:g}' if perf else ''} {time}".strip()
