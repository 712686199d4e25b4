"""A series as users get it: its tables, its summary and its gate."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from workbench.core.findings import Finding, reject, warn
from workbench.core.summary import Summary, build_count_figure
from workbench.core.units import count, format_change, make_printable
from workbench.model.gate import LOST, WORSE, Gated
from workbench.model.result import Result
from workbench.stats.noise import SPREADS
from workbench.stats.recorded import compute_least_huge_move
from workbench.stats.series.events import ALL, EVERY_PROBLEM, STEADY_RUNS, Analysis
from workbench.stats.series.runs import ABSENT, Runs
from workbench.stats.series.spread import take_previous

_NAMED = 3
_FEW_RUNS = 8
_EVENT, _RATIO, _IS_OWN = pl.col("event"), pl.col("ratio"), pl.col("slot") != ALL
_IS_MOVE = _EVENT != "flips"
_BRIEF = {
    "events": ("problem", "event", "run", "ratio", "before_ms", "after_ms", "tie", "what_changed"),
    "problems": ("problem", "time_ms", "ratio", "noise_share", "switches"),
    "runs": ("run", "ratio", "problems", "switches", "note"),
    "missing": ("problem", "state", "run", "runs"),
    "times": ("problem", "run", "time_ms", "label"),
}


if TYPE_CHECKING:
    from workbench.plots.chart import Chart
    from workbench.plots.theme import Palette


@dataclass(frozen=True)
class SeriesContext:
    """What is known of the runs beside their times. `gate_failures` are further reasons to fail the gate."""

    cautions: Sequence[Finding] = ()
    notes: Sequence[str] = ()
    gate_failures: Sequence[Finding] = ()
    #: Whether they are the only ones, as for a file's history, whose gate is the review of its last change.
    decide_alone: bool = False
    #: What the last run leaves open against the one before, for the headline.
    open_questions: str = ""
    #: What each run was loaded from.
    sources: Sequence[object] = ()
    #: The problems to speak of, if not all.
    only: pl.Series | None = None


class Series(Result, Gated):
    """A row per event, the worst first. An event of the whole run has the problem "every problem"."""

    def __init__(self, runs: Runs, threshold: float, about: SeriesContext) -> None:
        self.analysis, self.threshold, self.about, self._runs = Analysis(runs, threshold), threshold, about, runs

    @property
    def labels(self) -> list[str]:
        """The names of the runs that could be read, in order."""
        return list(self._runs.labels)

    @property
    def table_names(self) -> tuple[str, ...]:
        return tuple(_BRIEF)

    def _pick_brief_columns(self, name: str) -> tuple[str, ...]:
        return _BRIEF[name]

    def list_charts(self, palette: "Palette") -> Sequence["Chart"]:
        from workbench.plots.timed.series import list_series_charts

        return list_series_charts(self, palette)

    @property
    def judges_speed(self) -> bool:
        return not np.isnan(self._runs.logs).all()

    def gate_failures(self) -> Iterator[Finding]:
        """Judge the last run against the steady runs before it."""
        yield from self.about.gate_failures
        if self.about.decide_alone:
            return
        failing, noun = self._events.filter("fails_gate"), self._runs.noun
        for event in failing.filter(~_IS_OWN).rows(named=True):
            yield reject(WORSE, f"The whole run is {_describe_event(event)}.")
        if (own := failing.filter(_IS_OWN)).height:
            amount, worst = count(own["slot"].n_unique(), noun), own.row(0, named=True)
            yield reject(
                WORSE, f"{amount} slower than in the steady runs; worst {worst['problem']}: {_describe_event(worst)}."
            )
        elif failing.is_empty() and len(huge := self._find_huge_rises()):
            amount = count(len(huge), noun)
            yield reject(WORSE, f"{amount} slower in the last run than any noise explains; first {huge[0]}.")
        if (lost := self._missing.filter("is_lost")).height:
            yield reject(LOST, f"{count(lost.height, noun)} lost since {lost['run'][0]}; first {lost['problem'][0]}.")

    def _find_huge_rises(self) -> pl.Series:
        """Find the problems whose last time is far above all of the runs just before. Few runs can show no more."""
        slots = self.slots.to_numpy()
        logs = self._runs.logs[slots, -1 - STEADY_RUNS :]
        least = compute_least_huge_move(self.threshold)
        return self._runs.problems.gather(slots[logs[:, -1] - np.fmax.reduce(logs[:, :-1], axis=1) > least])

    def summary(self) -> Summary:
        noun, events = self._runs.noun, self._events
        own = events.filter(_IS_OWN)
        slower, faster = (own.filter(_IS_MOVE, way) for way in (_RATIO > 1, _RATIO < 1))
        flipping, ties = own.filter(~_IS_MOVE, pl.col("tie").ne_missing(other=True)), own.filter("tie")
        shared = [f"The whole run is {_describe_event(row)}." for row in events.filter(~_IS_OWN).rows(named=True)]
        bad = self.analysis.together.bad
        shared += [
            f"{self._runs.labels[run]} alone is {_describe_ratio(np.exp(size))} throughout."
            for run, size in bad.items()
        ]
        shared[_NAMED:] = [f"It moved {len(shared) - _NAMED} more times."] if shared[_NAMED:] else []
        way, moved = ("slower", slower) if slower.height else ("faster", faster)
        if moved.height:
            told = f"{count(moved['slot'].n_unique(), noun)} got {way}{'; the most' if moved.height > 1 else ''}"
            told += f" by {_describe_event(moved.row(0, named=True)).replace(f' {way}', '', 1)}."
        else:
            told = "" if shared else f"No step or creep in {count(len(self.slots), noun)}."
        figures = (
            build_count_figure("slower", slower["slot"].n_unique(), "bad"),
            build_count_figure("faster", faster["slot"].n_unique(), "good"),
            build_count_figure("flip", flipping.height, "warn"),
            build_count_figure("ties", ties.height),
        )
        sentence = " ".join(filter(None, [told, *shared])) + self.about.open_questions
        return Summary(
            sentence,
            figures,
            (*self.about.cautions, *(warn("gap", text) for text in self._describe_gaps())),
            (*self._list_notes(), *self.about.notes),
        )

    @cached_property
    def slots(self) -> pl.Series:
        """The problems to speak of: those with an event, and then the others by how much slower they are now."""
        problems = self._runs.problems.to_frame().with_columns(slot=pl.int_range(pl.len()))
        rise = pl.Series(self._last_logs - self.analysis.levels[:, 0], nan_to_null=True)
        problems = problems.sort(pl.lit(rise), descending=True, nulls_last=True, maintain_order=True)
        if self.about.only is not None:
            problems = problems.filter(pl.col("problem").is_in(self.about.only.implode()))
        ranked = pl.concat(
            [self._events.filter(_IS_OWN, pl.col("tie").ne_missing(other=True))["slot"], problems["slot"]]
        )
        return ranked.unique(maintain_order=True)

    @cached_property
    def _last_logs(self) -> np.ndarray:
        return take_previous(np.pad(self._runs.logs, ((0, 0), (0, 1))))[:, -1]

    def list_problem_times(self, slot: int) -> pl.DataFrame:
        """Give one problem's rows of `times`."""
        return self._tabulate_times(np.array([slot]))

    @cached_property
    def _events(self) -> pl.DataFrame:
        rows = self.analysis.tabulate_events()
        problem = pl.lit(self._runs.problems).gather(pl.when(_IS_OWN).then("slot")).fill_null(EVERY_PROBLEM)
        rows = rows.with_columns(problem=problem, run=self._label("run_index"))
        if self.about.only is not None:
            rows = rows.filter(~_IS_OWN | pl.col("problem").is_in(self.about.only.implode()))
        rank = pl.when(_IS_MOVE).then(2 * (_RATIO < 1)).otherwise(1 + 2 * pl.col("tie").fill_null(value=False))
        return rows.sort(_IS_OWN, rank, -_RATIO.log().abs(), nulls_last=True, maintain_order=True)

    @cached_property
    def _missing(self) -> pl.DataFrame:
        absent = self._runs.choices == ABSENT
        slots = self.slots.sort().to_numpy()
        slots = slots[absent[slots].any(axis=1)]
        absent, runs = absent[slots], len(self._runs.labels)
        first, end = absent.argmin(axis=1), runs - absent[:, ::-1].argmin(axis=1)
        inner = absent & (np.arange(runs) > first[:, None])
        is_whole = (~absent).sum(axis=1) == end - first
        rows = {
            "slot": slots,
            "state": np.select([end < runs, ~is_whole], ["gone", "gap"], "new"),
            "run_index": np.select([end < runs, ~is_whole], [end, inner.argmax(axis=1)], first),
            "runs": absent.sum(axis=1),
            # One that comes and goes was never steady.
            "is_lost": absent[:, -1] & ~absent[:, -1 - STEADY_RUNS : -1].any(axis=1),
        }
        table = pl.DataFrame(rows, schema_overrides={"state": pl.String})
        table = table.with_columns(problem=self._runs.problems.gather(slots), run=self._label("run_index"))
        return table.sort(pl.col("state") == "new", ~pl.col("is_lost"), maintain_order=True)

    def _label(self, column: str) -> pl.Expr:
        return pl.lit(pl.Series(self._runs.labels, dtype=pl.String)).gather(column)

    def _describe_gaps(self) -> Iterator[str]:
        if np.isnan(self._runs.logs).all():
            yield "These runs record no times, so only their choices are followed."
        if (gaps := self._missing.filter(pl.col("state") != "new")).height:
            named = "; ".join(f"{problem} in {run}" for problem, run in gaps.head(1)["problem", "run"].rows())
            amount = count(gaps.height, self._runs.noun)
            yield f"{amount} missing in some runs{', such as' if gaps.height > 1 else ':'} {named}."

    def _list_notes(self) -> Iterator[str]:
        labels, noun, analysis, slots = self._runs.labels, self._runs.noun, self.analysis, self.slots.to_numpy()
        yield f"{count(len(labels), 'run')} of {count(len(slots), noun)}, from {labels[0]} to {labels[-1]}."
        if len(labels) <= _FEW_RUNS:
            yield f"With so few runs, the noise of each {noun} is taken from the others."
        settled = np.setdiff1d(slots[analysis.switches[slots].any(axis=1)], self._events["slot"].to_numpy())
        if settled.size:
            yield f"{count(settled.size, noun)} changed choice for good, and kept the time."
        if spikes := int(analysis.fit.spikes[slots].sum()):
            yield f"Left out {count(spikes, 'single time')} that stood apart from both neighbours."

    def _build_table(self, name: str) -> pl.DataFrame:
        tables: dict[str, Callable[[], pl.DataFrame]] = {
            "events": lambda: self._events.select(
                *_BRIEF["events"], "fails_gate", "reason", "run_index", problem_id=pl.when(_IS_OWN).then("slot")
            ),
            "problems": self._tabulate_problems,
            "runs": self._tabulate_whole_runs,
            "missing": lambda: self._missing.select(*_BRIEF["missing"], problem_id="slot"),
            "times": lambda: self._tabulate_times(self.slots.to_numpy()),
        }
        table = tables[name]()
        return table if "id" in table else table.with_columns(id=pl.int_range(pl.len()))

    def _tabulate_problems(self) -> pl.DataFrame:
        slots, analysis = self.slots.to_numpy(), self.analysis
        logs, levels = self._runs.logs[slots], analysis.levels[slots]
        columns = {
            "time_ms": np.exp(self._last_logs[slots]),
            "ratio": np.exp(levels[:, -1] - levels[:, 0]),
            "noise_share": np.where(np.isnan(levels[:, 0]), np.nan, np.expm1(SPREADS * analysis.fit.noise[slots])),
            "timed_runs": np.count_nonzero(~np.isnan(logs), axis=1),
            "switches": analysis.switches[slots].sum(axis=1),
            "spikes": analysis.fit.spikes[slots].sum(axis=1),
        }
        return pl.DataFrame({"id": slots, "problem": self._runs.problems.gather(slots), **columns}, nan_to_null=True)

    def _tabulate_whole_runs(self) -> pl.DataFrame:
        together, runs = self.analysis.together, self._runs
        notes = {move.start: f"a {move.kind} of every {runs.noun}" for move, _ in together.moves}
        notes |= dict.fromkeys(together.bad, "stands apart, and is left out")
        columns = {
            "run": runs.labels,
            "ratio": np.exp(together.effect - together.effect[0]),
            "problems": np.count_nonzero(runs.choices != ABSENT, axis=0),
            "switches": self.analysis.switches.sum(axis=0),
            "note": pl.Series([notes.get(run) for run in range(len(runs.labels))], dtype=pl.String),
        }
        return pl.DataFrame(columns)

    def _tabulate_times(self, slots: np.ndarray) -> pl.DataFrame:
        places, runs = np.nonzero(self._runs.choices[slots] != ABSENT)
        at = slots[places], runs
        columns = {
            "problem": self._runs.problems.gather(at[0]),
            "run_index": runs,
            "time_ms": np.exp(self._runs.logs[at]),
            "level_ms": np.exp(self.analysis.levels[at]),
            "slot": at[0],
            "code": self._runs.choices[at],
        }
        rows = pl.DataFrame(columns, nan_to_null=True).with_columns(run=self._label("run_index"))
        rows = rows.join(self._runs.kernels, on=["slot", "code"], how="left", maintain_order="left")
        return rows.select(*_BRIEF["times"], "level_ms", "run_index", problem_id="slot")

    def __repr__(self) -> str:
        return make_printable(f"<Series: {self.summary().sentence}>")


def _describe_ratio(ratio: float) -> str:
    return f"{format_change(ratio).lstrip('+−')} {'slower' if ratio > 1 else 'faster'}"


def _describe_event(event: dict[str, object]) -> str:
    ratio = event["ratio"]
    assert isinstance(ratio, float)
    return f"{_describe_ratio(ratio)}{', creeping' if event['event'] == 'creep' else ''} from {event['run']}"
