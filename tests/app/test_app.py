"""The widget without a browser: its state, and what it would send."""

import json

import polars as pl
import pytest

import workbench as wb
from benchmarks.grown import grow
from tests.support.paths import MEASURED, SAMPLES
from tests.support.samples import PAIRS
from workbench.views.parts.query import parse_filter

RUN = MEASURED / "h100_device_run1.json"


FILES = [
    p
    for p in sorted(SAMPLES.glob("*/*"))
    if p.parent.name not in ("measured", "workloads") and p.name not in ("README.md", "problems.txt")
]


@pytest.mark.parametrize("path", [RUN, *FILES], ids=lambda path: f"{path.parent.name}/{path.name}")
def test_every_tab_of_every_sample_opens_and_follows_a_selection(path):
    app = wb.show(path, path, path)
    assert app._state.notice is None
    for title, _ in app._tabs.strip.options:
        app._tabs.go_to(title)
        for count in (1, 2, 0):
            app.selection = app.document.table()["id"].head(count)
        assert app._state.notice is None
    assert {"Compare", "Findings"} <= set(app._tabs.views)


@pytest.mark.parametrize("kind", PAIRS)
@pytest.mark.parametrize("order", [1, -1], ids=["forwards", "backwards"])
def test_every_pane_beside_a_diff_shows_each_kind_of_change(kind, order):
    app = wb.show(*(SAMPLES / name for name in PAIRS[kind][::order]))
    app._tabs.go_to("Compare")
    view = app._tabs.views["Compare"]
    for side in {"Charts", "Details", "Runs"}.intersection(value for value, *_ in view.side.options):
        view.side.choose(side)
        for row_id in app._state.diff.table().unique("change")["id"]:
            view._on_pick([row_id])
            view.select()
        assert app._state.notice is None and view.side.value == side


def test_a_tab_is_built_when_first_opened():
    assert list(wb.show(RUN)._tabs.views) == ["Entries"]


def test_a_cell_can_edit_and_the_widget_can_undo_it():
    app = wb.show(RUN)
    original = app.document
    app.document = original.set_engine(0, "A")
    assert app._state.file.unsaved_count == 1
    app._state.undo()
    assert app.document is original


def test_an_error_shows_in_the_widget():
    app = wb.show("absent.json")
    assert (app.document, list(app._tabs.views)) == (None, ["Open"])
    assert "no such file" in app._state.notice.text


def test_a_diff_brings_its_settings():
    state = wb.show(wb.diff([RUN, RUN], RUN, threshold=0.2, labels=("old", "new")))._state
    assert (state.threshold, state.diff.labels, len(state.baseline.repeats)) == (0.2, ("old", "new"), 1)


def test_the_page_gets_a_window_and_never_the_table(tmp_path):
    app = wb.show(grow(tmp_path / "large.json", 5000))
    table, _ = app._tabs.views["Entries"]._get_pane("entries")
    table._on_pick(0, "all", table.window["arrangement"])
    assert (len(app.selection), table.window["rows"]) == (5000, 5000)
    assert len(json.dumps(table.window)) < 40_000


@pytest.mark.parametrize(
    ("query", "expected"),
    [("CONV", [0, 1]), ("conv -x=8", [1]), ("min_time>1.5", [1, 2]), ("op=matmul", [2]), ("(", []), ("ok=no", [1])],
)
def test_the_filter(query, expected):
    frame = pl.DataFrame(
        {"op": ["conv x=8", "conv x=9", "matmul"], "min_time_ms": [1, 2, 3], "ok": [True, False, None]}
    )
    assert (
        frame.with_row_index().filter(parse_filter(query, frame.with_row_index().schema, ["op"]))["index"].to_list()
        == expected
    )
