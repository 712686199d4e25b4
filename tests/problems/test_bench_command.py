import pytest

import workbench as wb
from tests.support.paths import SAMPLES
from workbench.problems.gemm import make_gemm, parse_keywords

HIPBLASLT_LOG = (
    "[rank0]: 12 hipblaslt-bench --api_method c -m 768 -n 96 -k 3072 --lda 3072 --ldb 3072 --ldc 768 --ldd 768  "
    "--stride_a 0 --alpha 1.000000 --beta -1.000000 --transA T --transB N --batch_count 1 --scaleA 0 --scaleB 0  "
    "--a_type bf16_r --b_type bf16_r --c_type bf16_r --d_type bf16_r --scale_type f32_r --bias_type f32_r "
    "--compute_type f32_r --algo_method index --solution_index -4711 --activation_type none --any_stride --rotating 0"
)
ROCBLAS_LOG = (
    "./rocblas-bench -f gemm_ex --transposeA T --transposeB N -m 768 -n 96 -k 3072 --alpha 1 --a_type f16_r --lda 3072 "
    "--b_type f16_r --c_type f32_r --d_type f32_r --compute_type f32_r --algo 0 --solution_index 0 --flags 0"
)
CUBE = "m=128 n=128 batch=1 k=128"


@pytest.mark.parametrize(
    ("command", "problem"),
    [
        (HIPBLASLT_LOG, "m=768 n=96 batch=1 k=3072 TN BFloat16"),
        (ROCBLAS_LOG, "m=768 n=96 batch=1 k=3072 TN Half out=Float"),
        ("hipblaslt-bench", f"{CUBE} NN Half"),
        ("hipblaslt-bench --sizem=8 \\\n -v -i 10 --transB 'T'", "m=8 n=128 batch=1 k=128 NT Half"),
        (
            "hipblaslt-bench --a_type f8_r --b_type f8_r --scaleA 1 --scaleB 1",
            f"{CUBE} NN Float8 out=Half scale_ab=Scalar",
        ),
        ("hipblaslt-bench --scaleA v --scaleB 2 --scaleD 1", f"{CUBE} NN Half scale_ab=Vector scale_cd"),
        (
            "hipblaslt-bench --scaleA --scaleAlpha_vector --amaxD",
            f"{CUBE} NN Half scale_ab=Scalar scale_alpha_vec amax_d",
        ),
        ("hipblaslt-bench -r f32_r --compute_type x", f"{CUBE} NN Float compute_type=XFloat32"),
        ("hipblaslt-bench -r f32_r --compute_type f32_bf16_r", f"{CUBE} NN Float compute_input=BFloat16"),
        ("hipblaslt-bench --bias_vector --bias_type default --bias_source a", f"{CUBE} NN Half bias bias_source=A"),
        ("hipblaslt-bench --grouped_gemm -m 128 -m 128 --workspace 0", f"{CUBE} NN Half grouped workspace_bytes=0"),
        ("arch=gfx942 hipblaslt-bench --swizzleA dtype=bf16", f"{CUBE} NN BFloat16 swizzle_a arch=gfx942"),
        ("hipblaslt-bench --activation_type clamp --activation_arg1 -inf", f"{CUBE} NN Half activation=Clamp"),
        ("rocblas-bench -f gemm", f"{CUBE} NN Float"),
        ("rocblas-bench -f gemm -r h --workspace 0", f"{CUBE} NN Half compute_type=Half"),
        ("rocblas-bench -f gemm_batched --batch_count 3", "m=128 n=128 batch=3 k=128 NN Float strided_batched=False"),
        (
            "-f gemm_ex --flags 2 --math_mode 1 --atomics_not_allowed",
            f"{CUBE} NN Float xf32 deterministic cu_efficiency",
        ),
    ],
)
def test_a_command_is_understood(command, problem):
    assert str(make_gemm(parse_keywords(command))) == problem


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("hipblaslt-bench --tranA T", "--tranA is not an option .* Did you mean --transA"),
        ("rocblas-bench -f gemm --transA T", "Did you mean --transposeA"),
        ("rocblas-bench -f gemv", "-f gemv"),
        ("hipblaslt-bench -f transform", "-f transform"),
        ("hipblaslt-bench --yaml problems.yaml", "--yaml"),
        ("hipblaslt-bench -m 8 fast", "'fast'"),
        ("hipblaslt-bench --bias_vector fast", "'fast'"),
        ("8x8x8 --transA T", "'8x8x8'"),
        ("hipblaslt-bench -m -n 8", "-m has no value"),
        ("hipblaslt-bench --grouped_gemm -m 8 -m 16", "-m is given as both 8 and 16"),
        ("hipblaslt-bench --grouped_gemm -m 8 16", "each GEMM of a group"),
        ("hipblaslt-bench -m 8 m=16", "m is given as both"),
        ("hipblaslt-bench speed=1", "'speed'"),
        ("hipblaslt-bench --scaleA 3", "--scaleA 3"),
        ("hipblaslt-bench --scaleA 1 --scaleB 2", "--scaleA and --scaleB differ"),
        ("hipblaslt-bench --c_type f16_r --d_type f32_r", "--c_type is Half"),
        ("hipblaslt-bench --splitk 4", "--splitk 4"),
        ("rocblas-bench -f gemm_ex --flags 64", "--flags 64"),
        ("rocblas-bench -f gemm --batch_count 4", "gemm_strided_batched"),
        ("TENSILE_METRIC=JSD hipblaslt-bench", "TENSILE_METRIC"),
    ],
)
def test_what_is_not_understood_is_refused_by_name(command, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        make_gemm(parse_keywords(command))


def test_an_index_may_follow_a_command():
    answer = wb.load(SAMPLES / "tensile/library").resolve("hipblaslt-bench -m 64 -n 64 -k 255 --transA T index=109")
    assert (answer.index, answer.predicate) == (109, "GlobalSplitUCheckMinK")
