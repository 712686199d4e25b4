"""One rule for `faster`, in every format that has a measurement."""

import pytest

import workbench as wb
from tests.formats.tensile.support import KERNELS, logic_solution, logic_text
from tests.support.configs import CONV, config, entry
from workbench.actions.registry import load_source
from workbench.core.source import Source


def hipdnn(kernel, time_ms):
    return config(entry(CONV, f"ENGINE_{kernel}", time_ms))


def logic(kernel, time_ms):
    rows = [((64, 64, 1, 64), 0, 100 / time_ms if time_ms else 0.0)]
    return load_source(Source("logic", logic_text(rows, [logic_solution(0, KERNELS[kernel])]).encode()))


def tunableop(kernel, time_ms):
    row = f"GemmTunableOp_Half_TN,tn_64_64_64_ld_64_64_64,Gemm_Hipblaslt_{kernel}{f',{time_ms}' if time_ms else ''}"
    return load_source(Source("results", f"Validator,PT_VERSION,2.6.0\n{row}\n".encode()))


every_format = pytest.mark.parametrize("make", [hipdnn, logic, tunableop])


@every_format
@pytest.mark.parametrize(
    ("theirs_ms", "threshold", "chosen"),
    [(0.5, 0.05, "theirs"), (0.97, 0.05, "ours"), (2.0, 0.05, "ours"), (0.7, 0.5, "ours")],
)
def test_theirs_must_win_by_the_threshold(make, theirs_ms, threshold, chosen):
    (conflict,) = wb.merge(make(1, 1.0), make(2, theirs_ms), policy="faster", threshold=threshold).conflicts
    assert conflict.chosen == chosen


@every_format
@pytest.mark.parametrize("times", [(1.0, None), (None, 1.0)])
def test_what_was_not_measured_is_neither_slowest_nor_settled_in_silence(make, times):
    merge = wb.merge(make(1, times[0]), make(2, times[1]), policy="faster")
    assert merge.conflicts[0].chosen == "ours"
    assert "1 could not be compared" in merge.summary().sentence
