"""Lines as the libraries log them. `python -m tests.support.logs` writes the sample logs again."""

import random
from collections import Counter

import workbench as wb
from tests.support.paths import SAMPLES

TABLE = "/opt/aiter/configs/a8w8_blockscale_tuned_gemm.csv"


def _leading(m, n, k, trans):
    return m if trans[0] == "N" else k, k if trans[1] == "N" else n, m


def hipblaslt(m, n, k, trans="TN", dtype="f16_r", extra="", index=4711):
    a, b, c = _leading(m, n, k, trans)
    return (
        f"hipblaslt-bench --api_method c -m {m} -n {n} -k {k} --lda {a} --ldb {b} --ldc {c} --ldd {c}  --stride_a 0 "
        f"--stride_b 0 --stride_c 0 --stride_d 0  --alpha 1.000000 --beta 0.000000 --transA {trans[0]} "
        f"--transB {trans[1]} --batch_count 1 --scaleA 0 --scaleB 0 {extra} --a_type {dtype} --b_type {dtype} "
        f"--c_type {dtype} --d_type {dtype} --scale_type f32_r --bias_type f32_r   --compute_type f32_r "
        f"--algo_method index --solution_index {index} --activation_type none"
    )


def profile(m, n, k, calls):
    return (
        f"- {{ function: matmul, M: {m}, N: {n}, K: {k}, lda: {k}, ldb: {k}, ldc: {m}, ldd: {m}, stride_a: 0, "
        "alpha: 1.000000, beta: 0.000000, transA: T, transB: N, batch_count: 1, scaleA: 0, scaleB: 0, "
        "scaleAlpha_vector: false, gradient: false, use_e: false, bias_vector: false, bias_source: d, a_type: f16_r, "
        "b_type: f16_r, c_type: f16_r, d_type: f16_r, scale_type: f32_r, bias_type: f32_r, aux_type: f16_r, "
        "compute_type: c_f32_r, activation_type: none, flush: false, any_stride: true, rotating: 0, cold_iters: 0, "
        f"iters: 0, solution_index: -3, kernel_name: Cijk_Alik_Bljk_HHS, call_count: {calls} }}"
    )


def rocblas(m, n, k):
    return (
        f"./rocblas-bench -f gemm_ex --transposeA T --transposeB N -m {m} -n {n} -k {k} --alpha 1 --a_type f16_r "
        f"--lda {k} --b_type f16_r --ldb {k} --beta 0 --c_type f16_r --ldc {m} --d_type f16_r --ldd {m} "
        "--compute_type f32_r --algo 0 --solution_index 0 --flags 0"
    )


def untuned(m, n, k):
    return f"GemmTunableOp_Half_TN,tn_{m}_{n}_{k}_ld_{k}_{k}_{m}"


def driver(n=16, c=64, size=56, k=128, direction=1, extra=""):
    return (
        f"MIOpen(HIP): Command [LogCmdConvolution] ./bin/MIOpenDriver convfp16 -n {n} -c {c} -H {size} -W {size} "
        f"-k {k} -y 3 -x 3 -p 1 -q 1 -u 2 -v 2 -l 1 -j 1 {extra} -m conv -g 1 -F {direction} -t 1"
    )


def aiter(m, n=2048, k=3072, table=TABLE):
    return f"[aiter] shape is M:{m}, N:{n}, K:{k}, not found tuned config in {table}, will use default config!"


def aiter_hit(m, padded, n=2048, k=3072):
    return (
        f"[aiter] shape is M:{m}, N:{n}, K:{k}, found padded_M: {padded}, N:{n}, K:{k} is tuned on cu_num = 256 in "
        f"{TABLE} , kernel name is invented!"
    )


def fft(length):
    return (
        f"rocfft-bench --length {length} -b 10 -t 0 --precision single --itype 0 --otype 0 --istride 1 --ostride 1 "
        f"--idist {length} --odist {length} --ioffset 0 0 --ooffset 0 0 "
    )


def text(*lines):
    return "".join(f"{line}\n" for line in lines)


def _training():
    db = wb.load(SAMPLES / "miopen/gfx90a68_before.fdb.txt")
    keys = [key for key in db.table()["problem"] if key[-6:-2] == "FP16"][:27]
    keys += ["512-7-7-3x3-512-7-7-16-1x1-1x1-1x1-0-NCHW-FP16-B", "512-7-7-1x1-2048-7-7-16-0x0-1x1-1x1-0-NCHW-FP16-F"]
    keys += [f"2048-7-7-3x3-256-7-7-16-1x1-1x1-1x1-0-NCHW-FP16-{way}" for way in "F"]
    keys += [f"256-7-7-3x3-2048-7-7-16-1x1-1x1-1x1-0-NCHW-FP16-{way}" for way in "BW"]
    draw = random.Random(1)
    prefix = "MIOpen(HIP): Command [LogCmdConvolution] ./bin/"
    calls = Counter({prefix + db.driver_command(key): 100 * draw.choice([1, 1, 2, 3, 4, 6]) for key in keys})
    gemms = {(1024, 512, 1024): 2400, (4096, 2000, 1024): 1200, (500, 4096, 4096): 1200, (1024, 64, 4096): 300}
    calls.update({hipblaslt(*size): amount for size, amount in gemms.items()})
    calls.update({hipblaslt(1024, 512, 512, "TT"): 600, hipblaslt(768, 96, 3072, dtype="bf16_r"): 100})
    calls.update({fft(64): 100, fft(4000): 100, "step done": 100})
    return text("# Invented.", *(f"{amount:7} {line}" for line, amount in sorted(calls.items())))


def _serving():
    lines = ["# Invented.", "INFO 12-01 09:00:00 Loading the model"]
    layers = ((2048, 3072), (7168, 2048), (4096, 7168))
    lines += [
        aiter_hit(m, padded, *layer) for m, padded in ((1, 1), (64, 64), (90, 128), (500, 512)) for layer in layers
    ]
    lines += [aiter(m, 1536, 7168) for m in (1, 64, 90, 500)]
    return text(*lines, "INFO 12-01 09:00:41 Ready")


if __name__ == "__main__":
    (SAMPLES / "workloads/training.log").write_text(_training())
    (SAMPLES / "workloads/serving.log").write_text(_serving())
