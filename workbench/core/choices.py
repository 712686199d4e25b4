"""The one idea under every tuning format: for this problem, run that kernel; it took so long.

A format says so once, in a subclass of `Choices`. Pairing, verdicts, the gate and merging are written on that.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Generic, Literal, TypeVar

import polars as pl
from typing_extensions import Self

from workbench.core.diff import change_column, pair
from workbench.core.document import D
from workbench.core.units import duration

#: The scope of a row that applies everywhere.
ANYWHERE = "any"
_MEASURES = ("time_ms", "score", "scatter")
C_co = TypeVar("C_co", covariant=True)


class Choices(ABC, Generic[D]):
    """The rows of a document, in the terms of docs/architecture.md."""

    #: What a row is, for sentences.
    noun = "entry"
    #: Further columns that describe the problem, and so hold for both sides of a pair.
    about: tuple[str, ...] = ()
    #: The column that says how good a choice is. A higher score is better, and has no unit.
    measure: ClassVar[Literal["time_ms", "score"] | None] = None

    def __init__(self, document: D) -> None:
        self.document = document

    @abstractmethod
    def _rows(self) -> pl.DataFrame:
        """`id`, the key, `choice`, `label` and the measure. Without `in_force`, the first row of each key is.

        `choice` is compared only within one process, so it may be a `hash`.
        """

    @property
    def key(self) -> tuple[str, ...]:
        """The columns that the library looks a row up by. One may be `scope`, where that differs from row to row."""
        return ("problem",)

    @property
    def scopes(self) -> tuple[str, ...]:
        """What the file is for, such as a GPU. Empty where it does not say, or serves anything."""
        return ()

    @property
    def header(self) -> Mapping[str, object]:
        """What the file says outside its rows."""
        return {}

    @property
    def consulted_with(self) -> Hashable | None:
        """Equal for the files that the library consults together, between which a row can move. None if alone."""
        return None

    @property
    def is_placeholder(self) -> bool:
        """Whether the file only holds a place, so that any other of its group can succeed it."""
        return False

    @property
    def capabilities(self) -> frozenset[Hashable]:
        """What the file offers beyond its `scopes`. A row moves only to a file that offers as much."""
        return frozenset()

    def kernels(self) -> pl.DataFrame:
        """A row's `id` beside the name of each `kernel` that it runs. It is null for a kernel in a pool."""
        return self.rows.select("id", kernel="label")

    def problem(self, rows: pl.DataFrame) -> pl.Expr:
        """The key as text. A format with millions of rows leaves it out of them, and spells it here."""
        return pl.col("problem")

    def differences(self, after: Self, suspects: pl.DataFrame) -> pl.Series:
        """What changed in each pair of rows whose `choice` differs, or "" where the same thing runs after all."""
        return suspects["before_label"] + " → " + suspects["after_label"]

    def reordered(self, after: Self, pairs: pl.DataFrame) -> Mapping[str, str]:
        """Where order is meaning: by problem, what its new place does."""
        return {}

    def spelt_out(self) -> pl.Series:
        """Each row in force as text that is the same in any process, and that changes exactly when its choice does."""
        return self.in_force["label"].cast(pl.String)

    def facing(self, after: Self, *, across_scopes: bool) -> pl.DataFrame:
        """The rows in force, under the keys that `after` has for them: a key can gain or lose a column."""
        return self.in_force

    def unserved(self, after: Self) -> str:
        """What this file is for and `after` is not."""
        return ", ".join(scope for scope in self.scopes if after.scopes and scope not in after.scopes)

    def medians(self, rows: pl.DataFrame) -> pl.Series | None:
        """Where there are raw samples: the median behind each row of `id`, `problem`, `choice` and `time_ms`."""
        return None

    def _entries(self) -> pl.Series:
        """A digest of all that is stored in each row, which can change while the choice stays."""
        return self.rows.select("choice", *filter(None, [self.measure])).hash_rows()

    @cached_property
    def rows(self) -> pl.DataFrame:
        rows = self._rows()
        return (
            rows if "in_force" in rows.columns else rows.with_columns(in_force=pl.struct(self.key).is_first_distinct())
        )

    @cached_property
    def in_force(self) -> pl.DataFrame:
        return (self.rows if self.rows["in_force"].all() else self.rows.filter("in_force")).drop("in_force")

    @cached_property
    def named(self) -> pl.DataFrame:
        """The rows in force, with `problem`."""
        return self.in_force.with_columns(problem=self.problem(self.in_force))

    def lines(self) -> list[str]:
        """The rows in force as text, by problem."""
        rows = self.named.with_columns(choice=self.spelt_out()).sort(self.key)
        problem = pl.format("{} {}", "scope", "problem") if "scope" in self.key else pl.col("problem")
        measure = [pl.format(f"({self.measure} {{}})", self.measure)] if self.measure else []
        line = pl.concat_str(problem + ":", "choice", *measure, separator=" ", ignore_nulls=True)
        return rows.select(line).to_series().to_list()

    @cached_property
    def entries(self) -> pl.DataFrame:
        return self.rows.select("id", entry=self._entries())

    def frame(self) -> pl.DataFrame:
        """`rows` with every column that all formats share, those that pairing can do without included."""
        implied = {"position": pl.int_range(pl.len()), "scope": pl.lit(", ".join(self.scopes) or ANYWHERE)}
        implied |= dict.fromkeys(_MEASURES, pl.lit(None, pl.Float64))
        lacking = {name: column for name, column in implied.items() if name not in self.rows.columns}
        return self.rows.with_columns(**lacking, problem=self.problem(self.rows), entry=self._entries())


@dataclass(frozen=True)
class Sides(Generic[C_co]):
    """What went into a merge. `taken` has the pairs that were taken, and with a base their `action`.

    `insists` says that theirs wins where in doubt.
    """

    base: C_co | None
    ours: C_co
    theirs: C_co
    taken: pl.DataFrame
    insists: bool


class MergeableChoices(Choices[D]):
    """Of a format that can take rows from another file.

    A merge with a base sees all that a file stores as its `header`, its `entries` and its `leftovers`.
    """

    #: The `fields` that say only how long an entry's kernel took.
    timing_fields: frozenset[str] = frozenset()

    def fields(self, ids: pl.Series) -> list[Mapping[str, object]]:
        """All that these entries store, by name. Unless a format takes them apart, an entry is one field."""
        rows = ids.alias("id").to_frame().join(self.entries, on="id", maintain_order="left")
        return [{"entry": digest} for digest in rows["entry"]]

    def annotations(self, names: Collection[str]) -> set[str]:
        """Of these `fields`, those that hold whatever kernel runs, so that they can come from either side."""
        return set()

    def with_annotations(self, changes: Mapping[int, Mapping[str, object]]) -> D:
        """With these annotations of the entries with these ids set, or removed where they are None."""
        raise NotImplementedError("A format that has annotations must be able to change them.")

    def leftovers(self, base: Self | None) -> Counter[str]:
        """What the file stores outside its header and its entries in force, such as comments and hidden rows."""
        return Counter()

    def binds_rows(self, field: str, value: object) -> bool:
        """Whether the rows of this file may not hold under another value of a `header` field."""
        return True

    def ready(self, theirs: Self) -> tuple[Self, Self, list[str]]:
        """Both sides as they can be merged, and notes on what that took. Raises if they cannot."""
        return self, theirs, []

    def contrast(self, theirs: Self, conflicts: pl.DataFrame) -> list[tuple[str, str]]:
        """Our side and theirs of each pair of rows, for people."""
        rows = conflicts.rows(named=True)
        return [(described(row, "before"), described(row, "after")) for row in rows]

    @abstractmethod
    def take(self, theirs: Self, pairs: pl.DataFrame) -> tuple[D, list[str]]:
        """Our document with each of these pairs as they have it, in one edit, and notes for the user.

        A pair without `before_id` is added, and one without `after_id` removed. With nothing to do, it is itself.
        In a merge with a base the pairs have `base_id`, and all that their entry stores must come along.
        """

    def without(self, ids: pl.Series) -> D:
        """The document without these rows."""
        gone = paired(self, self).filter(pl.col("id").is_in(ids.implode()))
        return self.take(self, gone.with_columns(pl.when(False).then(pl.col("^after_.*$"))))[0]

    def completed(self, sides: Sides[Self]) -> tuple[D, list[str]]:
        """Asked of the result: with what single rows do not carry, such as their order."""
        return self.document, []

    def with_header(self, fields: Mapping[str, object]) -> D:
        """With these fields of `header` set, or removed where they are None."""
        raise NotImplementedError("A format that has a header must be able to change it.")


def described(row: Mapping[str, float], side: str) -> str:
    """One side of a pair, for people."""
    score = row.get(f"{side}_score")
    return (
        f"{row[f'{side}_label']}{f', perf {score:g}' if score else ''} {duration(row.get(f'{side}_time_ms'))}".strip()
    )


def moved_scope(before: Choices[D], after: Choices[D]) -> tuple[str, str] | None:
    """The two scopes, where each file has one and they differ, as when two GPUs are compared."""
    old, new = before.scopes, after.scopes
    return (old[0], new[0]) if len(old) == len(new) == 1 and old != new else None


def paired(before: Choices[D], after: Choices[D], *, across_scopes: bool = True) -> pl.DataFrame:
    """`pair` of the rows in force, with `problem`, `change`, and `what_changed` for the rows that have."""
    old, new = before.facing(after, across_scopes=across_scopes), after.in_force
    key = max(before.key, after.key, key=len)
    if old.columns != new.columns:
        old, new = pl.concat([old, new.clear()], how="diagonal"), pl.concat([new, old.clear()], how="diagonal")
    if across_scopes and "scope" in key and (scopes := moved_scope(before, after)):
        old = old.with_columns(pl.col("scope").replace(*scopes))
    shared = [name for name in dict.fromkeys((*before.about, *after.about)) if name not in key]
    rows = pair(old, new, list(key)).with_columns(pl.coalesce(f"after_{n}", f"before_{n}").alias(n) for n in shared)
    suspects = (rows["before_choice"] != rows["after_choice"]).arg_true()
    words = pl.Series("what_changed", dtype=pl.String).clear(rows.height)
    if len(suspects):
        words = words.scatter(suspects, before.differences(after, rows[suspects]).replace("", None))
    if moved := before.reordered(after, rows):
        words = words.fill_null(rows["problem"].replace_strict(moved, default=None, return_dtype=pl.String))
    return rows.with_columns(words, change_column(pl.lit(words.is_not_null())), problem=after.problem(rows))
