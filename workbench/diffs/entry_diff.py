"""The one diff of two documents that have entries: paired entries and, where they have times, verdicts."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any, Literal, Protocol, cast, runtime_checkable

import polars as pl

from workbench.core.columns import TILE
from workbench.core.errors import WorkbenchError
from workbench.core.findings import Finding, reject, warn
from workbench.core.parallel import pause_collector
from workbench.core.summary import Figure, Summary, Tone, build_count_figure
from workbench.core.units import GATE_THRESHOLDS, count, format_change, format_duration
from workbench.diffs import paired_times
from workbench.model.comparing import FILE_WIDE, OTHER_SCOPE, C, Comparison, DiffDetails, find_moved_scope, pair_entries
from workbench.model.diff import Diff, DiffOptions
from workbench.model.evidence import Evidence
from workbench.model.fallbacks import ask_for_problems, find_fallbacks
from workbench.model.gate import LOST_SCOPE, UNJUDGED, WORSE
from workbench.model.kernel_changes import SHORT_NAME, tabulate_differences
from workbench.model.searching import Searchable
from workbench.stats.verdicts import Run

if TYPE_CHECKING:
    from workbench.plots.chart import Chart
    from workbench.plots.theme import Palette

_MAIN = "changes"
_CHANGE, _VERDICT = pl.col("change"), pl.col("verdict")


@runtime_checkable
class HasPlans(Protocol):
    """A document whose kernel is a tree of steps."""

    def align_plans(self, after: Any, old_arch: str | None, new_arch: str | None, problem: str) -> Sequence[Any]: ...


class EntryDiff(Diff[C]):
    """A row per problem, with its problem columns, `before_kernel` and `after_kernel`.

    `retuned` says that another kernel runs, where a `change` can also be one of order. What is a format's own comes
    from the document, through `extend_diff_table` and `explain_diff`.
    """

    def __init__(self, before: C, after: C, options: DiffOptions) -> None:
        super().__init__(before, after, options)
        self._noun = after.terms.entry
        # Pairing now refuses two files that cannot be compared, and notices a library that has changed on disk.
        with pause_collector():
            self._pairs = before.select_diff_rows(after, pair_entries(before, after))

    @property
    def overall(self) -> Run | None:
        return self._judged[1]

    @property
    def table_names(self) -> tuple[str, ...]:
        return (_MAIN, *self._details.tables)

    def changes(self) -> pl.DataFrame:
        table, is_changed, fails = self.table(), _CHANGE != "unchanged", pl.col("fails_gate")
        if "verdict" not in table:
            earlier = (~rank for rank in (fails, _CHANGE == "removed", pl.col("retuned"), _CHANGE == "added"))
            return table.filter(is_changed | fails).sort(
                *earlier, pl.col("^perf_ratio$"), nulls_last=True, maintain_order=True
            )
        is_slower, ratio = (_VERDICT == "slower").fill_null(value=False), pl.col("ratio")
        rows = table.filter(is_changed | _VERDICT.is_in(["slower", "faster"]))
        order = (~is_slower, ~is_changed & ~is_slower, ratio < 1, -ratio.log().abs())
        return rows.sort(*order, nulls_last=True, maintain_order=True)

    @property
    def problem_columns(self) -> tuple[str, ...]:
        return self.after.problem_columns

    def _list_changed_rows(self) -> pl.DataFrame:
        rows = super()._list_changed_rows()
        assert isinstance(self.before, Searchable) and isinstance(self.after, Searchable)
        fallbacks = pl.concat(
            find_fallbacks(other, ask_for_problems(own, rows.filter(change=change)["problem"]), change)
            for change, own, other in (("added", self.after, self.before), ("removed", self.before, self.after))
        )
        return rows.join(fallbacks, ["problem", "change"], "left", maintain_order="left")

    def parameters(self, row_id: int) -> pl.DataFrame:
        """List every kernel parameter that differs in one row, as `parameter`, `before` and `after`.

        Args:
            row_id: The row's `id` in `table()`.

        Examples:
            >>> logic = "sample_configs/tensile/logic_{}.yaml"
            >>> diff = wb.diff(logic.format("before"), logic.format("after"))
            >>> diff.parameters(diff.table().filter("retuned")["id"][0]).row(0)[:3]
            ('MacroTile0', '16', '256')
        """
        pairs = self._pairs.filter(pl.col("id") == row_id).drop_nulls(["before_id", "after_id"])
        return tabulate_differences(chain.from_iterable(self.before.list_differences(self.after, pairs)))

    def plans(self, arch: str, problem: str) -> Sequence[Any]:
        """Give the two plans of a rocFFT root, step beside step. Each has `depth`, `before`, `after` and `fields`.

        Args:
            arch: The row's `arch`.
            problem: The row's `problem`.

        Examples:
            >>> maps = "sample_configs/rocfft/gfx90a_{}.dat"
            >>> diff = wb.diff(maps.format("before"), maps.format("after"))
            >>> diff.plans("gfx90a", "64_sp_ip_complex")[0].depth
            0
        """
        if not isinstance(self.before, HasPlans):
            raise WorkbenchError(f"A {self.after.title} has no plans. See diff.parameters(row_id).")
        rows = self._pairs.filter(pl.coalesce("after_arch", "before_arch") == arch, problem=problem)
        if rows.is_empty():
            raise WorkbenchError(f"The diff has no row for {arch} {problem}.")
        return self.before.align_plans(self.after, *rows.select("before_arch", "after_arch", "problem").row(0))

    def summary(self) -> Summary:
        details, run = self._details, self.overall
        sentence, figures = self._summarise_run(run) if run else self._summarise_counts()
        if lost := self._lost_scopes:
            sentence = f"No longer serves {lost}. {sentence}"
        sentence += self.evidence.write_headline(self._noun, self.options.threshold)
        notes = list(_list_run_notes(run)) if run else []
        if self.evidence.ratios:
            notes.append("Too few kernels stayed and were timed again to tell a change from noise.")
        notes += (finding.message for finding in details.findings if finding.severity == "info")
        sentence = " ".join(filter(None, [details.headline or sentence, details.addendum]))
        return Summary(sentence, details.figures or figures, tuple(self._list_cautions()), tuple(notes))

    @property
    def judges_speed(self) -> bool:
        measure = self.after.measure
        return measure is not None and any(side.active_entries[measure].count() for side in (self.before, self.after))

    def gate_failures(self) -> Iterator[Finding]:
        if lost := self._lost_scopes:
            yield reject(LOST_SCOPE, f"{self.labels[1]} no longer serves {lost}.")
        own = [finding for finding in self._details.findings if finding.severity == "error"]
        yield from (finding for finding in own if finding.code == WORSE)
        yield from self._find_slowdowns()
        yield from self._find_losses()
        if doubt := self.evidence.explain_doubt(self._noun):
            yield reject(UNJUDGED, doubt)
        yield from (finding for finding in own if finding.code != WORSE)

    @cached_property
    def evidence(self) -> Evidence:
        if not self.judges_speed:
            return Evidence()
        unit = "ms" if self.after.measure == "time_ms" else "perf"
        old, new, table = pl.col(f"before_{unit}"), pl.col(f"after_{unit}"), self.table()
        unproven = self._has_times and self.overall is None
        return Evidence.from_retuned(table.filter("retuned", pl.col("before_id").is_not_null()), old, new)._replace(
            ratios=tuple(table.filter(old != new)["ratio"]) if unproven else (),
            erased=table.filter(old.is_not_null(), new.is_null(), change="unchanged").height if unit == "ms" else 0,
        )

    @property
    def highlights(self) -> Sequence[Finding]:
        return [finding for finding in self._details.findings if finding.code == FILE_WIDE]

    def list_notable(self, name: str) -> pl.DataFrame:
        wanted = None if name == _MAIN else self._details.tables[name].notable
        return super().list_notable(name) if wanted is None else self.table(name).filter(wanted)

    def count_lost(self) -> int:
        return super().count_lost() + self._details.further_lost

    def list_charts(self, palette: "Palette") -> Sequence["Chart"]:
        return self.after.list_diff_charts(self, palette)

    def _find_table(self, name: str | None) -> str:
        # The main table is spared the work behind the others.
        return _MAIN if name in (None, _MAIN) else super()._find_table(name)

    def _build_table(self, name: str) -> pl.DataFrame:
        if name != _MAIN:
            return self._details.tables[name].rows
        pairs, verdicts = paired_times.mark_flips(self._pairs, *self._repeats), self._judged[0]
        added = pl.when(_CHANGE == "added").then("new: " + self._name_briefly("after"))
        one_sided = added.when(_CHANGE == "removed").then("was " + self._name_briefly("before"))
        table = pairs.select(
            *("id", "problem", "change", pl.coalesce("what_changed", one_sided, pl.lit(""))),
            *(verdicts.get_columns() or [pl.repeat(False, pairs.height, eager=True).alias("fails_gate")]),
            *("before_kernel", "after_kernel", "retuned", "before_id"),
        )
        table = table.hstack([column for column in self._gather_problem_columns() if column.name not in table])
        return self.after.extend_diff_table(
            Comparison(self.before, self.after, pairs, table, self.options, self.labels)
        )

    def _name_briefly(self, side: Literal["before", "after"]) -> pl.Expr:
        """Name one side's kernel of each pair by its label, or by its tile where the label is too long to read."""
        document, label = self.before if side == "before" else self.after, pl.col(f"{side}_label")
        is_long = label.str.len_chars() > SHORT_NAME
        has_long = not self._pairs.filter(is_long, _CHANGE.is_in(["added", "removed"])).is_empty()
        if not has_long or not set(TILE) <= set(document.kernel_columns):
            return label.fill_null("unnamed")
        tiles = document.select_columns(TILE).select(pl.format("tile {}x{}", *TILE)).to_series()
        return pl.coalesce(
            pl.when(is_long).then(tiles.gather(self._pairs[f"{side}_position"])), label, pl.lit("unnamed")
        )

    def _gather_problem_columns(self) -> pl.DataFrame:
        """Give each pair's problem as columns: those of `after`, or of `before` for a removed entry."""
        removed = self._pairs.filter(pl.col("after_id").is_null())["before_position"]
        if not self.after.problem_columns:
            return pl.DataFrame()
        both = self.after.select_columns(self.after.problem_columns)[self._pairs["after_position"].drop_nulls()]
        if len(removed):
            # The removed entries are the last pairs.
            old = self.before.select_columns(self.before.problem_columns)[removed]
            both = pl.concat([both, old], how="diagonal_relaxed")
        return both if both.height == self._pairs.height else both.clear(self._pairs.height)

    def _pick_brief_columns(self, name: str) -> tuple[str, ...] | None:
        if name != _MAIN:
            return self._details.tables[name].brief
        timed = ("before_ms", "after_ms", "ratio", "verdict") if self._has_times else ()
        return self._details.brief_columns or ("problem", "change", *timed, "what_changed")

    @cached_property
    def _details(self) -> DiffDetails:
        comparison = Comparison(self.before, self.after, self._pairs, self.table(), self.options, self.labels)
        with pause_collector():
            return self.after.explain_diff(comparison)

    @cached_property
    def _lost_scopes(self) -> str:
        return self.before.lost_scopes(self.after)

    @property
    def _has_times(self) -> bool:
        return self.after.measure == "time_ms" and bool(self.table()["ratio"].count())

    @property
    def _repeats(self) -> tuple[Sequence[C], Sequence[C]]:
        runs = (self.options.before_repeats, self.options.after_repeats)
        return cast(tuple[Sequence[C], Sequence[C]], runs) if self.after.measure == "time_ms" else ((), ())

    @cached_property
    def _judged(self) -> tuple[pl.DataFrame, Run | None]:
        if self.after.measure != "time_ms":
            return pl.DataFrame(), None
        sides = [self.before, *self._repeats[0]], [self.after, *self._repeats[1]]
        return paired_times.judge_pairs(
            self._pairs, *sides, self.options.threshold, always=self.after.judges_single_times
        )

    def _summarise_counts(self) -> tuple[str, tuple[Figure, ...]]:
        """Word a diff that has no times, or too few to judge the whole run by."""
        amounts = {name: self._count("change", name) for name in ("changed", "added", "removed")}
        parts = ", ".join(f"{amount:,} {name}" for name, amount in amounts.items() if amount)
        total = count(self.table().height, self._noun)
        if self._lost_scopes:
            sentence = f"Row by row: {parts or 'none differs'}, of {total}."
        elif parts:
            sentence = f"{parts}, of {total}."
        elif self.evidence.is_remeasured or self.table()["fails_gate"].any():
            sentence = f"The same {self.after.terms.kernel} in all of {total}."
        else:
            sentence = f"No change in {total}."
        ways = ("slower", "faster") if self._has_times else ()
        if moved := ", ".join(f"{amount:,} {way}" for way in ways if (amount := self._count("verdict", way))):
            sentence += f" As recorded, {moved}."
        figures = (
            build_count_figure("changed", amounts["changed"], "warn"),
            build_count_figure("added", amounts["added"]),
            build_count_figure("removed", amounts["removed"], "bad"),
            build_count_figure("unchanged", self._count("change", "unchanged")),
        )
        return sentence, figures

    def _summarise_run(self, run: Run) -> tuple[str, tuple[Figure, ...]]:
        slower, faster, unsure = (self._count("verdict", name) for name in ("slower", "faster", "inconclusive"))
        retuned, added, removed = (
            int(self.table()["retuned"].sum()),
            *(self._count("change", c) for c in ("added", "removed")),
        )
        reordered = self._count("change", "changed") - retuned
        parts = [(slower, f"{slower:,} slower"), (faster, f"{faster:,} faster")]
        parts += [
            (retuned, count(retuned, f"changed {self.after.terms.kernel}")),
            (reordered, f"{reordered:,} reordered"),
        ]
        parts += [(added, f"{added:,} added"), (removed, f"{removed:,} removed")]
        told = ", ".join(words for amount, words in parts if amount) or f"No {self._noun} changed"
        tone: Tone = "bad" if run.low > 1 else "good" if run.high < 1 else "plain"
        figures = (
            build_count_figure("slower", slower, "bad"),
            build_count_figure("faster", faster, "good"),
            build_count_figure("inconclusive", unsure),
            Figure("geo. mean", format_change(run.geometric_mean), tone),
        )
        if not self.evidence.untimed:
            return f"{told}; {_describe_run(run)}.", figures
        # An overall figure is of the rows that have both times, so it promises nothing while others lost theirs.
        return f"{told}; the others are {_describe_run(run)}." if run.low > 1 else f"{told}.", figures

    def _list_cautions(self) -> Iterator[Finding]:
        """Say why the two sides may not be comparable."""
        own = [finding for finding in self._details.findings if finding.severity == "warning"]
        old, new = (", ".join(side.scopes) for side in (self.before, self.after))
        if self._lost_scopes and old != new and all(finding.code != OTHER_SCOPE for finding in own):
            paired = (
                f" Each {self._noun} is compared with its like." if find_moved_scope(self.before, self.after) else ""
            )
            yield warn(OTHER_SCOPE, f"The two are for different GPUs: {old or 'any'} and {new or 'any'}.{paired}")
        yield from own
        if self.after.measure != "time_ms":
            yield from self._warn_of_unused_repeats()
        for label, first, repeats in zip(self.labels, (self.before, self.after), self._repeats, strict=True):
            problems = [set(run.active_entries["problem"]) for run in (first, *repeats) if repeats]
            if problems and (partial := len(set.union(*problems) - set.intersection(*problems))):
                some = count(partial, self._noun)
                yield warn("partial-repeats", f"Only some repeats of {label} have {some}. The first gives the rows.")

    def _find_slowdowns(self) -> Iterator[Finding]:
        """Find the slowdowns that fail the gate.

        The gate is stricter than a verdict, since many rows make a false alarm likely.
        """
        if not self._has_times:
            return
        failing = self.table().filter("fails_gate").sort("ratio", descending=True)
        if failing.height:
            problem, ratio = failing.select("problem", "ratio").row(0)
            slower = self.table().filter((_VERDICT == "slower") | pl.col("fails_gate")).height
            amount = count(failing.height, self._noun)
            amount = f"Of the {slower:,} slower, {amount}" if failing.height < slower else amount
            least = min(GATE_THRESHOLDS * self.options.threshold, math.floor(100 * (failing["ratio"][-1] - 1)) / 100)
            how = "clearly slower" if self.overall else "slower as recorded (not proven)"
            yield reject(WORSE, f"{amount} {how}, by over {least:.0%}; worst {format_change(ratio)}: {problem}.")
        if self.overall and self.overall.fails_gate:
            yield reject(WORSE, f"The run is {_describe_run(self.overall)}.")


def _describe_run(run: Run) -> str:
    if run.low <= 1 <= run.high:
        return "no overall change beyond noise"
    return (
        f"{format_change(run.geometric_mean).lstrip('+−')} {'slower' if run.geometric_mean > 1 else 'faster'} overall"
    )


def _list_run_notes(run: Run) -> Iterator[str]:
    if run.moved_together:
        way = "slower" if run.geometric_mean > 1 else "faster"
        amount = (
            f", typically by {format_duration(abs(run.median_delta_ms))} whatever their size" if run.additive else ""
        )
        yield f"The whole run moved together: it is {way} nearly throughout{amount}."
    yield (
        f"Geometric mean {format_change(run.geometric_mean)} ({format_change(run.low)} to {format_change(run.high)}); "
        f"total time {format_duration(run.before_total_ms)} → {format_duration(run.after_total_ms)} "
        f"({format_change(run.after_total_ms / run.before_total_ms)})."
    )
