"""The events of a series: steps, creeps and flips of each problem, and the moves of all."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from workbench.core.units import count, format_change
from workbench.stats.noise import Floats, to_ratio
from workbench.stats.series.flips import are_flips, find_flips, find_switch, find_switches
from workbench.stats.series.moves import Move, fit_series
from workbench.stats.series.runs import ABSENT, Runs
from workbench.stats.series.shared_moves import find_shared_moves
from workbench.stats.series.spread import estimate_own_noise, estimate_pooled_noise, flag_copies

#: The `slot` of an event of every problem.
ALL = -1
#: A level is steady, and so the new normal, once so many runs before the last have had it.
STEADY_RUNS = 3
_NAMED_CHOICES = 3


class Event(NamedTuple):
    slot: int
    event: str
    run_index: int
    ratio: float | None
    reason: str
    before_ms: float | None = None
    after_ms: float | None = None
    what_changed: str | None = None
    tie: bool | None = None
    fails_gate: bool = False


_SCHEMA = pl.Schema(
    {"slot": pl.Int64, "event": pl.String, "run_index": pl.Int64, "ratio": pl.Float64, "reason": pl.String}
    | {"before_ms": pl.Float64, "after_ms": pl.Float64, "what_changed": pl.String}
    | dict.fromkeys(("tie", "fails_gate"), pl.Boolean)
)


class Analysis:
    def __init__(self, runs: Runs, threshold: float) -> None:
        self.runs, self._least = runs, math.log1p(threshold)
        self.together = find_shared_moves(runs.logs, self._least)
        is_bad = np.isin(np.arange(len(runs.labels)), list(self.together.bad))
        self._own = np.where(is_bad, np.nan, runs.logs - self.together.effect)
        self._choices = np.where(is_bad, ABSENT, runs.choices)
        self.switches = find_switches(self._choices)
        carried = flag_copies(runs.logs)
        measured = np.where(carried, np.nan, self._own)
        # Where little is measured again, the moves that there are may be mostly real ones.
        self._pooled = np.minimum(
            estimate_pooled_noise(measured), np.where(carried.any(axis=1), self._least / 2, np.inf)
        )
        self.fit = fit_series(self._own, estimate_own_noise(measured, self._pooled), self._least, carried)

    @cached_property
    def levels(self) -> Floats:
        """Each problem's time without its noise, and with what all problems did."""
        runs, shared = np.arange(len(self.runs.labels)), np.zeros(len(self.runs.labels))
        for move, _ in self.together.moves:
            shared += np.interp(runs, [move.start - (move.kind == "step"), move.last], [0, move.size])
        levels: Floats = self.fit.levels + shared + np.median(self.together.effect - shared)
        return levels

    def tabulate_events(self) -> pl.DataFrame:
        shared = [move for move, _ in self.together.moves]
        failing = self._find_failing_rises(shared, 1, 0.6 * self._least)
        found = [self._build_event(ALL, move)._replace(fails_gate=move in failing) for move in shared]
        for slot in sorted({*self.fit.moves, *np.flatnonzero(self.switches.sum(axis=1) > 1).tolist()}):
            found += self._find_events(slot)
        return pl.DataFrame(found, _SCHEMA, orient="row")

    @cached_property
    def _kernels(self) -> dict[tuple[int, int], str]:
        rows = self.runs.kernels.filter(pl.len().over("slot") > 1)
        return {(slot, code): label or "none" for slot, code, label in rows.iter_rows()}

    def _find_events(self, slot: int) -> Iterator[Event]:
        codes, switched, logs = self._choices[slot], self.switches[slot].copy(), self._own[slot]
        moves = [move for move in self.fit.moves.get(slot, ()) if not self.together.explains(slot, move)]
        if are_flips(moves, switched, codes):
            moves = []
        else:
            logs = logs - self.fit.levels[slot]
        failing = self._find_failing_rises(moves, len(self._own), self._least)
        for move in moves:
            switch = find_switch(codes, move, moves) if switched.any() else None
            offset = float(self.levels[slot, max(move.start - 1, 0)] - self.fit.levels[slot, max(move.start - 1, 0)])
            after = move.high + float(self.levels[slot, move.last] - self.fit.levels[slot, move.last])
            yield self._build_event(slot, move)._replace(
                before_ms=to_ratio(move.low + offset),
                after_ms=to_ratio(after),
                what_changed=switch and self._switch_in_words(slot, *switch),
                fails_gate=move in failing,
            )
        switched[[move.start for move in moves if move.kind == "step"]] = False
        if found := find_flips(codes, np.flatnonzero(switched), logs, float(self._pooled[slot]), self._least):
            names = list(dict.fromkeys(self._kernels[slot, code] for code in found.codes))
            words = " or ".join(names[:_NAMED_CHOICES]) + (" or others" if names[_NAMED_CHOICES:] else "")
            is_timed = not math.isnan(found.size)
            ratio = to_ratio(found.size) if is_timed else None
            verdict = "A tie: their times are alike" if found.is_tie else f"No tie: one takes {format_change(ratio)}"
            reason = f"The choice changed {found.switches} times. {verdict if is_timed else 'One has no time'}."
            yield Event(
                slot, "flips", found.start, ratio, reason, what_changed=words, tie=found.is_tie if is_timed else None
            )

    def _switch_in_words(self, slot: int, old: int, new: int) -> str:
        was, now = self._kernels[slot, old], self._kernels[slot, new]
        return f"{now} is another kernel" if was == now else f"{was} → {now}"

    def _build_event(self, slot: int, move: Move) -> Event:
        ratio, last = to_ratio(move.size), len(self.runs.labels) - 1
        if move.kind == "creep":
            span = max(move.last - move.start, 1)
            until = "and it goes on" if move.last == last else f"until {self.runs.labels[move.last]}"
            reason = f"{format_change(to_ratio(move.size / span))} a run over {count(span, 'run')}, {until}."
        else:
            spreads = abs(move.size) / move.error
            reason = f"{format_change(ratio)}, which is {spreads:.0f} times what noise moves such a level."
            reason += " Only the last run shows it." if move.start == last else ""
        return Event(slot, move.kind, move.start, ratio, reason)

    def _find_failing_rises(self, moves: list[Move], problems: int, least: float) -> list[Move]:
        """Find the rises since the last steady level, if the last run is slower than that."""
        last = len(self.runs.labels) - 1
        recent: list[Move] = []
        for move in reversed(moves):
            if (recent[-1].start if recent else last) - move.last >= STEADY_RUNS:
                break
            recent.append(move)
        # A return to where it was before a short dip is no rise.
        rise = sum(move.size for move in recent)
        # Many problems give chance many tries.
        spreads = max(4, math.sqrt(2 * math.log(problems)) + 1.2)
        return [move for move in recent if rise > least + move.error and move.size > spreads * move.error]


EVERY_PROBLEM = "every problem"
