"""What a new format has on its first day."""

import json
from pathlib import Path

import pytest

import workbench as wb
from tests.formats import toy
from workbench.actions import registry
from workbench.cli import main


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("old").write_text("#toy\na k1 1.0\nb k1 2.0\nc k1 3.0\n")
    Path("new").write_text("#toy\na k2 0.5\nb k2 1.98\nd k1 0\n")
    parts = (f"{toy.__name__}:{name}" for name in ("ToyFormat", "recognises", "read"))
    monkeypatch.setitem(registry.KINDS, "toy", registry.Kind(*parts))


def test_it_takes_under_100_lines():
    assert len(Path(toy.__file__).read_text().splitlines()) < 100


def test_it_loads_checks_and_diffs():
    assert "3 toys." in wb.load("old", kind="toy")._repr_html_()
    assert (main(["check", "old"]), main(["check", "new"])) == (0, 1)
    diff = wb.diff("old", "new")
    changes = {"a": "changed", "b": "changed", "c": "removed", "d": "added"}
    assert dict(diff.table().select("problem", "change").rows()) == changes
    assert diff.gate() == ["1 entry lost.", "1 new error in new; d: Nothing runs in no time."]
    assert wb.plot(diff).data


def test_it_merges():
    assert [conflict.problem for conflict in wb.merge("old", "new").unsettled] == ["a", "b"]
    wb.merge("old", "new", policy="faster").document.save()
    assert Path("old").read_text() == "#toy\na k2 0.5\nb k1 2.0\nc k1 3.0\nd k1 0\n"


@pytest.mark.parametrize("form", ["text", "markdown", "html", "csv", "json"])
def test_it_has_every_report(form):
    assert main(["show", "old", "--format", form, "-o", "shown"]) == 0
    assert main(["diff", "old", "new", "--gate", "--format", form, "-o", "compared"]) == 1
    compared = Path("compared").read_text()
    assert "k1" in Path("shown").read_text()
    assert "k1 → k2" in (json.loads(compared)["changes"][0]["what_changed"] if form == "json" else compared)


def test_it_has_the_shared_tabs():
    app = wb.show("old", "new")
    for title, rows in {"Entries": 3, "Compare": 4, "Merge": 2, "Findings": 1}.items():
        app._tabs.go_to(title)
        view = app._tabs.views[title]
        assert (view._pane("entries")[0] if title == "Entries" else view.table)._frame.height == rows
    assert app._state.notice is None
