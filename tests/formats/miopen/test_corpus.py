"""MIOpen's own files."""

import bz2
from collections import Counter
from functools import cache

import pytest

import workbench as wb
from tests.support.paths import corpus
from workbench.problems.convolution import Convolution
from workbench.problems.convolution_keys import list_fields

FOLDER = corpus("miopen")
LARGEST, MI300 = "gfx90a68.HIP", "gfx942130.HIP"


@cache
def shipped(name):
    return wb.load(FOLDER / f"{name}.fdb.txt.bz2")


@pytest.mark.parametrize("name", [LARGEST, MI300, "gfx900_56.OpenCL"])
def test_every_line_and_item_is_read_and_can_be_measured_again(name):
    db, data = shipped(name), bz2.decompress((FOLDER / f"{name}.fdb.txt.bz2").read_bytes())
    assert (db.table().height, db.table("candidates").height) == (data.count(b"\n"), data.count(b":"))
    assert db.to_bytes() == data and not db.errors
    for row in db.table().sample(200, seed=1).rows(named=True):
        assert list_fields(Convolution.from_key(row["problem"])).items() <= row.items()
        assert db.resolve(db.driver_command(row["problem"])).engine == row["winner"]


def test_removing_the_times_of_zero_changes_only_their_lines():
    db = shipped(LARGEST)
    zero = db.table("candidates").filter(time_ms=0)
    edited = db.remove_candidate(zero["problem"], zero["engine"])
    changed = Counter(db.to_bytes().splitlines()) - Counter(edited.to_bytes().splitlines())
    assert zero.height == len(changed) == 1179
    assert "zero-time" not in {finding.code for finding in edited.check()}


def test_a_retune_diffs_and_merges():
    before, after = shipped("gfx942130_2024-02-15.HIP"), shipped(MI300)
    assert Counter(wb.diff(before, after).table()["change"]) == {"changed": 2852, "unchanged": 6748}
    assert wb.merge(before, after, policy="theirs").document.table()["winner"].equals(after.table()["winner"])


@pytest.mark.parametrize("chart", ["Slowdown", "Profile", "Wins"])
def test_charts_of_the_largest_stay_small(chart):
    assert len(wb.plot(shipped(LARGEST), chart).to_json()) < 100_000
