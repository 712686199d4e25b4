"""Tensile's speed figures: `python -m benchmarks.tensile [--library FOLDER] [--logic FILE]`.

Without arguments the input is invented, in the shape of real files: about 30 MB of shards and 4 MB of logic.
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

import msgpack
import polars as pl
import yaml

import workbench as wb
from benchmarks.harness import Figure, best_time, peak_memory_bytes, print_figures
from tests.formats.tensile import support as invented
from workbench.core.errors import ArchNeeded

_MEMORY_BYTES = 500 << 20


def all_solutions(folder: str) -> pl.DataFrame:
    """Of every GPU in the folder."""
    return pl.concat(wb.load(folder, arch=arch).table("solutions") for arch in _archs(folder))


def library_figures(folder: Path) -> Iterator[Figure]:
    files = sorted(folder.rglob("TensileLibrary_*.dat"))
    if not files:
        raise SystemExit(f"{folder} has no .dat shards for the baseline to decode.")
    solutions = all_solutions(str(folder))
    print(f"{len(files):,} files, {sum(f.stat().st_size for f in files) / 1e6:,.0f} MB, {solutions.height:,} solutions")

    def decode_all() -> None:
        # Each file is dropped once decoded, which is kinder to the baseline than keeping them.
        for file in files:
            msgpack.unpackb(file.read_bytes(), strict_map_key=False)

    ours = best_time(lambda: all_solutions(str(folder)))
    yield Figure(
        "solutions table of a whole library", ours, "msgpack, decoding it", best_time(decode_all, 2), at_least=25
    )
    peak = peak_memory_bytes(f"from benchmarks.tensile import all_solutions\nall_solutions({str(folder)!r})")
    yield Figure("peak memory for that table", peak, "the limit", _MEMORY_BYTES, at_most=1, unit="bytes")

    arch = _archs(str(folder))[-1]
    index = wb.load(folder, arch=arch).table("solutions")["index"][-1]
    library = wb.load(folder, arch=arch)
    library.solution(index)
    seconds = best_time(lambda: wb.load(folder, arch=arch).solution(index))
    print(f"open and answer one solution(index): {seconds * 1000:,.0f} ms, reading {len(library.loaded_shards)} shard")


def logic_figure(file: Path) -> Figure:
    def to_tables() -> list[pl.DataFrame]:
        logic = wb.load(file)
        return [logic.table(name) for name in logic.table_names]

    baseline = best_time(lambda: yaml.load(file.read_bytes(), yaml.CSafeLoader), 2)
    work = f"{file.stat().st_size / 1e6:.1f} MB of logic to tables"
    return Figure(work, best_time(to_tables, 5), "PyYAML's C loader", baseline, at_least=10)


def _archs(folder: str) -> Sequence[str | None]:
    try:
        wb.load(folder)
    except ArchNeeded as several:
        return several.archs
    return [None]


def _invent_library(folder: Path) -> Path:
    """As in hipBLASLt, a solution has about 35 predicates, 70 settings, two long names and 44 rows."""
    tests = [*invented.problem_type(), *(invented.predicate(f"StrideCheck{n}", [n, 1]) for n in range(28))]
    settings = {f"setting{n}": n for n in range(70)}
    keys = [(m, n, 1, k) for m, n, k in product(range(64, 2624, 64), range(64, 2624, 64), (256, 512, 1024, 4096))]
    shards = {}
    for number in range(50):
        first, name = number * 150, "_SETTING16" * 50
        records = [invented.solution(first + n, invented.KERNELS[n % 10], *tests) for n in range(150)]
        records = [record | {"name": name, "kernelName": name, "problemType": settings} for record in records]
        grid = invented.table("GridBased", [(key, first + n % 150) for n, key in enumerate(keys)])
        shards[f"TensileLibrary_{number}"] = ("TN", invented.problem_type(Sparse=number), invented.shard(records, grid))
    return invented.write_library(folder, shards)


def invent_logic(file: Path) -> Path:
    """As in a large real file: 520 solutions of 280 parameters, a third of which vary."""

    def parameters(index: int) -> dict[str, object]:
        return {f"Parameter{n}Invented": (index % (n + 2), False, 16)[n % 3] for n in range(270)}

    solutions = [invented.logic_solution(n, invented.KERNELS[n % 10], **parameters(n)) for n in range(520)]
    file.write_text(invented.logic_text([((64 + n, 64, 1, 1024), n % 520) for n in range(1200)], solutions))
    return file


def main(argv: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--library", type=Path, metavar="FOLDER", help="an installed library, with .dat shards")
    parser.add_argument("--logic", type=Path, metavar="FILE", help="a logic file")
    arguments = parser.parse_args(argv)
    with tempfile.TemporaryDirectory() as scratch:
        print_figures([logic_figure(arguments.logic or invent_logic(Path(scratch, "logic.yaml")))])
        print_figures(library_figures(arguments.library or _invent_library(Path(scratch, "library"))))


if __name__ == "__main__":
    main(sys.argv[1:])
