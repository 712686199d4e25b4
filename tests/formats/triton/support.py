"""Small invented files of each kind."""

import json
import tarfile

from tests.support.paths import ROOT

MOE = "E=8,N=512,device_name=AMD_Instinct_MI300X.json"
GEMM = "N=512,K=256,device_name=NVIDIA_H20,dtype=fp8_w8a8,block_shape=[128,128].json"
FAILED = [float("inf")] * 3


def row(m=16, **more):
    return {"BLOCK_SIZE_M": m, "BLOCK_SIZE_N": 64, "BLOCK_SIZE_K": 128, "num_warps": 4, "num_stages": 2} | more


def table_text(rows, **options):
    """A number stands for a row with that BLOCK_SIZE_M."""
    content = {str(key): row(value) if isinstance(value, int) else value for key, value in rows.items()}
    return json.dumps(content, **{"indent": 4} | options) + "\n"


def write(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    data = table_text(content) if isinstance(content, dict) else content
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return path


def cache_text(key, times, **options):
    """`times` are by BLOCK. A number stands for a median with its percentiles 1% away."""
    config = {"num_warps": 4, "num_ctas": 1, "num_stages": 3, "maxnreg": None, "pre_hook": None, "ir_override": None}
    timings = [
        [{"kwargs": {"BLOCK": block}, **config}, [own, own * 0.99, own * 1.01] if isinstance(own, float) else own]
        for block, own in times.items()
    ]
    return json.dumps({"key": [*key, "torch.float16"], "configs_timings": timings}, **options)


def name_kernel(block):
    return f"BLOCK={block} num_warps=4 num_stages=3"


def unpack_run(number, folder):
    with tarfile.open(ROOT / f"tests/vectors/triton/h200_run{number}.tar.gz") as archive:
        archive.extractall(folder / f"run{number}", filter="data")
    return folder / f"run{number}"


def list_codes(document):
    return [finding.code for finding in document.check()]
