"""Profiler traces of 60 and 600 MB to their tables, against `json.load` and the size of the file."""

import gzip
import json
import re
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import workbench as wb
from benchmarks.harness import Figure, best_times, peak_memory_bytes, print_figures

_MEASURED = Path(__file__).parents[1] / "sample_configs/traces/llama.pt.trace.json.gz"
_COUNTED = re.compile(r'("ts": |"correlation": )(\d+)')


def grow_trace(path: Path, megabytes: int) -> None:
    """Write the measured events again and again, each time later and with launches of their own."""
    start, rest = gzip.decompress(_MEASURED.read_bytes()).decode().split('"traceEvents": [')
    events, _, ending = rest.rpartition("]")
    pieces = _COUNTED.split(events)
    numbers = list(map(int, pieces[2::3]))
    with path.open("w") as file:
        file.write(f'{start}"traceEvents": [')
        for copy in range(round(megabytes * 1e6 / len(events))):
            pieces[2::3] = (str(number + copy * 10_000_000) for number in numbers)
            file.write("," * bool(copy) + "".join(pieces))
        file.write(f"]{ending}")


def _load_table(path: Path) -> object:
    return wb.load(path).table()


def _load_json(path: Path) -> object:
    with path.open() as file:
        return json.load(file)


def measure() -> Iterator[Figure]:
    for megabytes in (60, 600):
        with tempfile.TemporaryDirectory() as folder:
            grow_trace(path := Path(folder, "grown.pt.trace.json"), megabytes)
            ours, baseline = best_times(partial(_load_table, path), partial(_load_json, path), rounds=2)
            yield Figure(f"a trace of {megabytes} MB to its table", ours, "json.load", baseline, at_most=1)
            peak = peak_memory_bytes(f"import workbench as wb; wb.load({str(path)!r}).table()")
            yield Figure("peak memory for that", peak, "the file", path.stat().st_size, at_most=2, unit="bytes")


if __name__ == "__main__":
    print_figures(measure())
