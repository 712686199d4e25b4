"""Unsaved edits outlive their window, and a save that meets a changed file can merge."""

import zipfile

import pytest
from playwright.sync_api import expect

import workbench as wb
from tests.actions.support import logic, size
from tests.support.configs import CONV, MATMUL, entry, text_of
from tests.support.repository import Repo
from workbench.actions.drafts import list_drafts


@pytest.fixture
def path(tmp_path):
    (tmp_path / "tuned.json").write_text(text_of(entry(CONV, "A")))
    return tmp_path / "tuned.json"


def editing(path, engine):
    app = wb.show(path)
    app.document = app.document.set_engine(0, engine)
    return app


def left_unsaved(path, engine):
    editing(path, engine).close()


def answer(app, label):
    app._headline._run_action(next(action for action in app._state.notice.actions if action.label == label))


def save(app):
    app._tabs.go_to("Save")
    app._tabs.views["Save"]._save()


def engines(document):
    return document.table()["engine"].to_list()


def test_a_draft_is_offered_restored_and_dropped_on_saving(path):
    left_unsaved(path, "B")
    assert list(path.parent.iterdir()) == [path]
    app = wb.show(path)
    assert engines(app.document) == ["A"]
    answer(app, "Restore them")
    assert engines(app.document) == ["B"] and len(list_drafts(path)) == 1
    save(app)
    assert engines(wb.load(path)) == ["B"] and list_drafts(path) == []


def test_the_offer_outlasts_an_edit_and_the_two_are_merged(path):
    path.write_text(text_of(entry(CONV, "A"), entry(MATMUL, "M")))
    left_unsaved(path, "B")
    app = wb.show(path)
    app.document = app.document.set_engine(1, "N")
    answer(app, "Restore them")
    assert engines(app.document) == ["B", "N"] and app._state.notice is None


def test_undoing_and_discarding_drop_it(path):
    editing(path, "B")._state.undo()
    assert list_drafts(path) == []
    left_unsaved(path, "B")
    answer(wb.show(path), "Discard them")
    assert wb.show(path)._state.notice is None


def test_two_windows_keep_a_draft_each(path):
    first, _ = editing(path, "B"), editing(path, "C")
    assert len(list_drafts(path)) == 2
    save(first)
    ((place, _),) = list_drafts(path)
    assert b'"C"' in zipfile.ZipFile(place).read("edited")


def test_a_draft_is_rebased_if_the_file_has_changed(path):
    left_unsaved(path, "B")
    path.write_text(text_of(entry(CONV, "A"), entry(MATMUL, "M")))
    app = wb.show(path)
    answer(app, "Restore them")
    save(app)
    assert engines(wb.load(path)) == ["B", "M"]


def test_a_draft_in_conflict_cannot_be_saved_over_the_file_unsettled(path):
    left_unsaved(path, "B")
    path.write_text(text_of(entry(CONV, "C")))
    app = wb.show(path)
    answer(app, "Restore them")
    assert app._state.showing == "Merge"
    save(app)
    assert engines(wb.load(path)) == ["C"] and "Settle 1 conflict first" in app._state.notice.text


@pytest.mark.parametrize(("about", "cause"), [('{"version": 2}', "newer workbench"), ("{", "damaged")])
def test_a_draft_that_cannot_be_read_is_told_and_kept(path, about, cause):
    left_unsaved(path, "B")
    ((place, _),) = list_drafts(path)
    with zipfile.ZipFile(place, "w") as file:
        file.writestr("about.json", about)
    with pytest.raises(wb.WorkbenchError, match=cause):
        answer(wb.show(path), "Restore them")
    assert place.exists()


def test_a_state_folder_that_cannot_be_written_is_told(path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(path))
    assert "No draft of your edits" in editing(path, "B")._state.notice.text


def test_merge_and_save(path):
    app = editing(path, "B")
    path.write_text(text_of(entry(CONV, "A"), entry(MATMUL, "M")))
    save(app)
    answer(app, "Merge and save")
    assert engines(wb.load(path)) == ["B", "M"] and not app._state.file.unsaved_count


@pytest.mark.browser
def test_a_git_conflict_is_settled_after_the_kernel_has_died(own_lab):
    lab = own_lab
    repo = Repo(lab.folder)
    repo.commit({"a.yaml": logic({16: (0, 100.0), 32: 0})})
    repo.git("switch", "-qc", "other")
    repo.commit({"a.yaml": logic({16: (2, 130.0), 32: 0, 64: 2})})
    repo.git("switch", "-q", "main")
    repo.commit({"a.yaml": logic({16: (1, 120.0), 32: 0})})
    repo.git("merge", "other", check=False)
    lab.show("a.yaml")
    expect(lab.rows("Conflicts")).to_have_count(1)
    expect(lab.app.locator(".wb-sides td")).to_contain_text(["perf 100", "perf 120", "perf 130"])
    lab.click("Take theirs")
    lab.sees("all settled")
    lab.click("Apply merge")
    lab.sees("Lines that change")
    lab.stop_kernels()
    lab.page.on("dialog", lambda dialog: dialog.accept())
    lab.show("a.yaml")
    lab.errors.clear()
    lab.click("Restore them")
    lab.save()
    lab.sees("run git add")
    assert set(
        wb.diff(repo / "a.yaml", wb.load(repo / "a.yaml").remove_size((64, 64, 1, 64))).changes()["problem"]
    ) == {size(64)}
    assert wb.load(repo / "a.yaml").table()["perf"][0] == 130
