"""What people's own analyses need of results."""

import polars as pl
import pytest

import workbench as wb
from tests.support.configs import CONV, MATMUL, entry, text_of
from tests.support.paths import MEASURED, SAMPLES
from tests.support.samples import PAIRS

RUNS = MEASURED / "h100_device_run1.json", MEASURED / "h100_contended.json"


def points(figure):
    return sum(len(trace.customdata) for trace in figure.data if trace.customdata is not None)


def test_a_filtered_table_or_a_selection_is_plotted():
    diff = wb.diff(*RUNS)
    rows = diff.table().filter(op="conv_wgrad").head(7)
    figures = (
        wb.plot(rows),
        wb.plot(diff, rows=rows),
        wb.plot(diff, rows=rows["id"]),
        wb.plot(diff, rows=rows[["problem"]]),
    )
    assert [points(figure) for figure in figures] == [7] * 4
    assert points(wb.plot(diff)) == 130
    assert points(wb.plot(diff.after.table().head(5))) == points(wb.plot(diff.after, "Explore", rows=range(5))) == 5


@pytest.mark.parametrize("kind", PAIRS)
def test_each_chart_that_a_result_names_can_be_drawn_for_some_rows(kind):
    before, after = (wb.load(SAMPLES / name) for name in PAIRS[kind])
    assert after.chart_names
    for result in (after, wb.diff(before, after)):
        assert all(wb.plot(result, name).data for name in result.chart_names)
    whole, part = wb.plot(after), wb.plot(after, rows=after.table().head(2))
    assert part.data and part.to_json() != whole.to_json()


@pytest.mark.parametrize(
    ("rows", "message"), [([10**9], "None of these"), (pl.DataFrame({"a": [1]}), "filtered table")]
)
def test_rows_that_are_not_the_results_are_refused(rows, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.plot(RUNS[0], rows=rows)


def test_a_configs_dims_are_columns_and_follow_edits(tmp_path):
    (tmp_path / "a.json").write_text(text_of(entry(CONV, "A"), entry(MATMUL, "A")))
    config = wb.load(tmp_path / "a.json").set_problem(0, "conv_fprop x=8x3x32x31 w=64x3x7x7").set_wildcard(0, "x", 0)
    assert config.table().select(r"^[xw]_dim\d$").rows() == [(-1, 3, 32, 31, 64, 3, 7, 7), (None,) * 8]
    assert "a_dim0" in config.table() and "a_dim0" not in config.delete_entry(1).table()


def test_a_scan_of_logic_files_names_the_gpu_and_the_problem_type():
    scanned = wb.scan(SAMPLES / "tensile/logic_*.yaml").select("arch", "problem_type").unique()
    assert scanned.height == 1 and scanned["arch"][0] == "gfx90a" and "Half" in scanned["problem_type"][0]


def test_pruning_overrides_changes_no_answer(samples):
    tuning = wb.load(samples / "tensile/tuning.txt")
    pruned = wb.load(tuning.prune().save())
    assert pruned.table().height == tuning.table().height - 1 and pruned.prune() is pruned
    assert wb.diff(tuning, pruned).changes().is_empty()
