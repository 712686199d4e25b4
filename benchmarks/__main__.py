"""python -m benchmarks [NAME...]: every benchmark, or those named. Each runs in a process of its own."""

import subprocess
import sys

_ACCURACY = ("verdicts", "left_out")
_SPEED = (
    "start",
    "hipdnn",
    "scaling",
    "browser",
    "tensile",
    "miopen",
    "triton",
    "trace",
    "review",
    "workloads",
    "series",
)

for name in sys.argv[1:] or (*_ACCURACY, *_SPEED):
    print(f"\n== {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
