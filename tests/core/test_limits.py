import subprocess
import sys
import zlib

import polars as pl
import pytest

import workbench as wb
from tests.support.paths import SAMPLES

CAPPED = """
import resource, sys
import workbench as wb
load = wb.load
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
# The cap counts address space that threads reserve and never use, so the real peak is checked as well.
resource.setrlimit(resource.RLIMIT_DATA, (4 << 30, 4 << 30))
for path in sys.argv[1:]:
    try:
        load(path).table()
    except wb.WorkbenchError as error:
        print(error)
peak = next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM"))
print(int(peak) // 1024)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_input_past_a_limit_is_refused_in_little_time_and_memory(tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(64 << 30)
    (tmp_path / "deep.json").write_text('{"engine_overrides": ' + "[" * 5_000_000)
    pl.select(engine_name=pl.repeat(True, 40_000_000), time_ms=pl.lit(True)).write_parquet(tmp_path / "rows.parquet")
    packer, zeros = zlib.compressobj(1), bytes(1 << 20)
    stream = [packer.compress(b"\x82\xa9solutions\xc6\xff\xff\xff\xff"), *(packer.compress(zeros) for _ in range(1100))]
    (tmp_path / "bomb.dat.zlib").write_bytes(b"".join(stream) + packer.flush())
    files = sorted(tmp_path.iterdir())

    result = subprocess.run(
        [sys.executable, "-c", CAPPED, *files], capture_output=True, text=True, timeout=300, check=True
    )
    *messages, peak_mib = result.stdout.splitlines()
    assert ["over the limit" in message and "wb.limits" in message for message in messages] == [True] * len(files)
    assert int(peak_mib) < 900


def test_a_limit_is_adjustable(monkeypatch):
    path = SAMPLES / "hipdnn/wildcards.json"
    monkeypatch.setattr(wb.limits, "max_file_bytes", path.stat().st_size - 1)
    with pytest.raises(wb.WorkbenchError, match="WORKBENCH_MAX_FILE_BYTES"):
        wb.load(path)
    monkeypatch.setattr(wb.limits, "max_file_bytes", path.stat().st_size)
    assert wb.load(path).kind == "hipdnn"
