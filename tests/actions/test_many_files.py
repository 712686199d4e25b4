"""Scans, folder diffs and git revisions."""

import shutil
import subprocess

import pytest

import workbench as wb
from tests.support.configs import CONV, MATMUL, entry, text_of
from tests.support.paths import MEASURED
from workbench.core import parallel


def test_scan_takes_runs_in_natural_order_and_skips_their_timings(tmp_path):
    for number, (engine, ms) in {10: ("B", 4.0), 2: ("A", 2.0), 1: ("A", 1.0)}.items():
        (tmp_path / f"run{number}.json").write_text(text_of(entry(CONV, engine, ms), entry(MATMUL, "A", 1.0)))
    shutil.copy(MEASURED / "h100_contended.timings.parquet", tmp_path / "run1.timings.parquet")
    runs = wb.scan(tmp_path / "*").unique("run", keep="first", maintain_order=True)
    assert runs.select("run", "min_time_ms").rows() == [("run1.json", 1), ("run2.json", 2), ("run10.json", 4)]


def test_scan_on_all_cores_gives_the_same_frame_and_keeps_the_limits(monkeypatch):
    pattern = MEASURED / "h100_host_*.json"
    serial = wb.scan(pattern)
    monkeypatch.setattr(parallel, "_WORTH_WORKERS_BYTES", 0)
    assert wb.scan(pattern).equals(serial)
    monkeypatch.setattr(wb.limits, "max_file_bytes", 100)
    with pytest.raises(wb.WorkbenchError, match="over the limit of 100"):
        wb.scan(pattern)


def test_scan_refuses_nothing_and_mixed_kinds(tmp_path):
    with pytest.raises(wb.WorkbenchError, match="No file matches"):
        wb.scan(tmp_path / "*.json")
    with pytest.raises(wb.WorkbenchError, match="Scan one kind"):
        wb.scan([MEASURED / "h100_contended.json", MEASURED / "h100_contended.timings.parquet"])


def test_folders_are_compared_file_by_file(tmp_path):
    one = text_of(entry(CONV, "A"))
    sides = {
        "old": {"a/same": one, "retuned": one, "lost": one, "broken": one, "notes.md": "hello"},
        "new": {
            "a/same": one,
            "retuned": text_of(entry(CONV, "B")),
            "new": text_of(entry(MATMUL)),
            "broken": one[:99],
            "notes.md": "bye",
        },
    }
    for side, files in sides.items():
        (tmp_path / side / "a").mkdir(parents=True)
        for name, text in files.items():
            (tmp_path / side / name).write_text(text)
    diff = wb.diff(tmp_path / "old", tmp_path / "new")
    expected = {"a/same": "unchanged", "retuned": "changed", "lost": "removed", "new": "added", "broken": "changed"}
    assert dict(diff.table().select("file", "change").rows()) == expected
    rows = [("lost", "was A"), ("retuned", "A → B"), ("new", "new: MIOPEN_ENGINE")]
    assert diff.table("rows").select("file", "what_changed").rows() == rows
    assert [reason.partition(":")[0] for reason in diff.gate()] == ["lost", "broken"]


def test_a_revision_is_read_from_git(tmp_path, monkeypatch):
    path = tmp_path / "configs/tuned.json"
    path.parent.mkdir()
    path.write_text(text_of(entry(CONV, "A")))
    for command in ("init -q", "add .", "-c user.name=test -c user.email=test@example.invalid commit -qm first"):
        subprocess.run(["git", *command.split()], cwd=tmp_path, check=True)
    path.write_text(text_of(entry(CONV, "B")))
    monkeypatch.chdir(path.parent)
    for spec in ("HEAD:tuned.json", "HEAD:configs/tuned.json", f"HEAD:{path}"):
        assert wb.diff(spec, path).table()["what_changed"].to_list() == ["A → B"]
    with pytest.raises(wb.WorkbenchError, match="did not come from a file"):
        wb.load("HEAD:tuned.json").save()
    with pytest.raises(wb.WorkbenchError, match="nor such a revision"):
        wb.load("nowhere:tuned.json")
