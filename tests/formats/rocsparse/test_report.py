import json

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb
from tests.formats.rocsparse.support import AFTER, BEFORE, loaded, report_of
from tests.support.paths import VECTORS
from workbench.core.errors import LimitExceeded, ReadError, SaveRefused
from workbench.formats.rocsparse.arguments import split_names

TEXT = BEFORE.read_text()
CLEAN = loaded(TEXT)
AWKWARD = (VECTORS / "rocsparse/awkward.json").read_text(encoding="utf-8")
LEVEL_0 = (VECTORS / "rocsparse/level0.json").read_text()


@pytest.mark.parametrize(
    "data",
    [
        TEXT.replace("\n", "\r\n"),
        "\ufeff" + TEXT,
        TEXT.encode("utf-16"),
        "\n".join(line.strip() for line in TEXT.splitlines()),
        TEXT.replace("\n", ""),
        TEXT.encode().replace(b"quick*", b"\xff\xfe"),
        json.dumps(json.loads(CLEAN.to_json()), sort_keys=True),
    ],
    ids=["crlf", "mark", "utf-16", "unindented", "one line", "stray bytes", "sorted export"],
)
def test_other_spellings_give_the_same_tables(data):
    assert all(loaded(data).table(name).equals(CLEAN.table(name)) for name in CLEAN.table_names)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.sampled_from(['"', "\\", "\n", "\t", "é", '",\n      "gpu": "', '"stats" : [', "]", "}", "\\n"])))
def test_any_command_survives_reading_and_export(pieces):
    report = loaded(TEXT.replace(CLEAN.config["command"], command := "".join(pieces)))
    assert report.config == loaded(report.to_json()).config == CLEAN.config | {"command": command}


def test_a_description_is_taken_literally():
    description = 'at "C:\\new"\tthere'
    assert (
        loaded(TEXT.replace('"description": ""', f'"description": "{description}"', 1)).table()["description"][0]
        == description
    )


@pytest.mark.parametrize("end", range(130, len(AWKWARD) - 2, 701))
def test_a_truncated_report_is_named_with_its_last_line(end):
    with pytest.raises(ReadError, match="truncated") as caught:
        loaded(AWKWARD[:end])
    assert caught.value.line == len(AWKWARD[:end].rstrip().split("\n"))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"hash": "688534"', '"hash": "many"'),
        ('"hash": "688534"', f'"hash": "{1 << 64}"'),
        ('"hash": "688534"', '"hash": "688534'),
        ('"hash": "688534"', '"hash" "688534"'),
        ('"status": "irrelevant"', '"status": "fine"'),
        ('"reproducible" : "1"', '"fine" : "1"'),
        ('"reproducible" : "1"', '"reproducible" "1"'),
        ('"num_tests" : "2"', '"num_tests" : "-2"'),
        ('"name" : "gthr",', "garbage"),
    ],
)
def test_damage_is_named_with_its_line(old, new):
    with pytest.raises(ReadError) as caught:
        loaded(AWKWARD.replace(old, new, 1))
    assert caught.value.line == AWKWARD[: AWKWARD.index(old)].count("\n") + 1


@pytest.mark.parametrize("depth", [200, 100_000])
def test_deep_nesting_is_refused(depth):
    with pytest.raises(LimitExceeded):
        loaded(TEXT.replace('"routines_size"', f'"x": {"[" * depth}{"]" * depth}, "routines_size"'))


def test_a_report_is_read_only(tmp_path):
    with pytest.raises(SaveRefused, match="read-only"):
        CLEAN.save(tmp_path / "copy.json")


def test_a_hidden_status_leads_to_the_hidden_test():
    (finding,) = CLEAN.check()
    assert (finding.code, finding.severity) == ("hidden-status", "warning")
    assert CLEAN.table().filter(id=finding.row_id).select("routine", "status").row(0) == ("csrsv", "non_reproducible")
    assert [f.code for f in report_of("non_tested", "test_failed", level=2).check()] == ["hidden-status"]


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ('"routines_size" : "6"', '"routines_size" : "7"', "count-mismatch"),
        ('"classification_size" : "3"', '"classification_size" : "4"', "count-mismatch"),
        ('"num_tests" : "1"', '"num_tests" : "2"', "count-mismatch"),
        ('"status": "non_reproducible"', '"status": "reproducible"', "count-mismatch"),
        ('"status" : "reproducible"', '"status" : "test_failed"', "status-mismatch"),
        ('"coverage" : "', '"coverage" : "1', "coverage-mismatch"),
        ('"name" : "coomv"', '"name" : "bsrmv"', "duplicate"),
        ("/f32_r_", "/bf16_r_", "unsplit-name"),
    ],
)
def test_a_report_that_disagrees_with_itself_is_found(old, new, code):
    report = loaded(LEVEL_0.replace(old, new, 1))
    assert code in {finding.code for finding in report.check()}
    assert all(report.table(name)["id"].is_unique().all() for name in report.table_names)


def test_an_unknown_routine_keeps_its_names_whole_and_its_repeated_keys_apart():
    report = loaded(TEXT.replace("csrmm", "newmm"))
    assert report.table().filter(routine="newmm")["M"].is_null().all()
    assert report.table("classes").filter(routine="newmm")["arguments"][1] == "operation_1=NT operation_2=T"


def test_a_name_splits_into_numbers_a_file_and_a_repeat():
    names = [f"quick/axpyi.level1/f32_r_9_n1_n1p5en07_ninf_0b_0{end}" for end in ("", "_t12", "_a_t1", "_a_b_t2")]
    split = split_names("axpyi", pl.Series(names))
    assert split.select("nnz", "alpha", "alphai").row(0) == (-1, -1.5e-7, float("-inf"))
    assert split.select("filename", "repeat").rows() == [(None, 1), (None, 12), ("a_t1", 1), ("a_b", 2)]


def test_the_argument_that_separates_the_results_comes_first():
    rows = wb.load(AFTER).table("arguments").filter(routine="csrmv")
    assert rows.select("argument", "value", "non_reproducible", "reproducible").rows()[:2] == [
        ("transA", "T", 8, 0),
        ("transA", "NT", 2, 6),
    ]
    assert set(rows["argument"]) == {"transA", "spmv_alg", "M", "compute_type"}
    assert "transA" in wb.load(VECTORS / "rocsparse/level2.json").table("arguments")["argument"]
