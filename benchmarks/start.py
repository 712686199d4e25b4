"""How soon a command answers, as a commit hook runs it."""

import compileall
import subprocess
import sys
from pathlib import Path

from benchmarks.harness import Figure, best_times, print_figures
from tests.support.paths import ROOT, SAMPLES

_FILES = (
    "hipdnn/wildcards.json",
    "aiter/a8w8_blockscale_tuned_gemm_after.csv",
    "rocfft/gfx90a_after.dat",
    "rocsparse/after.json",
    "miopen/gfx90a68.ufdb.txt",
    "tensile/tunableop_after.csv",
    "tensile/logic_after.yaml",
)


def _figure(work: str, *words: object, at_most: float) -> Figure:
    command = [Path(sys.executable).with_name("workbench"), *map(str, words)]
    ours, baseline = best_times(
        lambda: subprocess.run(command, check=False, capture_output=True),
        lambda: subprocess.run([sys.executable, "-c", "import polars"], check=True),
        rounds=7,
    )
    return Figure(work, ours, "import polars", baseline, at_most=at_most)


if __name__ == "__main__":
    # As pip does on installing.
    compileall.compile_dir(ROOT / "workbench", quiet=1)
    print_figures([_figure("--help", "--help", at_most=1)])
    print_figures(_figure(f"check {Path(file).name[-34:]}", "check", SAMPLES / file, at_most=1.5) for file in _FILES)
