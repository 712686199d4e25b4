"""The part of a document that says how its entries pair with another's, and how two of them differ."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Generic, NamedTuple, TypeVar

import polars as pl
from polars._typing import IntoExpr
from typing_extensions import Self

from workbench.core.columns import spell_values
from workbench.core.findings import Finding
from workbench.core.parallel import pause_collector
from workbench.core.summary import Figure
from workbench.model.diff import Diff, DiffOptions, classify_change, pair
from workbench.model.kernel_changes import Difference, compare_parameters, describe_differences
from workbench.model.speed_limits import Hardware
from workbench.model.timed import Timed

if TYPE_CHECKING:
    from workbench.plots.chart import Chart
    from workbench.plots.theme import Palette

C = TypeVar("C", bound="Comparable")
C_co = TypeVar("C_co", covariant=True)
_FINGERPRINTS = ["before_fingerprint", "after_fingerprint"]
#: The code of a warning that the two sides are for different things. A format's own replaces the usual one.
OTHER_SCOPE = "other-scope"
#: The code of a note on a change that nearly every entry shares.
FILE_WIDE = "file-wide"


@dataclass(frozen=True)
class Comparison(Generic[C_co]):
    """What a format is shown of a diff: the result of `pair_entries`, and the main table, whose rows match it."""

    before: C_co
    after: C_co
    pairs: pl.DataFrame
    table: pl.DataFrame
    options: DiffOptions
    labels: tuple[str, str]


class SideTable(NamedTuple):
    """A further table of a diff. A report lists the rows that are `notable`, in the `brief` columns."""

    rows: pl.DataFrame
    brief: tuple[str, ...] | None = None
    notable: pl.Expr | None = None


class DiffDetails(NamedTuple):
    """What only a format can say about a diff."""

    #: An error fails the gate, a warning stands above the summary, and any other finding is a note below it.
    findings: Sequence[Finding] = ()
    tables: Mapping[str, SideTable] = {}
    brief_columns: tuple[str, ...] | None = None
    #: These replace the usual sentence and figures.
    headline: str = ""
    figures: tuple[Figure, ...] = ()
    #: This follows the sentence.
    addendum: str = ""
    #: The problems that are lost though no entry was removed, or less those that were removed with no loss.
    further_lost: int = 0


class Comparable(Timed):
    """Every method here has a default that serves a format whose entries are independent of each other."""

    #: Whether single times are judged against all other entries, and not only against those that kept their kernel.
    judges_single_times: ClassVar[bool] = False

    @property
    def compared_columns(self) -> tuple[str, ...]:
        """The kernel columns that can change what runs. Without any, a change is worded by the kernels' names."""
        return self.kernel_columns

    def _list_pairing_columns(self) -> Mapping[str, IntoExpr]:
        """Give the columns that pairing needs beside the key, as expressions on `entries`.

        Equal values of `fingerprint` mean that the same thing runs; `describe_changes` settles the unequal. They are
        compared only within one process, so they may be hashes. `label` names the kernel briefly, and `scatter` is
        the relative deviation of its time, which `p20_ms` and `p80_ms` may bracket. `mean_ms` goes with a time that is
        a minimum. A format may add others.
        """
        values = self.select_columns(["kernel", *self.compared_columns])
        return {"fingerprint": values.select(spell_values(self.compared_columns, "kernel")).to_series()}

    @cached_property
    def keyed_entries(self) -> pl.DataFrame:
        """Every entry, with only the columns that pairing needs. A time that is no measurement is null here."""
        names = (name for name in ("id", "problem", "kernel", "in_force", *self.entry_key) if name in self.entries)
        columns: dict[str, IntoExpr] = {name: name for name in names}
        columns |= {"position": pl.int_range(pl.len()), "label": "kernel"}
        columns |= {self.measure: pl.when(pl.col(self.measure) > 0).then(self.measure)} if self.measure else {}
        with pause_collector():
            return self.entries.select(**columns | dict(self._list_pairing_columns()))

    @cached_property
    def active_entries(self) -> pl.DataFrame:
        """The rows of `keyed_entries` that are in force."""
        keyed = self.keyed_entries
        return (keyed if keyed["in_force"].all() else keyed.filter("in_force")).drop("in_force")

    @cached_property
    def named_entries(self) -> pl.DataFrame:
        """The `active_entries` with `problem`, which a format with millions of entries spells only when asked."""
        return self.active_entries.with_columns(problem=self.spell_problems(self.active_entries))

    def align_keys(self, after: Self, *, across_scopes: bool) -> pl.DataFrame:
        """Give the active entries under the keys that `after` has for them, since a key can gain or lose a column."""
        return self.active_entries

    def lost_scopes(self, after: Self) -> str:
        """Say what this file is for and `after` is not."""
        return ", ".join(scope for scope in self.scopes if after.scopes and scope not in after.scopes)

    def list_differences(self, after: Self, pairs: pl.DataFrame) -> list[list[Difference]]:
        """List the parameters that differ for each pair of entries. An empty list means that the same thing runs."""
        old, new = (
            side.select_columns(["kernel", *side.compared_columns])[pairs[f"{name}_position"]].rows(named=True)
            for name, side in (("before", self), ("after", after))
        )
        found = (compare_parameters(*sides) for sides in zip(old, new, strict=True))
        return [[one for one in both if one.parameter != "kernel"] or both for both in found]

    def describe_changes(self, after: Self, suspects: pl.DataFrame) -> pl.DataFrame:
        """Word each pair of entries whose fingerprints differ as `what_changed`, which is "" for no change.

        A format may give further columns. `retuned` says that another kernel runs, which is assumed without it.
        """
        # Thousands of entries often share one change, which is then worked out once.
        distinct = suspects.unique(_FINGERPRINTS)
        words = pl.Series("what_changed", map(describe_differences, self.list_differences(after, distinct)), pl.String)
        worded = distinct.select(*_FINGERPRINTS, words)
        return (
            suspects.select(_FINGERPRINTS)
            .join(worded, _FINGERPRINTS, "left", maintain_order="left")
            .drop(_FINGERPRINTS)
        )

    def describe_reordering(self, after: Self, pairs: pl.DataFrame) -> Mapping[str, str]:
        """Where order is meaning, say by problem what an entry's new place does."""
        return {}

    def find_medians(self, entries: pl.DataFrame) -> pl.Series | None:
        """Where there are raw samples, give the median behind each `id`, `problem`, `fingerprint` and `time_ms`."""
        return None

    def select_diff_rows(self, after: Self, pairs: pl.DataFrame) -> pl.DataFrame:
        """Keep the pairs that a diff lists."""
        return pairs

    def extend_diff_table(self, comparison: Comparison[Self]) -> pl.DataFrame:
        """Add this format's own columns to the main table of a diff. This is asked of `after`."""
        return comparison.table

    def explain_diff(self, comparison: Comparison[Self]) -> DiffDetails:
        """Say what the rows of a diff do not. This is asked of `after`."""
        return DiffDetails()

    def list_diff_charts(self, diff: Diff[Self], palette: "Palette") -> Sequence["Chart"]:
        """List the charts of a diff. This is asked of `after`."""
        from workbench.plots.timed.diff_charts import list_timed_diff_charts

        return list_timed_diff_charts(diff.table()) if "ratio" in diff.table() else []

    def list_stable_lines(self) -> list[str]:
        """Write the active entries as lines for git to compare, in an order that renumbering does not change."""
        rows = self.named_entries.with_columns(text=self.stable_text()).sort(self.entry_key)
        problem = pl.format("{} {}", "scope", "problem") if "scope" in self.entry_key else pl.col("problem")
        measure = [pl.format(f"({self.measure} {{}})", self.measure)] if self.measure else []
        line = pl.concat_str(problem + ":", "text", *measure, separator=" ", ignore_nulls=True)
        return rows.select(line).to_series().to_list()

    def stable_text(self) -> pl.Series:
        """Write each active entry's kernel as text that is the same in any process, and changes with the kernel."""
        is_text = self.active_entries.schema["fingerprint"] == pl.String
        return self.active_entries["fingerprint" if is_text else "label"]


def find_moved_scope(before: Timed, after: Timed) -> tuple[str, str] | None:
    """Give the two scopes where each file has one and they differ, as when two GPUs are compared."""
    old, new = before.scopes, after.scopes
    return (old[0], new[0]) if len(old) == len(new) == 1 and old != new else None


def pair_entries(before: C, after: C, *, across_scopes: bool = True) -> pl.DataFrame:
    """Pair the active entries of two documents, with `problem`, `change`, `what_changed` and `retuned`.

    With `across_scopes`, the entries of two files that are each for one GPU are paired as if it were the same.
    """
    old, new = before.align_keys(after, across_scopes=across_scopes), after.active_entries
    key = max(before.entry_key, after.entry_key, key=len)
    if old.columns != new.columns:
        old, new = pl.concat([old, new.clear()], how="diagonal"), pl.concat([new, old.clear()], how="diagonal")
    if across_scopes and "scope" in key and (scopes := find_moved_scope(before, after)):
        old = old.with_columns(pl.col("scope").replace(*scopes))
    pairs = _drop_impossible_times(before, after, pair(old, new, list(key)))
    if "after_problem" in pairs:
        pairs = pairs.with_columns(problem=pl.coalesce("after_problem", "before_problem"))
    pairs = pairs.hstack(describe_pairs(before, after, pairs))
    words = pl.col("what_changed").replace("", None)
    pairs = pairs.with_columns(
        words, retuned=words.is_not_null() & pl.col("retuned") if "retuned" in pairs else words.is_not_null()
    )
    if moved := before.describe_reordering(after, pairs):
        order = pl.col("problem").replace_strict(moved, default=None, return_dtype=pl.String)
        pairs = pairs.with_columns(words.fill_null(order))
    return pairs.with_columns(classify_change(words.is_not_null()), problem=after.spell_problems(pairs))


def _drop_impossible_times(before: C, after: C, pairs: pl.DataFrame) -> pl.DataFrame:
    """Drop a time that cannot be true where the other side's can, so that it wins no merge and makes nothing slower."""
    if after.measure != "time_ms":
        return pairs
    moved = (pairs["before_time_ms"] != pairs["after_time_ms"]).fill_null(value=False).arg_true()
    flags = []
    for side, document in (("before", before), ("after", after)) if len(moved) else ():
        if (limits := document.find_limits(document.entries[pairs[f"{side}_position"][moved]], Hardware())) is None:
            return pairs
        flags.append((f"{side}_time_ms", limits["is_impossible"]))
    return pairs.with_columns(
        pairs[name].scatter(moved.filter(own & ~other), None)
        for (name, own), (_, other) in zip(flags, reversed(flags), strict=True)
    )


def describe_pairs(before: C, after: C, pairs: pl.DataFrame) -> pl.DataFrame:
    """Run `describe_changes` on the pairs whose fingerprints differ. The rows of all others are null."""
    suspects = (pairs["before_fingerprint"] != pairs["after_fingerprint"]).arg_true()
    described = before.describe_changes(after, pairs[suspects])
    return pl.DataFrame([column.clear(pairs.height).scatter(suspects, column) for column in described])


def list_percentile_columns(is_known: pl.Expr) -> dict[str, pl.Expr]:
    """Give the pairing columns of entries that have `p20_ms` and `p80_ms`, for the rows where those say enough."""
    low, high = (pl.when(is_known).then(name) for name in ("p20_ms", "p80_ms"))
    # For normal noise, these two percentiles are 1.683 deviations apart.
    return {"scatter": (high - low) / pl.col("time_ms") / 1.683, "p20_ms": low, "p80_ms": high}
