import pytest

import workbench as wb
from tests.formats.rocsparse.support import AFTER, BEFORE, report_of
from workbench.actions.plotting import list_charts, plot
from workbench.formats.rocsparse.plots.coverage import count_coverage
from workbench.formats.rocsparse.plots.outcomes import count_outcomes
from workbench.plots.theme import Palette

REPORT = wb.load(AFTER)


def test_statuses_are_shares_with_the_worst_routine_first():
    figure = plot(REPORT)
    assert figure.layout.yaxis.ticktext[:2] == ("csrmm", "csrmv")
    assert {trace.name: trace.x[1] for trace in figure.data if trace.x[1]} == {
        "non_reproducible": 0.625,
        "reproducible": 0.375,
    }


def test_coverage_leaves_out_a_routine_without_enums():
    counts = count_coverage(REPORT.table("routines"))
    assert counts.filter(routine="csrmv").row(0) == ("csrmv", 4, 44)
    assert "doti" not in counts["routine"]


def test_arguments_open_on_the_routine_with_most_to_explain():
    assert plot(REPORT, "Arguments").layout.yaxis.ticktext[0] == "transA = T"


def test_outcomes_are_counted_by_routine():
    assert count_outcomes(wb.diff(BEFORE, AFTER).changes()).row(0) == ("csrmv", 2, 0, 0, 0, 0)


@pytest.mark.parametrize("report", [report_of(), report_of("test_failed", routine="<i>x</i>", level=2)])
def test_awkward_reports_draw_and_their_text_is_inert(report):
    for chart in [*list_charts(report, Palette()), *list_charts(wb.diff(report_of(), report), Palette())]:
        figure = chart.draw(chart.variants[0])
        assert "<i>" not in str([figure.layout.to_plotly_json(), [trace.hovertext for trace in figure.data]])
