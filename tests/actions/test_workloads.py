import bz2
import gzip
import lzma
import random

import polars as pl
import pytest

import workbench as wb
from tests.support.logs import aiter, aiter_hit, driver, fft, hipblaslt, profile, rocblas, text, untuned
from tests.support.paths import SAMPLES
from workbench.actions.registry import REGISTRY
from workbench.workloads import log_lines
from workbench.workloads.tuner_files import build_tuner_files

GEMM = "m=768 n=96 batch=1 k=3072 TN Half"
KEY = "64-56-56-3x3-128-28-28-16-1x1-2x2-1x1-0-NCHW-FP16-F"
LINE = hipblaslt(768, 96, 3072)
MOE = (
    "[fused_moe] using 2stage default for ('gfx950', 256, 64, 7168, 256, 257, 9, <ActivationType.Silu: 0>, "
    "'torch.bfloat16', 'torch.float8_e4m3fn', 'torch.float8_e4m3fn', 'QuantType.per_1x128', True, False) "
)
BF16 = (
    "shape is M:8, N:16, K:32 dtype='torch.bfloat16' otype='torch.bfloat16' bias=False, scaleAB=False, "
    "bpreshuffle=False, not found tuned config in /x/bf16_tuned_gemm.csv, will use default config! using torch"
)
SGEMM = "- { rocblas_function: \"rocblas_sgemm\", transA: 'N', transB: 'T', M: 8, N: 9, K: 10"
LINES = [
    (LINE, "hipBLASLt", GEMM, 1),
    (profile(768, 96, 3072, 24), "hipBLASLt", GEMM, 24),
    (hipblaslt(768, 96, 3072, extra="--bias_vector --bias_source d"), "hipBLASLt", f"{GEMM} bias bias_type=Float", 1),
    (LINE.replace("A 0 --scaleB 0", "A v --scaleB v"), "hipBLASLt", f"{GEMM} scale_ab=Vector", 1),
    (LINE.replace("lda 3072", "lda 4096").replace("none", "gelu"), "hipBLASLt", f"{GEMM} activation=Gelu lda=4096", 1),
    (rocblas(768, 96, 3072), "rocBLAS", GEMM, 1),
    (
        f"{SGEMM}, atomics_mode: atomics_allowed, lda: 8, call_count: 3 }}",
        "rocBLAS",
        "m=8 n=9 batch=1 k=10 NT Float",
        3,
    ),
    (
        SGEMM.replace("sgemm", "hgemm_strided_batched") + ", stride_a: 80, batch_count: 4, call_count: 2 }",
        *("rocBLAS", "m=8 n=9 batch=4 k=10 NT Half compute_type=Half", 2),
    ),
    (untuned(768, 96, 3072), "PyTorch", GEMM, 1),
    ("GemmStridedBatchedTunableOp_float_NN,nn_4_5_6_B_7_ld_4_6_4", "PyTorch", "m=4 n=5 batch=7 k=6 NN Float", 1),
    (
        "ScaledGemmTunableOp_Float8_e4m3fnuz_Float8_e4m3fnuz_BFloat16_TN,tn_4_5_6_ld_6_6_4_rw_1_bias_None",
        *("PyTorch", "m=4 n=5 batch=1 k=6 TN Float8_fnuz out=BFloat16 scale_ab=Vector", 1),
    ),
    (driver(), "MIOpen", KEY, 1),
    (aiter(96), "AITER", "M=96 N=2048 K=3072", 1),
    (aiter_hit(90, 96), "AITER", "M=90 N=2048 K=3072", 1),
    (BF16, "AITER", "M=8 N=16 K=32 dtype=bfloat16 outdtype=bfloat16", 1),
    (
        "shape is B:2, M:8, N:16, K:32 dtype is bf16, not found tuned config in CKGEMM, so!",
        "AITER",
        "B=2 M=8 N=16 K=32",
        1,
    ),
    (
        MOE,
        "AITER",
        "gfx=gfx950 cu_num=256 token=64 model_dim=7168 inter_dim=256 expert=257 topk=9 act_type=Silu dtype=bfloat16 "
        "q_dtype_a=float8_e4m3fn q_dtype_w=float8_e4m3fn q_type=per_1x128 use_g1u1=1",
        1,
    ),
    (fft(64), "rocFFT", "64_sp_ip_complex_fwd_batch_10_istride_1_ostride_1_idist_64_odist_64_ioffset_0_ooffset_0", 1),
]
every_line = pytest.mark.parametrize("line", [line for line, *_ in LINES])


def rows(*logs):
    return wb.workload(*logs).table().select("library", "problem", "calls").rows()


def stored(folder, content, name="run.log"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


@pytest.mark.parametrize(("line", "library", "problem", "calls"), LINES)
def test_each_librarys_line(line, library, problem, calls, tmp_path):
    assert rows(line) == [(library, problem, calls)]
    assert rows(stored(tmp_path, line)) == [(library, problem, calls)]


@every_line
@pytest.mark.parametrize(
    "dress",
    [
        "[rank3]: {}",
        "2026-12-01 09:00:00.1 {}",
        "20261201 09:00:00 {}",
        "7: {}",
        "0 {}",
        "     9\t{}",
        "{}\r",
        "\x1b[1;36m(Worker pid=5)\x1b[0;0m {}\x1b[0m",
        " 50%|█| 1/2\r{}",
    ],
)
def test_prefixes_and_colours_are_passed_over(line, dress):
    assert rows(text(dress.format(line))) == rows(line)


@every_line
def test_counted_lines(line):
    [(library, problem, calls)] = rows(line)
    assert rows(text(f"     12 {line}", f"3 [rank1] {line}", line, line)) == [(library, problem, 17 * calls)]


def test_equal_problems_are_summed_and_other_lines_counted():
    others = ["epoch 1", "./rocblas-bench -f axpy -r f32_r -n 8", "./bin/MIOpenDriver bnorm -n 8", hipblaslt(0, 8, 8)]
    others += [driver().replace("LogCmdConv", "LogCmdFindConv"), '- { rocblas_function: "rocblas_sscal", N: 4 }']
    work = wb.workload(text(LINE, hipblaslt(768, 96, 3072, index=-7), "", profile(768, 96, 3072, 5), *others))
    assert (work.table()["calls"].to_list(), work.skipped, work.unreadable) == ([7, 0], 5, [])


def test_one_line_can_be_several_problems():
    assert [problem[-1] for _, problem, _ in rows(driver(direction=0))] == ["F", "B", "W"]
    grouped = hipblaslt(8, 9, 10, extra="--grouped_gemm -m 11 -n 9 -k 10 --lda 10 --ldb 10 --ldc 11 --ldd 11")
    assert [problem for _, problem, _ in rows(grouped)] == [f"m={m} n=9 batch=1 k=10 TN Half grouped" for m in (8, 11)]


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, lambda b: b.decode().encode("utf-16")])
def test_packed_and_wide_logs(pack, tmp_path):
    assert rows(stored(tmp_path, pack(text(LINE, "é", LINE).encode()))) == [("hipBLASLt", GEMM, 2)]


def test_several_files_a_glob_and_a_folder(tmp_path):
    paths = [stored(tmp_path, text(LINE, driver()), f"rank{n}.log") for n in range(3)]
    expected = [("hipBLASLt", GEMM, 3), ("MIOpen", KEY, 3)]
    assert rows(*paths) == rows(paths) == rows(f"{tmp_path}/rank*.log") == rows(tmp_path) == expected
    for absent in (tmp_path / "no.log", f"{tmp_path}/no*.log", "my logs/no.log"):
        with pytest.raises(wb.WorkbenchError, match=r"no.*log"):
            wb.workload(absent)


@every_line
def test_a_cut_last_line_is_never_another_problem(line, tmp_path):
    whole = {problem for _, problem, _ in rows(line)}
    for end in range(1, len(line), 7):
        work = wb.workload(stored(tmp_path, text(line) + line[:end]))
        assert set(work.table()["problem"]) == whole, line[:end]
        assert work.skipped or work.unreadable or work.table()["calls"][0] > 1 or not line[:end].strip()


@pytest.mark.parametrize("line", [LINE, profile(8, 8, 8, 24), rocblas(8, 8, 3072), driver(), aiter(96), MOE])
def test_a_cut_line_is_known_with_none_like_it(line, tmp_path):
    work = wb.workload(stored(tmp_path, text("start") + line[: len(line) * 2 // 3]))
    assert work.table().is_empty() and work.unreadable[0].place.endswith("run.log, line 2")


def test_a_cut_archive_keeps_what_came_before(tmp_path):
    draw = random.Random(0)
    packed = gzip.compress(text(*(f"{draw.random()} {LINE}" for _ in range(5000))).encode())
    work = wb.workload(stored(tmp_path, packed[: len(packed) // 2]))
    assert 2000 < work.table()["calls"].item() < 3000 and "cut off" in " ".join(work.summary().warnings)


@pytest.mark.parametrize(
    "bad",
    [
        LINE.replace("-m 768", "-m 7x8"),
        LINE[:80] + LINE,
        f"{LINE} stray",
        LINE.replace("none", "$(id)"),
        LINE[:60],
        profile(8, 8, 8, "many"),
        untuned(8, "x", 8),
        driver(n=-1),
        aiter("1x"),
        fft("6y4"),
        driver()[:90],
    ],
)
def test_a_line_that_cannot_be_read_is_reported(bad, tmp_path):
    work = wb.workload(stored(tmp_path, text("start", LINE, bad, bad)))
    assert (work.table().height, work.skipped, work.table("unreadable")["lines"].to_list()) == (1, 1, [2])
    assert "run.log, line 3" in work.summary().warnings[0]


def test_chunks_lose_no_line_and_keep_the_place(tmp_path, monkeypatch):
    monkeypatch.setattr(log_lines, "_CHUNK_BYTES", 3000)
    work = wb.workload(stored(tmp_path, text(*[LINE, "é" * 50] * 100, f"{LINE} stray")))
    assert (work.table()["calls"].item(), work.skipped) == (100, 100)
    assert work.unreadable[0].place.endswith("line 201")


@pytest.mark.parametrize(
    "listed",
    [
        "768x96x3072 TN calls=3  # proj\n",
        f"      3 {GEMM}\n",
        "Layers\nm;n;k;transA;calls\n768;96;3072;T;3\n",
        f"problem,calls\n{GEMM},3\n",
        pl.DataFrame({"M": [768], "N": [96], "K": [3072], "transA": ["T"], "calls": [3]}),
        pl.DataFrame({"problem": [GEMM] * 3}),
        {GEMM: 3},
        [GEMM, GEMM, {"m": 768, "n": 96, "k": 3072, "trans_a": "T"}],
    ],
)
def test_lists_of_our_own(listed):
    assert rows(listed) == [("any BLAS", GEMM, 3)]


def test_a_list_of_several_libraries_and_its_table_read_back():
    work = wb.workload(
        SAMPLES / "hipdnn/problems.txt", text(KEY, "64_sp_ip_complex", "cu_num=80 M=1 N=2 K=3", LINE, "8x8x8 oops")
    )
    assert set(work.table()["library"]) == {"hipDNN", "MIOpen", "rocFFT", "AITER", "hipBLASLt"}
    assert "oops" in work.unreadable[0].cause
    assert rows(work.table()) == rows(work)


def test_numbers_in_a_programs_output_are_no_gemm():
    assert rows(text("loading", "3 224 224", "ready", LINE)) == [("hipBLASLt", GEMM, 1)]


def test_shapes_of_two_families_stay_apart():
    problems = [problem for _, problem, _ in rows(text(aiter(8), aiter(8, table="a4w4_blockscale_tuned_gemm.csv")))]
    assert [problem.split()[0] for problem in problems] == [
        "family=a8w8_blockscale_tuned_gemm",
        "family=a4w4_blockscale_tuned_gemm",
    ]


@every_line
def test_misses_read_back_as_the_same_problems(line, tmp_path):
    (tmp_path / "to_tune").write_text(
        *build_tuner_files("to_tune", wb.workload(line).queries, REGISTRY.list_log_syntaxes()).texts.values()
    )
    assert [row[:2] for row in rows(tmp_path / "to_tune")] == [row[:2] for row in rows(line)]


@pytest.mark.parametrize("prefix", ["Époque 1: 100%|██████| ", "𝒙𝒙𝒙 "])
def test_a_prefix_may_hold_any_character(prefix):
    assert rows(text(prefix + driver(), prefix + aiter(64))) == rows(text(driver(), aiter(64)))
