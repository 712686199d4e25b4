"""git merges and diffs tuning files by itself."""

import bz2

import pytest

import workbench as wb
from tests.actions.support import logic, size
from tests.support.paths import FAULTS, ROOT
from tests.support.tables import NAME, tuned
from workbench.actions.git.driver import merge_for_git, write_stable_text
from workbench.cli import main
from workbench.cli.git_merge import read_favoured_side

FILE = "Logic/gfx 942/a.yaml"


@pytest.fixture
def branches(repo, monkeypatch):
    """Each branch adds a solution, so both have SolutionIndex 1."""
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    repo.commit(
        {FILE: logic({16: 0}), "Logic/gfx 942/other.yaml": "a: 1\nb: 2\nc: 3\n", "polars.py": "raise SystemExit(9)"}
    )
    assert main(["git-setup"]) == 0
    repo.git("switch", "-qc", "other")
    repo.commit({FILE: logic({16: 0, 48: 2})}, "Theirs")
    repo.git("switch", "-q", "main")
    repo.commit({FILE: logic({16: 0, 32: 1})}, "Ours")
    return repo


@pytest.mark.slow
def test_two_branches_that_add_a_solution_merge_cleanly(branches):
    branches.git("merge", "--no-edit", "other")
    assert (branches / FILE).read_text() == logic({16: 0, 32: 1, 48: 2})
    assert branches.git("diff", "--no-textconv", "--numstat", "HEAD~").split("\t")[1] == "0"
    added = [line for line in branches.git("diff", "HEAD~").splitlines()[4:] if line[0] in "+-"]
    assert len(added) == 1 and added[0].startswith(f"+{size(48)}: MacroTile0")


@pytest.mark.slow
@pytest.mark.parametrize("command", ["rebase", "cherry-pick"])
def test_rebase_and_cherry_pick_settle_it_too(branches, command):
    branches.git(command, "other")
    assert set(wb.diff(FILE, wb.load(f"HEAD:{FILE}")).table()["problem"]) == set(map(size, (16, 32, 48)))
    assert wb.load(FILE).check() == []


@pytest.mark.slow
def test_a_true_conflict_stops_git_and_opens_on_its_merge(branches):
    branches.commit({FILE: logic({16: 0, 32: 1, 48: 3})})
    done = branches.git("merge", "other", check=False)
    assert done.returncode == 1 and size(48) in done.stderr and f"workbench app '{FILE}'" in done.stderr
    assert main(["check", FILE]) == 2
    app = wb.show(FILE)
    view = app._tabs.views[app._state.showing]
    view._settle("theirs")
    view._finish()
    app._tabs.views["Save"]._save()
    assert set(wb.diff(FILE, "other:" + FILE).changes()["problem"]) == {size(32)}
    assert wb.show(FILE)._state.file.pending is None


def test_setup_twice_changes_nothing_and_undo_removes_it(repo, capsys):
    repo.commit({FILE: logic({16: 0}), "docs/other.yaml": "a: 1\n"})
    repo.write({".git/info/attributes": "*.png binary\n"})

    def stored():
        return [(repo / name).read_text() for name in (".git/config", ".git/info/attributes")]

    start = stored()
    assert main(["git-setup"]) == 0 and "merge.workbench.driver" in capsys.readouterr().out
    assert repo.git("check-attr", "merge", FILE, "docs/other.yaml").split()[3::3] == ["workbench", "unspecified"]
    once = stored()
    assert main(["git-setup"]) == 0 and "Nothing to change" in capsys.readouterr().out and stored() == once
    assert main(["git-setup", "*.csv"]) == main(["git-setup", "--undo"]) == 0
    assert stored() == start and repo.git("status", "--porcelain") == ""


def test_other_files_get_gits_ordinary_merge():
    assert merge_for_git("x.yaml", b"a\nb\nc\n", b"A\nb\nc\n", b"a\nb\nC\n")[:2] == (b"A\nb\nC\n", True)
    cut = logic({16: 0})[:300].encode()
    assert b"<<<<<<<" in merge_for_git("x.yaml", b"a\n", cut, b"b\n").stored
    assert write_stable_text("x.yaml", cut) == cut


def test_a_clean_merge_of_lines_keeps_their_comments():
    base, ours = logic({16: 0}), logic({16: 0, 32: 0})
    assert merge_for_git("x.yaml", *(text.encode() for text in (base, ours, f"# Theirs.\n{base}")))[:2] == (
        f"# Theirs.\n{ours}".encode(),
        True,
    )


def test_a_file_that_both_added_and_a_compressed_one():
    ours, theirs = (bz2.compress(logic(sizes).encode()) for sizes in ({16: 0}, {32: 1}))
    result = merge_for_git("x.yaml.bz2", b"", ours, theirs)
    assert result.is_clean and bz2.decompress(result.stored).decode() == logic({16: 0, 32: 1})


def test_renumbering_is_no_difference_in_the_text():
    one, other = (write_stable_text("x", logic({16: 0, 32: 1}, reverse=reverse).encode()) for reverse in (False, True))
    assert one == other != write_stable_text("x", logic({16: 0, 32: 2}).encode())


def driven(case):
    name = next((FAULTS / case / "base").iterdir()).name
    return merge_for_git(name, *((FAULTS / case / side / name).read_bytes() for side in ("base", "ours", "theirs")))


def test_a_setting_in_a_new_column_outlives_a_repeat_of_the_old_time():
    assert driven("setting-zeroed")[:2] == ((FAULTS / "setting-zeroed/ours" / NAME).read_bytes(), True)


@pytest.mark.parametrize(("case", "difference"), [("edit-lost", "errRatio"), ("stale-index", "HIPBLASLT_VERSION")])
def test_what_cannot_be_kept_together_is_a_conflict(case, difference):
    (conflict,) = driven(case).conflicts
    assert difference in conflict.difference


def test_a_base_with_conflicts_of_its_own_is_never_merged_by_lines():
    one, two, ours, theirs = (
        (FAULTS / f"git-two-bases/{n}.csv").read_bytes() for n in ("base1", "base2", "ours", "theirs")
    )
    result = merge_for_git(NAME, merge_for_git(NAME, b"", one, two).stored, ours, theirs)
    assert not result.is_clean and "M=48" in result.conflicts[0].problem


def test_a_row_loses_no_cell_to_a_column_that_the_other_side_dropped():
    base, theirs = tuned({1: ("k", 1)}), tuned({1: ("k", 1), 2: ("k", 1)}).replace("2,64,64,ck,0,0", "2,64,64,ck,0,4")
    ours = base.replace("splitK,", "").replace("ck,0,0", "ck,0")
    assert "splitK" in merge_for_git(NAME, *(text.encode() for text in (base, ours, theirs))).conflicts[0].difference


def test_comments_of_both_sides_are_kept_or_are_a_conflict():
    base, ours, theirs = logic({16: 0}), f"# Ours.\n{logic({16: 0, 32: 1})}", f"# Theirs.\n{logic({16: 0, 48: 2})}"
    assert (
        b"# Theirs." in merge_for_git("x.yaml", base.encode(), ours.partition("\n")[2].encode(), theirs.encode()).stored
    )
    (conflict,) = merge_for_git("x.yaml", *(text.encode() for text in (base, ours, theirs))).conflicts
    assert (conflict.ours, conflict.theirs) == ("adds # Ours.", "adds # Theirs.")


@pytest.mark.slow
def test_git_can_favour_a_side(branches):
    branches.commit({FILE: logic({16: 0, 32: 1, 48: 3})})
    branches.git("merge", "--no-edit", "-X", "theirs", "other")
    assert set(wb.diff(FILE, f"other:{FILE}").changes()["problem"]) == {size(32)}
    commands = ("git pull --strategy-option=ours", "git rebase -Xtheirs main", "git merge theirs -X patience")
    assert [read_favoured_side(command.split()) for command in commands] == ["ours", "theirs", "refuse"]
