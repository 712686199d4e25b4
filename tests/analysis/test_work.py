"""The work of a problem, and the limits that follow from it."""

from itertools import product

import polars as pl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import workbench as wb
from tests.formats.aiter.support import BF16, table
from tests.formats.miopen.support import find_db, line
from workbench.core.peaks import PEAKS
from workbench.problems.convolution import Convolution
from workbench.problems.work import count_gemm_work


def gemm(types):
    return count_gemm_work(pl.DataFrame({"m": 2, "n": 3, "k": 5, "batch": 7, "types": types})).row(0, named=True)


@pytest.mark.parametrize(
    ("types", "precision", "a", "b", "out"),
    [
        ("Half", "fp16", 2, 2, 2),
        ("BFloat16", "bf16", 2, 2, 2),
        ("float", "fp32", 4, 4, 4),
        ("double", "fp64", 8, 8, 8),
        ("torch.float8_e4m3fn torch.float8_e4m3fn torch.bfloat16", "fp8", 1, 1, 2),
        ("f16_r/f16_r/f32_r/f32_r", "fp16", 2, 2, 4),
        ("f32_r/f32_r/f32_r/xf32_r", "tf32", 4, 4, 4),
        ("INT8INT8INT32", "int8", 1, 1, 4),
        ("fp4 fp4 bf16", "fp4", 0.5, 0.5, 2),
    ],
)
def test_a_gemm_moves_each_matrix_once(types, precision, a, b, out):
    work = gemm(types)
    assert (work["precision"], work["flops"], work["bytes"]) == (precision, 420, 7 * (10 * a + 15 * b + 6 * out))


def test_an_unknown_type_has_operations_but_no_bytes():
    assert [gemm("shelf")[name] for name in ("flops", "bytes", "precision")] == [420, None, None]
    assert gemm("c10::complex<float>")["flops"] == 4 * 420


AXIS = st.tuples(st.integers(1, 12), st.integers(1, 5), st.integers(0, 3), st.integers(1, 4), st.integers(1, 3))


@given(st.tuples(AXIS, AXIS), st.sampled_from("FBW"), st.sampled_from([1, 2]))
def test_a_convolutions_work_agrees_with_counting_its_taps_one_by_one(axes, direction, groups):
    outs = [(size + 2 * pad - dilation * (width - 1) - 1) // stride + 1 for size, width, pad, stride, dilation in axes]
    assume(min(outs) > 0)
    read = [
        [at for o, t in product(range(out), range(width)) if 0 <= (at := o * stride - pad + t * dilation) < size]
        for (size, width, pad, stride, dilation), out in zip(axes, outs, strict=True)
    ]
    assume(all(read))
    extents = dict(zip(("size", "filter", "pad", "stride", "dilation"), zip(*axes, strict=True), strict=True))
    n, c, k = 3, 4, 6
    problem = Convolution(
        direction=direction,
        dtype="FP16",
        layouts=("NCHW",) * 3,
        n=n,
        c=c,
        k=k,
        groups=groups,
        out=tuple(outs),
        **extents,
    )
    flops, moved = wb.headroom(find_db(line(problem.key, A=1))).table().select("flops", "bytes").row(0)
    assert flops == 2 * n * c * k / groups * len(read[0]) * len(read[1])
    others = c * k / groups * axes[0][1] * axes[1][1] + n * k * outs[0] * outs[1]
    inputs = (moved / 2 - others) / (n * c)
    if all(dilation == 1 for *_, dilation in axes):
        assert inputs == len(set(read[0])) * len(set(read[1]))
    else:
        assert len(set(read[0])) * len(set(read[1])) <= inputs <= axes[0][0] * axes[1][0]


def limits(row, **options):
    return wb.headroom(table(row, header=BF16), **options).table().row(0, named=True)


LARGE = {"gfx": "gfx942", "cu_num": 304, "M": 4096, "N": 4096, "K": 4096, "us": 400}


def test_the_limit_is_the_longer_of_computing_and_moving():
    large, thin = limits(LARGE, arch="MI300X"), limits(LARGE | {"M": 1}, arch="MI300X")
    assert (large["bound"], large["limit_ms"]) == ("compute", pytest.approx(2 * 4096**3 / 1307.4e9))
    assert (thin["bound"], thin["limit_ms"]) == ("memory", pytest.approx(2 * 4096 * 4098 / 5.3e9))
    assert large["share_of_limit"] == pytest.approx(large["limit_ms"] / 0.4)


def test_of_two_products_with_one_name_the_faster_is_taken_and_named():
    room = wb.headroom(table(LARGE, header=BF16))
    assert room.table()["bandwidth_tb_s"][0] == 6 and "MI325X, not the slower MI300X" in room.summary().notes[0]


def test_a_gpu_that_we_do_not_know_gets_no_share_until_its_peaks_are_given():
    unknown = LARGE | {"gfx": "gfx1250"}
    assert limits(unknown)["share_of_limit"] is None
    assert "no peak is known for gfx1250" in wb.headroom(table(unknown, header=BF16)).summary().sentence
    assert limits(unknown, peak_tflops=1000, bandwidth_tb_s=5)["limit_ms"] == pytest.approx(2 * 4096**3 / 1e12)


def test_a_peak_that_is_only_a_bound_gives_no_share():
    row = limits(LARGE | {"cu_num": 80, "us": 4000})
    assert row["share_of_limit"] is None and row["limit_ms"] > 0


def test_every_peak_has_a_source():
    assert [name for name, peaks in PEAKS.items() if len(peaks.source) < 20] == []
