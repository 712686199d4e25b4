import pytest

import workbench as wb
from benchmarks.grown import grow
from tests.support.configs import CONV, config, entry, measured
from tests.support.paths import MEASURED, SAMPLES
from workbench.actions.plotting import list_charts
from workbench.formats.hipdnn.plots.intervals import plot_intervals
from workbench.plots.theme import Palette

RUN = MEASURED / "h100_device_run1.json"
AWKWARD = {
    "empty": lambda: config(),
    "untimed": lambda: config(entry(CONV)),
    "zero": lambda: config(entry(CONV, ms=0)),
    "extreme": lambda: config(entry(CONV, ms=1e300), entry("matmul a=1 b=1", ms=1e-300)),
    "mistakes": lambda: wb.load(SAMPLES / "hipdnn/mistakes.json"),
    "measured": lambda: wb.load(RUN),
    "log": lambda: wb.load(SAMPLES / "hipdnn/autotune.log"),
    "samples": lambda: wb.load(MEASURED / "h100_contended.timings.parquet"),
}


def points(figure):
    return sum(len(trace.x) for trace in figure.data if trace.type == "scatter")


@pytest.mark.parametrize("name", AWKWARD)
def test_every_chart_draws_something_or_says_why_not(name):
    document = AWKWARD[name]()
    for subject in (document, wb.diff(document, document)):
        for chart in list_charts(subject, Palette()):
            figure = chart.draw(chart.variants[-1])
            assert figure.data or figure.layout.annotations[0].text


@pytest.mark.parametrize(
    "pair",
    [
        (RUN, MEASURED / "h200_device_run1.json"),
        (MEASURED / "h100_device_run1.timings.parquet", MEASURED / "h200_device_run1.timings.parquet"),
    ],
)
def test_no_chart_of_a_measured_run_is_a_placeholder(pair):
    for subject in (wb.load(pair[0]), wb.diff(*pair)):
        offered = list_charts(subject, Palette())
        assert len(offered) > 2
        assert [chart.name for chart in offered if not chart.draw(chart.variants[0]).data] == []


def test_without_candidates_each_winners_time_is_a_point():
    figure = wb.plot(measured("h100_device_run1"))
    assert (points(figure), figure.layout.xaxis.type, len(figure.layout.annotations)) == (130, "log", 3)


def test_with_every_engines_timings_the_default_is_the_slowdown():
    figure = wb.plot(wb.load(RUN))
    assert "over the problem's best" in figure.layout.xaxis.title.text
    assert min(min(trace.x) for trace in figure.data if trace.type == "scatter") == 1


def test_an_interval_stops_at_the_minimum():
    table = config(entry(CONV, ms=2.0, avg_time_ms=3.0, stddev_ms=5.0)).table()
    mean, _ = plot_intervals(table.with_columns(side="op"), Palette()).data
    assert (mean.error_y.arrayminus, mean.error_y.array) == ((1,), (5,))


def test_the_difference_shows_the_added_microsecond():
    figure = wb.plot(wb.diff(RUN, MEASURED / "h100_contended.json"), "Difference")
    assert figure.layout.annotations[0].text.startswith("median +1.28 µs")


def test_a_large_plot_aggregates_and_says_so(tmp_path):
    large = wb.load(grow(tmp_path / "large.json", 4000))
    figure = wb.plot(wb.diff(large, large), "Ratio")
    assert points(figure) < 1000 and "4,000" in figure.to_json()


def test_an_unknown_chart_lists_the_others():
    with pytest.raises(wb.WorkbenchError, match="Slowdown, Profile, Portfolio"):
        wb.plot(wb.load(RUN), "Pie")


def test_the_problem_columns_follow_each_edit():
    document = config(entry("matmul a=1x2 b=2x3"), entry("matmul a=4x5 b=5x6"))
    for edit, sizes in ((lambda own: own.set_engine(0, "OTHER"), [1, 4]), (lambda own: own.remove_entry(0), [4])):
        document.table()
        document = edit(document)
        assert document.table()["a_dim0"].to_list() == sizes
