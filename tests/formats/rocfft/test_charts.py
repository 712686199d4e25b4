import polars as pl

import workbench as wb
from tests.formats.rocfft.support import AFTER, ARCH, BEFORE, map_of, step
from workbench.actions.plotting import list_charts, plot
from workbench.formats.rocfft.plots.sizes import list_size_points
from workbench.formats.rocfft.plots.tree import list_tree_rows
from workbench.plots.theme import Palette

MAP = wb.load(BEFORE)


def test_each_root_is_placed_by_its_size_and_kind():
    points = list_size_points(MAP.table(), "precision")
    assert points.height == MAP.table().height
    assert points.filter(problem="64_100_96_sp_op_complex").select("points", "transform").row(0) == (
        614_400,
        "3D complex op",
    )


def test_many_roots_are_pooled():
    points = list_size_points(pl.concat([MAP.table()] * 300), "precision")
    assert points.height < 20
    assert points["roots"].sum() == 3600


def test_a_tree_joins_each_step_to_its_parent():
    rows = list_tree_rows(MAP.plan(ARCH, "64_100_96_sp_op_complex"))
    assert rows.select("depth", "parent").rows() == [(0, 0), (1, 0), (2, 1), (2, 1), (1, 0)]


def test_a_diff_has_a_trace_per_kind_of_change():
    figure = plot(wb.diff(BEFORE, AFTER))
    assert {trace.name: len(trace.x) for trace in figure.data} == {
        "unchanged": 8,
        "changed": 3,
        "added": 2,
        "removed": 1,
    }


def test_awkward_maps_draw_and_their_text_is_inert():
    for document in (map_of({}), map_of({"<i>x</i>": [step("CS_2D_RC", ("<i>y</i>", 0))]})):
        for chart in [*list_charts(document, Palette()), *list_charts(wb.diff(document, document), Palette())]:
            assert "<i>" not in str(chart.draw(chart.variants[0]).to_dict())
