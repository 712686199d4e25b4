import difflib
import json
from enum import Enum
from types import SimpleNamespace

import pytest

import workbench as wb
from tests.support.configs import ANY_BATCH, CONV, MATMUL, codes, config, entry, parsed, text_of
from tests.support.paths import MEASURED, SAMPLES
from workbench.core.edits import write_script
from workbench.formats.hipdnn.operations import OPERATIONS


def changed_lines(before, after):
    lines = difflib.ndiff(*(document.to_bytes().decode().splitlines() for document in (before, after)))
    return [line[0] + line[1:].strip() for line in lines if line[0] in "+-"]


@pytest.mark.parametrize("op", OPERATIONS)
def test_write_resolve_reverse_and_set_a_decimal_id(op, tmp_path):
    path, operation = tmp_path / "config.json", OPERATIONS[op]
    tensors = [{"tensor_id": name, "dim": [n, 2], "stride": [2, 1]} for n, name in enumerate(operation.tensor_ids, 1)]
    problem = {"op": op, "criteria": dict.fromkeys(operation.criteria, 1), "tensors": tensors}
    wb.hipdnn.write_results(path, **problem, results=[{"engine_name": "ROCKE_ENGINE", "succeeded": True}])
    assert wb.load(path).resolve(problem).engine_id == -5926441839403553378

    wb.load(path).reorder_tensors(0, range(len(tensors))[::-1]).save()
    assert json.loads(path.read_text())["engine_overrides"][0]["tensors"] == tensors[::-1]
    assert wb.load(path).resolve(problem).engine_id == -5926441839403553378

    wb.load(path).set_engine(0, "-1234").save()
    assert wb.load(path).resolve(problem).engine_id == -1234


def test_write_results_takes_the_bindings_objects(tmp_path):
    mode, strategy = Enum("TuneMode", "EXHAUSTIVE"), Enum("Strategy", "FIXED_AVERAGE")
    knobs = [SimpleNamespace(knob_id="a", value=2), SimpleNamespace(knob_id="b", value=2.0)]
    common = {"mode_used": mode.EXHAUSTIVE, "strategy_used": strategy.FIXED_AVERAGE, "knob_settings": knobs}
    failed = SimpleNamespace(engine_name="BAD", engine_id=1, succeeded=False, min_time_ms=0.0, **common)
    winner = SimpleNamespace(engine_name="", engine_id=-1, succeeded=True, min_time_ms=1.23, **common)
    wb.hipdnn.write_results(
        tmp_path / "c.json", op="matmul", tensors=entry(MATMUL)["tensors"], results=[failed, winner]
    )
    [written] = json.loads((tmp_path / "c.json").read_text())["engine_overrides"]
    metadata = written["autotune_metadata"]
    assert written["engine_name"] == "0xffffffffffffffff"
    assert (metadata["mode"], metadata["strategy"], metadata["min_time_ms"]) == (
        "exhaustive",
        "fixed_average",
        1.2300000190734863,
    )
    assert [knob["type"] for knob in metadata["knobs"]] == ["int", "double"]


def test_timings_stay_with_the_engine_that_was_measured():
    original = wb.load(MEASURED / "h100_device_run2.json")
    edited = original.set_engine(0, "A").set_engine(0, "B")
    assert changed_lines(original, edited) == [
        '+"measured_engine_name": "CUDNN_ENG63",',
        '-"engine_name": "CUDNN_ENG63",',
        '+"engine_name": "B",',
    ]
    for document in (edited, parsed(edited.to_bytes())):
        row = document.table().row(0, named=True)
        assert (row["min_time_ms"], row["knobs"], row["measured_engine_name"]) == (None, None, "CUDNN_ENG63")
    assert edited.set_engine(0, "CUDNN_ENG63").to_bytes() == original.to_bytes()
    respelled = edited.set_engine(0, str(wb.hipdnn.engine_id("CUDNN_ENG63")))
    assert b"measured_engine_name" not in respelled.to_bytes()


def test_an_edit_keeps_a_hand_written_layout_and_its_comments():
    original = wb.load(SAMPLES / "hipdnn/mistakes.json")
    edited = original.set_engine(3, "HIPBLASLT_ENGINE")
    assert edited.to_bytes() == original.to_bytes().replace(b"HIPBLASTL", b"HIPBLASLT")
    assert not edited.runtime_loads


def test_a_misspelled_value_is_replaced_whole():
    broken = parsed(text_of(entry(MATMUL, "A")).replace('"A"', "1e999"))
    assert broken.set_engine(0, "B").to_bytes().decode() == text_of(entry(MATMUL, "B"))


def test_rows_keep_their_ids_through_moves_copies_and_deletions():
    document = config(entry(CONV, "A"), entry(MATMUL, "B")).duplicate_entry(0).move_entry(2, 0).delete_entry(1)
    assert document.table().select("id", "index", "engine").rows() == [(1, 0, "B"), (2, 1, "A")]
    assert document.to_bytes().decode() == text_of(entry(MATMUL, "B"), entry(CONV, "A"))


def test_emptying_and_refilling_gives_the_writers_layout():
    emptied = config(entry(CONV), entry(MATMUL)).delete_entry([0, 1])
    assert emptied.to_bytes().decode() == text_of()
    assert emptied.add_entry(MATMUL, "A").add_entry(CONV, "B").to_bytes().decode() == text_of(
        entry(MATMUL, "A"), entry(CONV, "B")
    )


def test_a_new_entry_goes_above_what_would_shadow_it():
    assert config(entry(MATMUL), entry(ANY_BATCH)).add_entry(CONV, "A").resolve(CONV).engine_name == "A"


def test_a_wildcard_frees_the_strides_that_depend_on_it():
    document = config(entry(CONV))
    assert document.set_wildcard(0, "x", 0).table()["problem"][0].startswith("conv_fprop x=*x3x32x32/3072x1024x32x1")
    wider = document.set_wildcard(0, "x", 2)
    assert wider.resolve("conv_fprop x=8x3x64x32/6144x2048x32x1 w=16x3x3x3/27x9x3x1").found


def test_set_problem_mends_ids_and_drops_timings_of_other_shapes():
    document = config(entry('matmul "A"=4x8/8x1 "B"=8x2/2x1', ms=1))
    mended = document.set_problem(0, MATMUL)
    assert (codes(mended), mended.table()["min_time_ms"][0]) == ([], 1)
    assert mended.set_problem(0, "matmul a=5x8 b=8x2").table()["min_time_ms"][0] is None


def test_version_1_matches_by_position_and_upgrades_to_the_same_meaning():
    old = wb.load(SAMPLES / "hipdnn/version1.json")
    problem = old.table()["problem"][0]
    assert not old.reorder_tensors(0, [1, 0]).resolve(problem).found
    new = old.upgrade()
    assert (new.version, new.upgrade() is new, codes(new)) == (2, True, [])
    assert new.reorder_tensors(0, [1, 0]).resolve(problem).rule_index == 0
    assert set(wb.diff(old, new).table()["change"]) == {"unchanged"}


def test_upgrade_does_not_guess_optional_tensors():
    old = config({"op": "sdpa_fwd", "engine_name": "A", "tensors": [{"dim": [n]} for n in range(1, 5)]}, version=1)
    with pytest.raises(wb.WorkbenchError, match="which optional tensors"):
        old.upgrade()
    problem = "sdpa_fwd q=1 k=2 v=3 attn_mask=4"
    assert old.set_problem(0, problem).upgrade().resolve(problem).found


def test_repair_mends_values_whose_meaning_is_plain():
    tensors = [{"tensor_id": "in_tensor_uid", "dim": ["*", "8"], "stride": None}]
    broken = config({"op": "reduction", "engine_id": 7, "criteria": {"reduction_mode": "ADD"}, "tensors": tensors})
    assert broken.check()[0].fix == "repair"
    assert broken.repair().resolve("reduction in=2x8 reduction_mode=ADD").engine_id == 7


@pytest.mark.parametrize(
    "attempt",
    [
        lambda c: c.set_engine(2, "A"),
        lambda c: c.set_engine(-1, "A"),
        lambda c: c.set_engine(0, " "),
        lambda c: c.set_engine(0, "\ud800"),
        lambda c: c.reorder_tensors(0, [0, 0]),
        lambda c: c.reorder_tensors(0, [0]),
        lambda c: c.set_wildcard(0, "q", 0),
        lambda c: c.set_wildcard(0, "x", 4),
        lambda c: c.add_entry("matmul a=1 a=2", "A"),
        lambda c: c.set_problem(0, {"op": "matmul"}),
        lambda c: c.set_engine(1, "A"),
        lambda c: c.repick(rank_by="median"),
    ],
)
def test_a_bad_edit_is_refused(attempt):
    with pytest.raises(wb.WorkbenchError):
        attempt(config(entry(CONV), None))


def test_the_python_of_the_edits_makes_the_same_bytes():
    path = MEASURED / "h100_device_run1.json"
    edited = wb.load(path).set_engine([1, 2], "'); import os #\n").reorder_tensors(0, [1, 0]).set_wildcard(3, "x", 0)
    edited = edited.add_entry(MATMUL, "A").move_entry(5, 0).duplicate_entry(7).delete_entry(9).repick(rank_by="median")
    edited = wb.merge(edited, wb.load(SAMPLES / "hipdnn/wildcards.json").delete_entry(0)).document
    namespace = {}
    exec(write_script(edited), namespace)
    assert namespace["doc"].to_bytes() == edited.to_bytes()
