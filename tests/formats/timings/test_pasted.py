"""Timings in a code fence, and hipDNN's robust time."""

import json

import pytest

import workbench as wb
from tests.support.configs import codes, parsed
from tests.support.paths import SAMPLES

CSV = "problem,engine_name,time_ms\nconv,Alpha,0.125\nconv,Beta,0.25\n"
TEXTS = {
    "table": CSV,
    "dnn-benchmarking CSV": "graph_name,engine_name,kernel_median_ms\nconv,Alpha,0.125\n",
    "dnn-benchmarking JSON": json.dumps({"kernel_timings": [0.5, 0.25]}, indent=1) + "\n",
    **{name: (SAMPLES / name).read_text() for name in ("hipdnn/autotune.log", "tensile/bench.log")},
    "rocFFT": (SAMPLES / "rocfft/64_sp_ip_complex.csv").read_text(),
}


@pytest.mark.parametrize(
    "form", ["```csv\n{}```\n", "~~~\n{}~~~", "Here, as asked:\n\n```\n{}```\nThanks!\n", "{}```\n"]
)
@pytest.mark.parametrize("name", TEXTS)
def test_a_fence_changes_nothing(name, form):
    plain, fenced = parsed(TEXTS[name]), parsed(form.format(TEXTS[name]))
    assert fenced.table().equals(plain.table()) and codes(fenced) == codes(plain)


def test_lines_keep_their_numbers_and_none_is_lost_unsaid():
    with pytest.raises(wb.WorkbenchError, match="line 4"):
        parsed(f"```\n{CSV.replace('0.25', 'slow')}```\n")
    (finding,) = parsed(f"```\n{CSV}```\nconv,Gamma,0.01\n").check()
    assert (finding.code, finding.where) == ("unread-line", "line 6")


def test_a_row_of_totals_is_no_graph():
    with pytest.raises(wb.WorkbenchError, match="line 3: this row names no engine"):
        parsed(TEXTS["dnn-benchmarking CSV"] + "Total,,0.125\n")


def result(name, least, robust):
    times = {"min_time_ms": least, "avg_time_ms": 0.3, "stddev_ms": 0.0, "robust_time_ms": robust}
    return {"engine_name": name, "succeeded": True, **times}


def test_the_robust_time_is_kept_and_its_winner_is_named():
    timings = wb.load([result("STEADY", 0.12, 0.125), result("LUCKY", 0.1, 0.19), result("UNTIMED", 0.2, 0.0)])
    for read in (timings, parsed(timings.to_bytes())):
        ranked = read.table("candidates").select("engine_name", "robust_time_ms").rows()
        assert ranked == [("LUCKY", 0.19), ("STEADY", 0.125), ("UNTIMED", None)]
        assert "robust_time_ms, which puts STEADY first" in read.summary().notes[0]
    assert wb.load([result("A", 0.1, 0.1), result("B", 0.2, 0.2)]).summary().notes == ()
