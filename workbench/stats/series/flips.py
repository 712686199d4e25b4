"""Choices that go back and forth, and whether it matters."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workbench.stats.noise import SPREADS, Floats, Positions
from workbench.stats.series.moves import Move
from workbench.stats.series.runs import ABSENT, Codes, Flags

#: This many steps that each come with another kernel are taken for a kernel that flips.
_MOST_STEPS = 2


class Flips(NamedTuple):
    """A kernel that keeps changing. `codes` has the most frequent first, and `size` how much slower one of two is."""

    start: int
    switches: int
    codes: list[int]
    size: float
    is_tie: bool


def find_switches(choices: Codes) -> Flags:
    """Flag where a problem's kernel is not the last one that it had."""
    last = np.maximum.accumulate(np.where(choices == ABSENT, 0, np.arange(choices.shape[1])), axis=1)
    before = np.pad(np.take_along_axis(choices, last, axis=1)[:, :-1], ((0, 0), (1, 0)), constant_values=ABSENT)
    found: Flags = (choices != before) & (choices != ABSENT) & (before != ABSENT)
    return found


def are_flips(moves: Sequence[Move], switched: Flags, codes: Codes) -> bool:
    """Tell whether these moves are only a kernel that keeps coming back."""
    steps = [move.start for move in moves if move.kind == "step" and switched[move.start]]
    return len(steps) > _MOST_STEPS and len(set(codes[steps].tolist())) < len(steps) == len(moves)


def find_flips(codes: Codes, runs: Positions, logs: Floats, noise: float, least: float) -> Flips | None:
    """Find one problem's flips.

    `runs` are its switches that no step explains, and `logs` its times less their trend.
    """
    ranked = [code for code, _ in Counter(codes.tolist()).most_common() if code != ABSENT]
    returns = any(codes[run] in codes[:run] for run in runs)
    if len(runs) < (2 if returns else 3):
        return None
    first, second = (logs[(codes == code) & ~np.isnan(logs)] for code in ranked[:2])
    if not first.size or not second.size:
        return Flips(int(runs[0]), len(runs), ranked, math.nan, is_tie=False)
    within = np.concatenate([first - first.mean(), second - second.mean()])
    spread = math.sqrt((within @ within + 2 * noise**2) / within.size)
    size = abs(float(first.mean() - second.mean()))
    error = spread * math.sqrt(1 / first.size + 1 / second.size)
    return Flips(int(runs[0]), len(runs), ranked, size, is_tie=size <= max(least, SPREADS * error))


def find_switch(codes: Codes, move: Move, moves: Sequence[Move]) -> tuple[int, int] | None:
    """Find the last kernel before a move and the usual one after it, if that was rare before."""
    since = max((other.start for other in moves if other.start < move.start), default=0)
    until = min((other.start for other in moves if other.start > move.start), default=len(codes))
    old, new = (
        Counter(part[part != ABSENT].tolist()) for part in (codes[since : move.start], codes[move.start : until])
    )
    if not old or not new:
        return None
    now, earlier = new.most_common(1)[0][0], codes[: move.start][codes[: move.start] != ABSENT]
    # A choice that comes back with the step, and stays, is named too.
    returns = move.kind == "step" and len(new) == 1 and earlier[-1] != now
    if 5 * old[now] >= old.total() and not returns:
        return None
    return int(earlier[earlier != now][-1]), now
