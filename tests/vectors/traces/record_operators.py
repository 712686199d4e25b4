"""Records a trace of the GEMM and convolution operators that whole models seldom show, with PyTorch's own totals."""

import json
import sys
from pathlib import Path

import torch
from torch.nn import functional
from torch.profiler import ProfilerActivity, profile


def random(*shape, dtype=torch.bfloat16, learns=False):
    return torch.randn(*shape, device="cuda").to(dtype).requires_grad_(learns)


def multiply():
    one = torch.ones((), device="cuda")
    fp8 = torch.float8_e4m3fn
    torch.mm(random(96, 256), random(256, 128))
    torch.mm(random(256, 96).T, random(256, 128))
    torch.mm(random(96, 256), random(256, 128), out=random(128, 96).T)
    torch.mm(random(96, 512)[:, ::2], random(128, 256).T)
    functional.linear(random(1, 256), random(384, 256))
    functional.linear(random(4, 24, 256), random(384, 256), random(384))
    random(96, 128).addmm_(random(96, 320), random(320, 128))
    torch._addmm_activation(random(128), random(96, 192), random(128, 192).T)
    torch.bmm(random(8, 64, 32), random(8, 32, 48))
    torch.baddbmm(random(8, 64, 80), random(8, 64, 32), random(8, 80, 32).mT)
    torch.addbmm(random(64, 48), random(3, 64, 32), random(3, 32, 48))
    torch.mv(random(512, 256), random(256))
    torch._scaled_mm(random(64, 256, dtype=fp8), random(128, 256, dtype=fp8).T, one, one, out_dtype=torch.bfloat16)
    torch._int_mm(random(64, 256, dtype=torch.int8), random(128, 256, dtype=torch.int8).T)
    torch._grouped_mm(random(4, 64, 256), random(4, 128, 256).mT)


def convolve():
    half = {"dtype": torch.float16, "learns": True}
    last = random(4, 32, 28, 28, **half).to(memory_format=torch.channels_last)
    outputs = [
        functional.conv2d(
            random(4, 32, 28, 28, **half), random(64, 32, 3, 5, **half), random(64, **half), (2, 1), (1, 2)
        ),
        functional.conv2d(last, random(48, 16, 3, 3, **half), padding=2, dilation=2, groups=2),
        functional.conv2d(
            random(4, 32, 28, 28, dtype=torch.float32, learns=True),
            random(32, 1, 3, 3, dtype=torch.float32, learns=True),
            padding=1,
            groups=32,
        ),
        functional.conv_transpose2d(random(4, 32, 14, 14, **half), random(32, 16, 4, 4, **half), stride=2, padding=1),
        functional.conv1d(random(4, 32, 100, **half), random(64, 32, 5, **half), padding=2),
        functional.conv3d(random(2, 8, 6, 14, 14, **half), random(16, 8, 3, 3, 3, **half), padding=1),
    ]
    sum(output.float().sum() for output in outputs).backward()


if __name__ == "__main__":
    a, b, graph = random(512, 512), random(512, 512), torch.cuda.CUDAGraph()
    multiply(), convolve(), a @ b
    with torch.cuda.graph(graph):
        a @ b
    with profile(activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA], record_shapes=True) as recording:
        multiply(), convolve(), graph.replay()
        torch.cuda.synchronize()
    recording.export_chrome_trace(f"{sys.argv[1]}/operators.pt.trace.json.gz")
    totals = [
        {"op": row.key, "shapes": row.input_shapes, "calls": row.count, "device_us": row.device_time_total}
        for row in recording.key_averages(group_by_input_shape=True)
        if any(word in row.key for word in ("mm", "conv", "mv")) and row.key.startswith("aten::")
    ]
    Path(sys.argv[1], "operators.key_averages.json").write_text(json.dumps(totals))
