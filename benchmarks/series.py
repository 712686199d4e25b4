"""How well a series finds what was planted in measured noise, beside asv's step detection; and how fast."""

import json
import tempfile
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

import workbench as wb
from benchmarks.harness import Figure, best_times, print_figures
from benchmarks.verdicts import MEASURED
from workbench.stats.series.events import Analysis
from workbench.stats.series.runs import Runs

RUNS, EVERY = 30, 10
#: By problem, its events as (kind, run), from logarithms of times with a row per problem.
Detector = Callable[[np.ndarray], dict[int, list[tuple[str, int]]]]


@cache
def repeats(name: str) -> np.ndarray:
    paths = sorted(MEASURED.glob(f"{name}_run?.json"))
    return np.log(np.column_stack([wb.load(path).named_entries.sort("problem")["time_ms"] for path in paths]))


def drawn(name: str, seed: int, *, smooth: bool) -> np.ndarray:
    """Each night, each problem has one of its measured times; or, `smooth`, a time from a t distribution as wide."""
    random, logs = np.random.default_rng(seed), repeats(name)
    if smooth:
        noise = random.standard_t(5, (len(logs), RUNS)) * np.sqrt(3 / 5)
        return logs.mean(axis=1, keepdims=True) + logs.std(axis=1, ddof=1, keepdims=True) * noise
    return np.take_along_axis(logs, random.integers(logs.shape[1], size=(len(logs), RUNS)), axis=1)


def events_in(logs: np.ndarray) -> pl.DataFrame:
    kernels = pl.DataFrame(schema={"slot": pl.Int64, "code": pl.UInt64, "label": pl.String})
    labels, problems = list(map(str, range(logs.shape[1]))), pl.Series(range(len(logs))).cast(pl.String)
    return Analysis(
        Runs(labels, problems, logs, np.ones(logs.shape, np.uint64), kernels, "entry"), 0.05
    ).tabulate_events()


def ours(logs: np.ndarray) -> dict[int, list[tuple[str, int]]]:
    found: dict[int, list[tuple[str, int]]] = {}
    for slot, event, run in events_in(logs)["slot", "event", "run_index"].rows():
        found.setdefault(slot, []).append((event, run))
    return found


def asv(logs: np.ndarray) -> dict[int, list[tuple[str, int]]]:
    """With the same 5% threshold. It knows no creep, so steps that add up count as one."""
    from asv.step_detect import detect_steps

    def steps(times: list[float]) -> list[tuple[str, int]]:
        levels = detect_steps(times)
        pairs = zip(levels, levels[1:], strict=False)  # noqa: RUF007
        large = [("any", new[0]) for old, new in pairs if abs(np.log(new[2] / old[2])) > np.log(1.05)]
        return large or [("creep", 0)] * bool(abs(np.log(levels[-1][2] / levels[0][2])) > np.log(1.05))

    return {row: found for row, times in enumerate(np.exp(logs).tolist()) if (found := steps(times))}


def false_alarms(detect: Detector, name: str, seeds: int, *, smooth: bool = False) -> float:
    return float(np.mean([len(detect(drawn(name, seed, smooth=smooth))) / len(repeats(name)) for seed in range(seeds)]))


def found(detect: Detector, name: str, seeds: int, step: float | None, *, smooth: bool = False) -> float:
    """A step of this factor at a random night, or else a creep of 1% a night, in every tenth problem."""
    hits = []
    for seed in range(seeds):
        logs, nights = drawn(name, seed, smooth=smooth), np.arange(RUNS)
        rows = range(seed % EVERY, len(logs), EVERY)
        starts = np.random.default_rng(seed).integers(3, RUNS - 2, len(rows))
        logs[rows] += np.log(step) * (nights >= starts[:, None]) if step else np.log(1.01) * nights
        events = detect(logs)
        for row, start in zip(rows, starts, strict=True):
            fits = (
                kind != "creep" and abs(run - start) <= 1 if step else kind != "step"
                for kind, run in events.get(row, ())
            )
            hits.append(any(fits))
    return float(np.mean(hits))


def accuracy(detectors: dict[str, Detector], seeds: int) -> Iterator[str]:
    yield f"{'':<44}" + "".join(f"{title:>24}" for title in ("false alarms (≤ 1%)", "steps (≥ 95%)", "creeps"))
    for smooth in (False, True):
        for name, step in {"h100_device": 1.1, "h100_host": 1.2, "h200_device": 1.1, "h200_host": 1.2}.items():
            cells = [
                [
                    false_alarms(detect, name, seeds, smooth=smooth),
                    *(found(detect, name, seeds, size, smooth=smooth) for size in (step, None)),
                ]
                for detect in detectors.values()
            ]
            title = f"{name}, {'t noise' if smooth else 'drawn'}: {' | '.join(detectors)}"
            yield f"{title:<44}" + "".join(
                f"{' | '.join(f'{x:.1%}' for x in column):>24}" for column in zip(*cells, strict=True)
            )


def speed(folder: Path, runs: int = 100, entries: int = 10_000) -> Figure:
    """Host-timer runs, grown by giving their entries new batch sizes, with a step in every hundredth."""
    random = np.random.default_rng(0)
    repeated = [
        json.loads(path.read_text())["engine_overrides"] for path in sorted(MEASURED.glob("h100_host_run?.json"))
    ]
    for night in range(runs):
        rows = []
        for number, repeat in enumerate(random.integers(len(repeated), size=entries)):
            entry = repeated[repeat][number % 130]
            first, *others = entry["tensors"]
            times = entry["autotune_metadata"]
            slower = {"min_time_ms": times["min_time_ms"] * 1.2} if number % 100 == 0 and night > 60 else {}
            grown = first | {"dim": [first["dim"][0] + 100 * (number // 130), *first["dim"][1:]]}
            rows.append(entry | {"tensors": [grown, *others], "autotune_metadata": times | slower})
        (folder / f"night{night}.json").write_text(json.dumps({"version": 2, "engine_overrides": rows}))
    paths = list(folder.iterdir())
    times = best_times(lambda: wb.series(folder).summary(), lambda: [wb.load(path).table().height for path in paths], 1)
    return Figure(f"a series of {runs} runs of {entries:,}", times[0], "loading them", times[1], at_most=2)


def main() -> None:
    print(*accuracy({"ours": ours, "asv": asv}, 30), sep="\n")
    with tempfile.TemporaryDirectory() as folder:
        print_figures([speed(Path(folder))])


if __name__ == "__main__":
    main()
