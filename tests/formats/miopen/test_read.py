"""Tables, findings and recognition."""

import sqlite3
from contextlib import closing

import pytest

import workbench as wb
from tests.formats.miopen.support import AFTER, BACKWARD, DAMAGED, DIRECT, FORWARD, USER, WEIGHTS, find_db, line
from tests.support.paths import ROOT
from workbench.core.errors import UnknownFormat

GOOD = line(BACKWARD, A=1)


def codes(db):
    return [(finding.code, finding.where.partition(":")[0]) for finding in db.check()]


@pytest.mark.parametrize("old", [False, True])
def test_candidates_are_ranked_as_miopen_ranks_them(old):
    db = find_db(line(FORWARD, old, Far=-9, Slow=(3, 64), Near=-1, Fast=(2, 1024)))
    assert db.table("candidates").select("engine", "time_ms", "workspace_bytes", "rank", "slowdown").rows() == [
        ("Fast", 2, 1024, 1, 1),
        ("Slow", 3, 64, 2, 1.5),
        ("Near", -1, 0, 3, None),
        ("Far", -9, 0, 4, None),
    ]
    assert db.table().select("winner", "runner_up", "margin_ratio", "candidates").row(0) == ("Fast", "Slow", 1.5, 4)
    assert db.check() == []


def test_a_time_of_zero_wins_but_stays_out_of_ratios():
    db = find_db(line(FORWARD, A=2, Zero=0.0, B=4))
    assert db.table().select("winner", "margin_ratio").row(0) == ("Zero", None)
    assert db.table("candidates")["slowdown"].to_list() == [None, 1, 2]
    found = [(finding.code, finding.subject, finding.row_id) for finding in db.check()]
    assert found == [("zero-time", FORWARD, 0), ("no-time", FORWARD, 0)]


def test_the_shape_is_the_forward_convolutions():
    deep = "6-5-7-4-2x3x1-4-8-9-10-2-1x0x0-2x1x2-1x1x1-0-NDHWC-NCDHW-NCDHW-BF16-W_g2"
    table = find_db(line(FORWARD, A=1), GOOD, line(deep, A=1)).table()
    assert table.select(
        "n", "c", "d", "h", "w", "k", "out_d", "out_w", "filter", "stride", "groups", "layout"
    ).rows() == [
        *[(16, 64, None, 56, 56, 128, None, 28, "3x3", "2x2", 1, "NCHW")] * 2,
        (2, 4, 8, 9, 10, 6, 5, 4, "2x3x1", "2x1x2", 2, "NCDHW-NCDHW-NDHWC"),
    ]


def test_an_obsolete_key_keeps_its_row():
    db = find_db(GOOD, line("8-4-4-2-1x1x1-8-4-4-2-1-0x0-1x1x1-1x1x1-0-NCHW-FP32-F", A=1))
    assert db.table().select("winner", "n", "direction").rows() == [("A", 16, "B"), ("A", None, None)]
    assert codes(db) == [("unknown-key", "line 2")]


@pytest.mark.parametrize(
    ("text", "code", "winners"),
    [
        (f"{FORWARD[:20]}\n", "skipped-line", []),
        (f"{FORWARD}=\n", "skipped-line", []),
        (f"=B:1,0,{DIRECT}\n", "skipped-line", []),
        (f"{FORWARD}=B:2,0,{DIRECT};C\n", "skipped-item", ["B"]),
        (f"{FORWARD}=B:2,0,{DIRECT};{DIRECT}:C,1,0\n", "skipped-item", ["B"]),
        (f"{FORWARD}=B:2,0,{DIRECT};C:3,0,{DIRECT};B:9,0,{DIRECT}\n", "repeated-solver", ["B"]),
        (line(BACKWARD, B=0.1), "repeated-key", []),
        (line(FORWARD, B=1)[:-4], "damaged-line", []),
        (f"{FORWARD}=B:2,0,{DIRECT};C:0.", "damaged-line", []),
        (line(FORWARD, B="0,5"), "damaged-line", []),
        (line(FORWARD, B="nan"), "damaged-line", []),
        (line(FORWARD, B=1)[:-1] + line(WEIGHTS, C=1, D=0.5), "merged-line", []),
        (line(FORWARD, True, B=1)[:-1] + line(WEIGHTS, True, C=1, D=0.5), "merged-line", []),
        (line(FORWARD, ConvDirectNaiveConvFwd=1, B=2), "naive-winner", ["ConvDirectNaiveConvFwd"]),
    ],
)
def test_each_flaw_is_one_finding_at_its_line(text, code, winners):
    db = find_db(GOOD, "\n", text)
    assert codes(db) == [(code, "line 3")]
    assert db.table()["winner"].to_list() == ["A", *winners]


def test_no_finding_for_a_newer_algorithm():
    db = find_db(GOOD.replace("Direct", "Future"))
    assert (db.check(), db.table().height) == ([], 1)


def test_the_samples_show_every_documented_finding():
    found = {finding.code for path in (AFTER, USER, DAMAGED) for finding in wb.load(path).check()}
    manual = (ROOT / "docs/formats/miopen.md").read_text().partition("## Findings")[2].partition("\n## ")[0]
    assert found == {row.split("`")[1] for row in manual.splitlines() if row.startswith("| `")}


@pytest.mark.parametrize(
    ("saved", "code"),
    [
        (lambda text: text.replace("\n", "\r\n").encode(), "line-ends"),
        (lambda text: text.replace("\n", " \n\t").encode(), "line-ends"),
        (lambda text: text.encode("utf-8-sig"), "encoding"),
        (lambda text: text.encode("utf-16"), "encoding"),
    ],
)
def test_an_editors_traces_are_read_kept_and_saved_only_once_repaired(saved, code, tmp_path):
    data = saved(USER.read_text())
    db = find_db(data)
    assert db.table("candidates").equals(wb.load(USER).table("candidates"))
    assert ([finding.code for finding in db.errors], db.to_bytes()) == ([code], data)
    with pytest.raises(wb.WorkbenchError, match="Repair it first"):
        db.save(tmp_path / "db")
    assert db.repair().save(tmp_path / "db").read_bytes().strip() == USER.read_bytes().strip()


@pytest.mark.parametrize(
    ("name", "gpu", "is_user"),
    [
        ("gfx942130.HIP.fdb.txt", "gfx942 (304 CUs)", False),
        ("main:src/gfx90878.OpenCL.fdb.txt.bz2", "gfx908 (120 CUs)", False),
        ("gfx1030_36.HIP.3_1_0.ufdb.txt", "gfx1030 (36 CUs)", True),
        ("gfx942130_2024-02-15.HIP.fdb.txt", "gfx942 (304 CUs)", False),
        ("gfx90a_tuned.txt", "gfx90a", False),
        ("gfx942/ufdb/copy.txt", None, False),
    ],
)
def test_the_name_tells_the_gpu_and_whose_db_it_is(name, gpu, is_user):
    db = find_db(GOOD, name=name)
    assert (db.gpu, db.is_user) == (gpu, is_user)


def test_a_perf_db_is_named_as_one(tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as database:
        database.execute("create table perf_db (solver, config, params)")
    (tmp_path / "b.udb.txt").write_text(f"{FORWARD}=ConvOclDirectFwd:16,16,32,1,2\n")
    (tmp_path / "c.db.txt").write_text("2x64x56x56x1x3x3x1x64x16x1x1x0x1x1x0x1x1x0x0x1xNCHWxFP32xF=S:fwd,nhwc,0,1\n")
    for path in tmp_path.iterdir():
        with pytest.raises(UnknownFormat, match="this is a MIOpen perf-db"):
            wb.load(path)


def test_a_page_that_quotes_a_record_is_no_db():
    with pytest.raises(UnknownFormat, match="no format"):
        find_db("Our notes\non a slow layer:\n", GOOD, name="notes.md")


def test_solvers_are_compared_only_where_they_had_a_rival():
    db = find_db(line(FORWARD, A=1, B=3), line(BACKWARD, B=2, A=4), line(WEIGHTS, B=7))
    columns = ("engine", "entries", "wins", "alone", "median_slowdown", "worst_slowdown")
    assert db.table("solvers").select(columns).rows() == [("B", 3, 2, 1, 2, 3), ("A", 2, 1, 0, 1.5, 2)]
    assert db.solvers(direction="W", dtype="fp16").select(columns).rows() == [("B", 1, 1, 1, None, None)]
