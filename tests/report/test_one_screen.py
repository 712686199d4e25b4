"""A review concludes: the outcome first, each change once, and one screen however large the commit."""

import json
import os
import pty
import random
import re
import subprocess
import sys

import pytest

import workbench as wb
from tests.actions.support import logic
from tests.support.paths import FAULTS, SAMPLES
from tests.support.samples import PAIRS
from tests.support.tables import NAME, tuned, written
from workbench.actions.folders.file_changes import FileProblems
from workbench.cli import main
from workbench.core.display import Excerpt
from workbench.report.layout import wrap_text, write_table

SIZES = range(1, 301)


def write_pair(folder, before, after):
    return [written(folder / side / NAME, tuned(rows)) for side, rows in (("old", before), ("new", after))]


def unfold(text):
    return " ".join(text.split())


def test_a_change_that_rows_share_is_said_once(tmp_path, run):
    pair = write_pair(tmp_path, {m: ("a", m) for m in SIZES}, {m: ("b", m) for m in SIZES})
    status, text, _ = run("diff", *pair, "--gate")
    assert (status, text.count("a → b")) == (0, 1)
    assert text.index("Gate passed.") < text.index("300 changed, not timed again: a → b")
    assert "M=1–300 N=64 K=64; 1.00 µs to 300 µs" in text
    everything = run("diff", *pair, "--all")[1]
    assert set(SIZES) <= set(map(int, re.findall(r"M=(\d+) ", everything)))
    (group,) = json.loads(run("diff", *pair, "--format", "json")[1])["groups"]
    assert (group["rows"], len(group["row_ids"])) == (300, 300)


def test_groups_come_worst_first_and_hold_every_changed_row_once(tmp_path):
    before = {m: ("a", 100 + m % 7 / 10) for m in SIZES}
    after = {m: ("a", 100 + m % 5 / 10) for m in SIZES if m != 9} | dict.fromkeys(range(20, 60), ("quick", 50))
    after |= (
        dict.fromkeys(range(100, 110), ("slow", 140)) | dict.fromkeys((1, 2, 3), ("slowest", 900)) | {999: ("new", 1)}
    )
    diff = wb.diff(*write_pair(tmp_path, before, after))
    assert diff.groups()["rows", "status", "what_changed"].rows() == [
        (3, "slower", "a → slowest"),
        (10, "slower", "a → slow"),
        (1, "removed", "was a; now, a padded size answers (a)"),
        (40, "faster", "a → quick"),
        (1, "added", "before, no entry answered"),
    ]
    assert sorted(diff.groups()["row_ids"].explode()) == sorted(diff.changes()["id"])


@pytest.mark.parametrize("columns", [60, 80, 120, 200])
def test_any_commit_fits_a_screen(repo, run, monkeypatch, columns):
    rng = random.Random(0)

    def invent(file):
        sizes = (m + 1000 * file for m in SIZES if rng.random() < 0.9)
        return tuned({m: (f"kernel_{'long_' * 30}{rng.randrange(40)}", rng.choice([0, 5, 9, 50])) for m in sizes})

    for _ in range(2):
        repo.commit({f"configs/model_configs/model{n}_{NAME}": invent(n) for n in range(6)}, "Retune " * 40)
    monkeypatch.setenv("COLUMNS", str(columns))
    for command in (("review", "HEAD", "--gate"), ("check", "configs")):
        lines = run(*command)[1].splitlines()
        assert len(lines) <= 42 and max(map(len, lines)) <= columns
        assert "--all" in unfold(" ".join(lines[-2:]))
    markdown = run("review", "HEAD", "--gate", "--format", "markdown")[1]
    assert markdown.split("\n\n")[1].startswith("**Gate failed")
    assert len(markdown) < 10_000 and markdown.partition("<details>")[0].count("\n") <= 45


@pytest.mark.parametrize("kind", PAIRS)
def test_every_format_has_groups_that_fit(kind, run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    pair = [SAMPLES / name for name in PAIRS[kind]]
    diff, lines = wb.diff(*pair), run("diff", *pair, "--gate")[1].splitlines()
    assert diff.groups()["rows"].sum() == diff.changes().height > 0
    assert len(lines) <= 42 and max(map(len, lines)) <= 80
    assert all(group.heading[:20] in unfold(" ".join(lines)) for group in diff.change_groups)


def test_rows_lose_what_they_share_and_keep_what_tells_them_apart(run):
    text = run("diff", *(FAULTS / f"truncated-key/{side}/tuned_fmoe.csv" for side in ("before", "after")))[1]
    assert len(set(re.findall(r"^  model_dim=\d+ expert=\d+ topk=\d+ ", text, re.MULTILINE))) == 4
    assert text.count("token=64") == 1


def test_unused_rows_are_a_count_and_those_of_other_gpus_are_none(run):
    command = ("resolve", FAULTS / "coverage-noise" / NAME, "--list", FAULTS / "coverage-noise/shapes.txt")
    short, whole = (run(*command, "--arch", "gfx942", *more)[1] for more in ((), ("--all",)))
    assert "unused (4)" in short and short.count("M=") == 1
    assert whole.count("\n  gfx942") == 4 and "gfx950" not in whole


def test_an_added_size_says_what_it_ran_before_even_from_another_file(repo, run):
    grid, exact = (f"gfx90a/{rule}/gpu_Cijk_Alik_Bljk_HHS.yaml" for rule in ("GridBased", "Equality"))
    family = {f"configs/{NAME}": tuned({128: ("padded_kernel", 9)}), grid: logic({64: 1}, rule="GridBased")}
    repo.commit(family)
    repo.commit(
        {f"configs/model_configs/mine_{NAME}": tuned({100: ("own", 5)}), exact: logic({32: 0}, rule="Equality")}
    )
    told = set(wb.review("HEAD").groups()["what_changed"])
    assert "before, a padded size answered (padded_kernel)" in told
    assert any(words.startswith("before, a nearby size answered (#0, tile") for words in told)
    repo.commit({grid: "- {MinimumRequiredVersion: 4.33.0}\n- [unclosed"})
    repo.commit({exact: logic({32: 0, 48: 0}, rule="Equality")})
    assert "what ran before is not known" in unfold(run("review", "HEAD")[1])


def test_old_findings_are_a_count(repo, run):
    repo.commit({NAME: tuned(dict.fromkeys(SIZES, ("a", 0)) | {999: ("a", 5)})})
    repo.commit({NAME: tuned(dict.fromkeys(SIZES, ("a", 0)) | {999: ("b", 4)})})
    assert "300 old findings" in (text := run("review", "HEAD")[1]) and "no-time" not in text
    assert run("review", "HEAD", "--all")[1].count("It has no time") == 300


def test_colour_is_for_a_terminal_only(tmp_path):
    pair = write_pair(tmp_path, {1: ("a", 1), 2: ("a", 1)}, {1: ("a", 1)})
    command = [sys.executable, "-m", "workbench", "diff", *pair, "--gate"]

    def read_terminal(**variables):
        reader, terminal = pty.openpty()
        subprocess.run(command, stdout=terminal, env=os.environ | {"TERM": "xterm", "NO_COLOR": ""} | variables)
        os.close(terminal)
        with os.fdopen(reader, "rb", buffering=0) as screen:
            return screen.read(1 << 16)

    assert b"\x1b[1;31m! Gate failed" in read_terminal()
    for plain in (read_terminal(NO_COLOR="1"), subprocess.run(command, capture_output=True).stdout):
        assert b"Gate failed" in plain and b"\x1b" not in plain


def test_many_renamed_files_are_paired_without_holding_each_against_all(tmp_path, monkeypatch):
    compared, measure = [], FileProblems.measure_overlap
    monkeypatch.setattr(FileProblems, "measure_overlap", lambda *sides: compared.append(1) or measure(*sides))
    order = random.Random(0).sample(range(40), 40)
    for old, new in enumerate(order):
        text = logic({old * 10 + size: 0 for size in range(1, 4)})
        written(tmp_path / f"old/a{old}.yaml", text), written(tmp_path / f"new/b{new}.yaml", text)
    files = wb.diff(tmp_path / "old", tmp_path / "new").table()
    assert dict(files["before_file", "file"].rows()) == {
        f"a{old}.yaml": f"b{new}.yaml" for old, new in enumerate(order)
    }
    assert len(compared) <= 8 * 40


def test_a_table_that_is_too_wide_loses_nothing():
    cells = ["p" * 30, "kernel " * 9, "12.5", "some words " * 12]
    lines = write_table(Excerpt(["problem", "kernel", "time", "reason"], [False, False, True, False], [cells], 0), 50)
    assert max(map(len, lines)) <= 50
    assert all(unfold(cell) in unfold(" ".join(lines)) for cell in cells)
    assert wrap_text("word " * 99, 40, most_lines=2)[1].endswith("…")


def test_the_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert re.fullmatch(r"workbench \d+\.\d+\S*\n", capsys.readouterr().out)
