"""Accuracy on runs that had no part in choosing the constants. Nothing here is timed.

Each GPU and timer of the samples is left out in turn: the others choose, and it scores their choice. Then come the
runs that never choose anything: later repeats of the same program, and Triton's.
"""

import itertools
import tarfile
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import polars as pl

import workbench as wb
from benchmarks.verdicts import MEASURED, run
from workbench.model.comparing import list_percentile_columns
from workbench.stats import noise, verdicts
from workbench.stats.verdicts import Side

_VECTORS = Path(__file__).parents[1] / "tests/vectors"
#: The slowdown that is planted in a tenth of the entries.
_PLANTED = {"device": 1.1, "host": 1.3}
_LEAST_FOUND = 0.95


class Constants(NamedTuple):
    spreads: float
    slack: float


class Score(NamedTuple):
    false_alarms: float
    found: float

    def __str__(self) -> str:
        return f"{self.false_alarms:.2%} false alarms (≤ 1%), {self.found:.1%} found"


def _slow_down(side: Side, factors: np.ndarray) -> Side:
    scale = pl.Series(factors)
    middle = side.middle and (side.middle[0] * scale, side.middle[1] * scale)
    means = None if side.means is None else side.means * scale
    return replace(side, runs=[side.runs[0] * scale], middle=middle, means=means)


def score_pairs(runs: Sequence[Side], planted: float) -> list[Score]:
    """Score each ordered pair of repeats."""
    size, scores = len(runs[0].scatter), []
    for before, after in itertools.permutations(runs, 2):
        alarms = verdicts.judge(before, after, 0.05)[0]["verdict"].is_in(["slower", "faster"]).to_numpy()
        hits = [
            verdicts.judge(before, _slow_down(after, np.where(tenth, planted, 1)), 0.05)[0]["verdict"].filter(tenth)
            for tenth in (np.arange(size) % 10 == start for start in range(10))
        ]
        scores.append(Score(float(alarms.mean()), float((pl.concat(hits) == "slower").to_numpy().mean())))
    return scores


def _read_minima(table: pl.DataFrame) -> Side:
    rows = table.sort("problem")
    return Side([rows["min_time_ms"]], rows["stddev_ms"] / rows["avg_time_ms"], means=rows["avg_time_ms"])


def _mean(parts: Iterable[list[Score]]) -> Score:
    return Score(*np.mean([score for part in parts for score in part], axis=0))


def _score_samples(constants: Constants, gpu: str, timer: str) -> list[Score]:
    runs = [_read_minima(run(path.stem).table()) for path in sorted(MEASURED.glob(f"{gpu}_{timer}_run?.json"))]
    with (
        patch.object(noise, "SPREADS", constants.spreads),
        patch.multiple(verdicts, SPREADS=constants.spreads, SLACK=constants.slack),
    ):
        return score_pairs(runs, _PLANTED[timer])


def leave_each_out() -> Iterator[str]:
    groups = list(itertools.product(("h100", "h200"), _PLANTED))
    grid = itertools.starmap(Constants, itertools.product((3, 3.5, 4), (0.5, 1, 1.5)))
    table = {constants: {group: _score_samples(constants, *group) for group in groups} for constants in grid}

    def choose(left_out: object) -> Constants:
        """Take the constants with the fewest false alarms, among those that find enough wherever any do."""
        scores = {one: {own: _mean([row[own]]) for own in groups if own != left_out} for one, row in table.items()}
        reached = {one: sum(score.found >= _LEAST_FOUND for score in row.values()) for one, row in scores.items()}
        return min(scores, key=lambda one: (-reached[one], sum(score.false_alarms for score in scores[one].values())))

    for group in groups:
        yield f"{group}: the others chose {choose(group)}; {_mean([table[choose(group)][group]])}"
    yield f"All four choose {choose(None)}. The workbench has {Constants(noise.SPREADS, verdicts.SLACK)}."


def score_later_runs() -> Iterator[tuple[str, Score]]:
    later = pl.read_parquet(_VECTORS / "repeats/later_runs.parquet")
    for (gpu, timer), rows in later.group_by("gpu", "timer", maintain_order=True):
        runs = list(map(_read_minima, rows.partition_by("run")))
        yield f"{len(runs)} later runs, {gpu}, {timer} timer", _mean([score_pairs(runs, _PLANTED[timer])])


def score_triton() -> Iterator[tuple[str, Score]]:
    """Score the winners, as a diff does, and then every candidate as if it were one, which gives 40 times the cases."""
    with tempfile.TemporaryDirectory() as folder:
        for number in (1, 2):
            with tarfile.open(_VECTORS / f"triton/h200_run{number}.tar.gz") as archive:
                archive.extractall(Path(folder, str(number)), filter="data")
        caches = [wb.load(Path(folder, str(number))) for number in (1, 2)]
        tables = {name: [cache.table(name) for cache in caches] for name in ("entries", "candidates")}
    for (name, sides), uses_ranges in itertools.product(tables.items(), (True, False)):
        timed = (rows.filter(pl.col("time_ms").is_finite()).sort("problem", "kernel") for rows in sides)
        columns = [rows.with_columns(**list_percentile_columns(pl.lit(value=True))) for rows in timed]
        runs = [
            Side([rows["time_ms"]], rows["scatter"], middle=(rows["p20_ms"], rows["p80_ms"]) if uses_ranges else None)
            for rows in columns
        ]
        title = f"Triton's {columns[0].height:,} {name}, {'with' if uses_ranges else 'without'} the percentile ranges"
        yield title, _mean([score_pairs(runs, _PLANTED["device"])])


if __name__ == "__main__":
    print(*leave_each_out(), sep="\n")
    for title, score in (*score_later_runs(), *score_triton()):
        print(f"{title}: {score}")
