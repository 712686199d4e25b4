"""What a command writes replaces no tuning file, and counts all that there is."""

import os
import subprocess
import sys

import pytest

from tests.support.paths import FAULTS, ROOT, SAMPLES
from tests.support.tables import NAME, tuned, written
from workbench.cli import main

TABLE, FOLDED = SAMPLES / "aiter/a8w8_blockscale_tuned_gemm_after.csv", FAULTS / "aiter-misses-not-folded"
WRITERS = {
    "report": ("diff", TABLE, TABLE, "--format", "json", "-o"),
    "table": ("show", TABLE, "--format", "csv", "-o"),
    "export": ("export", TABLE, "-o"),
    "shapes": ("resolve", FOLDED / NAME, "--list", FOLDED / "serve.log", "--missing"),
    "gemms": (
        "resolve",
        SAMPLES / "tensile/tunableop_after.csv",
        "--list",
        SAMPLES / "workloads/training.log",
        "--missing",
    ),
}


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("text", [tuned({1: ("k", 1)}), f"<<<<<<< ours\n{tuned({})}=======\n>>>>>>> theirs\n"])
def test_a_tuning_file_is_replaced_only_when_asked(writer, text, tmp_path, capsys):
    target = written(tmp_path / "out.csv", text)
    command = [*map(str, WRITERS[writer]), str(target)]
    assert main(command) == 2 and "--overwrite" in capsys.readouterr().err and target.read_text() == text
    assert main([*command, "--overwrite"]) == 0
    # An earlier output, even of another run, needs no such leave.
    target.write_text("".join(target.read_text().splitlines(keepends=True)[:-1]))
    assert main(command) == 0


def test_padded_sizes_are_offered_and_answer_every_miss(tmp_path, capsys):
    command = [*map(str, WRITERS["shapes"]), str(tmp_path / "untuned.csv")]
    assert main(command) == 0 and "8 padded sizes would answer them all" in capsys.readouterr().err
    assert main([*command, "--padded"]) == 0
    sizes = [int(line.split(",")[0]) for line in (tmp_path / "untuned.csv").read_text().splitlines()[1:]]
    assert sorted(sizes) == list(range(144, 257, 16))


def test_every_finding_is_counted_and_exported(capsys):
    table = str(FAULTS / "findings-undercounted" / NAME)
    assert main(["check", table]) == 1 and "1 error, 120 warnings." in capsys.readouterr().out
    assert main(["check", table, "--format", "csv"]) == 1 and len(capsys.readouterr().out.splitlines()) == 122


def test_an_empty_file_gets_its_error_alone(caplog):
    assert main(["check", str(FAULTS / "empty-file-noise/configs")]) == 1
    assert caplog.text == ""


def test_runs_that_a_shell_sorted_are_taken_in_their_order(capsys):
    assert main(["series", *sorted(map(str, (SAMPLES / "nightly").glob("*.csv")))]) == 0
    assert capsys.readouterr().out.startswith("night1.csv → night30.csv")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_one_message():
    command = f"'{sys.executable}' -m workbench show '{TABLE}' > /dev/full"
    done = subprocess.run(
        command, shell=True, capture_output=True, text=True, env=os.environ | {"PYTHONPATH": str(ROOT)}
    )
    assert done.returncode == 2 and done.stderr.count("\n") == 1 and "No space left" in done.stderr
