"""`wb.plot` with columns."""

import numpy as np
import polars as pl
import pytest

import workbench as wb
from tests.formats.aiter.support import AFTER, BEFORE, table
from tests.formats.miopen.support import AFTER as FIND_DB
from tests.support.paths import MEASURED, SAMPLES
from tests.support.samples import PAIRS
from workbench.analysis.exploration import Exploration
from workbench.plots.theme import MAX_POINTS


def list_points(figure):
    return [point for trace in figure.data if trace.customdata for point in zip(trace.x, trace.y, strict=True)]


def test_each_row_is_a_point_in_its_panel():
    rows = wb.load(AFTER).table()
    figure = wb.plot(AFTER, x="M", y="tflops", color="tile_m", facet="N")
    assert sorted(list_points(figure)) == sorted(rows.select("M", "tflops").rows())
    assert [note.text for note in figure.layout.annotations] == ["N 2048", "N 4096", "N 7168"]
    assert (figure.layout.xaxis.type, figure.layout.yaxis.type) == ("log", "linear")
    assert "TFLOPS against M, by tile m, a panel per N" in figure.layout.title.text


def test_candidates_a_diff_and_a_frame_can_be_plotted():
    candidates = wb.load(FIND_DB).table("candidates").filter(pl.col("time_ms") > 0).drop_nulls("c")
    assert len(list_points(wb.plot(FIND_DB, x="c", y="time_ms", table="candidates"))) == candidates.height
    diff = wb.diff(BEFORE, AFTER)
    assert len(list_points(wb.plot(diff, x="M", y="ratio", color="tile_m"))) == diff.table()["ratio"].count()
    assert list_points(wb.plot(pl.DataFrame({"a": [1, 2], "b": [3, 4]}), x="a", y="b")) == [(1, 3), (2, 4)]


@pytest.mark.parametrize("rows", [pl.col("M") > 2048, wb.load(AFTER).table()["M"] > 2048])
def test_rows_narrow_any_chart(rows):
    assert {x for x, _ in list_points(wb.plot(AFTER, x="M", y="time_ms", rows=rows))} == {4096, 8192}
    assert len(list_points(wb.plot(AFTER, "Roofline", rows=rows))) == 6


def test_large_data_is_binned_and_keeps_its_outliers():
    x, y = np.random.default_rng(0).normal(size=(2, 100_000))
    x[5], y[5], y[6] = 0, 7, -6
    figure = wb.plot(pl.DataFrame({"x": x, "y": y}), x="x", y="y")
    points = list_points(figure)
    assert len(points) <= MAX_POINTS and {(0, 7), (x[6], -6)} <= set(points)
    assert "100,000 rows are binned" in figure.layout.title.text


def test_the_title_says_what_is_left_out():
    figure = wb.plot(pl.DataFrame({"a": [1, 2, None], "b": [0, 4, 5]}), x="a", y="b", log_y=True)
    assert list_points(figure) == [(2, 4)] and "Leaves out 2 rows" in figure.layout.title.text


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (AFTER, {"x": "m", "y": "tflops"}, "no column 'm'. Did you mean M.*The columns are: id, "),
        (AFTER, {"x": "kernel", "y": "M", "log_x": True}, "kernel holds text.*These hold numbers: "),
        (AFTER, {"x": "M", "y": "N", "table": "losers"}, "losers.*entries"),
        (AFTER, {"chart": "Roofline", "x": "M"}, "its own axes"),
        (AFTER, {"chart": "Portfolio"}, "time of every candidate.*Its charts are"),
        (SAMPLES / "rocfft/gfx90a_after.dat", {"x": "batch", "y": "time_ms"}, "records no times"),
        (SAMPLES / "rocfft/gfx90a_after.dat", {"chart": "Roofline"}, "records no times"),
        (FIND_DB, {"chart": "Profile", "variant": "sideways"}, "no variant 'sideways'. It has: .*F FP16"),
    ],
)
def test_bad_input_names_the_cause_and_the_choices(source, options, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.plot(source, **options)


@pytest.mark.parametrize("kind", PAIRS)
def test_every_chart_has_a_title(kind):
    before, after = (SAMPLES / name for name in PAIRS[kind])
    for subject in (wb.load(after), wb.diff(before, after)):
        for name in subject.chart_names:
            title = wb.plot(subject, name, subject.chart_variants(name)[-1] if subject.chart_variants(name) else None)
            assert len(title.layout.title.text) > 15, name


def test_the_engines_of_one_entry_have_their_distributions():
    figure = wb.plot(MEASURED / "h100_device_run1.json", "Distributions", rows=[0])
    assert [trace.type for trace in figure.data].count("violin") == 5 and "CUDNN_ENG" in figure.layout.annotations[
        0
    ].text


def test_an_impossible_speed_does_not_flatten_the_others():
    sizes = ({"M": m, "us": 0.001 if m == 64 else 10} for m in (16, 32, 64))
    figure = wb.plot(table(*({**row, "tflops": row["M"] / row["us"]} for row in sizes)), x="M", y="tflops")
    assert figure.layout.yaxis.range[1] < 10 and "Above the plot: 1 time" in figure.layout.title.text


def test_a_view_of_another_table_is_restored_in_any_order_and_keeps_its_gpu():
    app = wb.show(FIND_DB)
    app.go_to("Explore", {"X": "c", "Y": "slowdown", "Table": "candidates"})
    assert app._tabs.read_settings().items() >= {"X": "c", "Y": "slowdown"}.items()
    app.go_to("Explore", {"View": "Roofline", "GPU": "own peaks", "TFLOPS": "7"})
    app.go_to("Explore", {"View": "Columns", "Table": "entries", "Y": "share_of_limit"})
    assert "your 7 TFLOPS" in app._tabs.views["Explore"].mode.plot.caption


@pytest.mark.parametrize("role", ["x", "y", "color", "facet"])
def test_a_column_of_any_type_can_take_any_role(role):
    columns = {"few": ["a", "b"] * 10, "many": list("abcdefghijklmnopqrst"), "flag": [True, False] * 10}
    frame = pl.DataFrame({"n": range(20), "share": np.linspace(0, 1, 20), "shape": [[1, 2]] * 20, **columns})
    for name in frame.columns:
        assert len(list_points(wb.plot(frame, **{"x": "n", "y": "n", role: name}))) == 20


@pytest.mark.parametrize("kind", [kind for kind in PAIRS if kind != "rocsparse"])
def test_a_diff_has_the_parameters_of_each_problems_new_kernel(kind):
    diff = wb.diff(*(SAMPLES / name for name in PAIRS[kind]))
    names = [name for name in diff.after.kernel_columns if name not in diff.table()]
    rows = Exploration(diff).table().filter(pl.col("change") != "removed")
    assert set(rows.select("problem", *names).rows()) <= set(
        diff.after.table("entries").select("problem", *names).rows()
    )
    assert list_points(wb.plot(diff, x="change", y="after_kernel"))
