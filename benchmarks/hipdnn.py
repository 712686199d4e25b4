"""Speed and memory on large hipDNN configs."""

import itertools
import json
import tempfile
from collections.abc import Iterator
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
    yield Figure("load 20,000 to table()", ours, "json + json_normalize", theirs, at_least=5)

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


def _batch_edit(folder: Path) -> Figure:
    path = grow(folder / "10000.json", 10_000)
    config = wb.load(path)
    ours, loading = best_times(lambda: config.set_engine(range(10_000), "OTHER").table(), lambda: wb.load(path).table())
    return Figure("change the engine of 10,000", ours, "loading the file", loading, at_most=3)


def _resolving(path: Path) -> float:
    problems = wb.load(path).table()["problem"].str.replace("*", "7", literal=True).to_list()

    def once(config: wb.Document) -> float:
        return best_time(lambda: [config.resolve(text).rule_index for text in problems], 1)

    return min(once(wb.load(path)) for _ in range(3))


def _at_scale(folder: Path) -> Iterator[Figure]:
    small, large = (grow(folder / f"wild{count}.json", count, wildcards=True) for count in (10_000, 100_000))
    yield Figure("resolve each of 100,000", _resolving(large), "the same at 10,000", _resolving(small), at_most=12)
    peak = peak_memory_bytes(f"import workbench; workbench.load({str(large)!r}).table()")
    yield Figure("peak memory to load 100,000", peak, "the file's size", large.stat().st_size, at_most=4, unit="bytes")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_figures(_against_other_tools(Path(folder)))
        print_figures([_batch_edit(Path(folder))])
        print_figures(_at_scale(Path(folder)))


if __name__ == "__main__":
    main()
