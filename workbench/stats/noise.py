"""How far a time moves between two runs when nothing changed. docs/verdicts.md has the reasons.

Everything is in log units: `moves` are log(after / before), so 0.05 is about 5%.
"""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Positions = NDArray[np.intp]

#: A move must be this many spreads to count as real.
SPREADS = 3.5
#: An entry's own wild samples widen its spread by this factor at most.
MOST_OWN = 1.5
#: No two measured repeats differ by this much in any entry. The noisiest reach a factor of 1.7.
BEYOND_NOISE = math.log(1.9)
#: With fewer entries, the others say too little about the noise of one.
ENOUGH_ENTRIES = 10

_MAD_TO_SIGMA = 1.4826
_LOWER_QUARTILE_TO_SIGMA = 1 / 0.3186
TIMER_RESOLUTION = 0.002
#: A smaller move is the very same time.
ROUNDING = 1e-13
_FLOOR_WHEN_ALONE = 0.0125
_ASSUMED_WHEN_UNKNOWN = 0.1
_MOST_BANDS = 20
#: The lower quartile of the sizes of normal noise is 0.28 of the upper.
_HOLLOW = 0.7


@dataclass(frozen=True)
class Noise:
    """The noise of a comparison.

    `spread` is per entry, and `drift` the shared move, up to `max_drift`, put down to it.
    """

    spread: Floats
    drift: float
    max_drift: float


def to_ratio(log: float) -> float:
    return math.exp(min(log, 700))


def estimate_robust_sigma(values: Floats) -> float:
    return float(_MAD_TO_SIGMA * np.median(np.abs(values - np.median(values))))


def _is_split(moves: Floats) -> bool:
    """Tell whether the moves go both ways by a like amount and none is small, as changes do and noise does not."""
    low, high = np.quantile(np.abs(moves), [0.25, 0.75])
    return bool(low > max(_HOLLOW * high, _ASSUMED_WHEN_UNKNOWN) and 0.2 < np.mean(moves > 0) < 0.8)


def estimate_between_two_runs(moves: Floats, scatter: Floats, times: Floats) -> Noise:
    """Estimate the noise. `scatter` is each entry's combined relative standard deviation, or NaN where unknown."""
    if moves.size < ENOUGH_ENTRIES:
        own = np.where(np.isnan(scatter), _ASSUMED_WHEN_UNKNOWN, 2 * scatter / SPREADS)
        return Noise(np.maximum(own, _FLOOR_WHEN_ALONE), 0.0, 0.0)

    moves = _remove_split(moves)

    def spread_and_cap(part: Positions) -> tuple[float, float]:
        known = scatter[part][~np.isnan(scatter[part])]
        typical = float(np.median(known)) if known.size else _ASSUMED_WHEN_UNKNOWN
        # The cap keeps a widespread real change from passing as noise, unless the moves go both ways.
        cap = max(typical, estimate_two_sided_sigma(moves[part]))
        floor = max(typical / 5 if known.size else 0, TIMER_RESOLUTION)
        return max(min(estimate_robust_sigma(moves[part]), cap), floor), cap

    everything = np.arange(moves.size)
    spread, cap = (
        _estimate_by_time(lambda part: spread_and_cap(part)[0], everything, times, doubt=1.25),
        spread_and_cap(everything)[1],
    )
    # An entry whose own samples are wild has a less certain minimum, but only somewhat: often one sample was slow.
    own = np.clip(np.nan_to_num(scatter) / 15, spread, MOST_OWN * spread)
    return Noise(own, float(np.clip(np.median(moves), -cap, cap)), cap)


def estimate_from_kept(moves: Floats, kept: Positions, times: Floats) -> Noise:
    """Estimate noise and drift as the entries that `kept` their kernel show them."""
    moves = moves.copy()
    moves[kept] = _remove_split(moves[kept])

    def spread(part: Positions) -> float:
        return max(estimate_robust_sigma(moves[part]), TIMER_RESOLUTION)

    return Noise(_estimate_by_time(spread, kept, times, doubt=0.5), float(np.median(moves[kept])), spread(kept))


def _remove_split(moves: Floats) -> Floats:
    """Keep only the scatter within a slower and a faster group of moves, since only that is noise."""
    return moves - np.sign(moves) * np.median(np.abs(moves)) if _is_split(moves) else moves


def split_by_time(sample: Positions, times: Floats) -> list[Positions]:
    """Split a sample into bands of like times, since short problems are noisier than long ones."""
    amount = min(max(round(math.sqrt(sample.size / 8)), 1), _MOST_BANDS)
    return np.array_split(sample[np.argsort(times[sample])], amount)


def _estimate_by_time(
    spread_of: Callable[[Positions], float], sample: Positions, times: Floats, doubt: float
) -> Floats:
    """Give each of the log `times` the spread of the whole sample, unless its bands of like times clearly differ."""
    bands = split_by_time(sample, times)
    overall, centres = spread_of(sample), [np.median(times[band]) for band in bands]
    apart = np.log([spread_of(band) / overall for band in bands])
    # The logarithm of such an estimate from n moves is uncertain by 1.17 / √n. `doubt` times that is discounted.
    apart = np.sign(apart) * np.maximum(np.abs(apart) - doubt * 1.17 / np.sqrt(bands[0].size), 0)
    # Noise does not grow with the time. Where a band says otherwise, it and its neighbours meet halfway.
    apart = (np.maximum.accumulate(apart[::-1])[::-1] + np.minimum.accumulate(apart)) / 2 * (apart[0] > apart[-1])
    spread: Floats = overall * (1 + 3 / sample.size) * np.exp(np.interp(times, centres, apart))
    return spread


def estimate_two_sided_sigma(moves: Floats) -> float:
    """Estimate the spread that shows on both sides of zero and has a full middle, as noise does and changes do not."""
    low, high = np.quantile(moves, [0.16, 0.84])
    middle = 1.5 * _LOWER_QUARTILE_TO_SIGMA * np.quantile(np.abs(moves), 0.25)
    return float(min(2 * max(0.0, min(-low, high)), middle))


def estimate_from_repeats(moves: Floats, before: Floats, after: Floats) -> Noise | None:
    """Estimate noise from the repeats of each side. They hold log times, a column per run, with NaN where absent."""
    steps = [side[:, i] - side[:, j] for side in (before, after) for i, j in _list_pairs(side.shape[1])]
    seen = np.abs(np.concatenate(steps)) if steps else np.empty(0)
    seen = seen[seen > 0]
    if not seen.size:
        return None
    # Noise has long tails, which a high quantile sees and the median does not.
    pair = max(float(np.quantile(seen, 0.9)) / 1.645, TIMER_RESOLUTION) * (1 + 3 / seen.size)
    if seen.size < ENOUGH_ENTRIES:
        pair = max(pair, _FLOOR_WHEN_ALONE)
    own = np.nanmax(np.abs(np.column_stack([np.zeros(moves.size), *steps])), axis=1) / 2
    runs = [np.count_nonzero(~np.isnan(side), axis=1) for side in (before, after)]
    spread = np.maximum(pair, own) * np.sqrt((1 / runs[0] + 1 / runs[1]) / 2)
    drift = float(np.clip(np.median(moves), -pair, pair)) if moves.size >= ENOUGH_ENTRIES else 0.0
    return Noise(spread, drift, pair)


def _list_pairs(runs: int) -> list[tuple[int, int]]:
    return list(itertools.combinations(range(runs), 2))
