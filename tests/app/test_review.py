"""From a branch's name to the one size that matters."""

import pytest
from playwright.sync_api import expect

import workbench as wb
from tests.actions.support import logic
from tests.support.repository import Repo
from workbench.actions.git.list_revisions import list_revisions
from workbench.cli import serving

SIZES = dict.fromkeys(range(16, 96, 16), (0, 1000.0))


def retuned(repo):
    repo.commit({"Logic/a.yaml": logic(SIZES), "Logic/b.yaml": logic({8: 0}, arch="gfx950")}, "Add the first sizes")
    repo.commit({"README.md": "hello"}, "Write a readme")
    repo.git("switch", "-qc", "retune")
    changed = {"Logic/a.yaml": logic(SIZES | {48: (1, 500.0)}), "Logic/b.yaml": logic({8: 0, 9: 0}, arch="gfx950")}
    repo.commit(changed, "Retune <b>one</b> size")
    repo.git("switch", "-q", "main")
    return repo


def test_only_changes_that_touch_tuning_files_are_offered(repo):
    retuned(repo).write({"README.md": "bye"})
    assert list_revisions(repo.folder)["subject"].to_list() == ["Retune <b>one</b> size", "Add the first sizes"]
    repo.write({"Logic/b.yaml": None})
    assert list_revisions(repo.folder)["change"][:2].to_list() == ["uncommitted", "main...retune"]


def test_a_range_of_commits_includes_the_first_that_was_chosen(repo):
    for largest in (16, 32, 48):
        repo.commit({"a.yaml": logic(dict.fromkeys(range(16, largest + 1, 16), 0))})
    app = wb.show()
    app._tabs.go_to("Commits")
    panel = app._tabs.views["Commits"]
    for rows, added in (([0, 1], 2), ([0, 1, 2], 3)):
        panel.table.select(rows)
        panel._on_pick()
        panel._start_review()
        assert app._state.review.table()["added"].sum() == added


def test_two_folders_open_on_their_files(repo):
    retuned(repo)
    for sources in (["main:Logic", "retune:Logic"], [wb.diff("Logic", "retune:Logic")]):
        state = wb.show(*sources)._state
        assert (state.showing, state.review.table().height, state.notice) == ("Review", 2, None)


def test_stepping_into_a_file_asks_before_it_drops_edits(repo):
    retuned(repo).write({"Logic/a.yaml": logic(SIZES | {16: 1})})
    app = wb.show(wb.review())
    panel = app._tabs.views["Review"]
    panel._open_row()
    app.document = edited = app.document.remove_size((32, 64, 1, 64))
    app._tabs.go_to("Review")
    panel._open_row()
    assert app.document is edited and "unsaved edit" in app._state.notice.text


def test_lab_and_app_open_on_a_review(repo):
    retuned(repo)
    assert b"wb.show(wb.review('main...retune'))" in serving.build_notebook([], "main...retune")
    with pytest.raises(wb.WorkbenchError, match="is no commit"):
        serving.build_notebook([], "main...nowhere")


@pytest.mark.browser
def test_from_a_branch_to_a_size_and_its_history(lab):
    retuned(Repo(lab.folder))
    lab.show()
    lab.click("Commits…")
    lab.rows("Changes to review").filter(has_text="main...retune").click()
    expect(lab.field("Revisions")).to_have_value("main...retune")
    lab.click("Review")
    lab.sees("The gate fails: 1 file got worse")
    expect(lab.rows("Files of the change").first).to_contain_text("a.yaml")
    expect(lab.rows("Inside the change").first).to_contain_text("48")
    lab.click("Open in Compare")
    lab.sees("perf 500")
    lab.segment("History")
    lab.sees("Retune <b>one</b> size")
    expect(lab.points()).to_have_count(2)
    lab.click("← Review")
    lab.rows("Files of the change").nth(1).dblclick()
    lab.sees("1 added, of 2 sizes")


def test_a_large_change_opens_on_the_groups_of_its_report(repo):
    repo.commit({"a.yaml": logic(dict.fromkeys(range(1, 31), 0))})
    repo.commit({"a.yaml": logic(dict.fromkeys(range(4, 31), 1))})
    review = wb.review("HEAD")
    app = wb.show(review)
    panel = app._tabs.views["Review"]
    assert (panel.by.value, review.groups()["rows", "status"].rows()) == ("Groups", [(3, "removed"), (27, "changed")])
    panel.groups.apply_setting("Select", [0])
    assert panel.rows._frame["change"].to_list() == ["removed"] * 3

    app = wb.show("HEAD~:a.yaml", "a.yaml")
    compare = app._tabs.views["Compare"]
    compare.rows.choose("Groups")
    compare.table.apply_setting("Select", [1])
    assert len(app.selection) == 27
