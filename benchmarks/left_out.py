"""Accuracy on runs that had no part in choosing the constants. Nothing here is timed.

Each GPU and timer is left out in turn, with all its repeats. The others choose, and it scores their choice.
"""

import itertools
import math
from collections.abc import Iterable
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import polars as pl

from benchmarks.verdicts import pairs, run
from workbench.stats import noise, verdicts

#: With the slowdown that is planted in a tenth of the entries.
_GROUPS = {("h100", "device"): 1.1, ("h200", "device"): 1.1, ("h100", "host"): 1.3, ("h200", "host"): 1.3}
_MOST_FALSE_ALARMS = 0.01


class Constants(NamedTuple):
    spreads: float
    most_own: float


class Score(NamedTuple):
    false_alarms: float
    found: float


def _verdicts(before: str, after: str, factors: np.ndarray) -> pl.Series:
    old, new = (run(name).table().sort("problem") for name in (before, after))
    sides = (
        verdicts.Side([table["min_time_ms"] * pl.Series(scale)], table["stddev_ms"] / table["avg_time_ms"])
        for table, scale in ((old, np.ones_like(factors)), (new, factors))
    )
    return verdicts.judge(*sides, threshold=0.05)[0]["verdict"]


def scores(constants: Constants, gpu: str, timer: str) -> list[Score]:
    """One for each ordered pair of repeats."""
    tenths, found = [np.arange(130) % 10 == start for start in range(10)], []
    with (
        patch.multiple(noise, SPREADS=constants.spreads, MOST_OWN=constants.most_own),
        patch.object(verdicts, "SPREADS", constants.spreads),
    ):
        for pair in pairs(timer, gpu):
            alarms = _verdicts(*pair, np.ones(130)).is_in(["slower", "faster"]).to_numpy()
            hits = [(_verdicts(*pair, np.where(t, _GROUPS[gpu, timer], 1)) == "slower").to_numpy()[t] for t in tenths]
            found.append(Score(float(alarms.mean()), float(np.mean(hits))))
    return found


def _mean(parts: Iterable[list[Score]]) -> Score:
    return Score(*np.mean([score for part in parts for score in part], axis=0))


def main() -> None:
    grid = itertools.starmap(Constants, itertools.product((3, 3.5, 4), (1.5, 2, 3, math.inf)))
    table = {constants: {group: scores(constants, *group) for group in _GROUPS} for constants in grid}

    def chosen(left_out: object) -> Constants:
        means = {c: _mean(part for group, part in row.items() if group != left_out) for c, row in table.items()}
        return max(means, key=lambda c: (means[c].false_alarms <= _MOST_FALSE_ALARMS, means[c].found))

    held = {group: table[chosen(group)][group] for group in _GROUPS}
    for group, part in held.items():
        score = _mean([part])
        print(f"{group}: the others chose {chosen(group)}; {score.false_alarms:.2%} false, {score.found:.1%} found")
    print(f"All pairs, each left out: {_mean(held.values()).false_alarms:.2%} false alarms (≤ 1%).")
    print(f"All four choose {chosen(None)}. The workbench has {Constants(noise.SPREADS, noise.MOST_OWN)}.")


if __name__ == "__main__":
    main()
