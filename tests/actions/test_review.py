"""A commit, a range or the uncommitted changes."""

import json
import os
import subprocess

import pytest

import workbench as wb
from tests.actions.support import logic, size
from tests.support.paths import SAMPLES
from tests.support.samples import PAIRS
from workbench.cli import main
from workbench.core import git

A, B = "Logic/gfx942/Equality/a.yaml", "Logic/gfx942/GridBased/b.yaml"
START = {16: 0, 32: 1, 48: 2, 64: 3}


def rows(review):
    return review.table("rows").select("file", "problem", "change").rows()


def files(review):
    return dict(review.table().select("file", "change").rows())


@pytest.fixture
def tuned(repo):
    repo.commit({A: logic(START), "README.md": "hello"}, "Start")
    return repo


@pytest.mark.parametrize("kind", PAIRS)
def test_every_format_is_reviewed_as_its_files_are_compared(repo, kind):
    before, after = (SAMPLES / name for name in PAIRS[kind])
    name = f"tuned/{'lib' if before.is_dir() else before.name}"
    repo.commit({name: before})
    repo.commit({name: after})
    review, (file,) = wb.review("HEAD"), wb.review("HEAD").table()["file"]
    expected = wb.diff(f"HEAD~:{name}", f"HEAD:{name}")
    assert review.file(file).table().equals(expected.table())
    assert sorted(review.table("rows")["problem"]) == sorted(expected.changes()["problem"]) != []
    assert bool(review.gate()) == bool(expected.gate())


def test_a_commit_a_range_and_a_branch(tuned):
    tuned.git("switch", "-qc", "retune")
    tuned.commit({A: logic(START | {16: 4}), "README.md": "bye", "pkg/__init__.py": ""})
    tuned.commit({A: logic(START | {16: 4, 80: 0})})
    tuned.git("switch", "-q", "main")
    tuned.commit({A: logic(START | {96: 0})})
    retuned, added = (A, size(16), "changed"), (A, size(80), "added")
    assert rows(wb.review("retune")) == [added]
    assert rows(wb.review("main...retune")) == [retuned, added]
    assert rows(wb.review("main..retune")) == [(A, size(96), "removed"), retuned, added]
    summary = wb.review("main...retune").summary()
    assert summary.sentence == "1 problem changed, 1 added, in 1 tuning file."
    assert "Skipped 2 other files." in summary.notes


def test_a_first_commit_adds_everything(tuned):
    assert files(wb.review("HEAD")) == {A: "added"}
    assert len(rows(wb.review("HEAD"))) == 4


def test_uncommitted_changes_are_staged_unstaged_and_untracked(tuned):
    tuned.commit({"staged.yaml": logic(START), "touched.yaml": logic(START), ".gitignore": "ignored*"})
    tuned.write({"staged.yaml": logic(START | {16: 5})})
    tuned.git("add", "-A")
    tuned.write({A: logic(START | {16: 4}), B: logic({8: 0}), "touched.yaml": logic(START), "ignored": logic(START)})
    stored = {path: path.read_bytes() for path in (tuned / ".git").rglob("*") if path.is_file()}
    assert files(wb.review()) == {A: "changed", "staged.yaml": "changed", B: "added"}
    assert stored == {path: path.read_bytes() for path in (tuned / ".git").rglob("*") if path.is_file()}


def test_a_repository_with_no_commit_yet(repo):
    repo.write({A: logic(START)})
    assert files(wb.review()) == {A: "added"}


def test_paths_limit_it_from_any_folder(tuned, monkeypatch, capsys):
    tuned.commit({A: logic(START | {16: 4}), B: logic({8: 0})})
    monkeypatch.chdir(tuned / "Logic/gfx942")
    assert files(wb.review("HEAD")).keys() == {A, B}
    for path in ("GridBased", "Logic/gfx942/GridBased", tuned / B, "Grid*"):
        assert files(wb.review("HEAD", paths=[path])).keys() == {B}
    with pytest.raises(wb.WorkbenchError, match="on neither side"):
        wb.review("HEAD", paths=["Gridbased"])
    tuned.write({A: logic(START), B: None})
    assert main(["review", "--format", "json", "--gate", "--", "Equality"]) == 0
    assert [row["file"] for row in json.loads(capsys.readouterr().out)["files"]] == [A]


def test_bare_and_shallow_clones(tuned, tmp_path):
    tuned.commit({A: logic(START | {16: 4})})
    for name, options in {"bare": ["--bare"], "two": ["--depth=2"], "one": ["--depth=1"]}.items():
        tuned.git("clone", "-q", *options, tuned.folder.as_uri(), tmp_path / name)
    for name in ("bare", "two"):
        assert rows(wb.review("HEAD", tmp_path / name)) == [(A, size(16), "changed")]
    with pytest.raises(wb.WorkbenchError, match="parent of HEAD is absent"):
        wb.review("HEAD", tmp_path / "one")
    with pytest.raises(wb.WorkbenchError, match="no working tree"):
        wb.review(None, tmp_path / "bare")


def test_what_cannot_be_read_is_named_and_hides_nothing(tuned):
    tuned.commit({"cut.yaml": logic({1: 0}), "absent.yaml": logic({2: 0}), "mended.yaml": logic({3: 0})[:300]})
    changed = {"cut.yaml": logic({1: 0})[:300], "absent.yaml": logic({2: 1}), "mended.yaml": logic({3: 0})}
    tuned.commit({A: logic(START | {16: 4}), **changed})
    blob = tuned.git("rev-parse", "HEAD:absent.yaml")
    (tuned / f".git/objects/{blob[:2]}/{blob[2:]}").unlink()
    review = wb.review("HEAD")
    assert set(review.table().filter("unreadable")["file"]) == {"cut.yaml", "absent.yaml"}
    assert (A, size(16), "changed") in rows(review)
    (reason,) = review.gate()
    assert reason.startswith("2 files cannot be read") and "absent from this clone" in reason


def test_a_partial_clone_is_not_filled_from_its_origin(tuned, tmp_path):
    tuned.commit({A: logic(START | {16: 4})})
    tuned.git("config", "uploadpack.allowFilter", "true")
    tuned.git("clone", "-q", "--bare", "--filter=blob:none", tuned.folder.as_uri(), tmp_path / "partial")
    assert wb.review("HEAD", tmp_path / "partial").table()["unreadable"].to_list() == [True]


def test_only_changed_blobs_are_read_by_a_few_processes(tuned, monkeypatch):
    tuned.commit({f"other/{n}.yaml": logic({n + 1: 0}) for n in range(30)})
    tuned.commit({f"other/{n}.yaml": logic({n + 1: 1}) for n in range(20)})
    read, started, blob, start = [], [], git.Repository.read_blob, subprocess.Popen
    monkeypatch.setattr(git.Repository, "read_blob", lambda self, *names: read.append(names) or blob(self, *names))
    monkeypatch.setattr(subprocess, "Popen", lambda *args, **more: started.append(start(*args, **more)) or started[-1])
    assert len(rows(wb.review("HEAD"))) == 20
    assert len(read) == 40 and len(started) < 8
    assert all(process.poll() is not None for process in started)


def test_a_renamed_file_is_compared_with_its_old_self(tuned):
    tuned.commit({A: None, "new/name.yaml": logic(START | {16: 4}, reverse=True)})
    review = wb.review("HEAD")
    assert review.table().select("file", "change", "before_file").rows() == [("new/name.yaml", "renamed", A)]
    assert (rows(review), review.gate()) == ([("new/name.yaml", size(16), "changed")], [])
    assert review.file("name.yaml").changes().height == 1


def test_a_problem_that_moves_is_not_lost(tuned):
    tuned.commit({B: logic({8: 0})})
    tuned.commit({A: logic({16: 0}), B: logic({8: 0, 32: 1, 48: 5})})
    review = wb.review("HEAD")
    assert rows(review) == [(A, size(64), "removed"), (B, size(48), "moved"), (B, size(32), "moved")]
    retuned, same = review.table("rows")["what_changed"][1:]
    assert retuned.startswith("kernel changed: tile_m") and same == "same kernel"
    assert review.gate() == [f"{A}: 1 problem lost."]


@pytest.mark.parametrize(
    ("old", "new", "lost"),
    [
        ({}, {"UseBias": 1}, False),
        ({"UseBias": 1}, {}, True),
        ({}, {"DataType": 0}, True),
        ({}, {"arch": "gfx950"}, True),
    ],
)
def test_it_moves_only_to_a_file_that_serves_as_much(repo, old, new, lost):
    repo.commit({A: logic(START, **old), B: logic({8: 0}, **new)})
    repo.commit({A: None, B: logic({8: 0} | START, **new)})
    assert bool(wb.review("HEAD").gate()) == lost


def test_an_untouched_sibling_may_have_it_already(tuned):
    tuned.commit({B: logic({64: 3})})
    tuned.commit({A: logic({16: 0, 32: 1, 48: 2})})
    review = wb.review("HEAD")
    assert (rows(review), review.gate()) == ([(B, size(64), "moved")], [])


def test_a_folder_diff_does_not_look_outside_its_folders(tmp_path):
    for side, sizes in {"old": START, "new": {16: 0}}.items():
        (tmp_path / side).mkdir()
        (tmp_path / side / "a.yaml").write_text(logic(sizes))
    assert wb.diff(tmp_path / "old", tmp_path / "new").gate() == ["a.yaml: 3 problems lost."]


def test_new_findings_stand_apart_from_the_old(tuned):
    def dangling(*sizes):
        return logic(START | dict.fromkeys(sizes, (0, 7.0))).replace("[0, 7.0]", "[99, 7.0]")

    tuned.commit({A: dangling(80)})
    tuned.commit({A: dangling(8, 80)})
    review = wb.review("HEAD")
    for name, m in (("new_findings", 8), ("old_findings", 80)):
        (where,) = review.table(name).filter(severity="error")["where"]
        assert size(m) in where


def test_the_reports_of_a_huge_change_stay_short_and_inert(repo, capsys):
    names = [f"<b>{'*_' * 60}/{n}@x|y.yaml" for n in range(30)]
    repo.commit({name: logic(dict.fromkeys(range(1, 40), 0), arch=f"gfx{n}") for n, name in enumerate(names)})
    repo.commit({name: logic({1: 1}, arch=f"gfx{n}") for n, name in enumerate(names)}, "<script>\x1b[31m @all")
    assert len(wb.review("HEAD").gate()) == 1
    for form in ("markdown", "html", "text"):
        assert main(["review", "HEAD", "--gate", "--format", form]) == 1
        text = capsys.readouterr().out
        assert "\x1b" not in text and (form == "text" or ("<script>" not in text and "<b>*" not in text))
        if form == "markdown":
            assert len(text) < 10_000 and "<details><summary>Rows (1,170)" in text and "@all" not in text
            assert text.split("\n\n")[2].startswith("**1,140 problems lost")


def test_the_repositorys_settings_run_no_program(tuned, tmp_path):
    tuned.commit({".gitattributes": "*.yaml filter=f diff=d\n", A: logic(START | {16: 4})})
    keys = ("filter.f.clean", "filter.f.process", "diff.d.textconv", "diff.external", "core.fsmonitor", "core.pager")
    for key in keys:
        tuned.git("config", key, f"touch {tmp_path / 'ran'}; cat")
    tuned.git("config", "filter.f.required", "true")
    # As old as the index, which makes git read it to be sure.
    os.utime(tuned / ".git/index", ns=((tuned / A).stat().st_mtime_ns,) * 2)
    assert (files(wb.review()), files(wb.review("HEAD"))) == ({}, {A: "changed"})
    assert wb.history(A).table().height == 5
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "revisions", ["nowhere", "HEAD..nowhere", "--output=x", "HEAD..--output=x", "HEAD:README.md", ""]
)
def test_a_bad_revision_gets_one_message(tuned, revisions):
    with pytest.raises(wb.WorkbenchError, match="is no commit"):
        wb.review(revisions)
    assert not (tuned / "x").exists()


def test_no_repository_and_no_git(tuned, tmp_path, monkeypatch, capsys):
    assert main(["review", "-C", str(tmp_path)]) == 2
    assert "not a git repository" in capsys.readouterr().err
    monkeypatch.setenv("PATH", str(tmp_path))
    assert main(["review"]) == 2
    assert "git cannot be run" in capsys.readouterr().err
