"""Edits, diffs and merges."""

import bz2

import pytest

import workbench as wb
from tests.formats.miopen.support import AFTER, BACKWARD, DAMAGED, FORWARD, WEIGHTS, find_db, line, user_db
from workbench.core.edits import write_script

F, B, W = line(FORWARD, A="1.50", B=2, C=3), line(BACKWARD, True, A=1, B="2e0"), line(WEIGHTS, A=1)


def test_only_the_named_items_go_and_ids_stay():
    db = find_db(F.replace("\n", "\r\n"), "\n", B, W[:-1])
    edited = db.remove_candidate([FORWARD, BACKWARD], ["B", "A"])
    kept = line(FORWARD, A="1.50", C=3).replace("\n", "\r\n"), "\n", line(BACKWARD, True, B="2e0"), W[:-1]
    assert edited.to_bytes().decode() == "".join(kept)
    for name, columns in (("entries", ["id", "problem"]), ("candidates", ["id", "problem", "engine"])):
        assert set(edited.table(name)[columns].rows()) <= set(db.table(name)[columns].rows())


def test_an_entry_takes_its_repeats_with_it():
    db = find_db(W, F, line(WEIGHTS, Hidden=1), line(BACKWARD, A=0))
    for edited in (db.remove_entry(WEIGHTS), db.remove_candidate(WEIGHTS, "A")):
        assert edited.to_bytes().decode() == F + line(BACKWARD, A=0)
        assert [figure.value for figure in edited.remove_entry(FORWARD).summary().figures] == ["1", "1", "1"]
        assert {finding.where for finding in edited.check()} == {f"line 2: {BACKWARD}"}


def test_a_compressed_file_stays_so_and_its_edits_replay(tmp_path):
    path = tmp_path / "gfx90a68.HIP.fdb.txt.bz2"
    path.write_bytes(bz2.compress((F + B + W).encode()))
    edited, cell = wb.load(path).remove_entry([WEIGHTS]).repick(banned="A").remove_candidate(FORWARD, ["B"]), {}
    exec(write_script(edited), cell)
    assert bz2.decompress(cell["doc"].save().read_bytes()).decode() == line(FORWARD, C=3) + line(
        BACKWARD, True, B="2e0"
    )


def test_repair_keeps_what_was_usable():
    db = wb.load(DAMAGED)
    again = user_db(db.repair().to_bytes())
    assert again.check() == [] and again.repair() is again
    assert again.table("candidates").drop("id").equals(db.table("candidates").drop("id"))


def test_a_diff_is_of_winners_and_ignores_the_form_of_a_line():
    diff = wb.diff(find_db(F, B, W), find_db(line(BACKWARD, B=2, A=1), line(FORWARD, B=3, A=0.0, Z=-1)))
    assert diff.table().select("change", "ratio").rows() == [("unchanged", 1), ("unchanged", None), ("removed", None)]
    assert wb.diff(find_db(F), find_db(line(FORWARD, B=3))).table()["what_changed"].to_list() == ["A → B"]
    assert diff.gate() == ["1 entry lost.", "1 timed entry with the same kernel now has no time."]


def test_a_user_db_loses_nothing_and_shows_what_it_hides():
    system = find_db(F, B, W)
    user = user_db(line(FORWARD, C=6, A=9), line(BACKWARD, A=5))
    for diff in (wb.diff(system, user), wb.diff(user, system)):
        hidden = diff.table("hidden").select("problem", "user_winner", "system_winner", "slowdown", "retimed_ms")
        assert hidden.rows() == [(FORWARD, "C", "A", 4, 9)]
        assert diff.table().height == 2 and "1 hides a faster one" in diff.summary().sentence
    assert wb.diff(system, user_db(F)).gate() == []
    assert wb.diff(user, user_db(F)).gate()[0] == "1 entry lost."


def test_a_merge_moves_whole_lines():
    theirs = find_db(W.replace("\n", "\r\n"), line(BACKWARD, A=0.9), line(FORWARD, Z=0.5), "junk\n")
    merge = wb.merge(find_db(F, B[:-1]), theirs, policy="faster")
    assert merge.document.to_bytes().decode() == line(FORWARD, Z=0.5) + B + W
    assert "1 line that MIOpen does not use" in merge.notes[0] and "same winner" in merge.notes[-1]


def test_a_merged_line_is_not_hidden_by_a_broken_one():
    merged = wb.merge(find_db(F, f"{WEIGHTS}=A:0."), find_db(W)).document
    assert merged.to_bytes().decode() == F + W


def test_dbs_of_two_gpus_are_compared_under_a_warning_and_not_merged():
    other = find_db(AFTER.read_text(), name="gfx942130.HIP.fdb.txt")
    assert "different GPUs" in wb.diff(AFTER, other).summary().warnings[0]
    with pytest.raises(wb.WorkbenchError, match="do not hold"):
        wb.merge(AFTER, other)
