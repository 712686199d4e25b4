import polars as pl
import pytest

import workbench as wb
from tests.formats.tensile.support import logic_text, tunableop_text
from tests.support.paths import SAMPLES
from workbench.actions.plotting import list_charts
from workbench.actions.registry import load_source
from workbench.core.source import Source
from workbench.formats.tensile.plots.grid import (
    Question,
    Slice,
    find_grid_gaps,
    list_grid_cells,
    list_slices,
    plot_grid,
)
from workbench.plots import theme

FOLDER = SAMPLES / "tensile"
SIZES = wb.load(FOLDER / "logic_before.yaml").table()


def load(text):
    return load_source(Source("file", text.encode()))


def test_a_tiny_tile_differs_from_its_neighbours_in_colour_and_size():
    squares = plot_grid(SIZES, k=1024, batch=1).data[0]
    marks = dict(
        zip(
            zip(squares.x, squares.y, strict=True),
            zip(squares.marker.color, squares.marker.size, strict=True),
            strict=True,
        )
    )
    assert marks[6, 5] == marks[0, 0] == (0, min(squares.marker.size))
    assert marks[6, 6] == marks[7, 5] == (5, max(squares.marker.size))


def test_a_gap_is_marked_in_a_grid_but_not_in_a_scatter():
    assert find_grid_gaps(list_grid_cells(Slice(4096, 1).select_from(SIZES))).rows() == [(3, 6)]
    assert find_grid_gaps(list_grid_cells(SIZES.filter(pl.col("m") == pl.col("n")))).is_empty()


def test_the_fullest_slice_comes_first_unless_all_are_sparse():
    assert list(list_slices(SIZES)) == ["K = 1024, batch 1", "every K and batch", "K = 4096, batch 1"]
    assert next(iter(list_slices(SIZES.head(6)))) == "every K and batch"


def test_a_question_lies_between_tuned_sizes_and_its_row_is_framed():
    row_id = SIZES.filter(m=128, n=8192, k=1024)["id"].item()
    _, frame, star = plot_grid(SIZES, k=1024, asked=Question(96, 9000, row_id)).data
    assert (frame.x, frame.y) == ((1,), (7,))
    assert (star.x, star.y) == ((0.5,), (7.45,))


def test_a_large_grid_keeps_its_smallest_tile_and_says_so():
    extents = pl.int_range(1, 201, eager=True)
    sizes = extents.to_frame("m").join(extents.to_frame("n"), how="cross").with_row_index("id")
    edge = pl.when(pl.col("id") == 12_345).then(16).otherwise(128)
    sizes = sizes.with_columns(tile_m=edge, tile_n=edge, tile=edge.cast(pl.String), batch=1, k=8, solution=0)
    cells = list_grid_cells(sizes)
    assert cells.height <= theme.MAX_POINTS
    assert cells.filter(tile_m=16)["id"].to_list() == [12_345]
    assert "smallest tile" in plot_grid(sizes).layout.title.text


def test_many_times_keep_their_slowest():
    rows = [(m, 64, 64, "Default", 99.0 if m == 2000 else 0.1) for m in range(1, 4001)]
    times = wb.plot(load(tunableop_text(rows)), x="m", y="time_ms").data[0].y
    assert len(times) <= theme.MAX_POINTS and max(times) == 99.0


def test_text_from_a_file_is_inert():
    figure = wb.plot(load(tunableop_text([(8, 8, 8, "<b>%{x}", 1.0)])), color="kernel")
    assert figure.data[0].name == "&lt;b&gt;&#37;{x}"
    assert "<b>" not in figure.data[0].hovertext[0]


def drawn(subject):
    """How many marks each chart has, by name. A placeholder has none."""
    figures = {chart.name: chart.draw(chart.variants[-1]) for chart in list_charts(subject, theme.Palette())}
    return {name: sum(len(trace.x) for trace in figure.data) for name, figure in figures.items()}


@pytest.mark.parametrize(
    ("before", "after", "names"),
    [
        ("library", "library_retuned", {"Explore", "Grid", "Changes"}),
        ("logic_before.yaml", "logic_after.yaml", {"Grid", "Grid after"}),
        ("tunableop_before.csv", "tunableop_after.csv", {"Explore", "Roofline", "Wins"}),
    ],
)
def test_every_chart_draws_its_data(before, after, names):
    marks = drawn(wb.load(FOLDER / after)) | drawn(wb.diff(FOLDER / before, FOLDER / after))
    assert names <= marks.keys()
    assert [name for name, amount in marks.items() if not amount] == []


def test_a_file_with_nothing_to_draw_says_so():
    pool, odd = load(logic_text(None, rule="FreeSize")), load(logic_text([((8, 8, 1, 8), 9), ((8, 9, 1, 8), 0)], [{}]))
    assert wb.plot(pool).layout.annotations[0].text == "There are no sizes to draw."
    assert load("Git Version: 1\n").chart_names == ()
    assert (drawn(odd), drawn(wb.diff(pool, odd))) == ({"Grid": 2, "Explore": 1}, {"Grid after": 4})


def test_a_diffs_grid_marks_what_changed():
    def marks(before, after):
        figure = wb.plot(wb.diff(FOLDER / before, FOLDER / after), "Grid after", "K = 4096, batch 1")
        return {trace.name: list(zip(trace.x, trace.y, strict=True)) for trace in figure.data[1:]}

    assert marks("logic_before.yaml", "logic_after.yaml") == {"changed": [(7, 7)], "added": [(3, 6)]}
    assert marks("logic_after.yaml", "logic_before.yaml")["removed"] == [(3, 6)]
