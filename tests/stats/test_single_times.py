"""Files that record one time and no deviation are judged by the kernels that stayed."""

import numpy as np
import pytest

import workbench as wb
from benchmarks.verdicts import single_times
from tests.formats.tensile.support import tunableop_text
from tests.support.configs import parsed


def results(times, changed=()):
    rows = [(8 * (n + 1), 8, 8, f"Gemm_Hipblaslt_{1 + (n in changed)}", time) for n, time in enumerate(times)]
    return parsed(tunableop_text(rows))


def verdicts(diff):
    return diff.table()["verdict"].to_list()


def test_a_noisy_retune_is_judged_well():
    alarms, found = single_times(lambda ms: 0.02, seeds=8)
    assert alarms <= 0.01 and found >= 0.95


def test_short_kernels_are_allowed_their_noise_and_long_ones_are_not():
    random, times = np.random.default_rng(1), np.geomspace(0.004, 4, 600)
    before, after = (times * np.exp(np.hypot(0.005, 0.0004 / times) * random.standard_normal(600)) for _ in "ab")
    after[-1] *= 1.08
    table = wb.diff(results(before), results(after)).table()
    assert table["verdict"][-1] == "slower"
    assert table["verdict"].is_in(["slower", "faster"]).mean() < 0.01
    assert table["noise_share"][0] > 5 * table["noise_share"][-1]


def test_a_drift_of_the_kernels_that_stayed_is_no_fault_of_a_changed_one():
    times = np.linspace(1, 2, 30)
    after = times * 1.2 * (1 + 0.01 * np.sin(np.arange(30)))
    after[1] *= 1.4
    diff = wb.diff(results(times), results(after, changed=(0, 1)))
    assert [n for n, verdict in enumerate(verdicts(diff)) if verdict == "slower"] == [1]
    assert "slower overall" in diff.gate()[-1]


def test_changed_kernels_are_no_measure_of_noise():
    times = np.linspace(1, 2, 60)
    factors = np.concatenate([np.linspace(1.3, 3, 45), 1 + 0.01 * np.sin(1 + np.arange(15))])
    diff = wb.diff(results(times), results(times * factors, changed=range(45)))
    assert verdicts(diff)[:45] == ["slower"] * 45


@pytest.mark.parametrize(("factor", "verdict"), [(1.3, "slower"), (1.1, "inconclusive"), (0.5, "faster")])
def test_with_too_few_only_a_changed_kernels_large_move_counts(factor, verdict):
    diff = wb.diff(results([1.0, 1.0]), results([factor, factor], changed=[0]))
    assert verdicts(diff) == [verdict, "inconclusive"]
    assert bool(diff.gate()) == (verdict == "slower")
    assert diff.overall is None
