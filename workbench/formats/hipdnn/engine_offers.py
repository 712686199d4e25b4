"""The engines that some entries could run: those that were timed on them, the file's others, and hipDNN's own."""

import polars as pl

from workbench.core.units import count, format_change, format_duration
from workbench.formats.hipdnn.engine_times import EngineTimes
from workbench.formats.hipdnn.engines import REGISTERED
from workbench.model.kernel_choice import KernelOffer


def offer_engines(entries: pl.DataFrame, winners: pl.DataFrame, times: EngineTimes | None) -> list[KernelOffer]:
    timed = times.compare_engines(entries).rows() if times else []
    evidence = {name: _describe_cost(entries.height, *figures) for name, *figures in timed}
    untimed = "not timed here; " if times else ""
    for name, wins in winners.select("engine", "wins").rows():
        evidence.setdefault(name, f"{untimed}used by {count(wins, 'entry')}")
    for name in REGISTERED:
        evidence.setdefault(name, f"{untimed}one of hipDNN's own engines")
    return [KernelOffer(name, text, {"engine": name}) for name, text in evidence.items() if name]


def _describe_cost(selected: int, time_ms: float, ratio: float | None, problems: int) -> str:
    cost = "" if ratio in (None, 1) else f", {format_change(ratio)}"
    extent = f" on {problems} of {selected}" if problems < selected else " here"
    return f"median {format_duration(time_ms)}{extent}{cost}"
