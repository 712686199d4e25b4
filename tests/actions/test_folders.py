"""Folders and revisions are read through one tree."""

import shutil

import pytest

import workbench as wb
from tests.support.configs import CONV, MATMUL, entry, text_of
from tests.support.paths import MEASURED, SAMPLES
from workbench.cli import main

TENSILE = SAMPLES / "tensile"


def changes(diff):
    return dict(diff.table().select("file", "change").rows())


@pytest.fixture
def trees(tmp_path):
    for side in ("old", "new"):
        shutil.copytree(TENSILE / "library", tmp_path / side / "library")
    return tmp_path / "old", tmp_path / "new"


def test_a_library_does_not_hide_the_files_beside_it(trees, capsys):
    shutil.copy(TENSILE / "logic_before.yaml", trees[0])
    diff = wb.diff(*trees)
    assert changes(diff) == {"library/TensileLibrary_lazy_gfx90a": "unchanged", "logic_before.yaml": "removed"}
    assert diff.gate()
    assert main(["diff", *map(str, trees), "--gate", "--arch", "gfx90a"]) == 1
    assert "not only gfx90a" in capsys.readouterr().out


def test_folders_that_hold_only_a_library_are_compared_as_libraries(trees):
    (trees[0] / "README").write_text("hello")
    assert wb.diff(*trees).after.kind == "tensile-library"


def test_a_library_has_changed_if_any_shard_has(trees):
    for tree in trees:
        shutil.copy(TENSILE / "logic_before.yaml", tree)
    next((trees[1] / "library").glob("*Ailk_Bljk*")).unlink()
    assert changes(wb.diff(*trees))["library/TensileLibrary_lazy_gfx90a"] == "changed"


def test_an_added_file_is_checked(tmp_path):
    for side in ("old", "new"):
        (tmp_path / side).mkdir()
    shutil.copy(SAMPLES / "hipdnn/mistakes.json", tmp_path / "new")
    (reason,) = wb.diff(tmp_path / "old", tmp_path / "new").gate()
    assert "mistakes.json" in reason and "new error" in reason


def test_a_sidecar_is_found_in_git(repo):
    repo.commit({f"runs/{path.name}": path for path in MEASURED.glob("h100_device_run1.*")})
    stored, on_disk = wb.load("HEAD:runs/h100_device_run1.json"), wb.load("runs/h100_device_run1.json")
    assert stored.table("candidates").equals(on_disk.table("candidates"))


def test_a_library_and_its_shards_are_found_in_git(repo):
    repo.commit({"lib": TENSILE / "library"})
    repo.commit({"lib": TENSILE / "library_retuned"})
    expected = wb.diff(TENSILE / "library", TENSILE / "library_retuned").table()
    assert wb.diff("HEAD~:lib", "HEAD:lib").table().equals(expected)
    assert wb.diff("HEAD~:lib", "lib").table().equals(expected)


def test_a_folder_is_compared_with_its_past(repo):
    one, other = (text_of(entry(CONV, name)) for name in "AB")
    repo.commit({"a/kept": one, "a/deep/retuned": one, "a/lost": one, "b/elsewhere": one})
    repo.write({"a/deep/retuned": other, "a/lost": None, "a/line\nbreak": text_of(entry(MATMUL))})
    expected = {"kept": "unchanged", "deep/retuned": "changed", "lost": "removed", "line\\nbreak": "added"}
    assert changes(wb.diff("HEAD:a", "a")) == expected
    repo.commit({})
    assert changes(wb.diff("HEAD~:a", "HEAD:a/")) == expected
    assert changes(wb.diff("HEAD~:", "HEAD:."))["b/elsewhere"] == "unchanged"


def test_a_bare_clone_serves(repo, tmp_path, monkeypatch):
    repo.commit({"a/tuned.json": text_of(entry(CONV, "A"))})
    repo.git("clone", "-q", "--bare", ".", tmp_path / "bare")
    monkeypatch.chdir(tmp_path / "bare")
    assert wb.load("main:a/tuned.json").table()["engine"].to_list() == ["A"]


def test_check_takes_a_folder_and_a_hook_passes_over_other_files(tmp_path, capsys):
    (tmp_path / "other.json").write_text('{"a": 1}')
    assert (main(["check", str(tmp_path)]), main(["check", "--skip-others", str(tmp_path / "other.json")])) == (2, 0)
    shutil.copy(SAMPLES / "hipdnn/mistakes.json", tmp_path)
    assert main(["check", str(tmp_path)]) == 1
    (tmp_path / "cut.json").write_text(text_of(entry(CONV))[:99])
    assert main(["check", "--skip-others", str(tmp_path / "cut.json")]) == 2
