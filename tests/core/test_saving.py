import os
import stat

import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench as wb
from tests.support.configs import CONV, MATMUL, config, entry, text_of
from workbench.core.changed_lines import list_changed_lines
from workbench.core.edits import write_script
from workbench.core.errors import SaveConflict, SaveRefused, WouldOverwrite

TEXT = text_of(entry(CONV, "A"), entry(MATMUL, "A"))


@pytest.fixture
def path(tmp_path):
    (tmp_path / "config.json").write_text(TEXT)
    return tmp_path / "config.json"


def test_save_undo_save_is_no_conflict(path):
    original = wb.load(path)
    original.set_engine(0, "B").save()
    assert wb.load(path).table()["engine"][0] == "B"
    original.save()
    assert path.read_text() == TEXT
    assert list(path.parent.iterdir()) == [path]


def test_another_programs_write_is_a_conflict_even_at_the_same_size_and_time(path):
    edited, before = wb.load(path).set_engine(0, "B"), path.stat()
    path.write_text(TEXT.replace('"A"', '"Z"'))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(SaveConflict, match="changed on disk"):
        edited.save()
    assert '"Z"' in path.read_text()
    edited.save(overwrite=True)
    assert path.read_bytes() == edited.to_bytes()


def test_save_as_asks_before_replacing_and_then_needs_a_path(path):
    other = path.with_name("other.json")
    other.write_text("precious")
    document = wb.load(path)
    with pytest.raises(WouldOverwrite):
        document.save(other)
    assert other.read_text() == "precious"
    document.save(other, overwrite=True)
    edited = document.set_engine(0, "B")
    with pytest.raises(wb.WorkbenchError, match=r"loaded from .*json and last saved to .*other\.json"):
        edited.save()
    assert path.read_text() == other.read_text() == TEXT
    assert edited.save(other) == other and path.read_text() == TEXT != other.read_text()
    edited.save(path)
    assert document.save() == path and path.read_text() == TEXT


def test_the_mode_and_a_symlink_are_kept(path):
    path.chmod(0o640)
    link = path.with_name("link.json")
    link.symlink_to(path.name)
    wb.load(link).set_engine(0, "B").save()
    assert link.is_symlink()
    assert (stat.S_IMODE(path.stat().st_mode), '"B"' in path.read_text()) == (0o640, True)


def test_version_1_needs_an_upgrade_and_is_then_kept_beside(path):
    old = text_of(entry(CONV), version=1)
    path.write_text(old)
    path.with_name("config.json.v1.bak").write_text("an earlier backup")
    with pytest.raises(SaveRefused, match="upgrade"):
        wb.load(path).save()
    upgraded = wb.load(path).upgrade()
    upgraded.save()
    upgraded.set_engine(0, "B").save()
    backups = {file.name: file.read_text() for file in path.parent.glob("*.bak*")}
    assert backups == {"config.json.v1.bak": "an earlier backup", "config.json.v1.bak.1": old}


@pytest.mark.parametrize(
    ("text", "words"),
    [("// note\n" + TEXT, "repair"), (text_of(None), "Edit or delete"), (text_of(entry(CONV), version=3), "read-only")],
)
def test_what_hipdnn_would_not_read_is_not_saved(path, text, words):
    path.write_text(text)
    with pytest.raises(SaveRefused, match=words):
        wb.load(path).save(path.with_name("copy.json"))
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("target", ["missing/config.json", ".", "nul\0"])
def test_an_unusable_target_is_our_own_error(path, target):
    with pytest.raises(SaveRefused):
        wb.load(path).save(path.parent / target)


@given(*[st.text("ab\n", max_size=40)] * 2)
def test_the_preview_is_empty_only_for_equal_text(old, new):
    assert any(line[0] in "+-" for line in list_changed_lines(old.encode(), new.encode())) == (old != new)


def test_the_preview_shows_each_change_with_its_line():
    old = "".join(f"line {n}\n" for n in range(1, 2001))
    new = old.replace("line 5\n", "five\n").replace("line 1900\n", "")
    lines = list_changed_lines(old.encode(), new.encode())
    assert [line for line in lines if line[0] != " "] == [
        "@@ line 2",
        "-line 5",
        "+five",
        "@@ line 1,897",
        "-line 1900",
    ]
    assert list_changed_lines(old.encode(), old.encode()) == []
    assert list_changed_lines(old.encode(), old.upper().encode(), limit=10)[-1] == "@@ and more"


def test_a_merge_saved_elsewhere_does_not_redirect_its_sides(path):
    ours, merged = wb.load(path), path.with_name("merged.json")
    for theirs in (config(entry("matmul a=2x2 b=2x2", "C")), ours):
        written = wb.merge(ours, theirs).document.save(merged, overwrite=True).read_bytes()
        assert ours.set_engine(0, "B").save() == path
        assert merged.read_bytes() == written


def test_a_merge_saved_in_place_is_not_overwritten_by_its_side(path):
    ours = wb.load(path)
    wb.merge(ours, config(entry("matmul a=2x2 b=2x2", "C"))).document.save()
    with pytest.raises(SaveConflict):
        ours.set_engine(0, "B").save()


def test_a_backup_is_as_private_as_its_file(path):
    path.write_text(text_of(entry(CONV, "A"), version=1))
    path.chmod(0o600)
    wb.load(path).upgrade().save()
    assert stat.S_IMODE(path.with_name("config.json.v1.bak").stat().st_mode) == 0o600


def test_a_write_protected_file_stays_even_for_root(path):
    path.write_text(old := text_of(entry(CONV, "A"), version=1))
    path.chmod(0o444)
    with pytest.raises(SaveRefused, match="read-only"):
        wb.load(path).upgrade().save(overwrite=True)
    assert (path.read_text(), list(path.parent.iterdir())) == (old, [path])


def replayed(document):
    names = {}
    exec(write_script(document), names)
    return names["doc"].to_bytes()


def test_the_python_starts_from_what_is_on_disk_now(path):
    saved = wb.load(path).duplicate_entry(0)
    saved.save()
    edited = saved.set_engine(2, "B")
    assert replayed(edited) == edited.to_bytes()
    merged = wb.merge(config(), saved).document
    assert "duplicate_entry" not in merged.edits[-1].python


def test_the_python_after_undoing_a_saved_edit(path):
    original = wb.load(path)
    original.delete_entry(0).save(path.with_name("other.json"))
    assert replayed(original.set_engine(1, "B")) == original.set_engine(1, "B").to_bytes()
    original.delete_entry(0).save(path)
    assert write_script(original) is None


@pytest.mark.parametrize("order", [1, -1])
def test_a_preview_reaches_the_changes_after_a_long_block(order):
    pool = [f"  Parameter{n % 250}: {n % 7}\n" for n in range(30_000)]
    sizes = [f"- [{n}, 64]\n- [0, 1.0]\n" for n in range(2000)]
    retuned = [*sizes[:2], "- [2, 64]\n- [41, 2.0]\n", *sizes[3:1500], "- [1500, 64]\n- [42, 2.0]\n", *sizes[1501:]]
    sides = ("".join([*pool[:500], *sizes]).encode(), "".join([*pool, *retuned]).encode())[::order]
    lines, mark = list_changed_lines(*sides), "+" if order > 0 else "-"
    assert {f"{mark}- [41, 2.0]", f"{mark}- [42, 2.0]"} <= set(lines) and len(lines) < 50


def test_the_preview_keeps_a_change_apart_from_the_long_block_after_it():
    old = "".join(f"line {n}\n" for n in range(1, 1001))
    new = old.replace("line 10\n", "ten\n").replace(
        "line 13\n", "line 13\n" + "".join(f"new {n}\n" for n in range(600))
    )
    lines = list_changed_lines(old.encode(), new.encode())
    assert [line for line in lines if line[0] in "+-" and not line.startswith("+new")] == ["-line 10", "+ten"]
