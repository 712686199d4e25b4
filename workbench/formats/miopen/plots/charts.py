"""The chart of one convolution's candidates."""

import plotly.graph_objects as go

from workbench.formats.miopen.document import FindDb
from workbench.formats.miopen.plots.workspace import TITLE, plot_workspace
from workbench.plots.chart import Chart
from workbench.plots.theme import Palette


def list_document_charts(db: FindDb, palette: Palette) -> list[Chart]:
    def draw(key: str) -> go.Figure:
        ranked = db.content.select_candidates(db.find_entries(key)["id"][0])
        return plot_workspace(ranked, palette.learn(ranked["engine"]))

    palette.learn(db.entries["winner"])
    keys = tuple(db.entries["problem"].to_list())
    return [Chart("Workspace", TITLE, "", draw, keys, "Problem", place="card")] if keys else []
