"""Merging one result file for each GPU."""

import itertools

import numpy as np
import polars as pl
import pytest

import workbench as wb
from tests.support.paths import SAMPLES
from tests.support.runs import fleet, steady, written

FLEET = sorted((SAMPLES / "fleet").glob("*.csv"))


def winners(merge):
    return [int(name.rpartition("_")[2]) for name in merge.document.table().sort("k", "n", "m")["winner"]]


def test_there_is_one_conflict_for_each_disputed_problem():
    merge, (_, kernels) = wb.merge(*FLEET), fleet()
    assert len(merge.conflicts) == (kernels != kernels[:, :1]).any(axis=1).sum()
    assert merge.table("sides").group_by("problem").len()["len"].to_list() == [8] * len(merge.conflicts)


@pytest.mark.parametrize("first", [0, 5, 7])
def test_a_slow_gpu_is_named_and_keeps_what_it_found(first):
    merge = wb.merge(FLEET[first], *FLEET[:first], *FLEET[first + 1 :], policy="faster")
    assert merge.notes[0].startswith("results5.csv is 12% slower throughout")
    assert merge.table("files").filter(pl.col("slowdown") != 1)["file"].to_list() == ["results5.csv"]
    assert winners(merge)[4] == 2104
    taken = merge.table("sides").filter(label="Gemm_Hipblaslt_2104").row(0, named=True)
    assert taken["taken"] and taken["time_ms"] / taken["compared_ms"] == pytest.approx(1.12, rel=0.01)


def test_a_fast_gpu_does_not_win_with_a_worse_kernel(tmp_path):
    times, kernels = steady(runs=3, noise=0.002)
    times[:, 2] *= 0.8
    times[0, 2] *= 1.1
    kernels[0, 2] = 999
    merge = wb.merge(*written(tmp_path, times, kernels), policy="faster")
    assert winners(merge)[0] == 100 and "20% faster throughout" in merge.notes[0]


def test_files_that_share_no_kernel_are_taken_as_recorded(tmp_path):
    times, kernels = steady(runs=2)
    merge = wb.merge(*written(tmp_path, times * [1.2, 1], kernels + np.array([0, 500])), policy="faster")
    assert winners(merge) == list(range(600, 624)) and not merge.notes


def test_majority_counts_files_and_gives_a_tie_to_the_faster_in_any_order(tmp_path):
    kernels = np.array([[1, 2, 2, 2], [1, 1, 2, 2], [1, 1, 2, 2], [1, 2, 3, 4], [1, 1, 1, 2], [9, 1, 2, 2]])
    times = np.array([[1, 2, 2, 2], [2, 2, 1, 1], [1, 1, 2, 2], [3, 2, 1, 2], [2, 2, 2, 1], [np.nan, 1, 2, 2]])
    for order in itertools.permutations(written(tmp_path, times, kernels)):
        merge = wb.merge(*order, policy="majority")
        assert winners(merge) == [2, 2, 1, 3, 1, 2]
        assert merge.table("sides").group_by("problem").agg(pl.sum("taken"))["taken"].to_list() == [1] * 6
        assert sorted(conflict.reason for conflict in merge.conflicts)[1:4] == [
            *("2 of 3 files", *["2 of 4 files, a tie that went to the faster"] * 2)
        ]


def test_majority_with_a_base_is_a_tie(tmp_path):
    base, ours, theirs = written(tmp_path, np.array([[3.0, 2, 1]]), np.array([[1, 2, 3]]))
    assert winners(wb.merge(ours, theirs, base=base, policy="majority")) == [3]


def test_majority_needs_no_times():
    before, after = (wb.load(SAMPLES / f"rocfft/gfx90a_{side}.dat") for side in ("before", "after"))
    merge = wb.merge(before, after, after, policy="majority")
    assert {conflict.chosen for conflict in merge.conflicts} == {"theirs"}


@pytest.mark.browser
def test_the_widget_shows_every_file(lab):
    lab.show(*FLEET).choose("More", "Merge")
    lab.sees("results5.csv is 12% slower throughout")
    lab.segment("Majority")
    lab.rows("Conflicts").first.click()
    lab.sees("of 8 files")
    lab.sees("results5.csv (+12")
    lab.click("Apply merge")
    lab.sees("Merged. Save to keep it")
