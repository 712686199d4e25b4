import json
import subprocess
import sys

import polars as pl
import pytest

import workbench as wb

BASE, REPEAT, CONTENDED, H200 = (
    f"measured/{name}.json" for name in ("h100_device_run1", "h100_device_run2", "h100_contended", "h200_device_run1")
)


@pytest.fixture
def run(run, samples, monkeypatch):
    monkeypatch.chdir(samples)
    return run


@pytest.mark.parametrize(
    ("words", "status", "expected"),
    [
        (["show", BASE], 0, "130 entries"),
        (["show", BASE, "--table", "engines"], 0, "CUDNN_ENG62"),
        (["check", BASE, REPEAT], 0, "No findings"),
        (["check", BASE, "hipdnn/mistakes.json"], 1, "trailing-comma"),
        (["resolve", "hipdnn/wildcards.json", "reduction in=9x64 reduction_mode=1"], 0, "Entry 4 matches"),
        (["resolve", "hipdnn/wildcards.json", "reduction", "in=9x63", "reduction_mode=ADD"], 0, "dim[1] is 64, not 63"),
        (["resolve", "hipdnn/wildcards.json", "--list", "hipdnn/problems.txt"], 0, "3 hit an exact entry"),
        (["diff", BASE, CONTENDED], 0, "slower overall"),
        (["diff", BASE, CONTENDED, "--gate"], 1, "Gate failed"),
        (["diff", BASE, H200, "--gate", "--labels", "H100", "H200"], 0, "H100 → H200"),
        (["diff", BASE, REPEAT, "--gate", "--threshold", "10%"], 0, "Gate passed"),
        (["diff", BASE, H200, "--before-repeat", REPEAT, "--format", "json"], 0, "over the repeats"),
        (["diff", BASE, H200, "--format", "markdown"], 0, "| CUDNN_ENG46 → CUDNN_ENG73 |"),
        (["merge", BASE, H200], 1, "3 conflicts, 3 not settled"),
    ],
)
def test_output_and_status(run, words, status, expected):
    code, out, err = run(*words)
    assert (code, err) == (status, "")
    assert expected in out


@pytest.mark.parametrize(
    "words",
    [
        ["show", "absent.json"],
        ["show", "measured"],
        ["show", BASE, "--table", "absent"],
        ["check", "measured/README.md"],
        ["resolve", BASE, "conv_fprop x"],
        ["resolve", BASE],
        ["diff", BASE, "hipdnn/autotune.log"],
        ["diff", BASE, H200, "--threshold", "5"],
        ["diff", BASE, H200, "-o", H200],
        ["merge", BASE, H200, "--policy", "ours", "-o", REPEAT],
        ["export", BASE, "-o", "absent/out.csv"],
        ["lab", "absent.json"],
    ],
)
def test_bad_input_is_one_plain_line_and_status_2(run, words):
    code, out, err = run(*words)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert err.startswith("workbench: ")


def test_json_has_every_row_and_the_gate(run):
    report = json.loads(run("diff", BASE, CONTENDED, "--gate", "--format", "json")[1])
    assert (len(report["changes"]), report["gate"]["passed"]) == (130, False)
    assert report["overall"]["geometric_mean"] == pytest.approx(1.103, abs=0.001)


def test_merge_writes_only_when_settled(run, samples):
    assert run("merge", BASE, H200, "-o", "merged.json")[0] == 1
    assert not (samples / "merged.json").exists()
    assert run("merge", BASE, H200, "--policy", "theirs", "-o", "merged.json")[0] == 0
    assert set(wb.diff("merged.json", H200).table()["change"]) == {"unchanged"}


def test_export(run):
    run("export", BASE, "-o", "one.csv")
    run("export", BASE, H200, "-o", "two.parquet")
    assert pl.read_csv("one.csv")["min_time_ms"].equals(wb.load(BASE).table()["min_time_ms"])
    assert pl.read_parquet("two.parquet").group_by("run").len()["len"].to_list() == [130, 130]


def test_help_has_an_example_and_loads_nothing_heavy():
    code = "import sys, workbench.cli as c\ntry: c.main(['diff', '--help'])\nfinally: print('polars' in sys.modules)"
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "example:\n  workbench diff" in output
    assert output.endswith("False\n")
