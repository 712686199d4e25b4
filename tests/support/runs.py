"""Invented TunableOp results, as nightly runs and as a fleet. `python -m tests.support.runs` writes the samples."""

import numpy as np

from tests.support.paths import SAMPLES

HEADER = (SAMPLES / "tensile/tunableop_before.csv").read_text().partition("GemmTunableOp")[0]
#: The samples must not be faster than the GPU that their header names.
WITHIN_THE_PEAK = 5e10


def size(number):
    return 256 << number % 6, 64 << number // 6 % 4 * 2, 1024 * (1 + number // 24)


def problem(number):
    m, n, k = size(number)
    return f"GemmTunableOp_Half_TN,tn_{m}_{n}_{k}_ld_{k}_{k}_{m}"


def results(times, kernels=None):
    """A row for each time that is no NaN."""
    kernels = [100] * len(times) if kernels is None else kernels
    rows = enumerate(zip(kernels, times, strict=True))
    return HEADER + "".join(f"{problem(n)},Gemm_Hipblaslt_{k},{t:.6g}\n" for n, (k, t) in rows if not np.isnan(t))


def steady(problems=24, runs=30, noise=0.01, seed=0, products_per_ms=1e11):
    """Times and kernels, with a row per problem and a column per run."""
    base = np.array([0.008 + np.prod(size(n), dtype=float) / products_per_ms for n in range(problems)])
    times = base[:, None] * np.exp(noise * np.random.default_rng(seed).standard_normal((problems, runs)))
    return times, np.repeat(100 + np.arange(problems)[:, None], runs, axis=1)


def written(folder, times, kernels, name="night{}.csv", first=1):
    folder.mkdir(exist_ok=True)
    paths = [folder / name.format(first + run) for run in range(times.shape[1])]
    for run, path in enumerate(paths):
        path.write_text(results(times[:, run], kernels[:, run]))
    return paths


def nightly():
    times, kernels = steady(products_per_ms=WITHIN_THE_PEAK)
    random = np.random.default_rng(1)
    times[15, 16:] *= 1.2
    kernels[15, 16:] = 207
    times[8] *= 1.01 ** np.arange(30)
    times[21, 8:] *= 0.88
    kernels[3] += 100 * random.integers(2, size=30)
    other = random.random(30) < 0.3
    kernels[12, other] += 100
    times[12, other] *= 1.15
    times[:, 11] *= 1.18
    return times, kernels


def fleet(problems=24, files=8, slow=5):
    """In every other problem, two kernels are within 2% of each other, and each file has one by chance."""
    times, kernels = steady(problems, files, noise=0.004, products_per_ms=WITHIN_THE_PEAK)
    other = (np.random.default_rng(2).random(times.shape) < 0.35) & (np.arange(problems) % 2 == 1)[:, None]
    times[other] *= 1.02
    kernels[other] += 1000
    # Only the slow GPU found the best kernel for this one.
    times[4, slow] *= 0.9
    kernels[4, slow] += 2000
    times[:, slow] *= 1.12
    return times, kernels


if __name__ == "__main__":
    written(SAMPLES / "nightly", *nightly())
    written(SAMPLES / "fleet", *fleet(), "results{}.csv", 0)
