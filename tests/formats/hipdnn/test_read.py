import json

import jsonschema
import pytest

import workbench as wb
from tests.support.configs import ANY_BATCH, CONV, MATMUL, codes, config, entry, parsed, text_of
from tests.support.paths import MEASURED, ROOT, SAMPLES

CLEAN = text_of(entry(CONV, "é_ENGINE", 0.5), entry(MATMUL, "HIPBLASLT_ENGINE", 0.25))


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (CLEAN.encode("utf-8-sig"), None),
        (CLEAN.replace("\n", "\r\n").encode(), None),
        (json.dumps(json.loads(CLEAN), separators=(",", ":")).encode(), None),
        (CLEAN.encode("utf-16"), "encoding"),
        (CLEAN.encode("utf-16-be"), "encoding"),
        (CLEAN.replace("\\u00e9", "é").encode("cp1252"), "encoding"),
        (("// tuned on Monday\n" + CLEAN.replace('"op"', '/* "x", ] */ "op"')).encode(), "comment"),
        (CLEAN.replace("}\n  ]", "},\n  ]").encode(), "trailing-comma"),
        (CLEAN.replace('"version": 2', '"version": "2"').encode(), "version-type"),
        (CLEAN.replace('"op"', '"note": NaN, "op"').encode(), "bad-literal"),
        (CLEAN.replace('"op"', '"note": 1e999, "op"').encode(), "bad-literal"),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_table(data, code, tmp_path):
    path = tmp_path / "tüned.TXT"
    path.write_bytes(data)
    document = wb.load(path)
    assert document.table().equals(parsed(CLEAN).table())
    assert document.to_bytes() == data
    assert set(codes(document)) == ({code} if code else set())
    assert document.runtime_loads == (code is None)
    document.set_engine(0, "OTHER").repair().save()
    assert json.loads(path.read_bytes().decode("utf-8-sig"))["engine_overrides"][0]["engine_name"] == "OTHER"
    assert wb.load(path).check() == []


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "empty"),
        (CLEAN[:400], r"line 2\d: the file is truncated"),
        (CLEAN.replace('"op":', '"op"', 1), r"line 11: this is not valid JSON"),
        (CLEAN.replace("    {\n", "<<<<<<< HEAD\n=======\n>>>>>>> b\n    {\n", 1), "line 3: .*conflict markers"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n", "Git LFS pointer"),
        (CLEAN.replace("engine_overrides", "engine_override"), "only 'engine_override'"),
        ('{"engine_overrides": [' + "[" * 200 + "]" * 200 + "]}", "nesting"),
        ('{"engine_overrides": [' + "[" * 100_000, "nesting"),
    ],
)
def test_what_cannot_be_opened_is_named(text, words):
    with pytest.raises(wb.WorkbenchError, match=words):
        parsed(text)


def test_all_sixteen_operations_are_healthy_and_show_criteria_by_name():
    document = wb.load(SAMPLES / "hipdnn/all_operations.json")
    assert document.table()["op"].n_unique() == 16
    assert document.check() == []
    assert document.table()["problem"][14].endswith("resample_mode=MAXPOOL padding_mode=NEG_INF_PAD")


def test_older_metadata():
    first = wb.load(SAMPLES / "hipdnn/version1.json").table().row(0, named=True)
    assert first["problem"] == "conv_fprop x=8x64x28x28 w=128x64x3x3"
    assert (first["mode"], first["strategy"]) == ("standard", "single_shot")
    assert first["knobs"] == "global.workspace_size_limit=1048576"


def test_unknown_and_mistyped_metadata_is_no_fault():
    document = config(entry(CONV, ms=1, robust_time_ms=2), entry(MATMUL, min_time_ms="fast", iterations_run=3.0))
    assert document.runtime_loads
    columns = document.table().select("robust_time_ms", "min_time_ms", "iterations_run")
    assert columns.rows() == [(2.0, 1.0, 5), (None, None, 3)]


def test_a_miss_names_the_nearest_entry_and_the_field():
    document = config(entry(MATMUL), entry(CONV.replace("w=16", "w=32").replace("x=8", "x=2")), entry(CONV))
    result = document.resolve(CONV.replace("x=8", "x=9"))
    assert (result.rule_index, result.engine_id, result.nearest_index) == (None, None, 2)
    assert "x dim[0] is 8, not 9" in result.reason


def test_a_hit_says_why():
    reason = config(entry(ANY_BATCH, "A"), entry(CONV, "B")).resolve(CONV).reason
    assert "as the pattern" in reason
    assert "Entry 1 also fits" in reason


@pytest.mark.parametrize("text", ["", "conv_fprop x", "conv_fprop x=1y2", "reduction in=1 reduction_mode=SUM"])
def test_bad_problem_text_shows_an_example(text):
    with pytest.raises(wb.WorkbenchError, match="Write it like this"):
        config(entry(CONV)).resolve(text)


def test_the_published_schema_is_current_and_tells_good_from_bad():
    schema = json.loads((ROOT / "docs/hipdnn-config.schema.json").read_text())
    assert schema == wb.hipdnn.json_schema()
    for path in (
        MEASURED / "h100_device_run1.json",
        SAMPLES / "hipdnn/version1.json",
        SAMPLES / "hipdnn/wildcards.json",
    ):
        jsonschema.validate(json.loads(path.read_text()), schema)
    with pytest.raises(jsonschema.ValidationError, match="tensor_id"):
        jsonschema.validate(json.loads(CLEAN.replace("tensor_id", "id")), schema)


@pytest.mark.parametrize("odd", [entry(ANY_BATCH), entry("conv_fprop x=1x2/2x1"), entry(MATMUL, '}, {"op"')])
def test_a_file_reads_the_same_in_blocks_of_any_size(odd, monkeypatch):
    text = text_of(entry(CONV, "A", 1), odd, entry(MATMUL, "B", 2), entry(CONV, "C"))
    whole = parsed(text)
    monkeypatch.setattr("workbench.formats.hipdnn.read._BLOCK_BYTES", 1)
    in_blocks = parsed(text)
    assert in_blocks.table().equals(whole.table()) and whole.table().height == 4
    assert in_blocks.set_engine(2, "D").to_bytes() == whole.set_engine(2, "D").to_bytes()
