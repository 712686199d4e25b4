"""Runs an autotuned Triton GEMM on three sizes, and prints the tile that the kernel itself reports. It needs a GPU.

TRITON_CACHE_DIR=cache TRITON_CACHE_AUTOTUNING=1 python report_config.py
"""

import torch
import triton
import triton.language as tl

CONFIGS = [triton.Config({"BLOCK_M": m, "BLOCK_N": n}) for m in (16, 64, 128) for n in (32, 128)]


@triton.autotune(CONFIGS, key=["rows"])
@triton.jit
def linear(x, w, y, tile, rows, BLOCK_M: tl.constexpr, BLOCK_N: tl.constexpr):  # noqa: N803
    down = tl.program_id(0) * BLOCK_M + tl.arange(0, BLOCK_M)
    across = tl.program_id(1) * BLOCK_N + tl.arange(0, BLOCK_N)
    total = tl.zeros((BLOCK_M, BLOCK_N), tl.float32)
    for start in range(0, 4096, 64):
        inner = start + tl.arange(0, 64)
        a = tl.load(x + down[:, None] * 4096 + inner[None, :], mask=down[:, None] < rows, other=0.0)
        total = tl.dot(a, tl.load(w + across[None, :] * 4096 + inner[:, None]), total)
    tl.store(y + down[:, None] * 4096 + across[None, :], total.to(tl.bfloat16), mask=down[:, None] < rows)
    tl.store(tile, BLOCK_M)
    tl.store(tile + 1, BLOCK_N)


def run(rows):
    x, w, y = (torch.randn(size, 4096, device="cuda", dtype=torch.bfloat16) for size in (rows, 4096, rows))
    tile = torch.zeros(2, device="cuda", dtype=torch.int32)

    def launch():
        linear[lambda c: (triton.cdiv(rows, c["BLOCK_M"]), 4096 // c["BLOCK_N"])](x, w, y, tile, rows)

    launch()
    is_right = torch.allclose(y.float(), (x @ w.T).float(), atol=2, rtol=0.05)
    time = triton.testing.do_bench(launch, return_mode="median")
    print(f"rows={rows}: tile {tile.tolist()}, {time * 1000:.1f} µs, right result: {is_right}")


if __name__ == "__main__":
    print(torch.cuda.get_device_name(), "with Triton", triton.__version__)
    for size in (16, 256, 4096):
        run(size)
