"""The screen says what the current document and the current files say."""

import zipfile

import polars as pl
import pytest

import workbench as wb
from tests.support.paths import SAMPLES
from tests.support.tables import NAME, miss, tuned, written
from workbench.actions import drafts
from workbench.actions.folder_listing import list_folder
from workbench.app import opening
from workbench.core.source import Source
from workbench.plots import theme
from workbench.views.open_file import OpenFile

START = {16 * n: ("old", 10.0 * n) for n in range(1, 5)}


def test_a_save_from_a_cell_shows(tmp_path):
    app = wb.show(written(tmp_path / NAME, tuned(START)))
    app.document = app.document.remove_entry(0)
    assert app._shell.unsaved
    app.document.save()
    assert not app._shell.unsaved and drafts.list_drafts(tmp_path / NAME) == []


@pytest.mark.parametrize("of_folders", [False, True])
def test_a_review_follows_the_files(repo, tmp_path, of_folders):
    repo.commit({NAME: tuned(START)})
    repo.write({NAME: tuned(START | {999: ("new", 1)})})
    old = written(tmp_path / "old" / NAME, tuned(START)).parent
    app = wb.show(wb.diff(old, repo.folder) if of_folders else wb.review())
    panel, first = app._tabs.views["Review"], app._state.review
    app._look_again()
    assert "The gate passes" in panel._answer.value and app._state.review is first
    wb.load(repo / NAME).remove_entry(0).save()
    app._look_again()
    assert "The gate fails" in panel._answer.value


def test_a_history_follows_the_repository(repo):
    repo.commit({NAME: tuned(START)})
    state = wb.show(repo / NAME)._state
    assert state.history is state.history
    repo.commit({NAME: tuned(START | {16: ("new", 9)})}, "Retune")
    assert state.has_new_commits and state.history.table()["subject"][0] == "Retune"


def test_a_moved_row_opens_beside_what_it_was(repo):
    model = f"model_configs/wren_{NAME}"
    repo.commit({NAME: tuned(START)})
    repo.commit(
        {NAME: tuned({m: row for m, row in START.items() if m != 16}), model: tuned({16: ("new", 9), 5: ("k", 1)})}
    )
    app = wb.show(wb.review("HEAD"))
    app._tabs.views["Review"]._open_row()
    rows = app._state.diff.table()
    assert rows.select("M", "change").rows() == [(16, "changed"), (5, "added")] and app.selection == [rows["id"][0]]
    assert wb.diff(*app._state.review.load_sides_as_reviewed(NAME)).changes().is_empty()


@pytest.mark.parametrize("last", ["c", "a"])
def test_history_names_the_change_that_a_commit_made(repo, last):
    for kernel, us in (("a", 10), ("a", 10.01), ("a", 10.02), ("b", 10.1), (last, 20)):
        repo.commit({NAME: tuned(START | {16: (kernel, us)})})
    assert wb.history(NAME).table("events")["what_changed"].to_list() == [f"b → {last}"]


def test_a_merge_that_took_theirs_is_the_top_row(repo):
    repo.commit({NAME: tuned(START)})
    repo.git("switch", "-qc", "other")
    repo.commit({NAME: tuned(START | {16: ("theirs", 9), 32: ("only_theirs", 9)})})
    repo.git("switch", "-q", "main")
    repo.commit({NAME: tuned(START | {16: ("ours", 8), 64: ("only_ours", 9)})})
    repo.git("merge", "other", check=False)
    repo.commit({NAME: tuned(START | {16: ("theirs", 9), 32: ("only_theirs", 9), 64: ("only_ours", 9)})}, "Merge")
    rows = wb.history(NAME).table().filter(subject="Merge")
    assert rows["what_changed"].to_list() == ["ours → theirs"]


def test_a_workload_goes_with_its_file_and_hides_no_row_that_is_asked_for(tmp_path):
    app = wb.show(written(tmp_path / NAME, tuned(START)), workload=miss(16))
    app._state.show_row(3)
    assert app._state.workload is None and app.selection == [3]
    app._state.notice.actions[0].run()
    assert app._state.table().height == 1
    opening.replace_files(app._state, [OpenFile(wb.load(SAMPLES / "miopen/gfx90a68.ufdb.txt"))])
    assert app._state.table().height == 7


def test_a_file_is_the_same_workload_by_upload_and_by_path(tmp_path):
    path = written(tmp_path / "other" / NAME, tuned(START))
    document = wb.load(path)
    by_path, uploaded = (document.coverage(log).table() for log in (path, Source(NAME, path.read_bytes())))
    assert by_path.equals(uploaded) and by_path["outcome"].to_list() == ["exact"] * 4


@pytest.mark.parametrize("how", ["folder", "pattern", "sorted as text"])
def test_runs_open_in_their_order(how):
    nights = SAMPLES / "nightly"
    sources = {"folder": [nights], "pattern": [nights / "night*.csv"], "sorted as text": sorted(nights.glob("*.csv"))}
    names = [f"night{n}.csv" for n in range(1, 31)]
    series = wb.show(*sources[how])._state.series
    assert series.labels == names and series.gate() == wb.series(nights).gate()
    assert list_folder(nights)[1]["name"].to_list()[:30] == names


def test_the_worst_of_a_series_are_the_slowest():
    runs = [SAMPLES / f"measured/h100_host_run{n}.json" for n in (1, 2, 3)]
    series = wb.series(runs)
    last = series.table("times").group_by("problem").agg(rise=pl.last("time_ms") / pl.first("level_ms"))
    rest = series.table("problems").join(series.table(), on="problem", how="anti", maintain_order="left")
    assert rest.join(last, on="problem", maintain_order="left")["rise"].round(9).is_sorted(descending=True)


@pytest.mark.parametrize("chart", ["Ratio", "Difference", "Largest changes"])
def test_a_chart_of_part_of_a_diff_has_its_regressions(chart, tmp_path):
    sizes = range(1, 2 * theme.MAX_POINTS)
    before = dict.fromkeys(sizes, ("old", 100))
    after = {m: ("new", 130 if m < 4 else 10) for m in sizes}
    diff = wb.diff(*(written(tmp_path / n / NAME, tuned(rows)) for n, rows in (("a", before), ("b", after))))
    drawn = {row[0] for trace in wb.plot(diff, chart).data if trace.customdata for row in trace.customdata}
    assert drawn >= {0, 1, 2}


def test_rows_are_a_mask_an_expression_or_ids_that_exist():
    db = wb.load(SAMPLES / "miopen/gfx90a68_after.fdb.txt")
    wanted = pl.col("direction") == "B"
    expected = wb.plot(db, "Wins", rows=db.table().filter(wanted)).to_json()
    mask = db.table()["direction"] == "B"
    assert {wb.plot(db, "Wins", rows=rows).to_json() for rows in (wanted, mask, mask.to_list(), mask.to_numpy())} == {
        expected
    }
    for rows in (mask[:3], [0, 99999], pl.col("none")):
        with pytest.raises(wb.WorkbenchError):
            wb.plot(db, "Wins", rows=rows)
    with pytest.raises(wb.WorkbenchError, match="99999"):
        wb.show(db).selection = [99999]


def test_a_draft_keeps_to_the_limit_on_decompressing(tmp_path, monkeypatch):
    document, place = wb.load(written(tmp_path / NAME, tuned(START))), tmp_path / "draft.zip"
    with zipfile.ZipFile(place, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("edited", b" " * 5000)
    monkeypatch.setattr(wb.limits, "max_decompressed_bytes", 1000)
    with pytest.raises(wb.WorkbenchError, match="decompressed size"):
        drafts.read(place, document)


def test_a_file_that_changed_on_disk_is_told_once(tmp_path):
    app = wb.show(written(tmp_path / NAME, tuned(START)))
    app._look_again()
    assert app._state.notice is None
    wb.load(tmp_path / NAME).remove_entry(0).save()
    app._look_again()
    (reload,) = app._state.notice.actions
    app._state.tell(None)
    app._look_again()
    assert app._state.notice is None
    reload.run()
    assert app.document.table().height == 3
