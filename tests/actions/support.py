"""Logic files to fill a repository with."""

from tests.formats.tensile.support import ARCH, KERNELS, logic_solution, logic_text


def size(m):
    return f"m={m} n=64 batch=1 k=64"


def logic(sizes, reverse=False, arch=ARCH, **settings):
    """`sizes` maps each M to a kernel's number, or to that and a perf. `reverse` renumbers the solutions."""
    rows = {m: target if isinstance(target, tuple) else (target, 0.0) for m, target in sizes.items()}
    kernels = sorted({kernel for kernel, _ in rows.values()}, reverse=reverse)
    solutions = [logic_solution(number, KERNELS[kernel]) for number, kernel in enumerate(kernels)]
    table = [((m, 64, 1, 64), kernels.index(kernel), perf) for m, (kernel, perf) in rows.items()]
    return logic_text(table, solutions, **settings).replace(ARCH, arch)
