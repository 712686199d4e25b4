"""Maps as people and tools save them, and what rocFFT's reader makes of each."""

import json
import re

import pytest

import workbench as wb
from tests.formats.rocfft.support import ARCH, BEFORE, codes, opened
from workbench.core.errors import LimitExceeded, SaveRefused

TEXT = BEFORE.read_text()
DATA = json.loads(TEXT)
CLEAN = opened(TEXT)
EDIT = (ARCH, "kernel_len512_half_sbrr", 0)

READABLE = {
    "indented": (json.dumps(DATA, indent=2), set()),
    "tabs": (json.dumps(DATA, indent="\t"), set()),
    "crlf": (TEXT.replace("\n", "\r\n"), set()),
    "byte order mark": ("\ufeff" + TEXT, set()),
    "leading unknown key": (TEXT.replace('{"use_3steps"', '{"note":"é","use_3steps"'), set()),
    "no quotes": (TEXT.replace('"', ""), {"loose-json"}),
    "semicolons": (TEXT.replace(",", ";"), {"loose-json"}),
    "trailing comma": (TEXT.replace("]} ]\n}", "]}, ]\n}"), {"loose-json"}),
    "text around": (f"tuned on Monday\n{TEXT}\nthe end", {"loose-json"}),
    "comments": (TEXT.replace('\n{"Problem"', '\n/* next */ {"Problem"'), {"loose-json"}),
    "quoted number": (TEXT.replace('"tpb":4', '"tpb":"4"'), {"loose-json"}),
}
MISREAD = {
    "default json.dumps": (json.dumps(DATA), "tight-bracket"),
    "indent=0": (json.dumps(DATA, indent=0), "tight-bracket"),
    "sorted keys": (json.dumps(DATA, indent=1, sort_keys=True), "key-order"),
    "version last": (json.dumps({"Data": DATA["Data"], "Version": 3}, indent=1), "key-order"),
    "no version": (TEXT.replace('"Version":3,', ""), "missing-key"),
    "missing key": (TEXT.replace('"use_3steps":false,', "", 1), "missing-key"),
    "missing wgs": (re.sub(r'"wgs":\d+,', "", TEXT), "missing-key"),
    "missing tpb": (re.sub(r'"tpb":\d+,', "", TEXT), "missing-key"),
    "trailing key": (TEXT.replace('"oAryType":"CI"', '"oAryType":"CI","note":"x"'), "trailing-key"),
    "trailing key in the last entry": (TEXT.replace("]} ]\n}", '],"note":1} ]\n}'), "trailing-key"),
    "a note that names a key": (
        TEXT.replace('{"use_3steps"', '{"note":"use_3steps true","use_3steps"'),
        "misread-value",
    ),
    "commented-out entry": (TEXT.replace("[ \n{", '[ \n//{"Problem":{"arch":"a","token":"b"}}\n{'), "misread-value"),
    "True": (TEXT.replace("true", "True"), "misread-value"),
    "1": (TEXT.replace("true", "1"), "misread-value"),
    "fraction": (TEXT.replace('"tpb":4', '"tpb":4.9'), "misread-value"),
    "arch with features": (TEXT.replace(ARCH, "gfx90a:xnack-"), "misread-value"),
    "utf-16": (TEXT.encode("utf-16"), "encoding"),
}


@pytest.mark.parametrize(("text", "expected"), READABLE.values(), ids=READABLE)
def test_what_rocfft_reads_opens_the_same_and_saves(text, expected, tmp_path):
    document = opened(text)
    assert all(document.table(name).equals(CLEAN.table(name)) for name in CLEAN.table_names)
    assert codes(document) == expected
    assert document.save(tmp_path / "copy").read_bytes() == text.encode()
    assert not opened(document.repair().to_bytes()).check()
    edited = opened(document.set_kernel(*EDIT, tpb=2).to_bytes())
    assert edited.to_bytes(canonical=True) == CLEAN.set_kernel(*EDIT, tpb=2).to_bytes()


@pytest.mark.parametrize(("text", "code"), MISREAD.values(), ids=MISREAD)
def test_what_rocfft_misreads_is_found_refused_and_repaired(text, code, tmp_path):
    document = opened(text)
    assert [f.severity for f in document.check() if f.code == code][:1] == ["error"]
    assert document.summary().warnings
    with pytest.raises(SaveRefused) as refusal:
        document.save(tmp_path / "copy")
    assert refusal.value.remedy == "repair"
    assert not list(tmp_path.iterdir())
    saved = wb.load(document.repair().save(tmp_path / "copy"))
    assert not saved.check()
    assert saved.to_bytes(canonical=True) == TEXT.encode()


def test_repair_and_edits_keep_unknown_keys():
    document = opened(MISREAD["trailing key"][0]).repair().set_kernel(*EDIT, tpb=2)
    assert document.to_bytes().count(b'"note":"x"') == TEXT.count("oAryType")
    assert b"note" not in document.to_bytes(canonical=True)


def test_an_edit_rewrites_one_entry_with_the_line_ends_of_the_file():
    old = READABLE["crlf"][0].encode()
    new = opened(old).set_kernel(*EDIT, tpb=2).to_bytes()
    assert new == old.replace(b'"tpb":4,"wgs":256', b'"tpb":2,"wgs":128')


def test_a_repeated_key_is_ignored_and_goes_with_the_first():
    last = DATA["Data"][-1]
    document = opened(json.dumps({**DATA, "Data": [*DATA["Data"], last]}, indent=1))
    assert codes(document) == {"duplicate-entry"}
    assert not document.repair().check()
    token = last["Problem"]["token"]
    assert token not in opened(document.remove_root(ARCH, token).to_bytes()).table()["problem"]


def test_an_old_version_needs_an_upgrade_and_is_kept_as_a_backup(tmp_path):
    path = tmp_path / "map.dat"
    path.write_text(old := TEXT.replace('"Version":3', '"Version":2'))
    document = wb.load(path)
    assert document.save_refusal().remedy == "upgrade"
    assert document.upgrade().save().read_text() == TEXT
    assert (tmp_path / "map.dat.v2.bak").read_text() == old
    assert CLEAN.upgrade() is CLEAN


@pytest.mark.parametrize("end", [*range(60, len(TEXT), 997), len(TEXT) - 1])
def test_a_truncated_file_is_named_so(end):
    with pytest.raises(wb.WorkbenchError, match="truncated"):
        opened(TEXT[:end])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TEXT.replace('"half",', '"quad",'), r"line \d+: .*precision is 'quad'"),
        (TEXT.replace('"tpb":4', '"tpb":"four"'), r"line \d+: .*tpb is 'four'"),
        (TEXT.replace('"tpb":4', '"tpb":' + "9" * 5000), "tpb is"),
        (TEXT.replace('"child_option":0', '"child_option":-1'), "child_option is -1"),
        (TEXT.replace("CS_2D_RC", "CS_NEW"), "no such scheme"),
        (TEXT.replace('"gfx90a"', r'"\ud800"'), "arch is"),
        (TEXT.replace("]},", "]]},", 1), r"line \d+: expected"),
        (TEXT + TEXT, "a second map"),
    ],
    ids=lambda value: value[-20:],
)
def test_damage_is_named_with_its_place(text, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        opened(text)


@pytest.mark.parametrize("depth", [200, 100_000])
def test_deep_nesting_is_refused(depth):
    with pytest.raises(LimitExceeded):
        opened(TEXT.replace('{"use_3steps"', f'{{"x":{"[" * depth}{"]" * depth},"use_3steps"', 1))
