"""What hipBLASLt, rocBLAS and PyTorch can log for a GEMM. All lines here are invented."""

import pytest

import workbench as wb
from tests.formats.tensile.support import (
    KERNELS,
    logic_text,
    predicate,
    problem_type,
    results,
    shard,
    solution,
    table,
    write_library,
)
from tests.support.configs import parsed
from tests.support.logs import hipblaslt, profile, rocblas, untuned
from workbench.core.gpus import Gpu

SIZE = "m=64 n=32 batch=1 k=16"
BENCH, PROFILE, ROCBLAS, UNTUNED = (
    hipblaslt(64, 32, 16),
    profile(64, 32, 16, 1),
    rocblas(64, 32, 16),
    untuned(64, 32, 16),
)
ROCBLAS_PROFILE = (
    '- { rocblas_function: "rocblas_gemm_ex", atomics_mode: atomics_allowed, a_type: "f16_r", b_type: "f16_r", '
    """c_type: "f16_r", d_type: "f16_r", compute_type: "f32_r", transA: 'T', transB: 'N', M: 64, N: 32, K: 16, """
    "alpha: 1.0, lda: 16, ldb: 16, beta: 0.0, ldc: 64, ldd: 64, solution_index: 0, flags: none, call_count: 1 }"
)
TUNED = results(f"{UNTUNED},Gemm_Rocblas_11,0.02")


def with_keys(keys):
    return PROFILE.replace("call_count", f"{keys}, call_count")


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        (with_keys("solution_Name: Cijk_1, device_scalar_alpha: false, bias_stride: 0, alphai: 0.0"), "TN Half"),
        (f"{BENCH} --alphai 0.0 --betai -nan --batch_mode 0 --any_stride --flush --iters 0", "TN Half"),
        (hipblaslt(64, 32, 16, dtype="f32_c"), "TN ComplexFloat"),
        (BENCH.replace("a_type f16_r", "a_type f4_r").replace("b_type f16_r", "b_type f4_r"), "TN Float4 out=Half"),
        (ROCBLAS.replace("flags 0", "flags 4"), "TN Half fp16_alt_impl"),
        (ROCBLAS.replace("flags 0", "flags 28"), "TN Half fp16_alt_impl fp16_alt_impl_round"),
        (ROCBLAS.replace("-f gemm_ex", "--api 1 -f gemm_ex") + " --atomics_allowed", "TN Half"),
        (
            ROCBLAS.replace("gemm_ex", "gemm_ex3").replace("--compute_type f32_r", "--composite_compute_type f32"),
            "TN Half",
        ),
        (ROCBLAS_PROFILE.replace("none", "fp16_alt_impl"), "TN Half fp16_alt_impl"),
        (ROCBLAS_PROFILE.replace("none", "fp16_alt_impl_round"), "TN Half fp16_alt_impl_round"),
        (ROCBLAS_PROFILE.replace("gemm_ex", "gemm_strided_batched_ex_64"), "TN Half"),
        (ROCBLAS_PROFILE.replace("f16_r", "i_r32").replace("f32_r", "i_r32"), "TN Int32"),
        (UNTUNED.replace("Half", "c10::complex<double>"), "TN ComplexDouble"),
        (f"{UNTUNED},BLAS_PARAMS: - {{ function: matmul, M: 64 }}", "TN Half"),
    ],
)
def test_a_line_is_understood(line, kind):
    (asked,) = wb.workload(f"{line}\n").queries
    assert (asked.problem, asked.unclear) == (f"{SIZE} {kind}", "")


UNCLEAR = [
    (BENCH.replace("scaleA 0", "scaleA 3"), "--scaleA 3"),
    (BENCH.replace("scaleA 0", "scaleA 1006"), "--scaleA 1006"),
    (BENCH.replace("scaleA 0 --scaleB 0", "scaleA 1 --scaleB 2"), "--scaleB"),
    (BENCH.replace("--compute_type", "--splitk 4 --compute_type"), "--splitk 4"),
    (f"{BENCH} --wgm 8", "--wgm 8"),
    (f"{BENCH} --device_scalar_alpha", "--device_scalar_alpha"),
    (f"{BENCH} --int4_encoding unsigned", "--int4_encoding"),
    (f"{BENCH} --novel 3 4 --newer", "--novel"),
    (f"{BENCH} --gradient 2", "--gradient"),
    (f"{BENCH} --batch_mode 2", "--batch_mode 2"),
    (BENCH.replace("none", "mish"), "--activation_type mish"),
    (BENCH.replace("a_type f16_r", "a_type invalid"), "--a_type invalid"),
    (BENCH.replace("c_type f16_r", "c_type f32_r"), "--c_type"),
    (BENCH.replace("bias_type f32_r", "bias_type u8_r --bias_vector"), "--bias_type u8_r"),
    (with_keys("novel: [1, 2]"), "--novel"),
    (with_keys("device_scalar_alpha: true"), "--device_scalar_alpha"),
    (ROCBLAS.replace("flags 0", "flags 1"), "--flags 1"),
    (ROCBLAS.replace("gemm_ex", "gemm_ex9"), "gemm_ex9"),
    (ROCBLAS_PROFILE.replace("none", "invalid"), "--flags invalid"),
    (ROCBLAS_PROFILE.replace('"f32_r"', '"f8_bf8_f32"'), "f8_bf8_f32"),
    ("./rocblas-bench -f gemm_grouped_batched -r f32_r --group_count 3", "grouped"),
    ('- { rocblas_function: "rocblas_sgemm_grouped_batched", group_count: 3, call_count: 1 }', "grouped"),
    (UNTUNED.replace("Half", "unknown"), "unknown"),
    (UNTUNED.replace("Gemm", "SparseGemm"), "SparseGemm"),
    (f"{UNTUNED}_act_gelu", "_act_gelu"),
]


@pytest.mark.parametrize(("line", "named"), UNCLEAR)
def test_what_is_not_modelled_is_counted_as_unclear(line, named):
    work = wb.workload(f"{line}\n{line}\n")
    ((outcome, calls, reason),) = parsed(TUNED).coverage(work).table().select("outcome", "calls", "reason").rows()
    assert (outcome, calls, work.unreadable) == ("unclear", 2, [])
    assert named in reason
    (again,) = wb.workload(work.table()).queries
    assert again.unclear and again.problem == work.queries[0].problem
    assert parsed(TUNED).coverage([line]).table()["outcome"].to_list() == ["unclear"]
    with pytest.raises(wb.WorkbenchError, match=named):
        parsed(logic_text([((64, 32, 1, 16), 0)])).resolve(line)


@pytest.mark.parametrize(
    "line",
    [
        BENCH[: BENCH.index("ion_type")],
        BENCH[:-2],
        BENCH[: BENCH.index("_r --d_type")],
        BENCH[:24] + BENCH,
        PROFILE[:90] + PROFILE,
        UNTUNED[: UNTUNED.index("_16_64")],
    ],
)
def test_a_damaged_line_is_not_taken_for_a_new_option(line):
    work = wb.workload(f"{line}\n")
    assert (len(work.queries), len(work.unreadable)) == (0, 1)


@pytest.mark.parametrize("quote", ["", '"'])
def test_a_grouped_profile_counts_each_member(quote):
    members = (
        f"{quote} m: 8, n: 4, k: 2, lda: 2, stride_d: 0, m: 16, n: 4, k: 2, lda: 2, stride_d: 0 stride_e: 0{quote}"
    )
    line = f"- {{ function: matmul, grouped_gemm: {members}, transA: T, transB: N, a_type: f16_r, call_count: 3 }}\n"
    assert wb.workload(line).table().select("problem", "calls").rows() == [
        (f"m={m} n=4 batch=1 k=2 TN Half grouped", 3) for m in (8, 16)
    ]


def test_other_routines_and_empty_gemms_are_skipped():
    gemmt = """- { rocblas_function: "rocblas_sgemmt_batched", --transposeB: 'N', N: 8, call_count: 1 }"""
    work = wb.workload(f"{gemmt}\n{untuned(64, 0, 16)}\n")
    assert (work.queries, work.unreadable, work.skipped) == ([], [], 2)


def test_a_last_line_without_an_activation_is_whole(tmp_path):
    (tmp_path / "run.log").write_text(BENCH.replace("--activation_type none", "--rotating 0 --cold_iters 0 --iters 0"))
    assert len(wb.workload(tmp_path / "run.log").queries) == 1


def test_a_line_may_name_its_gpu():
    assert wb.workload(f"{BENCH} arch=gfx942:xnack- cu_count=80\n").gpu == Gpu("gfx942", 80)
    assert wb.workload("m,n,k,gcnArchName,CUs\n8,8,8,gfx90a,104\n").gpu == Gpu("gfx90a", 104)


def test_the_gate_sees_a_gemm_of_the_backward_pass():
    slower = results(f"{UNTUNED},Gemm_Rocblas_13,0.2")
    work = wb.workload(ROCBLAS.replace("flags 0", "flags 4") + "\n")
    assert parsed(TUNED).coverage(work).table()["outcome"].to_list() == ["exact"]
    assert wb.diff(parsed(TUNED), parsed(slower), workload=work).gate()


def one_kernel(index, tests):
    return "TN", tests, shard([solution(index, KERNELS[0])], table("Equality", [([64, 32, 1, 16], index)]))


def test_a_flag_leads_to_the_kernels_for_it(tmp_path):
    shards = {"alt": one_kernel(1, [*problem_type(), predicate("Fp16AltImpl")]), "plain": one_kernel(2, problem_type())}
    library = wb.load(write_library(tmp_path / "built", shards))
    lines = [ROCBLAS, ROCBLAS.replace("flags 0", "flags 4")]
    assert [library.resolve(line).index for line in lines] == [2, 1]
    text = logic_text([((64, 32, 1, 16), 0)], rule="Equality")
    (tmp_path / "logic").mkdir()
    (tmp_path / "logic/plain.yaml").write_text(text)
    (tmp_path / "logic/alt.yaml").write_text(text.replace("- Equality", "- Fp16AltImpl\n- Equality"))
    assert wb.load(tmp_path / "logic").coverage(lines).table()["file"].to_list() == ["plain.yaml", "alt.yaml"]


@pytest.mark.parametrize(("arch", "outcome"), [("gfx942", True), ("gfx950", False)])
def test_a_logged_f8_is_the_encoding_of_its_gpu(arch, outcome, tmp_path):
    line = BENCH.replace("a_type f16_r", "a_type f8_r").replace("b_type f16_r", "b_type f8_r")
    logic = parsed(logic_text([((64, 32, 1, 16), 0)], DataType=11).replace("gfx90a", arch))
    library = wb.load(write_library(tmp_path, {"f8": one_kernel(1, problem_type("Float8_fnuz", "Half"))}, arch))
    assert [file.coverage(f"{line}\n").table()["found"].item() for file in (logic, library)] == [outcome] * 2


def test_a_logged_f8_meets_an_fnuz_override():
    line = hipblaslt(64, 32, 16, dtype="f8_r")
    header = "transA,transB,batch_count,m,n,k,a_type,b_type,c_type,compute_type,solution_index"
    tuning = parsed(f"Git Version: 1\n{header}\nT,N,1,64,32,16,f8_fnuz_r,f8_fnuz_r,f8_fnuz_r,f32_r,7\n")
    assert (tuning.resolve(line).winner, tuning.coverage(f"{line}\n").table()["found"].item()) == ("7", True)
