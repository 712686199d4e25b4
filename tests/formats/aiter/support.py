"""Small tables for tests. `python -m tests.formats.aiter.support` writes the samples again."""

import random

from tests.support.paths import SAMPLES
from workbench.actions.registry import load_source
from workbench.core.source import Source

FOLDER = SAMPLES / "aiter"
BLOCKSCALE = "a8w8_blockscale_tuned_gemm"
BEFORE, AFTER = (FOLDER / f"{BLOCKSCALE}_{side}.csv" for side in ("before", "after"))
GEMM = "gfx,cu_num,M,N,K,libtype,kernelId,splitK,us,kernelName,tflops,bw,errRatio"
BF16 = (
    "gfx,cu_num,M,N,K,bias,dtype,outdtype,scaleAB,bpreshuffle,libtype,solidx,splitK,us,kernelName,err_ratio,tflops,bw"
)
MOE_KEY = "token,model_dim,inter_dim,expert,topk,act_type,dtype,q_dtype_a,q_dtype_w,q_type,use_g1u1,doweight_stage1"
MOE = f"cu_num,{MOE_KEY},block_m,ksplit,us1,kernelName1,err1,us2,kernelName2,err2,us,run_1stage,tflops,bw,_tag"
_TYPES = {"dtype": "torch.bfloat16", "outdtype": "torch.bfloat16", "q_type": "QuantType.per_1x128"}
_TYPES |= dict.fromkeys(("q_dtype_a", "q_dtype_w"), "torch.float8_e4m3fn")
_USUAL = {"gfx": "gfx950", "cu_num": 256, "M": 16, "N": 2048, "K": 3072, "libtype": "ck", "kernelName": "a", "us": 10}
_USUAL |= {"token": 16, "model_dim": 4096, "inter_dim": 512, "expert": 64, "topk": 4, "use_g1u1": 1, "block_m": 32}
_USUAL |= {"act_type": "ActivationType.Silu", "kernelName1": "up", "kernelName2": "down", "_tag": "", **_TYPES}
_USUAL |= dict.fromkeys(("bias", "scaleAB", "bpreshuffle"), False)


def text_of(*rows, header=GEMM):
    """A row is a dict of the cells that are not the usual ones."""
    lines = (",".join(str({**_USUAL, **row}.get(name, 0)) for name in header.split(",")) for row in rows)
    return "".join(f"{line}\n" for line in (header, *lines))


def opened(content, name=BLOCKSCALE):
    return load_source(Source(f"{name}.csv", content if isinstance(content, bytes) else content.encode()))


def table(*rows, header=GEMM, name=None):
    return opened(
        text_of(*rows, header=header), name or {MOE: "tuned_fmoe", BF16: "bf16_tuned_gemm"}.get(header, BLOCKSCALE)
    )


def without(header, *names):
    return ",".join(name for name in header.split(",") if name not in names)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def codes(document):
    return [finding.code for finding in document.check()]


#: Names in the forms that AITER builds. Whether it has these very kernels does not matter.
_NAMES = {
    "ck": "a8w8_blockscale_1x128x128_256x{}x128x128_16x16_16x16_1x2_8x32x1_8x32x1_1x16x1x16_8_1x2_intrawave_v1",
    "cktile": "a8w8_blockscale_cktile_{}x128x128_1x4x1_16x16x64_intrawave_0x1x0_1",
    "moe": "moe_ck2stages_gemm{}_256x{}x128x128_1x4_MulABScale_v1_Nswizzle0_Quant4_MulRoutedWeight0_F8_F8_B16",
}


def _gemm(m, n, k, factor=1.0, **cells):
    tile = min(max(m, 16), 128)
    backend = cells.get("libtype", "ck" if m < 1024 else "cktile")
    us = (4 + n * k / 3e6 + m * n * k / 6e8) * factor
    name = _NAMES[backend].format(cells.pop("tile", tile))
    measured = {"us": round(us, 4), "tflops": round(2e-6 * m * n * k / us, 2), "bw": round((m + n) * k / us / 1e3, 2)}
    return {"M": m, "N": n, "K": k, "libtype": backend, "kernelId": tile // 16, "kernelName": name, **measured, **cells}


def _moe(token, **cells):
    first, second = round(30 + token / 9, 2), round(18 + token / 16, 2)
    names = {f"kernelName{n}": _NAMES["moe"].format(n, min(max(token, 32), 128)) for n in (1, 2)}
    times = {"us1": first, "us2": second, "us": round(first + second, 2), "err1": "0.0%", "err2": "0.3%"}
    return {"token": token, **names, **times, "tflops": round(token * 50.3 / (first + second), 2), **cells}


def _retune():
    rng = random.Random(1)
    shapes = [(1 << power, *layer) for layer in ((2048, 3072), (7168, 2048), (4096, 7168)) for power in range(14)]
    mended, broken, renamed, removed = (256, 2048, 3072), (512, 7168, 2048), (64, 4096, 7168), (2, 4096, 7168)
    before = {shape: _gemm(*shape, rng.gauss(1, 0.014)) for shape in shapes}
    after = {shape: _gemm(*shape, rng.gauss(1, 0.014)) for shape in (*shapes, (96, 2048, 3072))}
    before[mended] = _gemm(*mended, 2.9, tile=16)
    after[broken] = _gemm(*broken, 1.4, libtype="cktile")
    after[renamed] = _gemm(*renamed, 0.75, splitK=2)
    del after[removed]
    return text_of(*before.values(), header=without(GEMM, "gfx")), text_of(*after.values())


def _configs():
    main = [_gemm(m, 2048, 3072) for m in (1, 16, 32, 64, 96, 128, 256, 512, 1024, 4096)]
    main[3], main[7] = _gemm(64, 2048, 3072, 3, tile=16), _gemm(512, 2048, 3072, us=0, tflops=0, bw=0)
    model = [_gemm(128, 2048, 3072, 0.9, splitK=1), _gemm(16, 7168, 2048), _gemm(256, 7168, 2048, errRatio=0.12)]
    moe = [*map(_moe, (1, 16, 64, 256, 1024, 32768)), _moe(48), _moe(16, _tag="flydsl_fallback")]
    torch = [{"M": m, "libtype": "torch", "kernelName": "native", "us": 9 + m / 8} for m in (16, 256, 16)]
    return {
        f"{BLOCKSCALE}.csv": text_of(*main),
        "a8w8_blockscale_untuned_gemm.csv": text_of(*main, header="M,N,K"),
        "tuned_fmoe.csv": text_of(*moe, header=MOE).replace(",\n", "\n", 1),
        "bf16_tuned_gemm.csv": text_of(*torch, header=without(BF16, "gfx")),
        "rope_tuned.csv": "cu_num,heads,dim,block,us\n256,32,128,64,7.5\n256,64,128,128,11.25\n",
        f"model_configs/lark_{BLOCKSCALE}.csv": text_of(*model),
        f"model_configs/wren_{BLOCKSCALE}.csv": "Tuned for Wren\n" + text_of(_gemm(16, 4096, 7168)).replace(",", ";"),
        "model_configs/wren_tuned_gemm.csv": text_of(_gemm(32, 4096, 7168)),
        "model_configs/wren_tuned_fmoe.csv": text_of(_moe(16, expert=128), header=MOE)[:-60],
    }


def sample_files():
    named = {f"configs/{name}": text for name, text in _configs().items()}
    return {**dict(zip((BEFORE.name, AFTER.name), _retune(), strict=True)), **named}


if __name__ == "__main__":
    write(FOLDER, sample_files())
