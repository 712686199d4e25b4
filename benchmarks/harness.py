"""Measuring, and printing a figure beside its baseline."""

import gc
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal


def best_time(work: Callable[[], object], repeats: int = 3) -> float:
    """The least of several wall times, in seconds: other load on the machine only ever adds."""
    times = []
    for _ in range(repeats):
        gc.collect()
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
        del result
    return min(times)


def best_times(ours: Callable[[], object], baseline: Callable[[], object], rounds: int = 5) -> tuple[float, float]:
    """Taken in turns, so that a slow spell of the machine does not fall on one side only."""
    turns = [(best_time(ours, 2), best_time(baseline, 1)) for _ in range(rounds)]
    return min(turn[0] for turn in turns), min(turn[1] for turn in turns)


def peak_memory_bytes(code: str) -> int:
    """The peak resident memory of a fresh interpreter that runs `code`, imports included. Linux only."""
    # VmHWM belongs to the new program; getrusage would inherit this process's peak.
    probe = "\nprint(next(line.split()[1] for line in open('/proc/self/status') if line.startswith('VmHWM')))"
    output = subprocess.run([sys.executable, "-c", code + probe], check=True, capture_output=True, text=True).stdout
    return int(output.split()[-1]) * 1024


@dataclass(frozen=True)
class Figure:
    """With `at_least`, the ratio is baseline over ours (a speed-up); with `at_most`, ours over baseline."""

    work: str
    ours: float
    baseline_name: str
    baseline: float
    at_least: float | None = None
    at_most: float | None = None
    unit: Literal["s", "bytes"] = "s"

    def line(self) -> str:
        if self.at_least is not None:
            ratio = self.baseline / self.ours
            verdict, met = f"{ratio:.1f}× as fast (target ≥ {self.at_least:g})", ratio >= self.at_least
        else:
            ratio = self.ours / self.baseline
            verdict, met = f"{ratio:.2f}× (target ≤ {self.at_most:g})", ratio <= (self.at_most or 0)
        amounts = f"{self._text(self.ours):>10}  vs {self._text(self.baseline):>10}  {self.baseline_name:<34}"
        return f"{self.work:<42}{amounts}{verdict}{'' if met else '  MISSED'}"

    def _text(self, amount: float) -> str:
        return f"{amount * 1000:,.0f} ms" if self.unit == "s" else f"{amount / 2**20:,.0f} MiB"


def print_figures(figures: Iterable[Figure]) -> None:
    for figure in figures:
        print(figure.line(), flush=True)
