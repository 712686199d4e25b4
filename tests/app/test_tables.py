"""What a table shows of a problem, what its filter takes, and that Look up takes a row as it is shown."""

import polars as pl
import pytest

import workbench as wb
from tests.support.paths import SAMPLES, corpus
from tests.support.samples import PAIRS
from workbench.views.parts.look import Look
from workbench.views.parts.shown_row import find_shown_row
from workbench.views.parts.table import DataTable

ROWS = pl.DataFrame(
    {
        "id": [0, 1, 2, 3],
        "problem": ["M=8 N=7168 K=2048", "M=128 N=256 K=512", "M=256 N=128 K=512", "M=8 N=256 K=512 bias=True"],
        "gfx": ["gfx950"] * 4,
        "M": [8, 128, 256, 8],
        "N": [7168, 256, 128, 256],
        "K": [2048, 512, 512, 512],
        "bias": [False, False, False, True],
        "winner": ["Gemm_Hipblaslt_1285", "Gemm_Hipblaslt_12", "Default", "Default"],
        "min_time_ms": [0.01234, 1.5, 2000.0, None],
        "workspace_bytes": [0, 1 << 20, 64 << 20, 0],
        "ratio": [1.051, 0.8, 2.5, None],
    }
)
LOOK = Look(
    headings={"winner": "back end"},
    texts={"winner": lambda name: name.removeprefix("Gemm_")},
    problem_columns=("gfx", "M", "N", "K", "bias"),
)
REAL_FILES = [
    "aiter/configs",
    "aiter/configs/tuned_fmoe.csv",
    "aiter/configs/model_configs/gptoss_bf16_tuned_gemm.csv",
    "miopen/gfx900_56.OpenCL.fdb.txt.bz2",
    "rocfft/gfx90a_v3_2024-04-24.dat",
    "tensile/logic/gfx942_equality_after.yaml",
    "tensile/overrides/tunableop_gfx1151_after.csv",
]
SAMPLE_FILES = [
    after
    for kind, (_, after) in PAIRS.items()
    if kind not in ("rocsparse", "tensile-library", "timings", "triton-cache")
]


def filtered(query, rows=ROWS):
    table = DataTable("Rows", look=LOOK)
    table.show(rows, ["problem", "winner", "min_time_ms", "ratio"])
    table._on_filter(query)
    return table


def read_rows(table, *, only_problems=False):
    """Give each row of the window as pairs of a heading and a text."""
    columns = [
        [(column["heading"], cell["text"] if isinstance(cell, dict) else cell) for cell in cells]
        for column, cells in zip(table.window["columns"], table.window["cells"], strict=True)
        if column["isProblem"] or not only_problems
    ]
    return list(zip(*columns, strict=True))


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("8x7168x2048", [0]),
        ("8 7168 2048", [0]),
        ("8 × 7168 × 2048", [0]),
        ("256x512", [1, 3]),
        ("m=8 -7168", [3]),
        ("M 128", [1]),
        ("N>=256 M!=8", [1]),
        ("N=7,168", [0]),
        ("time>1ms", [1, 2]),
        ("min time > 1 s", [2]),
        ("min_time<0.1", [0]),
        ("time=12.3µs", [0]),
        ("12.3 us", [0]),
        ("time=none", [3]),
        ("workspace>0", [1, 2]),
        ("workspace>=64MiB", [2]),
        ("Δ time>5%", [0, 2]),
        ("ratio>2x", [2]),
        ("−20.0%", [1]),
        ("winner=Hipblaslt_12", [1]),
        ("back end=hipblaslt", [0, 1]),
        ("winner=Gemm_Hipblaslt_1285", [0]),
        ("bias", [3]),
        ("bias=no gfx=gfx950", [0, 1, 2]),
        ("M=8 N=256 K=512 bias=True", [3]),
        ("time>", [0, 1, 2, 3]),
        ('( [ \\ "', []),
    ],
)
def test_a_filter_takes_what_the_table_shows(query, ids):
    table = filtered(query)
    assert (table._ids.to_list(), table.window["isQueryWrong"]) == (ids, False)


@pytest.mark.parametrize(
    ("query", "told"),
    [
        ("workspce>0", "No column is called “workspce”. Try workspace"),
        ("time>fast", "takes a duration such as 1ms"),
        ("M>1ms", "M takes a number"),
        ("winner>3", "only = and !="),
        ("bias=maybe", "yes or no"),
    ],
)
def test_a_filter_that_cannot_be_understood_says_why_and_shows_nothing(query, told):
    window = filtered(query).window
    assert told in window["empty"] and (window["rows"], window["isQueryWrong"]) == (0, True)


def test_what_all_rows_share_stands_once_above_them():
    def arrange(query):
        window = filtered(query).window
        return [c["name"] for c in window["columns"] if c["isProblem"]], [c["heading"] for c in window["shared"]]

    assert arrange("") == (["M", "N", "K", "bias"], ["gfx"])
    assert arrange("K=512 bias=no") == (["M", "N"], ["gfx", "K"])
    assert arrange("7168") == arrange("")


def test_strides_are_shown_only_where_nothing_else_tells_two_problems_apart():
    def list_headings(*strides):
        problems = [f"conv x=1x8x4x4/{stride}" for stride in strides]
        table = DataTable("Rows")
        table.show(pl.DataFrame({"id": range(len(problems)), "problem": problems}))
        return [heading for heading, _ in read_rows(table)[0]]

    assert list_headings("128x16x4x1", "128x1x32x8") == ["layout"]
    assert list_headings("128x16x4x1", "256x32x8x1") == ["x stride"]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("128 256 512", 1),
        ("256\t128\t512\tno\tDefault\t2.00 s", 2),
        ("N 128 M 256 K=512", 2),
        ("8 256 512 bias", 3),
        ("8 256 512 yes", 3),
        ("8 256 512", None),
        ("128 256 513", None),
        ("128 256 512 gfx942", None),
    ],
)
def test_a_row_is_found_as_shown_and_never_a_near_one(text, found):
    assert (find_shown_row(text, ROWS, LOOK) or {}).get("id") == found


@pytest.mark.parametrize("name", [*SAMPLE_FILES, "hipdnn/all_operations.json", *REAL_FILES])
def test_rows_read_apart_and_are_found_again_by_the_filter_and_by_look_up(name):
    app = wb.show(corpus(name) if name in REAL_FILES else SAMPLES / name)
    table, entries = app._tabs.views[app._state.first_tab].table, app.document.table("entries")
    shown = [column["name"] for column in table.window["columns"] if column["isProblem"]]
    texts = {tuple(map(table.look.write_text, shown, row)) for row in table._content.rows[shown].rows()}
    assert len(texts) == entries.select(app.document.problem_columns).n_unique()

    if not app.document.can_look_up:
        return
    app._tabs.go_to("Look up")
    view, used = app._tabs.views["Look up"], entries.with_row_index("row").filter("in_force")
    for entry in used.gather_every(max(1, used.height // 5)).rows(named=True):
        table._on_filter("")
        table._on_scroll(entry["row"])
        position = entry["row"] - table.window["start"]
        whole, problem = read_rows(table)[position], read_rows(table, only_problems=True)[position]
        labelled = " ".join(f"{heading}={text}" for heading, text in problem if text)
        expected = view.answer(view.write_question(entry))[0]
        for text in ("\t".join(text for _, text in whole), " ".join(text for _, text in problem), labelled):
            view.question.value = text
            view.ask()
            # rocFFT prefers a root with a batch and strides to the shorter one that was asked about.
            assert (
                expected.partition("Understood as")[0] in view.text.value or "The full token matches" in view.text.value
            ), text
        table._on_filter(labelled)
        assert entry["id"] in table._ids, labelled


@pytest.mark.parametrize(
    ("name", "query", "expression"),
    [
        ("aiter/configs", "family=a8w8_blockscale", pl.col("family") == "a8w8_blockscale_tuned_gemm"),
        ("tensile/tunableop_after.csv", "type=Half", pl.col("dtype") == "Half"),
        (
            "miopen/gfx90a68_after.fdb.txt",
            "workspace>0 dir=bwd",
            (pl.col("workspace_bytes") > 0) & (pl.col("direction") == "B"),
        ),
        (
            "measured/h100_device_run1.json",
            "workspace>0 time>50us",
            (pl.col("workspace_size") > 0) & (pl.col("time_ms") > 0.05),
        ),
    ],
)
def test_each_format_is_filtered_by_its_own_headings(name, query, expression):
    app = wb.show(SAMPLES / name)
    table = app._tabs.views["Entries"].table
    table._on_filter(query)
    assert table._ids.to_list() == app.document.table().filter(expression)["id"].to_list() != []
