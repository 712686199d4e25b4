"""Find-dbs for tests and benchmarks: from a few lines, or invented in the shape of a real one."""

import math
import random

from tests.support.paths import SAMPLES
from workbench.actions.registry import load_source
from workbench.core.source import Source
from workbench.problems.convolution import Convolution

BEFORE, AFTER, USER, DAMAGED = (
    SAMPLES / "miopen" / name
    for name in ("gfx90a68_before.fdb.txt", "gfx90a68_after.fdb.txt", "gfx90a68.ufdb.txt", "damaged.ufdb.txt")
)
FORWARD = "64-56-56-3x3-128-28-28-16-1x1-2x2-1x1-0-NCHW-FP16-F"
BACKWARD = "128-28-28-3x3-64-56-56-16-1x1-2x2-1x1-0-NCHW-FP16-B"
WEIGHTS = BACKWARD[:-1] + "W"
COMMAND = "MIOpenDriver convfp16 -n 16 -c 64 -H 56 -W 56 -k 128 -y 3 -x 3 -p 1 -q 1 -u 2 -v 2 -l 1 -j 1 -m conv -g 1"
DIRECT = "miopenConvolutionFwdAlgoDirect"


def line(key, old=False, **solvers):
    """Each solver has a time, or a time and a workspace."""
    values = {name: "{},{}".format(*(v if isinstance(v, tuple) else (v, 0))) for name, v in solvers.items()}
    items = (f"{DIRECT}:{name},{v},{DIRECT},<unused>" if old else f"{name}:{v},{DIRECT}" for name, v in values.items())
    return f"{key}={';'.join(items)}\n"


def find_db(*lines, name="gfx90a68.HIP.fdb.txt"):
    return load_source(Source(name, b"".join(text if isinstance(text, bytes) else text.encode() for text in lines)))


def user_db(*lines):
    return find_db(*lines, name="gfx90a68.HIP.3_3_0.ufdb.txt")


def convolution(direction, dtype, layout, n, c, side, k, window, stride=1, groups=1):
    axes, pad = len(layout) - 2, window // 2
    extents = {"size": side, "out": (side + 2 * pad - window) // stride + 1, "filter": window, "pad": pad}
    extents = {name: (value,) * axes for name, value in {**extents, "stride": stride, "dilation": 1}.items()}
    return Convolution(direction=direction, dtype=dtype, layouts=(layout,) * 3, n=n, c=c, k=k, groups=groups, **extents)


def invented(count, seed=0):
    """Like the largest shipped file: 60 solvers, 3.4 a line, some lines out of order, a few times of 0."""
    rng, lines = random.Random(seed), {}
    while len(lines) < count:
        direction, dtype = rng.choice("FBW"), rng.choice(["FP32", "FP16", "BF16"])
        layout = rng.choices(["NCHW", "NCDHW", "NHWC"], [80, 15, 5])[0]
        sizes = 2 ** rng.randrange(9), 8 * rng.randint(1, 128), rng.randint(7, 224), 8 * rng.randint(1, 128)
        key = convolution(direction, dtype, layout, *sizes, rng.choice([1, 3, 5]), rng.choice([1, 2])).key
        word, best = {"F": "Fwd", "B": "BwdData", "W": "BwdWeights"}[direction], math.exp(rng.uniform(-5, 3))
        solvers = {int(20 * rng.random() ** 2) for _ in range(rng.randint(1, 7))}
        times = sorted((best * rng.lognormvariate(n / 8, 0.7) * (rng.random() > 0.002), n) for n in solvers)
        lines[key] = ";".join(
            f"ConvInventedGemm{word}<{n}>:{time:.6g},{n % 2 * rng.randrange(1 << 28)},miopenConvolution{word}AlgoGEMM"
            for time, n in (times if rng.random() > 0.05 else times[::-1])
        )
    return "".join(f"{key}={items}\n" for key, items in lines.items())
