"""Speed and memory on large hipDNN configs."""

import itertools
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from deepdiff import DeepDiff
from pandas import json_normalize

import workbench as wb
from benchmarks.grown import grow
from benchmarks.harness import Figure, best_time, best_times, peak_memory_bytes, print_figures


def _read(path: Path) -> dict:
    with path.open() as file:
        return json.load(file)


def _against_other_tools(folder: Path) -> Iterator[Figure]:
    path = grow(folder / "20000.json", 20_000)
    ours, theirs = best_times(lambda: wb.load(path).table(), lambda: json_normalize(_read(path)["engine_overrides"]))
    yield Figure("load 20,000 to table()", ours, "json + json_normalize", theirs, at_least=3)

    old, new = grow(folder / "old.json", 1000), grow(folder / "new.json", 1000, retuned=True)
    ours, theirs = best_times(
        lambda: wb.diff(old, new).table(), lambda: DeepDiff(_read(old), _read(new), ignore_order=True)
    )
    yield Figure("load and diff two of 1,000", ours, "DeepDiff", theirs, at_least=50)

    config, root, names = wb.load(path), _read(path), (f"ENGINE_{n}" for n in itertools.count())
    ours, theirs = best_times(
        lambda: config.set_engine(10_000, next(names)).save(),
        lambda: (folder / "dump.json").write_text(json.dumps(root, indent=2, sort_keys=True)),
    )
    yield Figure("edit one of 20,000 and save", ours, "json.dumps + write", theirs, at_least=10)


def _works(folder: Path, count: int) -> dict[str, float]:
    """Each is timed on freshly loaded configs, since a document keeps what it has worked out."""
    old = grow(folder / f"old{count}.json", count, wildcards=True)
    new = grow(folder / f"new{count}.json", count, "h100_device_run2", wildcards=True, retuned=True)
    problems = wb.load(old).table()["problem"].str.replace("*", "7", literal=True).to_list()

    def timed(work: Callable[..., object], *paths: Path) -> float:
        def once() -> float:
            configs = [wb.load(path) for path in paths]
            return best_time(lambda: work(*configs), 1)

        return min(once() for _ in range(3))

    return {
        "load": timed(lambda: wb.load(old).table()),
        "check": timed(lambda config: config.check(), old),
        "diff": timed(lambda a, b: wb.diff(a, b).table(), old, new),
        "merge": timed(lambda a, b: wb.merge(a, b, policy="theirs").document, old, new),
        "resolve each": timed(lambda config: [config.resolve(text).rule_index for text in problems], old),
    }


def _scaling(folder: Path) -> Iterator[Figure]:
    small, large = _works(folder, 10_000), _works(folder, 100_000)
    for name in small:
        yield Figure(f"{name} at 100,000", large[name], "the same at 10,000", small[name], at_most=12)
    path = folder / "old100000.json"
    peak = peak_memory_bytes(f"import workbench; workbench.load({str(path)!r}).table()")
    yield Figure("peak memory to load 100,000", peak, "the file's size", path.stat().st_size, at_most=4, unit="bytes")


def _start_up() -> Figure:
    def command(*words: object) -> float:
        return best_time(lambda: subprocess.run(list(map(str, words)), check=True, capture_output=True), 5)

    ours = command(Path(sys.executable).with_name("workbench"), "--help")
    return Figure("workbench --help", ours, "import polars", command(sys.executable, "-c", "import polars"), at_most=1)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_figures(itertools.chain(_against_other_tools(Path(folder)), _scaling(Path(folder)), [_start_up()]))


if __name__ == "__main__":
    main()
