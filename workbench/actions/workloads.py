"""From logs and lists to a workload."""

# This keeps the aliases of types short in `help`.
from __future__ import annotations

import os
from collections.abc import Iterable

from workbench.actions.registry import REGISTRY
from workbench.core.errors import WorkbenchError
from workbench.core.gpus import Gpu
from workbench.core.parallel import pause_collector
from workbench.workloads.coverage import Problems
from workbench.workloads.log_reading import LogReader
from workbench.workloads.reading import copy_for_gpu
from workbench.workloads.workload import Workload

Log = Problems | Iterable[os.PathLike[str]]


def workload(*logs: Log, arch: str | None = None, cu_count: int | None = None) -> Workload:
    """Read the distinct problems of some logs or traces, and how often each is called.

    Args:
        *logs: Each is a path, a glob, a folder, text, a list, a frame or a loaded trace.
        arch: The GPU that the model runs on, for files that serve several.
        cu_count: Its number of compute units.

    Examples:
        >>> wb.workload(["1024x512x1024 TN calls=3"]).table()["calls"].to_list()
        [3]
    """
    if not logs:
        raise WorkbenchError("Give at least one log.")
    reading = LogReader(REGISTRY)
    with pause_collector():
        for log in logs:
            reading.add(log)
    return copy_for_gpu(reading.build_workload(), Gpu(arch, cu_count))


def to_workload(log: Log) -> Workload:
    return log if isinstance(log, Workload) else workload(log)
