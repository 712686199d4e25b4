"""python -m benchmarks [NAME...]: every benchmark, or those named. Each runs in a process of its own."""

import subprocess
import sys

for name in sys.argv[1:] or ("verdicts", "hipdnn", "browser", "tensile", "miopen", "review", "workloads", "series"):
    print(f"\n== {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
