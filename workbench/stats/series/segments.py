"""The best fit of level and sloping stretches to each row, by optimal partitioning, for all rows at once."""

import math
from typing import NamedTuple

import numpy as np

from workbench.stats.noise import Floats, Positions
from workbench.stats.series.spread import mean

#: A slope needs so many measurements.
_LEAST_FOR_A_SLOPE = 5
_CELLS_AT_ONCE = 25_000


class Stretch(NamedTuple):
    """From the run `start` to the run `last`, both measured. `low` and `high` are the fit at those two."""

    start: int
    last: int
    measured: int
    low: float
    high: float

    @property
    def doubt(self) -> float:
        """The variance of either end, in units of one measurement's."""
        return (1 if self.low == self.high else 4) / self.measured


def price(runs: int) -> float:
    """What a further stretch must explain, in variances. More runs give chance more places to try."""
    return 9 + 2 * math.log(runs)


def _slope_price(runs: int) -> float:
    return price(runs) - 3


def stretches(logs: Floats, noise: Floats, least: float) -> dict[int, list[Stretch]]:
    """By row, for those that are not level throughout. A row that never moves by `least` is not looked at."""
    scores = (logs - mean(logs)[:, None]) / noise[:, None]
    suspects = np.flatnonzero(
        _is_suspect(scores) & (np.fmax.reduce(logs, axis=1) - np.fmin.reduce(logs, axis=1) > least)
    )
    found = {}
    for rows in np.array_split(suspects, suspects.size * logs.shape[1] // _CELLS_AT_ONCE + 1):
        starts, slopes = _partition(scores[rows].T)
        for column in np.flatnonzero((starts[-1] > 0) | (slopes[-1] != 0)):
            row = int(rows[column])
            found[row] = _traced(logs[row], starts[:, column], slopes[:, column] * noise[row])
    return found


def levels(logs: Floats, found: dict[int, list[Stretch]]) -> Floats:
    """The fit at every run."""
    runs = np.arange(logs.shape[1])
    fit = np.repeat(mean(logs)[:, None], runs.size, axis=1)
    for row, parts in found.items():
        for part in parts:
            fit[row, part.start :] = np.interp(runs[part.start :], [part.start, part.last], [part.low, part.high])
    return fit


def _is_suspect(scores: Floats) -> np.ndarray:
    """Whether some window, of a length that doubles, comes near the price. It spares most rows the quadratic search."""
    sums, counts = (
        np.pad(part.cumsum(axis=1), ((0, 0), (1, 0))) for part in (np.nan_to_num(scores), ~np.isnan(scores))
    )
    total, runs = np.maximum(counts[:, -1:], 1), scores.shape[1]
    gain = np.zeros(len(scores))
    for length in {min(1 << power, runs // 2) for power in range(runs.bit_length())} - {0}:
        inside = counts[:, length:] - counts[:, :-length]
        weight = np.maximum(inside * (1 - inside / total), 0.5)
        gain = np.maximum(gain, ((sums[:, length:] - sums[:, :-length]) ** 2 / weight).max(axis=1))
    return gain > 0.6 * price(runs)


def _partition(scores: Floats) -> tuple[Positions, Floats]:
    """A column per row here. For the best fit of each number of first runs: its last stretch's start and slope."""
    runs, is_measured = len(scores), ~np.isnan(scores)
    time, values = np.arange(runs)[:, None] * is_measured, np.nan_to_num(scores)
    terms = np.stack([is_measured, time, time**2, values, values * time])
    sums = np.pad(terms.cumsum(axis=1), ((0, 0), (1, 0), (0, 0)))
    # A stretch starts at a measurement, or else the run that is named would be one that knows nothing.
    entry = np.where(is_measured, -price(runs), -np.inf)
    entry[0] = 0
    starts, slopes = np.zeros((runs + 1, scores.shape[1]), np.intp), np.zeros((runs + 1, scores.shape[1]))
    columns = np.arange(scores.shape[1])
    for end in range(1, runs + 1):
        count, t, tt, z, zt = sums[:, end, None] - sums[:, :end]
        share = 1 / np.maximum(count, 1)
        rise = zt - z * t * share
        slope = rise / np.maximum(tt - t * t * share, 1) * (count >= _LEAST_FOR_A_SLOPE)
        tilt = np.maximum(rise * slope - _slope_price(runs), 0)
        gains = entry[:end] + z * z * share + tilt
        starts[end] = best = gains.argmax(axis=0)
        slopes[end] = slope[best, columns] * (tilt[best, columns] > 0)
        entry[end : end + 1] += gains[best, columns]
    return starts, slopes


def _traced(logs: Floats, starts: Positions, slopes: Floats) -> list[Stretch]:
    found, end = [], len(logs)
    while end:
        start = starts[end]
        runs = start + np.flatnonzero(~np.isnan(logs[start:end]))
        low, high = logs[runs].sum() / runs.size + slopes[end] * (runs[[0, -1]] - runs.sum() / runs.size)
        found.append(Stretch(int(runs[0]), int(runs[-1]), runs.size, float(low), float(high)))
        end = start
    return found[::-1]
