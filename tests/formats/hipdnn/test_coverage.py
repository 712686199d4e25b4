import polars as pl
import pytest

import workbench as wb
from tests.support.configs import CONV, MATMUL, config, entry
from tests.support.paths import SAMPLES


def test_hits_shared_keys_unused_entries_and_weighted_time():
    coverage = wb.load(SAMPLES / "hipdnn/wildcards.json").coverage(SAMPLES / "hipdnn/problems.txt")
    assert coverage.table()["hit"].to_list() == ["exact", "exact", "wildcard", "exact", "miss"]
    assert coverage.table().filter("shares_key")["name"].to_list() == ["conv, stride 1", "conv, stride 2"]
    assert coverage.table("unused")["index"].to_list() == [3, 4]
    assert coverage.total_ms == pytest.approx(5 * 0.012 + 12 * 0.064)


@pytest.mark.parametrize(
    "problems",
    [
        f"{CONV} calls=3\n\n{MATMUL}\n",
        f"      3 {CONV}\r\n      1 {MATMUL}\r\n",
        f"{CONV}\t3\n{MATMUL},1",
        f"Layers\nProblem ; Calls\n{CONV};3\n;\n{MATMUL};1\n",
        pl.DataFrame({"problem": [CONV, MATMUL], "calls": [3, None]}),
        [CONV, CONV, CONV, MATMUL],
    ],
)
def test_every_form_of_list(problems):
    assert config(entry(CONV, ms=2.0), entry(MATMUL, ms=1.0)).coverage(problems).total_ms == 7


def test_a_bad_line_is_named():
    with pytest.raises(wb.WorkbenchError, match="line 2"):
        config(entry(CONV)).coverage(f"{CONV}\nmatmul a=oops\n")
