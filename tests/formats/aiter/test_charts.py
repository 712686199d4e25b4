import workbench as wb
from tests.formats.aiter.support import AFTER, BEFORE, FOLDER, MOE, table
from workbench.actions.plotting import list_charts
from workbench.plots.theme import MAX_POINTS, Palette


def test_a_curve_is_one_layer_with_a_trace_per_tile_and_a_ring_on_its_peak():
    traces = {trace.name: trace.x for trace in wb.plot(BEFORE, "Time", "N=2048 K=3072").data}
    assert traces.pop("a larger size is much faster") == traces.pop("far under the roof") == (256,)
    assert {"16x128", "128x128"} <= traces.keys() and sum(map(len, traces.values())) == 14


def test_layers_that_differ_in_anything_are_apart():
    document = table({}, {"token": 32}, {"cu_num": 80}, {"doweight_stage1": 1}, header=MOE)
    assert len(list_charts(document, Palette())[0].variants) == 3


def test_a_long_curve_is_thinned_and_keeps_its_peak():
    figure = wb.plot(table(*({"M": m, "us": 900 if m == 777 else m / 10} for m in range(1, 2 * MAX_POINTS))))
    assert len(figure.data[0].x) <= MAX_POINTS and 777 in figure.data[0].x
    assert "5,999 rows are binned" in figure.layout.title.text


def test_text_from_a_file_stays_text():
    document = table({"libtype": "<b>x", "kernelName": "<a href=y>"})
    for chart in list_charts(document, Palette()):
        shown = chart.draw(chart.variants[0]).update_traces(customdata=None).to_dict()
        assert "&lt;" in str(shown) and "<b>x" not in str(shown) and "<a href" not in str(shown)


def test_a_folder_a_diff_and_an_empty_table():
    assert wb.plot(FOLDER / "configs", "TFLOPS").layout.yaxis.title.text == "TFLOPS"
    assert "512×7168×2048" in str(wb.plot(wb.diff(BEFORE, AFTER), "Largest changes").to_dict())
    assert list_charts(table(), Palette()) == []


def test_a_curve_of_some_rows_is_still_measured_against_the_others():
    figure = wb.plot(table({"M": 16, "us": 30}, {"M": 32, "us": 10}), "Time", rows=[0])
    assert [trace.x for trace in figure.data if trace.name != "far under the roof"] == [(16,), (16,)]
