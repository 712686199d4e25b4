"""How far each problem's time moves from run to run when nothing changed, as the series itself shows it."""

import numpy as np

from workbench.stats.noise import (
    ENOUGH_ENTRIES,
    ROUNDING,
    TIMER_RESOLUTION,
    Floats,
    estimate_two_sided_sigma,
    split_by_time,
)
from workbench.stats.series.runs import Flags

#: With fewer moves, a problem's own cannot tell its noise from its steps.
_ENOUGH_MOVES = 8
#: The other problems count as so many moves of this one.
_POOL_WEIGHT = 3
_ASSUMED = 0.0125
_MOST_POOLED = 20_000
_SPIKE_SPREADS = 4


def take_previous(logs: Floats) -> Floats:
    """Give for each run the last value before it."""
    last = np.maximum.accumulate(np.where(np.isnan(logs), 0, np.arange(logs.shape[1])), axis=1)
    return np.column_stack([np.full(len(logs), np.nan), np.take_along_axis(logs, last, axis=1)[:, :-1]])


def average_rows(logs: Floats) -> Floats:
    """Give the mean of each row, and NaN for an empty one."""
    counts = np.count_nonzero(~np.isnan(logs), axis=1)
    means: Floats = np.nansum(logs, axis=1) / np.where(counts, counts, np.nan)
    return means


def flag_copies(logs: Floats) -> Flags:
    """Flag the times that were carried over, where runs measure only a few problems again, as commits do."""
    sizes = np.abs(logs - take_previous(logs))
    same = sizes < ROUNDING
    alike, moves = same.sum(axis=1), (sizes >= 0).sum(axis=1)
    carried: Flags = same & (alike > 0.75 * moves)[:, None] & (alike.sum() > 0.6 * moves.sum())
    return carried


def estimate_pooled_noise(logs: Floats) -> Floats:
    """Estimate for each problem the noise of those that take about as long."""
    moves, times = logs - take_previous(logs), average_rows(logs)
    is_measured = np.abs(moves) > ROUNDING
    sample = np.flatnonzero(is_measured.any(axis=1))
    if is_measured.sum() < ENOUGH_ENTRIES:
        return np.full(len(logs), _ASSUMED)
    bands = split_by_time(sample, times)
    pools = (moves[band][is_measured[band]] for band in bands)
    spreads = [estimate_two_sided_sigma(pool[:: pool.size // _MOST_POOLED + 1]) / np.sqrt(2) for pool in pools]
    pooled: Floats = np.interp(np.nan_to_num(times), [np.median(times[band]) for band in bands], spreads)
    return np.maximum(pooled, TIMER_RESOLUTION)


def estimate_own_noise(logs: Floats, pooled: Floats) -> Floats:
    """Estimate noise from each problem's moves between runs. The largest are clipped, since they may be its steps."""
    sizes = np.sort(np.abs(logs - take_previous(logs)), axis=1)
    counts = np.count_nonzero(~np.isnan(sizes), axis=1)
    cap = np.take_along_axis(sizes, np.maximum(counts - 3 - counts // 20, 0)[:, None], axis=1)
    # Clipping takes about a fifth off the variance of normal noise.
    variance = np.nan_to_num(average_rows(np.minimum(sizes, cap) ** 2)) / 2 / 0.8
    weight = np.where(counts < _ENOUGH_MOVES, 0, counts)
    noise: Floats = np.sqrt((weight * variance + _POOL_WEIGHT * pooled**2) / (weight + _POOL_WEIGHT))
    return noise


def flag_spikes(logs: Floats, noise: Floats, least: float) -> Flags:
    """Flag single runs that stand apart from both their neighbours, on the same side."""
    back, ahead = logs - take_previous(logs), logs - take_previous(logs[:, ::-1])[:, ::-1]
    apart = np.minimum(np.abs(back), np.abs(ahead))
    found: Flags = (back * ahead > 0) & (apart > np.maximum(_SPIKE_SPREADS * noise, least)[:, None])
    return found
