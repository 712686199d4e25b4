import polars as pl
import pytest

import workbench as wb
from tests.support.configs import CONV, MATMUL, config, entry
from tests.support.paths import MEASURED, SAMPLES


@pytest.fixture
def timed():
    """A has the best minimum, B the best median, and C needs no workspace."""
    times = {"A": [1.0, 3.0, 3.0], "B": [2.0, 2.0, 2.0], "C": [4.0, 4.0, 4.0]}
    rows = [
        {
            "problem": "matmul b=8x2/2x1 a=4x8/8x1",
            "engine_name": name,
            "time_ms": time,
            "workspace_size": 64 * (name != "C"),
        }
        for name, samples in times.items()
        for time in samples
    ]
    return config(entry(MATMUL, "A", 1.0), entry(CONV, "A")).with_timings(wb.load(pl.DataFrame(rows)))


@pytest.mark.filterwarnings("ignore:Pick again")
@pytest.mark.parametrize(
    ("rules", "engine"),
    [
        ({"rank_by": "min"}, "A"),
        ({"rank_by": "median"}, "B"),
        ({"banned": ["A"]}, "B"),
        ({"banned": ["B"]}, "A"),
        ({"max_workspace_bytes": 0}, "C"),
        ({"banned": ["A", "C"], "max_workspace_bytes": 0}, "A"),
    ],
)
def test_repick(timed, rules, engine):
    assert timed.repick(**rules).table()["engine"].to_list() == [engine, "A"]


def test_repick_says_what_it_could_not_do(timed):
    assert (
        timed.repick(banned=["A"])
        .edits[-1]
        .description.endswith("1 entry changed, entry 1 left for lack of an alternative")
    )


def test_the_margin_is_to_the_best_other_engine(timed):
    assert timed.table().select("runner_up", "margin_ratio").rows() == [("B", pytest.approx(2 / 3)), (None, None)]


def test_timings_beside_a_config_are_picked_up():
    document = wb.load(MEASURED / "h100_device_run1.json")
    assert document.table("samples").height == 36_876
    assert (document.edits, document.table()["runner_up"].null_count()) == ((), 0)


def test_a_block_of_a_log_is_tied_to_an_entry():
    document, log = (wb.load(SAMPLES / "hipdnn" / name) for name in ("all_operations.json", "autotune.log"))
    tied = document.with_timings(log, {"block 1": 0}).with_timings(log, {"block 2": 5})
    assert tied.table()["runner_up"].gather([0, 1, 5]).to_list() == ["ROCKE_ENGINE", None, "ROCKE_ENGINE"]
    assert tied.to_bytes() == document.to_bytes()
    with pytest.raises(wb.WorkbenchError, match="no block 'block 9'"):
        document.with_timings(log, {"block 9": 0})


def test_the_total_follows_a_slower_engine_or_says_what_it_leaves_out():
    run = wb.load(MEASURED / "h100_device_run1.json")
    row = run.table().sort("min_time_ms").row(-1, named=True)
    slowest = run.table("candidates").filter(problem=row["problem"]).drop_nulls("time_ms")["engine_name"][-1]
    was, now = (config.summary().figures[-1] for config in (run, run.set_engine(row["index"], slowest)))
    assert now.label == "total time"
    assert float(now.value.split()[0]) > float(was.value.split()[0])
    summary = run.set_engine(row["index"], "NEVER_TIMED").summary()
    assert (summary.figures[-1].label, "leaves out 1 entry" in summary.notes[0]) == ("time of 129 of 130", True)


def test_a_cap_that_changes_nothing_still_names_what_breaks_it():
    with pytest.warns(UserWarning, match=r"entry \d+ left for lack of an alternative"):
        wb.load(MEASURED / "h100_host_run1.json").repick(max_workspace_bytes=32 << 20)
