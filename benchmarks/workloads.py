"""Logs and coverage: `python -m benchmarks.workloads [--library FOLDER --arch GPU]`. The logs are invented."""

import argparse
import os
import random
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import msgpack

import workbench as wb
from benchmarks.harness import Figure, best_time, best_times, peak_memory_bytes, print_figures
from tests.support.logs import hipblaslt, text
from workbench.core.parallel import pause_collector

_LOG_BYTES = 10**9


def gemms(amount: int, kinds: list[tuple[str, str]]) -> list[str]:
    draw = random.Random(0)
    sizes = (
        (draw.randrange(1, 16384), 8 * draw.randrange(1, 2048), 64 * draw.randrange(1, 256)) for _ in range(amount)
    )
    return [hipblaslt(*size, *draw.choice(kinds)) for size in sizes]


def log_figures(path: Path, name: str, prefix: str) -> Iterator[Figure]:
    draw, lines = random.Random(0), gemms(500, [("TN", "bf16_r")])
    with path.open("w") as file:
        while (written := file.tell()) < _LOG_BYTES:
            file.writelines(
                f"{prefix.format(written + n)}{line}\n" for n, line in enumerate(draw.choices(lines, k=9999))
            )

    def counted() -> None:
        environment = os.environ | {"LC_ALL": "C"}
        subprocess.run(
            ["sh", "-c", 'sort "$0" | uniq -c', path], env=environment, stdout=subprocess.DEVNULL, check=True
        )

    yield Figure(
        f"1 GB, {name}", best_time(lambda: wb.workload(path)), "sort | uniq -c", best_time(counted, 2), at_least=2
    )
    peak = peak_memory_bytes(f"import workbench as wb; assert wb.workload({str(path)!r}).table().height == 500")
    yield Figure("its peak memory, imports included", peak, "the limit", 400 << 20, at_most=1, unit="bytes")


def coverage_figure(folder: Path, arch: str | None) -> Figure:
    work = wb.workload(
        text(*gemms(10_000, [(ab, dtype) for ab in ("TN", "NN", "NT") for dtype in ("f16_r", "bf16_r")]))
    )
    library = wb.load(folder, arch=arch)
    library.coverage(work).table()
    shards = [library.store.files[name].path for name in library.loaded_shards]
    ours, baseline = best_times(
        lambda: wb.load(folder, arch=arch).coverage(work).table(),
        pause_collector()(lambda: [bool(msgpack.unpackb(path.read_bytes(), strict_map_key=False)) for path in shards]),
        rounds=3,
    )
    read = f"msgpack on its {sum(path.stat().st_size for path in shards) / 1e6:.1f} MB of shards"
    return Figure("10,000 GEMMs in a built library", ours, read, baseline, at_most=3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--library", type=Path, metavar="FOLDER", help="an installed library, with .dat shards")
    parser.add_argument("--arch")
    parser.add_argument("--no-logs", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name, prefix in (
            () if arguments.no_logs else (("500 distinct lines", ""), ("each line time-stamped", "[{}] "))
        ):
            print_figures(log_figures(Path(scratch, "run.log"), name, prefix))
        print_figures([coverage_figure(arguments.library, arguments.arch)] if arguments.library else [])


if __name__ == "__main__":
    main()
