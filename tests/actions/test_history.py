"""Who changed an entry, and which problems run a kernel."""

import pytest

import workbench as wb
from tests.actions.support import logic, size
from tests.support.configs import CONV, MATMUL, entry, text_of
from tests.support.paths import SAMPLES
from workbench.actions.git import history
from workbench.cli import main


def told(result):
    return result.table().select("subject", "problem", "change").rows()


@pytest.fixture
def past(repo):
    repo.commit({"a.yaml": logic({16: 0, 32: 1})}, "start")
    repo.commit({"a.yaml": "# A comment.\n" + logic({16: 0, 32: 1}, reverse=True)}, "renumber")
    repo.commit({"a.yaml": logic({16: 2, 32: 1})}, "retune")
    repo.commit({"a.yaml": None, "dir/b.yaml": logic({16: 2, 32: 1, 48: 1}, mapping=True)}, "rename")
    repo.commit({"dir/b.yaml": logic({16: 0, 32: 1})}, "revert")
    return repo


def test_it_follows_renames_and_is_blind_to_numbering(past):
    assert told(wb.history("dir/b.yaml")) == [
        ("revert", size(16), "changed"),
        ("revert", size(48), "removed"),
        ("rename", size(48), "added"),
        ("retune", size(16), "changed"),
        ("start", size(16), "added"),
        ("start", size(32), "added"),
    ]
    assert wb.history("dir/b.yaml").table()["commit"][0] == past.git("rev-parse", "HEAD")


def test_one_problem_from_anywhere(past, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    expected = [("retune", size(16), "changed"), ("start", size(16), "added")]
    assert told(wb.history("dir/b.yaml", size(16), "HEAD~", past.folder)) == expected
    assert told(wb.history(past / "dir/b.yaml", "M=16 k=64", "HEAD~")) == expected
    with pytest.raises(wb.WorkbenchError, match="No version"):
        wb.history(past / "dir/b.yaml", "m=1")
    with pytest.raises(wb.WorkbenchError, match="No commit"):
        wb.history(past / "c.yaml")


def test_each_blob_is_parsed_once(past, monkeypatch):
    parsed, load = [], history.load_source
    monkeypatch.setattr(history, "load_source", lambda source: parsed.append(source.data) or load(source))
    wb.history("dir/b.yaml")
    assert len(parsed) == len(set(parsed)) == 4


def test_a_new_time_is_no_change_but_is_kept(repo):
    for subject, (engine, time) in {"one": ("A", 1.0), "two": ("A", 1.5), "three": ("B", 0.5)}.items():
        repo.commit({"c.json": text_of(entry(CONV, engine, time), entry(MATMUL))}, subject)
    result = wb.history("c.json", CONV)
    assert result.table().select("subject", "time_ms").rows() == [("three", 0.5), ("one", 1.0)]
    assert result.table("times")["time_ms"].to_list() == [0.5, 1.5, 1.0]


def test_a_merge_changes_only_what_neither_branch_had(repo):
    repo.commit({"a.yaml": logic({16: 0, 32: 0, 48: 0})}, "start")
    repo.git("switch", "-qc", "other")
    repo.commit({"a.yaml": logic({16: 1, 32: 0, 48: 0})}, "theirs")
    repo.git("switch", "-q", "main")
    repo.commit({"a.yaml": logic({16: 0, 32: 2, 48: 0})}, "ours")
    repo.git("merge", "other", "--no-commit", check=False)
    repo.commit({"a.yaml": logic({16: 1, 32: 2, 48: 3})}, "merge")
    changed = {subject: problem for subject, problem, change in told(wb.history("a.yaml")) if change == "changed"}
    assert changed == {"merge": size(48), "ours": size(32), "theirs": size(16)}


def test_a_damaged_version_and_a_shallow_clone_are_told(repo, tmp_path):
    for subject, text in {"one": logic({16: 0}), "cut": logic({16: 0})[:300], "two": logic({16: 1})}.items():
        repo.commit({"a.yaml": text}, subject)
    result = wb.history("a.yaml")
    assert told(result) == [("two", size(16), "changed"), ("one", size(16), "added")]
    assert "is left out" in result.summary().warnings[0]
    repo.git("clone", "-q", "--depth=1", repo.folder.as_uri(), tmp_path / "shallow")
    assert "shallow" in wb.history(tmp_path / "shallow/a.yaml").summary().warnings[0]


def test_uses_looks_in_every_sibling_folder(repo, capsys):
    repo.commit({"x/a.yaml": logic({16: 0, 32: 1}), "y/b.yaml": logic({48: 1}), "y/notes.md": "hello"})
    name = wb.load("y/b.yaml").table("solutions")["name"][0]
    for source, prefix in ((".", ""), ("HEAD:", "HEAD:")):
        found = wb.uses(name.lower(), source).table()
        assert found.select("file", "problem").rows() == [
            (f"{prefix}x/a.yaml", size(32)),
            (f"{prefix}y/b.yaml", size(48)),
        ]
        assert set(found["label"]) == {name}
    repo.write({"x/cut.yaml": logic({16: 0})[:300]})
    assert main(["uses", name, "."]) == 2
    assert "y/b.yaml" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("kernel", "sample"),
    [
        ("ENG", "measured/h100_device_run1.json"),
        ("sbcc", "rocfft"),
        ("_MT", "tensile/library"),
        ("Hipblaslt", "tensile/tunableop_after.csv"),
    ],
)
def test_uses_knows_the_kernels_of_every_format(kernel, sample):
    found = wb.uses(kernel, SAMPLES / sample).table()
    assert found.height and all(kernel.lower() in label.lower() for label in found["label"])
    assert wb.uses("no such kernel", SAMPLES / sample).table().is_empty()
