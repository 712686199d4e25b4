"""Times that cannot be true, and other findings about what a file shows of its tuning."""

import pytest

import workbench as wb
from tests.formats.aiter.support import BF16, codes, table
from tests.formats.miopen.support import convolution, find_db, line
from tests.support.paths import FAULTS
from workbench.cli import main

HUGE = {"gfx": "gfx942", "cu_num": 304, "M": 8192, "N": 8192, "K": 8192}
COMPUTE_US = 2 * 8192**3 / 1307.4e6
THIN = HUGE | {"M": 1}
MEMORY_US = 2 * 8192 * 8194 / 6e6


@pytest.mark.parametrize(
    ("row", "us", "is_flagged"),
    [
        (HUGE, COMPUTE_US / 1.09, False),
        (HUGE, COMPUTE_US / 1.11, True),
        (THIN, MEMORY_US / 3.9, False),
        (THIN, MEMORY_US / 4.1, True),
        (HUGE | {"gfx": "gfx1250"}, 1, False),
    ],
)
def test_a_time_may_beat_its_limit_by_a_margin(row, us, is_flagged):
    assert ("impossible-time" in codes(table(row | {"us": us}, header=BF16))) == is_flagged


@pytest.mark.parametrize(
    ("solver", "factor", "is_flagged"),
    [("ConvWinoRxS", 2, False), ("fft", 2, False), ("fft", 11, True), ("A", 2, True)],
)
def test_winograd_and_fft_solvers_need_fewer_operations(solver, factor, is_flagged):
    key = convolution("F", "FP32", "NCHW", 64, 1024, 56, 1024, 5).key
    limit = wb.headroom(find_db(line(key, A=1000))).table()["limit_ms"][0]
    assert ("impossible-time" in codes(find_db(line(key, **{solver: limit / factor})))) == is_flagged


def test_an_impossible_time_is_no_yardstick():
    document = table(HUGE | {"M": 4096, "us": 900}, HUGE | {"us": 1}, header=BF16)
    assert codes(document) == ["impossible-time"] and wb.headroom(document).table()["proven_ms"].count() == 0
    key = convolution("F", "FP32", "NCHW", 64, 1024, 56, 1024, 5).key
    assert wb.portfolio(find_db(line(key, Invented=0.001, Real=900))).kernels == ["Real"]


def test_a_new_one_fails_the_gate_and_mending_one_passes():
    true, false = (table(HUGE | {"us": us}, header=BF16) for us in (1500, 1))
    assert "cannot be true" in " ".join(map(str, wb.diff(true, false).gate()))
    assert not wb.diff(false, false).gate() and not wb.diff(false, true).gate()


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("placeholder-time", [("impossible-time", "line 5")]),
        ("aiter-unknown-kernel", [("copied-row", "line 3"), ("impossible-time", "line 3")]),
        ("tunableop-inf", [("no-time", "line 7")]),
        ("miopen-lone-naive", [("lone-naive", "line 1")]),
        ("aiter-hipblaslt-rows", [("build-specific-index", "line 2")]),
    ],
)
def test_a_known_case_gets_its_findings_and_no_others(case, expected):
    found = wb.load(next((FAULTS / case).iterdir())).check()
    assert sorted((finding.code, finding.where.partition(":")[0]) for finding in found) == expected


def test_an_assert_that_tensile_does_not_know_is_named():
    (finding,) = wb.load(FAULTS / "tensile-unknown-assert/logic.yaml").check()
    assert (finding.code, finding.severity) == (
        "unknown-assert",
        "warning",
    ) and "AssertRetiredFeature" in finding.where


def test_sibling_logic_files_must_name_the_same_devices(capsys):
    assert main(["check", str(FAULTS / "tensile-sibling-devices/gfx942")]) == 1
    told = capsys.readouterr().out
    assert "sibling-devices" in told and "Equality" in told and "GridBased" in told
