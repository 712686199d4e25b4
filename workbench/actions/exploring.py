"""`wb.headroom` and `wb.portfolio`."""

# This keeps the aliases of types short in `help`.
from __future__ import annotations

from workbench.actions.loading import Loadable, load
from workbench.actions.workloads import Log, to_workload
from workbench.analysis.headroom import Headroom, require_times
from workbench.analysis.portfolio import Portfolio
from workbench.core.units import DEFAULT_THRESHOLD
from workbench.model.speed_limits import Hardware


def headroom(
    source: Loadable,
    arch: str | None = None,
    workload: Log | None = None,
    peak_tflops: float | None = None,
    bandwidth_tb_s: float | None = None,
) -> Headroom:
    """Rank a file's problems by how much time they could gain, and say why.

    Args:
        source: A document with times, or whatever `wb.load` takes.
        arch: The GPU that it was timed on, such as "MI300X" or "gfx942". Of a file for several, this picks one.
        workload: A log or a list of problems. Only what it calls is ranked, weighted by its calls.
        peak_tflops: The GPU's peak, in place of ours for every type.
        bandwidth_tb_s: Its memory's bandwidth, in place of ours.

    Examples:
        >>> room = wb.headroom("sample_configs/miopen/gfx90a68_after.fdb.txt")
        >>> room.table().columns[1:7]
        ['problem', 'time_ms', 'flops', 'bytes', 'limit_ms', 'share_of_limit']
    """
    document, hardware = load(source), Hardware(arch, peak_tflops, bandwidth_tb_s)
    require_times(document)
    coverage = None if workload is None else document.coverage(to_workload(workload), arch=arch)
    return Headroom(document, hardware, coverage)


def portfolio(source: Loadable, within: float = DEFAULT_THRESHOLD) -> Portfolio:
    """Choose few kernels that keep every problem near its best, within each op or direction.

    Args:
        source: A document with every candidate's time, or whatever `wb.load` takes.
        within: How much slower than its best a problem may get, as a fraction.

    Examples:
        >>> best = wb.portfolio("sample_configs/miopen/gfx90a68_after.fdb.txt", within=0.1)
        >>> best.table().columns[1:]
        ['group', 'kernel', 'share_within', 'worst_ratio']
    """
    return Portfolio(load(source), within)
