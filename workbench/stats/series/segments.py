"""The best fit of level and sloping stretches to each row, by optimal partitioning, for all rows at once."""

import math
from typing import NamedTuple

import numpy as np

from workbench.stats.noise import Floats, Positions
from workbench.stats.series.spread import average_rows

#: A slope needs so many measurements.
_LEAST_FOR_A_SLOPE = 5
_CELLS_AT_ONCE = 25_000


class Stretch(NamedTuple):
    """The runs from `start` to `last`, both measured. `low` and `high` are the fit at those two."""

    start: int
    last: int
    measured: int
    low: float
    high: float

    @property
    def doubt(self) -> float:
        """The variance of either end, in units of one measurement's."""
        return (1 if self.low == self.high else 4) / self.measured


def compute_price(runs: int) -> float:
    """Give what a further stretch must explain, in variances. More runs give chance more places to try."""
    return 9 + 2 * math.log(runs)


def _compute_slope_price(runs: int) -> float:
    return compute_price(runs) - 3


def find_stretches(logs: Floats, noise: Floats, least: float) -> dict[int, list[Stretch]]:
    """Find the stretches of each row that is not level throughout. One that never moves by `least` is passed over."""
    scores = (logs - average_rows(logs)[:, None]) / noise[:, None]
    suspects = np.flatnonzero(
        _is_suspect(scores) & (np.fmax.reduce(logs, axis=1) - np.fmin.reduce(logs, axis=1) > least)
    )
    found = {}
    for rows in np.array_split(suspects, suspects.size * logs.shape[1] // _CELLS_AT_ONCE + 1):
        starts, slopes = _partition(scores[rows].T)
        for column in np.flatnonzero((starts[-1] > 0) | (slopes[-1] != 0)):
            row = int(rows[column])
            found[row] = _trace_back(logs[row], starts[:, column], slopes[:, column] * noise[row])
    return found


def compute_levels(logs: Floats, found: dict[int, list[Stretch]]) -> Floats:
    """Give the fit at every run."""
    runs = np.arange(logs.shape[1])
    fit = np.repeat(average_rows(logs)[:, None], runs.size, axis=1)
    for row, parts in found.items():
        for part in parts:
            fit[row, part.start :] = np.interp(runs[part.start :], [part.start, part.last], [part.low, part.high])
    return fit


def _is_suspect(scores: Floats) -> np.ndarray:
    """Tell whether some window, of a length that doubles, comes near the price. That spares most rows the search."""
    sums, counts = (
        np.pad(part.cumsum(axis=1), ((0, 0), (1, 0))) for part in (np.nan_to_num(scores), ~np.isnan(scores))
    )
    total, runs = np.maximum(counts[:, -1:], 1), scores.shape[1]
    gain = np.zeros(len(scores))
    for length in {min(1 << power, runs // 2) for power in range(runs.bit_length())} - {0}:
        inside = counts[:, length:] - counts[:, :-length]
        weight = np.maximum(inside * (1 - inside / total), 0.5)
        gain = np.maximum(gain, ((sums[:, length:] - sums[:, :-length]) ** 2 / weight).max(axis=1))
    return gain > 0.6 * compute_price(runs)


def _partition(scores: Floats) -> tuple[Positions, Floats]:
    """Give the start and slope of the last stretch in the best fit of each number of first runs, a column per row."""
    runs, is_measured = len(scores), ~np.isnan(scores)
    time, values = np.arange(runs)[:, None] * is_measured, np.nan_to_num(scores)
    terms = np.stack([is_measured, time, time**2, values, values * time])
    sums = np.pad(terms.cumsum(axis=1), ((0, 0), (1, 0), (0, 0)))
    # A stretch starts at a measurement, or else the run that is named would be one that knows nothing.
    entry = np.where(is_measured, -compute_price(runs), -np.inf)
    entry[0] = 0
    starts, slopes = np.zeros((runs + 1, scores.shape[1]), np.intp), np.zeros((runs + 1, scores.shape[1]))
    columns = np.arange(scores.shape[1])
    for end in range(1, runs + 1):
        count, t, tt, z, zt = sums[:, end, None] - sums[:, :end]
        share = 1 / np.maximum(count, 1)
        rise = zt - z * t * share
        slope = rise / np.maximum(tt - t * t * share, 1) * (count >= _LEAST_FOR_A_SLOPE)
        tilt = np.maximum(rise * slope - _compute_slope_price(runs), 0)
        gains = entry[:end] + z * z * share + tilt
        starts[end] = best = gains.argmax(axis=0)
        slopes[end] = slope[best, columns] * (tilt[best, columns] > 0)
        entry[end : end + 1] += gains[best, columns]
    return starts, slopes


def _trace_back(logs: Floats, starts: Positions, slopes: Floats) -> list[Stretch]:
    found, end = [], len(logs)
    while end:
        start = starts[end]
        runs = start + np.flatnonzero(~np.isnan(logs[start:end]))
        low, high = logs[runs].sum() / runs.size + slopes[end] * (runs[[0, -1]] - runs.sum() / runs.size)
        found.append(Stretch(int(runs[0]), int(runs[-1]), runs.size, float(low), float(high)))
        end = start
    return found[::-1]
