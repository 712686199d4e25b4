"""Which moves count where nothing measures the noise. They are in log units, and above zero is slower."""

import math

import numpy as np
from numpy.typing import NDArray

from workbench.core.units import GATE_THRESHOLDS
from workbench.stats.noise import BEYOND_NOISE, Floats

#: The gate also fails on several entries, if they are slower together by this many thresholds.
_SHARED_THRESHOLDS, _SEVERAL, _NEARLY_ALL = 2, 3, 0.75
#: Between measured repeats, a kernel moves this far only on the noisiest timer, and there once in a hundred.
_RARE = math.log(1.45)

Flags = NDArray[np.bool_]


def compute_least_huge_move(threshold: float) -> float:
    """Give the size beyond which a move counts, whatever the noise is taken to be."""
    return max(BEYOND_NOISE, math.log1p(GATE_THRESHOLDS * threshold))


def flag_counting_moves(moves: Floats, stayed: Flags, threshold: float) -> Flags:
    """Flag a changed kernel's large move that those that `stayed` lack, a huge rise of any, or a rise of most."""
    drift = float(np.median(moves[stayed])) if stayed.sum() >= _SEVERAL else 0.0
    own = np.sign(moves) * np.maximum(np.minimum(np.abs(moves), np.sign(moves) * (moves - drift)), 0)
    large = math.log1p(GATE_THRESHOLDS * threshold)
    alone = (~stayed & (np.abs(own) > large)) | (moves > max(_RARE, large))
    counts: Flags = (
        alone | flag_shared_rises(own, ~stayed, threshold) | flag_shared_rises(moves, np.ones_like(stayed), threshold)
    )
    return counts


def flag_shared_rises(moves: Floats, group: Flags, threshold: float) -> Flags:
    """Flag the rises within a group, if nearly all of it rose by too much for chance."""
    rose = group & (moves > math.log1p(_SHARED_THRESHOLDS * threshold))
    return rose & bool(rose.sum() >= max(_SEVERAL, _NEARLY_ALL * group.sum()))
