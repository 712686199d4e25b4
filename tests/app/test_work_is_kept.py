"""No click, in any order, loses anyone's work unasked."""

import json

import pytest

import workbench as wb
from tests.app.test_drafts import answer, editing, engines, save
from tests.support.configs import CONV, MATMUL, entry, text_of
from tests.support.paths import MEASURED, ROOT
from tests.support.tables import NAME, tuned
from workbench.actions.drafts import list_drafts
from workbench.app import opening
from workbench.cli import main
from workbench.views.open_file import OpenFile

START = dict.fromkeys((1, 2, 3, 4, 5, 6, 7), ("old", 10))


@pytest.fixture
def path(tmp_path):
    (tmp_path / "tuned.json").write_text(text_of(entry(CONV, "A", 1.0)))
    return tmp_path / "tuned.json"


def diverged(repo):
    repo.commit({NAME: tuned(START)}, "Start")
    repo.git("switch", "-qc", "retune")
    repo.commit({NAME: tuned(START | {1: ("theirs", 8), 9: ("new", 5)})}, "Retune small sizes")
    repo.git("switch", "-q", "main")
    repo.commit({NAME: tuned(START | {1: ("ours", 9)})}, "Try another tile")
    return repo / NAME


def kernels(path):
    return dict(wb.load(path).table().select("M", "winner").rows())


def settle(app, side):
    app._tabs.views["Merge"]._settle(side)


def test_saving_a_conflict_saves_its_merge_or_nothing(repo):
    path = diverged(repo)
    repo.git("merge", "retune", check=False)
    marked, app = path.read_text(), wb.show(path)
    save(app)
    assert path.read_text() == marked and app._state.showing == "Merge"
    settle(app, "ours")
    save(app)
    assert (kernels(path)[1], kernels(path)[9]) == ("ours", "new") and "git add" in app._state.notice.text


@pytest.mark.parametrize("with_driver", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_an_edit_by_hand_beside_a_marker_is_kept(repo, with_driver, monkeypatch):
    path = diverged(repo)
    if with_driver:
        monkeypatch.setenv("PYTHONPATH", str(ROOT))
        main(["git-setup"])
    repo.git("merge", "retune", check=False)
    path.write_text(path.read_text().replace("4,64,64,ck,0,0,10,old", "4,64,64,ck,0,0,7,by_hand"))
    app = wb.show(path)
    settle(app, "theirs")
    save(app)
    assert {m: kernels(path)[m] for m in (1, 4, 9)} == {1: "theirs", 4: "by_hand", 9: "new"}


@pytest.mark.parametrize("command", [("merge", "retune"), ("rebase", "main", "retune"), ("cherry-pick", "retune")])
def test_the_sides_are_named_by_branch_and_subject(repo, command):
    path = diverged(repo)
    repo.git(*command, check=False)
    pending = wb.show(path)._state.file.pending
    assert (pending.ours_name, pending.theirs_name) == ("main: Try another tile", "retune: Retune small sizes")


def test_conflicts_settled_by_hand_are_not_dropped_unasked(repo, path):
    conflicted = diverged(repo)
    repo.git("merge", "retune", check=False)
    app = wb.show(conflicted)
    settle(app, "theirs")
    opening.replace_files(app._state, [OpenFile(wb.load(path))])
    assert "1 conflict settled by hand" in app._state.notice.text and app._shell.unsaved


def test_a_merge_of_many_files_is_offered_a_name_of_its_own(samples):
    app = wb.show(*sorted((samples / "fleet").glob("*.csv")))
    app._tabs.go_to("Merge")
    app._tabs.views["Merge"]._choose_policy("faster")
    app._tabs.views["Merge"]._finish()
    save(app)
    assert app.document.name == "results7-merged.csv"
    app._tabs.go_to("Merge")
    assert "The result is saved" in app._tabs.views["Merge"]._instead.value


def test_their_new_measurement_of_an_edited_entry_is_a_conflict(path):
    edited = wb.load(path).set_engine(0, "B")
    path.write_text(text_of(entry(CONV, "A", 1.01)))
    assert len(edited.rebase().unsettled) == 1


def test_their_workspace_and_their_second_rule_survive_my_edit(path):
    edited, theirs = wb.load(path).reorder_tensors(0, [1, 0]), entry(CONV, "A", 1.0)
    theirs["autotune_metadata"]["workspace_size"] = 4096
    path.write_text(text_of(theirs, entry(CONV, "C")))
    first, second = json.loads(edited.rebase().document.to_bytes())["engine_overrides"]
    assert first["tensors"] == theirs["tensors"][::-1] and first["autotune_metadata"]["workspace_size"] == 4096
    assert second["engine_name"] == "C"


def test_undo_after_merge_and_save_takes_back_my_edit_alone(path):
    app = editing(path, "B")
    path.write_text(text_of(entry(CONV, "A", 1.0), entry(MATMUL, "M")))
    save(app)
    answer(app, "Merge and save")
    app._state.undo()
    app._state.undo()
    assert app._state.file.unsaved_count == 1
    save(app)
    assert engines(wb.load(path)) == ["A", "M"]


def test_the_draft_of_an_open_window_is_left_alone(path):
    first, second = editing(path, "B"), wb.show(path)
    assert second._state.notice.actions == () and len(list_drafts(path)) == 1
    first.close()
    second._look_again()
    answer(second, "Restore them")
    assert engines(second.document) == ["B"]


def test_a_copy_from_a_cell_does_not_move_the_widget_but_save_as_does(path):
    app = editing(path, "B")
    app.document.save(path.with_name("backup.json"))
    assert app.document.path == path and app._state.file.unsaved_count == 1
    app._tabs.go_to("Save")
    app._tabs.views["Save"].target.value = "moved.json"
    app._tabs.views["Save"]._save()
    assert app.document.save() == path.with_name("moved.json")


def test_undo_in_the_preview_leads_back_to_the_conflicts(repo):
    path = diverged(repo)
    repo.git("merge", "retune", check=False)
    app = wb.show(path)
    settle(app, "ours")
    app._tabs.views["Merge"]._finish()
    app._state.undo()
    assert app._state.showing == "Merge" and app._state.file.waiting


@pytest.mark.parametrize("deleter", ["main", "retune"])
def test_a_file_that_one_side_deleted_says_that_it_is_in_conflict(repo, deleter):
    repo.commit({NAME: tuned(START), "README.md": "hello"})
    repo.git("branch", "retune")
    for branch in ("retune", "main"):
        repo.git("switch", "-q", branch)
        repo.commit({NAME: None if branch == deleter else tuned(START | {1: ("new", 8)})}, "Work")
    repo.git("merge", "retune", check=False)
    assert f"“{deleter}: Work” deleted it" in wb.show(repo / NAME)._state.notice.text


def test_settling_a_conflict_keeps_the_filter_and_moves_on_within_it():
    app = wb.show(*(MEASURED / f"h100_host_run{n}.json" for n in (1, 2)))
    app._tabs.go_to("Merge")
    table = app._tabs.views["Merge"].table
    table._on_filter("wgrad")
    table.select_first()
    first = table.selection
    settle(app, "theirs")
    assert table.window["query"] == "wgrad" and table.selection not in ([], first)
