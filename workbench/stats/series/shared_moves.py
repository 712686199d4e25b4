"""What moved every problem at once, such as a new driver or one bad night."""

import warnings
from dataclasses import dataclass

import numpy as np

from workbench.stats.noise import Floats, Positions, estimate_robust_sigma, split_by_time
from workbench.stats.series.moves import Move, fit_series
from workbench.stats.series.runs import Flags
from workbench.stats.series.spread import average_rows, estimate_own_noise, estimate_pooled_noise

#: With fewer problems, each speaks for itself.
_ENOUGH_PROBLEMS = 5
#: Real contention leaves some problems alone, so not all need take part.
_SHARE = 2 / 3
#: In a move of all problems, one has a move of its own if it is so many spreads from those of a like time.
_APART_SPREADS = 6
_MOST_SAMPLED = 2000


@dataclass(frozen=True)
class SharedMoves:
    """What all problems share. `effect` is that part of each run, and `bad` are the single runs that stand apart.

    Each of the `moves` comes with the problems that did no more than take part in it.
    """

    effect: Floats
    bad: dict[int, float]
    moves: list[tuple[Move, Flags]]

    def explains(self, row: int, move: Move) -> bool:
        return any(
            ordinary[row]
            and move.start - 1 <= shared.last
            and shared.start <= (move.last if shared.kind == "creep" else move.start) + 1
            for shared, ordinary in self.moves
        )


def find_shared_moves(logs: Floats, least: float) -> SharedMoves:
    runs = logs.shape[1]
    timed = np.flatnonzero(~np.isnan(logs).all(axis=1))
    if timed.size < _ENOUGH_PROBLEMS:
        return SharedMoves(np.zeros(runs), {}, [])
    sample = logs[timed[:: timed.size // _MOST_SAMPLED + 1]]
    effect = _estimate_median_effect(sample)
    # A whole run drifts by a part of its problems' noise, however many there are.
    drift = np.array([np.median(estimate_pooled_noise(sample - effect)) / 2])
    line = effect[None, :]
    found = fit_series(line, estimate_own_noise(line, drift), 0.6 * least, np.zeros(line.shape, bool))
    level, times = found.levels[0], average_rows(logs)
    bad = {int(run): float(effect[run] - level[run]) for run in np.flatnonzero(found.spikes[0])}
    usable, moves, shared = np.where(found.spikes, np.nan, logs), found.moves.get(0, []), []
    for number, move in enumerate(moves):
        since = moves[number - 1].last if number else 0
        until = moves[number + 1].start if moves[number + 1 :] else runs
        reach = (move.last - move.start + 3) // 4
        sizes = average_rows(usable[:, move.last - reach : max(until, move.last + 1)]) - average_rows(
            usable[:, since : move.start + reach]
        )
        if _is_shared(sizes, move.size):
            shared.append((move, _is_ordinary(sizes, times, least)))
        else:
            effect[move.start :] -= np.where(
                np.arange(move.start, runs) < move.last, level[move.start :] - move.low, move.size
            )
    return SharedMoves(np.nan_to_num(effect), bad, shared)


def _estimate_median_effect(logs: Floats) -> Floats:
    """Run two rounds of median polish. The effect is NaN for a run with too few times to say."""
    effect: Floats = np.zeros(logs.shape[1])
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "All-NaN")
        for _ in range(2):
            effect = np.nanmedian(logs - np.nanmedian(logs - effect, axis=1, keepdims=True), axis=0)
    return np.where(np.count_nonzero(~np.isnan(logs), axis=0) < _ENOUGH_PROBLEMS, np.nan, effect)


def _is_shared(sizes: Floats, typical: float) -> bool:
    known = sizes[~np.isnan(sizes)]
    return bool(known.size and np.mean(known / typical > 0.3) >= _SHARE)


def _is_ordinary(sizes: Floats, times: Floats, least: float) -> Flags:
    """Hold each problem against those of a like time, since a driver's overhead weighs most on short ones."""
    bands: list[Positions] = split_by_time(np.flatnonzero(~np.isnan(sizes)), times)
    centres = [np.median(times[band]) for band in bands]
    typical, spread = (
        np.interp(times, centres, [of(sizes[band]) for band in bands]) for of in (np.median, estimate_robust_sigma)
    )
    apart = sizes - typical
    ordinary: Flags = ~(
        (np.abs(apart) > np.maximum(_APART_SPREADS * spread, least)) & (apart * sizes > 0) & (np.abs(sizes) > least)
    )
    return ordinary
