"""What a new format has on its first day."""

import json
from pathlib import Path

import pytest

import workbench as wb
from tests.formats import toy
from workbench.actions import registry
from workbench.cli import main

OLD = "#toy gfx942\n1 8 t32x32 1.0\n2 8 t32x32 2.0\n3 8 t32x32 3.0\n"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("old").write_text(OLD)
    Path("new").write_text("#toy gfx942\n1 8 t64x32 0.5\n2 8 t64x32 1.98\n4 8 t32x32 0\n")
    monkeypatch.setitem(registry.FORMATS, "toy", registry.Format(toy.Toy.recognise, lambda: toy.Toy))


def test_it_takes_under_40_lines():
    assert len(Path(toy.__file__).read_text().splitlines()) < 40


def test_it_loads_checks_and_diffs():
    assert "3 entries." in wb.load("old", kind="toy")._repr_html_()
    assert (main(["check", "old"]), main(["check", "new"])) == (0, 1)
    diff = wb.diff("old", "new")
    assert diff.table().select("M", "N", "change", "what_changed").rows() == [
        (1, 8, "changed", "tile_m 32 → 64"),
        (2, 8, "changed", "tile_m 32 → 64"),
        (4, 8, "added", "new: t32x32"),
        (3, 8, "removed", "was t32x32"),
    ]
    assert diff.gate() == ["1 entry lost.", "1 new error in new; M=4 N=8: Nothing runs in no time."]
    assert wb.plot(diff).data


def test_it_merges():
    assert [conflict.problem for conflict in wb.merge("old", "new").unsettled] == ["M=1 N=8", "M=2 N=8"]
    wb.merge("old", "new", policy="faster").document.save()
    assert Path("old").read_text() == OLD.replace("1 8 t32x32 1.0", "1 8 t64x32 0.5") + "4 8 t32x32 0\n"


def test_it_merges_with_a_base():
    base = wb.load("old")
    merged = wb.merge(base.remove_entry("M=1 N=8"), base.remove_entry("M=3 N=8"), base=base)
    assert merged.document.to_bytes() == b"#toy gfx942\n2 8 t32x32 2.0\n"


@pytest.mark.parametrize("base", [None, "old"])
def test_it_refuses_to_merge_across_gpus(base):
    Path("other").write_text("#toy gfx950\n9 8 t32x32 1.0\n")
    with pytest.raises(wb.WorkbenchError, match=r"gfx942.*gfx950"):
        wb.merge("new", "other", base=base, policy="theirs")


@pytest.mark.parametrize("question", ["M=2 N=8", "n=8  m=2"])
def test_it_looks_up(question):
    answer = wb.load("old").resolve(question)
    assert (answer.found, answer.kernel, answer.time_ms) == (True, "t32x32", 2.0)
    assert not wb.load("old").resolve("M=2 N=9").found


def test_it_removes_entries():
    wb.load("old").remove_entry("M=2 N=8").save()
    assert Path("old").read_text() == OLD.replace("2 8 t32x32 2.0\n", "")


@pytest.mark.parametrize("text", ["M=1 N=8 calls=3\nM=3 N=8\nM=9 N=9\n", "M,N,calls\n1,8,3\n3,8,1\n9,9,1\n"])
def test_it_takes_workloads(text):
    Path("asked").write_text(text)
    coverage = wb.load("old").coverage("asked").table()
    assert coverage.select("calls", "outcome").sort("calls", "outcome").rows() == [
        (1, "exact"),
        (1, "miss"),
        (3, "exact"),
    ]
    impact = wb.diff("old", "new", workload="asked").table()
    assert dict(impact.select("problem", "change").rows()).items() >= {("M=1 N=8", "changed"), ("M=3 N=8", "removed")}


@pytest.mark.parametrize("form", ["text", "markdown", "html", "csv", "json"])
def test_it_has_every_report(form):
    assert main(["show", "old", "--format", form, "-o", "shown"]) == 0
    assert main(["diff", "old", "new", "--gate", "--format", form, "-o", "compared"]) == 1
    compared = Path("compared").read_text()
    assert "t32x32" in Path("shown").read_text()
    assert "tile_m 32 → 64" in (json.loads(compared)["changes"][0]["what_changed"] if form == "json" else compared)


def test_it_has_the_shared_tabs():
    app = wb.show("old", "new")
    for title, rows in {"Entries": 3, "Compare": 4, "Merge": 2, "Findings": 1}.items():
        app._tabs.go_to(title)
        view = app._tabs.views[title]
        assert view.table._frame.height == rows
    assert app._state.notice is None
