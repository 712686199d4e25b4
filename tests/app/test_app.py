"""The widget without a browser: its state, and what it would send."""

import json

import pytest

import workbench as wb
from benchmarks.grown import grow
from tests.support.paths import MEASURED, SAMPLES
from tests.support.samples import PAIRS
from tests.support.tables import NAME, tuned, written
from workbench.app import opening
from workbench.app.view_cell import write_view_cell
from workbench.core.units import shorten_distinctly

RUN = MEASURED / "h100_device_run1.json"


FILES = [
    p
    for p in sorted(SAMPLES.glob("*/*"))
    if p.parent.name not in ("measured", "workloads")
    and p.name not in ("README.md", "problems.txt", "vllm_server.log")
    and p.suffix != ".py"
]


@pytest.mark.parametrize("path", [RUN, *FILES], ids=lambda path: f"{path.parent.name}/{path.name}")
def test_every_tab_of_every_sample_opens_and_follows_a_selection(path):
    app = wb.show(path, path, path)
    assert app._state.notice is None
    for title in app._tabs._tabs:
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
    for side in {"Charts", "Details", "Kernel", "Runs"}.intersection(value for value, *_ in view.side.chooser.options):
        view.side.chooser.choose(side)
        for row_id in app._state.diff.table().unique("change")["id"]:
            view._on_pick([row_id])
            view.select()
        assert app._state.notice is None and view.side.chooser.value == side


def list_tabs(app):
    return [title for title, *_ in app._tabs.strip.options]


def test_only_tabs_with_something_to_show_are_listed_and_the_others_are_under_more(tmp_path):
    app = wb.show(written(tmp_path / NAME, tuned({16: ("a", 1), 32: ("a", 2)})))
    assert list_tabs(app) == ["Entries", "Explore", "Look up"]
    assert {"Compare with", "Coverage", "Merge", "Findings"} <= {title for title, *_ in app._tabs.more.options}
    app._tabs.more.choose("Coverage")
    assert list_tabs(app)[-1] == "Coverage"
    app._tabs.go_to("Entries")
    app.document = app.document.set_kernel(0, splitK=1)
    assert list_tabs(app) == ["Entries", "Explore", "Look up", "Findings"]


def test_a_file_that_git_does_not_track_has_no_history(repo):
    repo.commit({"README.md": "hello"})
    app = wb.show(written(repo / NAME, tuned({16: ("a", 1)})))
    cards = app._tabs.views["Entries"].side.chooser
    app._tabs.go_to("History")
    assert "History" not in str(cards.options) and app._state.notice is None
    repo.commit({})
    app._look_again()
    app._tabs.go_to("Entries")
    assert "History" in str(cards.options)


def test_long_names_keep_what_tells_them_apart():
    names = [
        f"a8w8_blockscale_bpreshuffle_{model}_tuned_gemm_of_last_week.csv" for model in ("wren", "lark", "larkspur")
    ]
    short = shorten_distinctly(names, 25)
    assert max(map(len, short)) == 25 and ["wren" in short[0], "lark_" in short[1], "larks" in short[2]] == [True] * 3


@pytest.mark.parametrize("folder", ["aiter/configs", "tensile"])
def test_a_row_of_a_folder_opens_its_file_and_leads_back(samples, folder):
    root = samples / folder
    if folder == "tensile":
        (root := samples / "logic").mkdir()
        (samples / "tensile/logic_after.yaml").rename(root / "a.yaml")
    app = wb.show(root)
    row = app.document.table().row(-1, named=True)
    app.selection = [row["id"]]
    app._tabs.views[app._state.first_tab]._enter_file()
    assert app.document.path == root / row["file"] and not app.document.read_only
    if "problem" in row:
        assert app.document.table().filter(id=app.selection[0])["problem"].to_list() == [row["problem"]]
        app.document = app.document.remove_entry(app.selection)
        app.document.save()
    opening.return_to_folder(app._state)
    assert app.document.read_only and app._state.folder is None
    assert app.document.table().height == wb.load(root).table().height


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
    table = app._tabs.views["Entries"].table
    table._on_pick(0, "all", table.window["arrangement"])
    assert (len(app.selection), table.window["rows"]) == (5000, 5000)
    assert len(json.dumps(table.window)) < 40_000


def test_names_that_differ_at_both_ends_stay_apart():
    names = [
        f"{gpu}_a8w8_blockscale_tuned_gemm_{side}.csv" for gpu in ("gfx942", "gfx950") for side in ("before", "after")
    ]
    assert len(set(shorten_distinctly(names, 25))) == 4


@pytest.mark.parametrize("tab", ["Compare", "History"])
def test_the_cell_of_a_view_keeps_its_threshold_and_labels(tab):
    nights = [SAMPLES / f"nightly/night{n}.csv" for n in (1, 5, 9)]
    diff = wb.diff(nights[0], nights[2], threshold=0.3, labels=("old", "new"))
    app = wb.show(diff if tab == "Compare" else wb.series(nights, ["old", "mid", "new"], threshold=0.3))
    exec(write_view_cell(app._state, {}), names := {})
    state = names["app"]._state
    assert (state.threshold, state.showing, state.name_file(state.file)) == (0.3, tab, "new")


def test_a_built_librarys_own_problem_can_be_asked_anywhere():
    library = wb.load(SAMPLES / "tensile/library")
    problem = library.table("sizes")["problem"][0]
    assert library.coverage([problem]).table()["index"].to_list() == [library.resolve(problem).index]
    app = wb.show(library)
    app.go_to("Look up", {"Problem": problem})
    view = app._tabs.views["Look up"]
    assert view.answer(problem) and "batch=1" in view.write_question(
        library.table("sizes").row(0, named=True) | {"batch": None}
    )
