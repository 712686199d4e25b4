"""The bulk reader against a plain one, and edits against a fresh read, on files full of flaws."""

from unittest.mock import patch

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb
from tests.formats.miopen.support import DIRECT, FORWARD, find_db, line
from workbench.formats.miopen import content
from workbench.model.comparing import pair_entries

KEYS = [FORWARD.replace("-16-", f"-{n}-") for n in range(1, 7)]
FORMS = ["{0}:{1},{2},{3}"] * 4 + ["{3}:{0},{1},{2},{3},<unused>"] * 2 + ["{0}", "", "{0}:{1}"]
items = st.builds(
    str.format,
    *map(st.sampled_from, (FORMS, "ABCD", [0, -2, -1, 0.5, 1, 2, 3], [0, 10, 20], [DIRECT])),
)
records = st.builds("{}={}".format, st.sampled_from(KEYS), st.lists(items, max_size=5).map(";".join))
texts = st.builds(
    lambda rest, end, last: end.join([line(FORWARD, A=1).strip(), *rest]) + end * last,
    st.lists(st.one_of(records, records, st.sampled_from(["", "junk"])), max_size=8),
    st.sampled_from(["\n", "\n", "\r\n"]),
    st.booleans(),
)


def plainly_read(text):
    keyed, rows = {}, []
    for key, has_key, body in (record.partition("=") for record in text.splitlines()):
        if has_key:
            keyed.setdefault(key, body)
    for key, body in keyed.items():
        solvers = {}
        for name, _, values in (item.partition(":") for item in body.split(";") if ":" in item):
            solver, *fields = values.split(",") if name == DIRECT else [name, *values.split(",")]
            solvers.setdefault(solver, fields)
        if all(len(fields) > 2 for fields in solvers.values()):
            own = [(key, solver, float(fields[0]), int(fields[1])) for solver, fields in solvers.items()]
            rows += sorted(own, key=lambda row: (row[2] < 0, abs(row[2])))
    return rows


def assert_as_if_read_afresh(edited):
    again = find_db(edited.to_bytes())
    for name in edited.table_names:
        assert edited.table(name).drop("id").equals(again.table(name).drop("id"))
        assert edited.table(name)["id"].is_unique().all()
    assert sorted((f.code, f.where) for f in edited.check()) == sorted((f.code, f.where) for f in again.check())


@settings(max_examples=100)
@given(texts, st.sampled_from([150, 1 << 20]))
def test_the_reader_agrees_with_a_plain_one(text, block_bytes):
    with patch.object(content, "_BLOCK_BYTES", block_bytes):
        db = find_db(text)
    assert db.table("candidates").select("problem", "engine", "time_ms", "workspace_bytes").rows() == plainly_read(text)
    assert db.to_bytes() == text.encode()
    assert all(text.splitlines()[row].startswith(f"{key}=") for row, key in db.table().select("id", "problem").rows())


@given(texts, st.data())
def test_removing_takes_only_what_is_named(text, data):
    db, rows = find_db(text), plainly_read(text)
    gone = data.draw(st.lists(st.sampled_from(rows[1:]), unique=True)) if rows[1:] else []
    edited = db.remove_candidate([row[0] for row in gone], [row[1] for row in gone])
    assert plainly_read(edited.to_bytes().decode()) == [row for row in rows if row not in gone]
    assert_as_if_read_afresh(edited)
    assert_as_if_read_afresh(edited.repair())
    assert not [finding for finding in edited.repair().check() if finding.fix]


@given(texts, st.sampled_from([0, 10]))
def test_what_if_repick_and_resolve_agree(text, cap):
    db = find_db(text)
    moved = dict(db.what_if(cap).select("problem", "new_engine").rows())
    repicked = dict(db.repick(cap).table().select("problem", "winner").rows())
    for key, winner in db.table().select("problem", "winner").rows():
        assert db.resolve(key, cap).engine == moved.get(key, winner)
        assert repicked[key] == (moved.get(key) or winner)


@given(texts, texts)
def test_taking_every_difference_gives_their_winners(ours, theirs):
    ours, theirs = find_db(ours), find_db(theirs)
    merged, _ = ours.take_entries(theirs, pair_entries(ours, theirs).filter(pl.col("change") != "unchanged"))
    assert_as_if_read_afresh(merged)
    assert set(wb.diff(merged, theirs).table()["change"]) == {"unchanged"}
