import polars as pl
import pytest

import workbench as wb
from tests.support.configs import ANY_BATCH, CONV, MATMUL, config, entry, measured, parsed, text_of
from tests.support.paths import MEASURED

BASE = MEASURED / "h100_device_run1.json"


def changes(before, after):
    return dict(wb.diff(config(*before), config(*after)).table().select("problem", "change").rows())


def test_added_removed_and_changed_come_with_times():
    table = wb.diff(
        config(entry(CONV, "A", 1), entry(MATMUL, ms=3)), config(entry(CONV, "B", 2), entry(ANY_BATCH))
    ).table()
    assert table.select("change", "what_changed", "before_ms", "after_ms").rows() == [
        ("changed", "A → B", 1, 2),
        ("added", "new: MIOPEN_ENGINE", None, None),
        ("removed", "was MIOPEN_ENGINE", 3, None),
    ]


def test_spelling_is_no_change_and_knobs_are_a_note():
    knobs = [{"knob_id": "k", "type": "int", "value": 1}]
    after = entry("matmul b=8x2/2x1 a=4x8/8x1", "0x15B46865C717A122", 1, knobs=knobs)
    row = wb.diff(config(entry(MATMUL, "MIOPEN_ENGINE", 1)), config(after)).table().row(0, named=True)
    assert (row["change"], row["verdict"]) == ("unchanged", "same")
    assert row["note"].endswith("none → k=1")


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        (entry(CONV, "A"), entry(ANY_BATCH, "B"), "changed"),
        (entry(CONV, "A"), entry(ANY_BATCH, "A"), "unchanged"),
        (entry(MATMUL, "A"), entry(ANY_BATCH, "B"), "unchanged"),
        (entry("matmul a=*x8 b=1", "A"), entry("matmul a=4x* b=1", "B"), "changed"),
        (entry("matmul a=*x8 b=1", "A"), entry("matmul a=4x* b=2", "B"), "unchanged"),
        (entry(CONV, "A"), entry(CONV, "B"), "changed"),
    ],
)
def test_order_is_a_change_only_where_it_alters_the_winner(a, b, expected):
    assert set(changes([a, b], [b, a]).values()) == {expected}


def test_order_under_a_rule_that_takes_both_is_no_change():
    top, a, b = entry("conv_fprop x=*x*x*x* w=*x*x*x*"), entry(CONV, "A"), entry(ANY_BATCH, "B")
    assert set(changes([top, a, b], [top, b, a]).values()) == {"unchanged"}


def test_only_one_of_the_h200s_three_new_winners_matters():
    diff = wb.diff(BASE, MEASURED / "h200_device_run1.json")
    changed = diff.table().filter(change="changed")
    assert sorted(changed["winner"]) == ["better", "tie", "tie"]
    assert changed["keep_cost_ms"].sum() == pytest.approx(0.096, abs=0.002)
    assert diff.gate() == []


def test_without_all_timings_the_engine_is_not_credited():
    diff = wb.diff(measured("h100_device_run1"), measured("h200_device_run1"))
    assert set(diff.table().filter(change="changed")["winner"]) == {"unknown"}
    assert any("cannot be credited" in note for note in diff.summary().notes)


@pytest.mark.parametrize(("run", "microseconds"), [("h100_contended", "1.28"), ("h100_host_run1", "14.4")])
def test_a_fixed_overhead_is_stated(run, microseconds):
    diff = wb.diff(BASE, MEASURED / f"{run}.json")
    assert f"typically by {microseconds} µs" in diff.summary().notes[0]
    assert diff.gate()


def test_the_banner_names_what_was_measured_differently():
    assert "noise was 0.8%, and is 12.9%" in wb.diff(BASE, MEASURED / "h100_host_run1.json").summary().warnings[0]
    assert wb.diff(BASE, MEASURED / "h100_device_run2.json").summary().warnings == ()
    before = config(entry(CONV, ms=1, mode="standard"))
    warnings = wb.diff(before, config(entry(MATMUL, ms=1, mode="exhaustive"))).summary().warnings
    assert ["mode was standard" in warnings[0], "Little overlap" in warnings[1]] == [True, True]


@pytest.mark.parametrize("timer", ["device", "host"])
def test_the_gate_fails_on_one_entry_half_as_slow_again(timer):
    before = measured(f"h100_{timer}_run1")
    assert wb.diff(before, measured(f"h100_{timer}_run2", 1.5, lambda position: position == 40)).gate()


@pytest.mark.parametrize(
    ("after", "words"),
    [
        (text_of(), "empty"),
        (text_of(entry(CONV, "A")), "1 entry lost"),
        (text_of(entry(ANY_BATCH, "B"), entry(CONV, "A"), entry(MATMUL)), "1 entry lost"),
        ("// note\n" + text_of(entry(CONV, "A"), entry(MATMUL)), "ignores the whole file"),
    ],
)
def test_the_gate_fails_on_what_is_lost(after, words):
    assert words in wb.diff(config(entry(CONV, "A"), entry(MATMUL)), parsed(after)).gate()[0]


def test_raw_samples_of_another_run_are_not_used(samples):
    path = samples / "measured/h100_device_run1.json"
    path.write_bytes(measured("h100_device_run1", 1.2).to_bytes())
    assert set(wb.diff(BASE, path).table()["verdict"]) == {"slower"}


def test_an_edited_engine_has_no_verdict():
    config = wb.load(BASE)
    row = wb.diff(config, config.set_engine(0, "CUDNN_ENG0")).table().filter(pl.col("change") == "changed")
    assert row.select("after_ms", "verdict").rows() == [(None, None)]
