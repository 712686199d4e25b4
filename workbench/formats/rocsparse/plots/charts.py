"""The charts on offer for a report, and for a diff of two."""

from workbench.formats.rocsparse.document import SparseReport
from workbench.formats.rocsparse.plots.arguments import plot_arguments
from workbench.formats.rocsparse.plots.coverage import plot_coverage
from workbench.formats.rocsparse.plots.outcomes import plot_outcomes
from workbench.formats.rocsparse.plots.statuses import plot_statuses
from workbench.model.diff import Diff
from workbench.plots.chart import Chart
from workbench.plots.theme import Palette


def list_document_charts(document: SparseReport, palette: Palette) -> list[Chart]:
    routines = document.table("routines")
    by_concern = routines.sort("non_reproducible", descending=True, maintain_order=True)
    return [
        Chart(
            "Statuses",
            "The status of each routine's tests",
            "The numbers are tests. A non_tested one saved no output to compare.",
            lambda _: plot_statuses(routines),
        ),
        Chart(
            "Coverage",
            "How much of each routine is tested",
            "Combinations of enum arguments. Many of them make no sense, so low coverage is normal.",
            lambda _: plot_coverage(routines),
        ),
        Chart(
            "Arguments",
            "The argument values that go with non-reproducible results",
            "The most telling arguments come first. A value may go with a result without causing it.",
            lambda routine: plot_arguments(document.table("arguments"), routine),
            tuple(dict.fromkeys(by_concern["routine"])) or ("",),
            "Routine",
        ),
    ]


def list_diff_charts(diff: Diff[SparseReport], palette: Palette) -> list[Chart]:
    caption = "New output is a new hash on a test that is reproducible on both sides. Lost coverage is not a fix."
    return [
        Chart("Changes by routine", "The changes in each routine", caption, lambda _: plot_outcomes(diff.changes()))
    ]
