"""The difference between two reports: by test where both list them, and otherwise by class."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import polars as pl

from workbench.core.findings import Finding, reject, warn
from workbench.core.summary import Summary, build_count_figure
from workbench.core.units import count
from workbench.formats.rocsparse.model import TEST_STATUSES
from workbench.formats.rocsparse.outcome import (
    BETTER,
    LOST,
    NEW,
    NEW_OUTPUT,
    OUTCOMES,
    WORSE,
    format_counts,
    judge_counts,
)
from workbench.model import gate
from workbench.model.comparing import OTHER_SCOPE
from workbench.model.diff import Diff, DiffOptions, classify_change, pair
from workbench.model.named import Named

_WORDS = {WORSE: "worse", LOST: "lost", NEW_OUTPUT: "with new output", BETTER: "better", NEW: "new"}
#: A new test that only finds a difference adds knowledge, but one that fails is worse than none.
_FAILED = ["execution_failed", "test_failed"]
#: This turns a changed row of a pairing into its outcome and its change in words.
_Judge = Callable[[dict[str, Any]], tuple[str, str]]


if TYPE_CHECKING:
    from workbench.plots.chart import Chart
    from workbench.plots.theme import Palette


class Report(Named, Protocol):
    """What a diff needs of a report."""

    @property
    def level(self) -> int | None: ...

    @property
    def config(self) -> dict[str, Any]: ...

    def table(self, name: str | None = None) -> pl.DataFrame: ...

    def list_diff_charts(self, diff: Diff[Any], palette: "Palette") -> Sequence["Chart"]: ...


R = TypeVar("R", bound=Report)


class ReportDiff(Diff[R]):
    """A diff whose rows also have an `outcome`: worse, lost coverage, new output, better, new, or null if unchanged."""

    def __init__(self, before: R, after: R, options: DiffOptions) -> None:
        super().__init__(before, after, options)
        self._by_test = 2 not in (before.level, after.level)
        self._noun = "test" if self._by_test else "class"

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("changes", "classes", "routines") if self._by_test else ("changes", "routines")

    def _pick_brief_columns(self, name: str) -> tuple[str, ...]:
        return ("problem", "outcome", "what_changed")

    def changes(self) -> pl.DataFrame:
        return (
            self.table()
            .filter(pl.col("change") != "unchanged")
            .sort(pl.col("outcome").cast(pl.Enum(OUTCOMES)), maintain_order=True)
        )

    def _list_changed_rows(self) -> pl.DataFrame:
        return super()._list_changed_rows().with_columns(fails_gate=self.changes()["outcome"].is_in([WORSE, LOST]))

    def summary(self) -> Summary:
        amounts = {name: self._count("outcome", name) for name in OUTCOMES}
        parts = ", ".join(f"{amount:,} {_WORDS[name]}" for name, amount in amounts.items() if amount)
        total = count(self.table().height, self._noun)
        figures = (
            build_count_figure(WORSE, amounts[WORSE], "bad"),
            build_count_figure(LOST, amounts[LOST], "warn"),
            *([build_count_figure(NEW_OUTPUT, amounts[NEW_OUTPUT], "warn")] if self._by_test else []),
            build_count_figure(BETTER, amounts[BETTER], "good"),
        )
        summary = Summary(
            f"{parts}, of {total}." if parts else f"No change in {total}.", figures, tuple(self._list_cautions())
        )
        note = "Level 2 lists no tests, so classes are compared by their counts, and hashes not at all."
        return summary if self._by_test else replace(summary, notes=(note,))

    def _list_cautions(self) -> Iterator[Finding]:
        old, new = self.before.config, self.after.config
        if old["gpu"] != new["gpu"]:
            message = f"The reports are from different GPUs, {old['gpu']} and {new['gpu']}. That may explain a change."
            yield warn(OTHER_SCOPE, message)
        if old["num_iterations"] != new["num_iterations"]:
            yield warn(
                "other-iterations",
                f"The iteration counts differ, {old['num_iterations']:,} and {new['num_iterations']:,}. "
                "More runs of a test catch more differences.",
            )
        yield from self._warn_of_unused_repeats()

    def list_charts(self, palette: "Palette") -> Sequence["Chart"]:
        return self.after.list_diff_charts(self, palette)

    def gate_failures(self) -> Iterator[Finding]:
        if (gpu := self.before.config["gpu"]) != self.after.config["gpu"]:
            yield reject(gate.LOST_SCOPE, f"{self.labels[1]} no longer serves {gpu}.")
        # What was removed outright is counted by the rule that every format shares.
        for name, verb in ((WORSE, "got worse"), (LOST, "lost coverage")):
            if (rows := self.table().filter(pl.col("change") != "removed", outcome=name)).height:
                first = ": ".join(rows.select("problem", "what_changed").row(0))
                yield reject(gate.WORSE, f"{count(rows.height, self._noun)} {verb}, first {first}.")
        yield from self._find_losses()

    def _build_table(self, name: str) -> pl.DataFrame:
        sides = (self.before, self.after)
        if name == "routines":
            return _compare_routines(self.before.table(name), self.after.table(name), self.table(), self._noun)
        if name == "changes" and self._by_test:
            return _test_changes(*(side.table() for side in sides))
        return _compare_classes(*(side.table("classes").filter(non_executed=0) for side in sides))


def _test_changes(before: pl.DataFrame, after: pl.DataFrame) -> pl.DataFrame:
    def judge(row: dict[str, Any]) -> tuple[str, str]:
        old, new = row["before_status"], row["after_status"]
        if old == new:
            return NEW_OUTPUT, f"hash {row['before_hash']} → {row['after_hash']}"
        return judge_counts({old: 1}, {new: 1}), f"{old} → {new}"

    # The hash of a test that is not reproducible differs from run to run anyway.
    new_output = (pl.col("after_status") == "reproducible") & _compare_sides("hash")
    sides = (side.select("id", "routine", "problem", "status", "hash", "description") for side in (before, after))
    return _compare_rows(*sides, differs=_compare_sides("status") | new_output, judge=judge)


def _compare_classes(before: pl.DataFrame, after: pl.DataFrame) -> pl.DataFrame:
    def judge(row: dict[str, Any]) -> tuple[str, str]:
        old, new = ({status: row[f"{side}_{status}"] for status in TEST_STATUSES} for side in ("before", "after"))
        return judge_counts(old, new), f"{format_counts(old)} → {format_counts(new)}"

    problem = pl.format("{} {}", "routine", "arguments").str.strip_chars().alias("problem")
    sides = (s.select("id", "routine", problem, *TEST_STATUSES, status="worst_status") for s in (before, after))
    table = _compare_rows(*sides, differs=pl.any_horizontal(map(_compare_sides, TEST_STATUSES)), judge=judge)
    return table.drop(f"{side}_{status}" for side in ("before", "after") for status in TEST_STATUSES)


def _compare_routines(before: pl.DataFrame, after: pl.DataFrame, rows: pl.DataFrame, noun: str) -> pl.DataFrame:
    """Give each routine the worst outcome of its `rows`, since its own status shows only its worst test."""
    outcomes: dict[str, Counter[str]] = defaultdict(Counter)
    for routine, name in rows.drop_nulls("outcome").select("routine", "outcome").iter_rows():
        outcomes[routine][name] += 1

    def judge(row: dict[str, Any]) -> tuple[str, str]:
        old, new, amounts = row["before_status"], row["after_status"], outcomes[row["routine"]]
        found = [name for name in OUTCOMES if amounts[name]]
        words = [f"{old} → {new}"] if old != new else []
        words += (f"{count(amounts[name], noun)} {_WORDS[name]}" for name in found)
        return found[0] if found else judge_counts({old: 1}, {new: 1}), ", ".join(words)

    sides = (
        s.select("id", "routine", "coverage", "num_tests", problem="routine", status="worst_status")
        for s in (before, after)
    )
    return _compare_rows(
        *sides, differs=_compare_sides("status") | pl.col("after_routine").is_in(list(outcomes)), judge=judge
    )


def _compare_sides(column: str) -> pl.Expr:
    return pl.col(f"before_{column}") != pl.col(f"after_{column}")


def _compare_rows(*sides: pl.DataFrame, differs: pl.Expr, judge: _Judge) -> pl.DataFrame:
    """Pair and judge the rows. Ids come from names, so the same id is the same test, class or routine."""
    before, after = (side.with_columns(key="id") for side in sides)
    paired = pair(before, after, ["key"]).with_columns(
        classify_change(differs), *(pl.coalesce(f"after_{c}", f"before_{c}").alias(c) for c in ("routine", "problem"))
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
