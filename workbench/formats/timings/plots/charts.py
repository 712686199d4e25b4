"""The colours of a set of timings, and the charts of its problems."""

from workbench.formats.timings.document import Timings
from workbench.plots import theme
from workbench.plots.chart import Chart
from workbench.plots.timed.problem import offer_for_each_problem


def build_palette(timings: Timings, palette: theme.Palette) -> theme.Palette:
    """Give the winners the first colours. The rest get one only where the same engines come up again."""
    engines = timings.table("candidates")["engine_name"]
    palette.learn(timings.table("problems")["winner"])
    return palette.learn(engines) if engines.n_unique() * 2 <= len(engines) else palette


def list_document_charts(timings: Timings, palette: theme.Palette) -> list[Chart]:
    return offer_for_each_problem(
        timings.table("candidates"), timings.table("samples"), build_palette(timings, palette)
    )
