"""Steps and creeps, read off the stretches that fit each row."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from workbench.stats.noise import SPREADS, Floats
from workbench.stats.series.runs import Flags
from workbench.stats.series.segments import Stretch, compute_levels, find_stretches
from workbench.stats.series.spread import average_rows, flag_spikes

# The first run has no neighbour to expose it as a spike, and nobody acts on it.
_FIRST_RUN_SPREADS = 5


class Move(NamedTuple):
    """A move from the level `low` to `high`, over the runs `start` to `last`. `error` is that of their difference."""

    kind: Literal["step", "creep"]
    start: int
    last: int
    low: float
    high: float
    error: float

    @property
    def size(self) -> float:
        return self.high - self.low


@dataclass(frozen=True)
class Fit:
    """The fit of a series. `moves` are by row, and `spikes` took no part in `levels`."""

    levels: Floats
    noise: Floats
    spikes: Flags
    moves: dict[int, list[Move]]


def fit_series(logs: Floats, noise: Floats, least: float, carried: Flags) -> Fit:
    """Find the moves of at least `least`. A time that is `carried` over is not counted as a measurement."""
    apart = flag_spikes(logs, noise, least)
    used = np.where(apart | carried, np.nan, logs)
    found = find_stretches(used, noise, least)
    fitted = compute_levels(used, found)
    noise = np.fmax(noise, np.sqrt(average_rows((used - fitted) ** 2)))
    # What only a run or two show is no surprise in a problem that often spikes.
    wild = np.fmax(noise, np.sqrt(average_rows((np.where(carried, np.nan, logs) - fitted) ** 2)))
    moves = {row: list(_find_moves(parts, float(noise[row]), float(wild[row]), least)) for row, parts in found.items()}
    return Fit(fitted, noise, apart, {row: own for row, own in moves.items() if own})


def _find_moves(parts: Sequence[Stretch], noise: float, wild: float, least: float) -> Iterator[Move]:
    """Find the moves. A clear jump is a step. Slopes and lesser jumps that go one way add up to a creep."""
    small: list[Move] = []
    for move in _list_pieces(parts, noise, wild):
        is_step = move.kind == "step" and _is_significant(move, least)
        so_far = small[-1].high - small[0].low if small else 0
        if is_step or (move.size * so_far < 0 and abs(move.size) > min(least, abs(so_far))):
            yield from _find_creep(small, least)
            small = []
        if is_step:
            yield move
        else:
            small.append(move)
    yield from _find_creep(small, least)


def _list_pieces(parts: Sequence[Stretch], noise: float, wild: float) -> Iterator[Move]:
    for before, part in zip([None, *parts], parts, strict=False):
        if before:
            spread = wild if min(before.measured, part.measured) <= 2 else noise
            error = spread * math.sqrt(before.doubt + part.doubt)
            yield Move("step", part.start, part.start, before.high, part.low, error)
        if part.low != part.high:
            yield Move("creep", part.start, part.last, part.low, part.high, noise * math.sqrt(3 * part.doubt))


def _is_significant(move: Move, least: float) -> bool:
    return abs(move.size) > max(least, (_FIRST_RUN_SPREADS if move[:2] == ("step", 1) else SPREADS) * move.error)


def _find_creep(small: Sequence[Move], least: float) -> Iterator[Move]:
    if not small or (len(small) == 1 and small[0].kind == "step"):
        return
    first, last = small[0], small[-1]
    creep = Move("creep", first.start, last.last, first.low, last.high, min(move.error for move in small))
    if first.kind == "step" and (slope := small[1]).kind == "creep" and first.size * slope.size > 0:
        # A slope is noticed late. It started where its line leaves the old level.
        late = first.size / slope.size * (slope.last - slope.start)
        creep = creep._replace(start=max(1, first.start - max(0, round(late) - 1)))
    if _is_significant(creep, least):
        yield creep
