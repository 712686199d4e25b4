import itertools

import numpy as np
import polars as pl
import pytest

import workbench as wb
from benchmarks import left_out
from benchmarks import verdicts as benchmark
from tests.support.configs import CONV, config, entry, measured, parsed, text_of
from tests.support.paths import MEASURED
from workbench.stats.verdicts import Side, judge


def shares(before, after, scatter=0.01, threshold=0.05):
    sides = (Side([pl.Series(times)], pl.Series(np.full(len(times), scatter))) for times in (before, after))
    rows, _ = judge(*sides, threshold)
    return {name: (rows["verdict"] == name).mean() for name in ("slower", "faster", "same", "inconclusive")}


@pytest.mark.parametrize("timer", ["device", "host"])
def test_few_false_alarms_on_the_repeats(timer):
    assert benchmark.false_alarms(benchmark.ours, timer) <= 0.02
    assert not any(wb.diff(benchmark.run(a), benchmark.run(b)).gate() for a, b in benchmark.pairs(timer))


@pytest.mark.parametrize(
    "case", [("device", 1.1, 10), ("device", 1.1, 10, "h200"), ("host", 1.3, 10), ("device", 1.2, 1)]
)
def test_planted_slowdowns_are_found(case):
    assert benchmark.found(benchmark.ours, *case) >= 0.95


@pytest.mark.parametrize("scatter", [0.01, 0.3])
def test_a_very_noisy_machine_is_inconclusive_whatever_its_samples_claim(scatter):
    random = np.random.default_rng(1)
    result = shares(*np.exp(random.standard_t(5, (2, 500)) * 0.15), scatter)
    assert result["slower"] + result["faster"] < 0.04
    assert result["same"] == 0


def test_a_change_in_half_the_entries_does_not_pass_as_noise():
    before = np.exp(np.random.default_rng(2).normal(0, 0.005, 200))
    assert shares(before, np.tile([1.0, 1.2], 100)) == {"slower": 0.5, "faster": 0, "same": 0.5, "inconclusive": 0}


@pytest.mark.parametrize(
    ("after", "stddev", "verdict"),
    [
        (1.5, 0.005, "slower"),
        (0.8, 0.005, "faster"),
        (1.01, 0.005, "same"),
        (1.2, 0.2, "inconclusive"),
        (1.001, 0.2, "inconclusive"),
        (1.0, 0.2, "same"),
    ],
)
def test_one_entry_is_judged_by_its_own_samples(after, stddev, verdict):
    diff = wb.diff(*(config(entry(CONV, ms=ms, stddev_ms=stddev)) for ms in (1.0, after)))
    assert diff.table()["verdict"].to_list() == [verdict]
    assert bool(diff.gate()) == (verdict == "slower")


def test_one_sample_per_side_is_inconclusive_with_advice():
    row = wb.diff(*(config(entry(CONV, ms=ms, iterations_run=1)) for ms in (1.0, 1.2))).table().row(0, named=True)
    assert row["verdict"] == "inconclusive"
    assert "Repeat both runs" in row["reason"]


def test_the_threshold_is_an_argument():
    before, after = measured("h100_device_run1"), measured("h100_device_run2", 1.1)
    assert set(wb.diff(before, after, threshold=0.3).table()["verdict"]) == {"same"}
    with pytest.raises(wb.WorkbenchError, match="fraction"):
        wb.diff(before, after, threshold=5)


def test_a_noisy_run_that_is_slower_as_a_whole_gets_its_own_statement():
    diff = wb.diff(measured("h100_host_run1"), measured("h100_host_run2", 1.2))
    assert diff.summary().notes[0].startswith("The whole run moved together")
    assert diff.gate()
    for a, b in itertools.permutations((1, 2, 3), 2):
        assert (
            "together" not in wb.diff(measured(f"h100_host_run{a}"), measured(f"h100_host_run{b}")).summary().notes[0]
        )


def test_repeats_settle_what_one_noisy_pair_cannot():
    def runs(*times):
        return [parsed(text_of(entry(CONV, ms=ms, stddev_ms=0.3))) for ms in times]

    before, after = runs(1.0, 1.01, 0.99), runs(1.2, 1.21, 1.19)
    assert wb.diff(before[0], after[0]).table()["verdict"].to_list() == ["inconclusive"]
    assert wb.diff(before, after).table()["verdict"].to_list() == ["slower"]


def test_raw_samples_settle_more_entries():
    names = ("h100_device_run1", "h100_contended")
    bare, sampled = wb.diff(*map(measured, names)), wb.diff(*(MEASURED / f"{name}.json" for name in names))
    assert sampled.table()["reason"].str.contains("raw samples").sum() > 50
    assert (sampled.table()["verdict"] == "inconclusive").sum() < (bare.table()["verdict"] == "inconclusive").sum()


def test_false_alarms_stay_under_the_aim_on_runs_that_chose_nothing():
    scores = dict(left_out.score_later_runs())
    assert len(scores) >= 2 and all(score.false_alarms <= 0.01 for score in scores.values())
    assert all(score.found >= 0.95 for title, score in scores.items() if "device" in title)


def test_a_minimum_that_the_means_contradict_is_no_verdict_on_a_noisy_timer():
    rows = wb.diff(benchmark.run("h100_host_run1"), benchmark.run("h100_host_run3")).table()
    doubted = rows.filter(rows["reason"].str.contains("the mean went the other way"))
    assert doubted["verdict"].to_list() == ["inconclusive"] * 2
