"""The difference between two reports: by test where both list them, and otherwise by class."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import polars as pl

from workbench.core.diff import Diff, DiffOptions, change_column, pair
from workbench.core.summary import Summary, counted
from workbench.core.units import count
from workbench.formats.rocsparse.document import SparseReport
from workbench.formats.rocsparse.model import TEST_STATUSES
from workbench.formats.rocsparse.outcome import BETTER, LOST, NEW, NEW_OUTPUT, OUTCOMES, WORSE, counts_text, outcome

_WORDS = {WORSE: "worse", LOST: "lost", NEW_OUTPUT: "with new output", BETTER: "better", NEW: "new"}
#: A new test that only finds a difference adds knowledge, but one that fails is worse than none.
_FAILED = ["execution_failed", "test_failed"]
#: From a changed row of a pairing to its outcome and its change in words.
_Judge = Callable[[dict[str, Any]], tuple[str, str]]


class ReportDiff(Diff[SparseReport]):
    """Rows also have an `outcome`: worse, lost coverage, new output, better, new, or null if unchanged."""

    def __init__(self, before: SparseReport, after: SparseReport, options: DiffOptions) -> None:
        super().__init__(before, after, options)
        self._by_test = 2 not in (before.level, after.level)
        self._noun = "test" if self._by_test else "class"

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("changes", "classes", "routines") if self._by_test else ("changes", "routines")

    def brief_columns(self, name: str | None = None) -> tuple[str, ...]:
        return ("problem", "outcome", "what_changed")

    def changes(self) -> pl.DataFrame:
        return super().changes().sort(pl.col("outcome").cast(pl.Enum(OUTCOMES)), maintain_order=True)

    def summary(self) -> Summary:
        amounts = {name: self._count("outcome", name) for name in OUTCOMES}
        parts = ", ".join(f"{amount:,} {_WORDS[name]}" for name, amount in amounts.items() if amount)
        total = count(self.table().height, self._noun)
        figures = (
            counted(WORSE, amounts[WORSE], "bad"),
            counted(LOST, amounts[LOST], "warn"),
            *([counted(NEW_OUTPUT, amounts[NEW_OUTPUT], "warn")] if self._by_test else []),
            counted(BETTER, amounts[BETTER], "good"),
        )
        summary = Summary(f"{parts}, of {total}." if parts else f"No change in {total}.", figures, self._cautions())
        note = "Level 2 lists no tests, so classes are compared by their counts, and hashes not at all."
        return summary if self._by_test else replace(summary, notes=(note,))

    def _warnings(self) -> Iterable[str]:
        old, new = self.before.config, self.after.config
        if old["gpu"] != new["gpu"]:
            yield f"The reports are from different GPUs, {old['gpu']} and {new['gpu']}. That may explain a change."
        if old["num_iterations"] != new["num_iterations"]:
            yield (
                f"The iteration counts differ, {old['num_iterations']:,} and {new['num_iterations']:,}. "
                "More runs of a test catch more differences."
            )

    def _lost_scope(self) -> str:
        return str(self.before.config["gpu"]) if self.before.config["gpu"] != self.after.config["gpu"] else ""

    def _regressions(self) -> Iterable[str]:
        # What was removed outright is counted by the rule that every format shares.
        for name, verb in ((WORSE, "got worse"), (LOST, "lost coverage")):
            if (rows := self.table().filter(pl.col("change") != "removed", outcome=name)).height:
                first = ": ".join(rows.select("problem", "what_changed").row(0))
                yield f"{count(rows.height, self._noun)} {verb}, first {first}."

    def _build_table(self, name: str) -> pl.DataFrame:
        sides = (self.before, self.after)
        if name == "routines":
            return _routine_changes(self.before.table(name), self.after.table(name), self.table(), self._noun)
        if name == "changes" and self._by_test:
            return _test_changes(*(side.table() for side in sides))
        return _class_changes(*(side.table("classes").filter(non_executed=0) for side in sides))


def _test_changes(before: pl.DataFrame, after: pl.DataFrame) -> pl.DataFrame:
    def judge(row: dict[str, Any]) -> tuple[str, str]:
        old, new = row["before_status"], row["after_status"]
        if old == new:
            return NEW_OUTPUT, f"hash {row['before_hash']} → {row['after_hash']}"
        return outcome({old: 1}, {new: 1}), f"{old} → {new}"

    # The hash of a test that is not reproducible differs from run to run anyway.
    new_output = (pl.col("after_status") == "reproducible") & _differs("hash")
    sides = (side.select("id", "routine", "problem", "status", "hash", "description") for side in (before, after))
    return _changes(*sides, differs=_differs("status") | new_output, judge=judge)


def _class_changes(before: pl.DataFrame, after: pl.DataFrame) -> pl.DataFrame:
    def judge(row: dict[str, Any]) -> tuple[str, str]:
        old, new = ({status: row[f"{side}_{status}"] for status in TEST_STATUSES} for side in ("before", "after"))
        return outcome(old, new), f"{counts_text(old)} → {counts_text(new)}"

    problem = pl.format("{} {}", "routine", "arguments").str.strip_chars().alias("problem")
    sides = (s.select("id", "routine", problem, *TEST_STATUSES, status="worst_status") for s in (before, after))
    table = _changes(*sides, differs=pl.any_horizontal(map(_differs, TEST_STATUSES)), judge=judge)
    return table.drop(f"{side}_{status}" for side in ("before", "after") for status in TEST_STATUSES)


def _routine_changes(before: pl.DataFrame, after: pl.DataFrame, rows: pl.DataFrame, noun: str) -> pl.DataFrame:
    """A routine has the worst outcome of its `rows`, since its own status shows only its worst test."""
    outcomes: dict[str, Counter[str]] = defaultdict(Counter)
    for routine, name in rows.drop_nulls("outcome").select("routine", "outcome").iter_rows():
        outcomes[routine][name] += 1

    def judge(row: dict[str, Any]) -> tuple[str, str]:
        old, new, amounts = row["before_status"], row["after_status"], outcomes[row["routine"]]
        found = [name for name in OUTCOMES if amounts[name]]
        words = [f"{old} → {new}"] if old != new else []
        words += (f"{count(amounts[name], noun)} {_WORDS[name]}" for name in found)
        return found[0] if found else outcome({old: 1}, {new: 1}), ", ".join(words)

    sides = (
        s.select("id", "routine", "coverage", "num_tests", problem="routine", status="worst_status")
        for s in (before, after)
    )
    return _changes(*sides, differs=_differs("status") | pl.col("after_routine").is_in(list(outcomes)), judge=judge)


def _differs(column: str) -> pl.Expr:
    return pl.col(f"before_{column}") != pl.col(f"after_{column}")


def _changes(*sides: pl.DataFrame, differs: pl.Expr, judge: _Judge) -> pl.DataFrame:
    """Ids come from names, so the same id is the same test, class or routine."""
    before, after = (side.with_columns(key="id") for side in sides)
    paired = pair(before, after, ["key"]).with_columns(
        change_column(differs), *(pl.coalesce(f"after_{c}", f"before_{c}").alias(c) for c in ("routine", "problem"))
    )
    changed = paired.filter(change="changed")
    verdicts = [(row["id"], *judge(row)) for row in changed.iter_rows(named=True)]
    schema = {"id": pl.Int64, "outcome": pl.String, "what_changed": pl.String}
    judged = paired.join(
        pl.DataFrame(verdicts, schema=schema, orient="row"), on="id", how="left", maintain_order="left"
    )
    added, removed = pl.col("change") == "added", pl.col("change") == "removed"
    details = [
        f"{s}_{c}" for c in before.columns if c not in ("id", "key", "routine", "problem") for s in ("before", "after")
    ]
    return judged.select(
        *("id", "before_id", "routine", "problem", "change"),
        pl.when(added & (pl.col("after_status").is_in(_FAILED)))
        .then(pl.lit(WORSE))
        .when(added)
        .then(pl.lit(NEW))
        .when(removed)
        .then(pl.lit(LOST))
        .otherwise("outcome")
        .alias("outcome"),
        pl.when(added)
        .then(pl.format("not run → {}", "after_status"))
        .when(removed)
        .then(pl.format("{} → not run", "before_status"))
        .otherwise(pl.col("what_changed").fill_null(""))
        .alias("what_changed"),
        *details,
    )
