"""Invented Tensile files, for tests, benchmarks and samples. No GPU chose or timed anything here.

`python -m tests.formats.tensile.support` writes `sample_configs/tensile` again.
"""

import zlib
from itertools import product
from pathlib import Path

import msgspec
import yaml

ARCH = "gfx90a"
PROPERTIES = {"m": "FreeSizeA", "n": "FreeSizeB", "batch": "BatchSize", "k": "BoundSize"}
OPERATIONS = {"NN": "Ailk_Bljk", "NT": "Ailk_Bjlk", "TN": "Alik_Bljk", "TT": "Alik_Bjlk"}
EXTENTS = (64, 128, 256, 512, 1024, 2048, 4096, 8192)
#: Tile M, tile N, depth and split. The last splits K, which needs a workspace.
KERNELS = (
    *((16, 16, 64, 1), (32, 32, 64, 1), (64, 32, 64, 1), (32, 64, 64, 1), (64, 64, 32, 1), (128, 64, 32, 1)),
    *((64, 128, 32, 1), (128, 128, 32, 1), (256, 128, 32, 1), (32, 32, 64, 8)),
)
TUNING_HEADER = (
    "transA,transB,grouped_gemm,batch_count,m,n,k,a_type,b_type,c_type,d_type,compute_type,hipblaslt-Gflops,us"
)


def predicate(kind, *value, **extra):
    return {"type": kind, **({"value": value[0]} if value else {}), **extra}


def operation(transposes):
    return f"Contraction_l_{OPERATIONS[transposes]}_Cijk_Dijk"


def problem_type(dtype="Half", out=None, **features):
    types = predicate("TypesEqual", [dtype, dtype, out or dtype, out or dtype, dtype])
    flags = {"HighPrecisionAccumulate": dtype != "Float", "UseBias": 0, "Activation": "None", "GroupedGemm": False}
    return [types, *(predicate(kind, value) for kind, value in (flags | features).items())]


def kernel_name(kernel, transposes="TN"):
    m, n, depth, _ = kernel
    return f"Cijk_{OPERATIONS[transposes]}_Invented_MT{m}x{n}x{depth}_MI16x16x1_PLR1"


def solution(index, kernel=KERNELS[4], *predicates, transposes="TN"):
    m, n, depth, split = kernel
    own = [
        predicate("OperationIdentifierEqual", operation(transposes)),
        predicate("GlobalSplitUCheckMinK", [32, split]),
    ]
    return {
        "name": f"{kernel_name(kernel, transposes)}_GSU{split}",
        "kernelName": kernel_name(kernel, transposes),
        "hardwarePredicate": predicate("TruePred"),
        "problemPredicate": predicate("And", [*own, *predicates]),
        "taskPredicate": predicate("WorkspaceCheck"),
        "sizeMapping": {
            "macroTile": [m, n, 1],
            "depthU": depth,
            "globalSplitU": split,
            "matrixInstruction": [16, 16, 16, 1],
            "workGroup": [32, 8, 1],
            "workspaceSizePerElemC": 4,
        },
        "index": index,
    }


def table(rule, rows, dimensions=tuple(PROPERTIES)):
    """`rows` are (key, index) or (key, index, speed)."""
    return {
        "type": "Matching",
        "properties": [predicate(PROPERTIES[name], index=0) for name in dimensions],
        "table": [dict(zip(("key", "index", "speed"), row, strict=False)) for row in rows],
        "distance": rule,
    }


def branches(*rows, kind="Problem"):
    return {"type": kind, "rows": [{"predicate": test, "library": node} for test, node in rows]}


def shard(solutions, *nodes):
    return {"solutions": solutions, "library": branches(*((predicate("TruePred"), node) for node in nodes))}


def master(routes, arch=ARCH):
    """`routes` are (transposes, predicates, shard name)."""
    rows = {}
    for transposes, tests, name in routes:
        rows.setdefault(operation(transposes), []).append((predicate("And", tests), predicate("Placeholder", name)))
    by_operation = {"type": "ProblemMap", "map": {key: branches(*value) for key, value in rows.items()}}
    hardware = predicate("AMDGPU", predicate("Processor", arch))
    return {"solutions": [], "library": branches((hardware, by_operation), kind="Hardware"), "version": "4"}


def pack(path, value):
    data = msgspec.msgpack.encode(value)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(zlib.compress(data, 9) if path.suffix == ".zlib" else data)
    return path


def write_library(folder, shards, arch=ARCH, suffix=".dat"):
    """`shards` maps a name to (transposes, predicates, content)."""
    for name, (_, _, content) in shards.items():
        pack(folder / f"{name}{suffix}", content)
    starts = {min(item["index"] for item in content["solutions"]): name for name, (_, _, content) in shards.items()}
    pack(folder / f"TensileLiteLibrary_lazy_{arch}_Mapping{suffix}", starts)
    routes = [(transposes, tests, name) for name, (transposes, tests, _) in shards.items()]
    pack(folder / f"TensileLibrary_lazy_{arch}{suffix}", master(routes, arch))
    return folder


def sensible_kernel(m, n, k):
    """The position in KERNELS of the largest tile that still gives a few hundred workgroups."""
    if m * n <= 128 * 128 and k >= 4096:
        return len(KERNELS) - 1
    fitting = [place for place, (a, b, *_) in enumerate(KERNELS[:-1]) if (m // a) * (n // b) >= 128]
    return max(
        fitting, key=lambda p: (KERNELS[p][0] * KERNELS[p][1], (KERNELS[p][0] > KERNELS[p][1]) == (m >= n)), default=0
    )


def grid(*, flawed):
    """Size to position in KERNELS. The flaws are a gap, and a tiny tile among large ones."""
    points = {(m, n, 1, k): sensible_kernel(m, n, k) for m, n, k in product(EXTENTS, EXTENTS, (1024, 4096))}
    if flawed:
        points[4096, 2048, 1, 1024] = 0
        del points[512, 4096, 1, 4096]
    return points


def sample_shards(*, retuned=False):
    kinds = [
        ("HH_Bias", "TN", problem_type(UseBias=1, Activation="Hipblaslt_all")),
        ("HH", "NN", problem_type()),
        ("BS", "TN", problem_type("BFloat16", "Float")),
        ("SS", "NT", problem_type("Float")),
    ]
    shards = {}
    for number, (name, transposes, tests) in enumerate(kinds):
        first = (103 if retuned else 100) + number * len(KERNELS)
        solutions = [solution(first + n, kernel, *tests, transposes=transposes) for n, kernel in enumerate(KERNELS)]
        exact = [([1024, 512, 1, 1024], first + 5, 41.5), ([768, 768, 1, 3072], first + 4, 38.2)]
        exact += [([3072, n, 1, 768], first + 7, 44.0) for n in range(768, 4609, 768) if number == 0]
        points = grid(flawed=number == 0 and not retuned)
        nodes = [table("Equality", exact), table("GridBased", [(key, first + n) for key, n in points.items()])]
        shards[f"TensileLibrary_{name}_{operation(transposes)}_{ARCH}"] = (transposes, tests, shard(solutions, *nodes))
    return shards


def results(*rows):
    """A TunableOp file of a ROCm build."""
    names = ("PT_VERSION,2.9.0", "HIP_VERSION,701", f"GCN_ARCH_NAME,{ARCH}", "HIPBLASLT_VERSION,1", "ROCBLAS_VERSION,5")
    return "".join(f"{line}\n" for line in (*(f"Validator,{name}" for name in names), *rows))


def logic_solution(index, kernel, **extra):
    m, n, depth, split = kernel
    return {
        "AssertSummationElementMultiple": 1,
        "DepthU": depth,
        "DirectToLds": False,
        "GlobalSplitU": split,
        "MacroTile0": m,
        "MacroTile1": n,
        "MatrixInstruction": [16, 16, 16, 1],
        "PrefetchGlobalRead": 2,
        "SolutionIndex": index,
        "SolutionNameMin": f"{kernel_name(kernel)}_GSU{split}",
        "WorkGroup": [32, 8, 1],
        "WorkGroupMapping": 8 if m * n > 4096 else 1,
        **extra,
    }


def logic_text(rows, solutions=None, rule="GridBased", *, mapping=False, defaults=None, flow=None, **problem):
    """`rows` are (key, solution) or (key, solution, perf)."""
    sections = {
        "MinimumRequiredVersion": "4.33.0" if mapping else {"MinimumRequiredVersion": "4.33.0"},
        "ScheduleName": "invented",
        "ArchitectureName": ARCH,
        "DeviceNames": ["Device 0000"],
        "ProblemType": {
            "DataType": 4,
            "DestDataType": 4,
            "IndicesFree": [0, 1],
            "TransposeA": True,
            "TransposeB": False,
        }
        | problem,
        "Solutions": [logic_solution(*item) for item in enumerate(KERNELS[:3])] if solutions is None else solutions,
        "IndexOrder": [2, 3, 0, 1],
        "ExactLogic": None
        if rows is None
        else [[list(key), [number, *(perf or [0.0])]] for key, number, *perf in rows],
        "RangeLogic": None,
        "TileSelectionIndices": None,
        "PerfMetric": "DeviceEfficiency",
        "LibraryType": rule,
        **({"DefaultSolution": defaults} if defaults else {}),
    }
    return yaml.safe_dump(sections if mapping else list(sections.values()), default_flow_style=flow, sort_keys=False)


def tuning_text(rows, version="0123abcd"):
    """`rows` are (m, n, k, index, microseconds)."""
    pairs = (
        f"    {TUNING_HEADER},solution_index,gcnArchName,CUs\n    {_measured(m, n, k, us)},{index},{ARCH},104\n"
        for m, n, k, index, us in rows
    )
    return f"Git Version: {version}\n{''.join(pairs)}"


def tunableop_text(rows, version="100100-0123abcd"):
    """`rows` are (m, n, k, winner, milliseconds)."""
    validators = {"PT_VERSION": "2.9.0", "HIPBLASLT_VERSION": version, "GCN_ARCH_NAME": ARCH}
    validators |= {"HIP_VERSION": "701", "ROCBLAS_VERSION": "5.1.1-0123abcd"}
    lines = [f"Validator,{name},{value}" for name, value in validators.items()]
    lines += [f"GemmTunableOp_Half_TN,tn_{m}_{n}_{k}_ld_{k}_{k}_{m},{winner},{ms:g}" for m, n, k, winner, ms in rows]
    return "\n".join(lines) + "\n"


def _measured(m, n, k, us):
    return f"T,N,0,1,{m},{n},{k},f16_r,f16_r,f16_r,f16_r,f32_r,{2e-3 * m * n * k / us:.1f},{us}"


def _logic_pair():
    before = logic_text(grid(flawed=True).items(), [logic_solution(*item) for item in enumerate(KERNELS)])
    # The retune puts a new kernel first, which renumbers every row, and writes a flag as a number.
    kernels = [(256, 256, 32, 1), *KERNELS]
    points = {key: number + 1 for key, number in grid(flawed=False).items()}
    points |= {(8192, 8192, 1, 1024): 0, (8192, 8192, 1, 4096): 0}
    return before, logic_text(points.items(), [logic_solution(*item, DirectToLds=0) for item in enumerate(kernels)])


def _tunableop_pair():
    sizes = [(m, n, k) for m, k in ((1024, 1024), (4096, 1024), (1024, 4096)) for n in (64, 256, 1024, 4096)]
    before = [
        (
            *size,
            f"Gemm_Hipblaslt_{100 + sensible_kernel(*size)}",
            round(0.009 + size[0] * size[1] * size[2] / 4.5e10, 4),
        )
        for size in sizes
    ]
    after = [(*row[:4], round(row[4] * (0.97, 1.02, 1.0, 1.04)[n % 4], 4)) for n, row in enumerate(before)]
    after[5] = (*sizes[5], "Gemm_Hipblaslt_107", 0.0251)
    after[8] = (*sizes[8], "Default", 0.0188)
    return tunableop_text(before), tunableop_text([*after, (768, 768, 3072, "Gemm_Hipblaslt_104", 0.0512)])


def _bench_log():
    times = {105: 33.5, 104: 29.75, 107: 41.0, 101: 52.25}
    blocks = {
        index: f"[{place}]:{TUNING_HEADER}\n    {_measured(1024, 512, 1024, us)}\n    --Solution index: {index}\n"
        f"    --Solution name:  {solution(index, KERNELS[index - 100])['name']}\n"
        f"    --kernel name:    {kernel_name(KERNELS[index - 100])}\n"
        for place, (index, us) in enumerate(times.items())
    }
    banner = "hipBLASLt version: 100100\nhipBLASLt git version: 0123abcd\nIs supported 4 / Total solutions: 4\n"
    return f"{banner}{''.join(blocks.values())}Winner: \n{blocks[104]}"


def write_samples(folder):
    write_library(folder / "library", sample_shards())
    write_library(folder / "library_retuned", sample_shards(retuned=True), suffix=".dat.zlib")
    tuned = [(1024, 512, 1024, 104, 29.75), (4096, 2048, 1024, 108, 171.5), (768, 768, 768, 133, 24.5)]
    tuned += [(2048, 64, 4096, 7400, 37.25), (1024, 512, 1024, 106, 28.5)]
    texts = {"tuning.txt": tuning_text(tuned), "bench.log": _bench_log()}
    for side, logic, results in zip(("before", "after"), _logic_pair(), _tunableop_pair(), strict=True):
        texts[f"logic_{side}.yaml"] = f"# Invented: no GPU chose these kernels.\n{logic}"
        texts[f"tunableop_{side}.csv"] = results
    for name, text in texts.items():
        (folder / name).write_text(text)


if __name__ == "__main__":
    write_samples(Path(__file__).parents[3] / "sample_configs" / "tensile")
