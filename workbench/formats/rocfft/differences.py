"""How the roots of two maps differ. Numbers, order, the version and descriptive fields are no part of a plan."""

import polars as pl

from workbench.core.errors import LimitExceeded
from workbench.formats.rocfft.compare import Pair, align_plans, describe_pairs
from workbench.formats.rocfft.graph import Graph, identify_by_effect
from workbench.formats.rocfft.model import Kernel, Ref
from workbench.formats.rocfft.plan import Step, build_plan, format_setting


def align_steps(old: Graph, new: Graph, old_arch: str | None, new_arch: str | None, token: str) -> list[Pair]:
    """Give the two plans of a pair of roots, step beside step."""
    sides = ((old, old_arch), (new, new_arch))
    was, now = (None if arch is None else build_plan(graph, Ref(arch, token, 0)) for graph, arch in sides)
    return align_plans(was, now, () if old_arch == new_arch else ("gcn_arch_name",))


def describe_roots(old: Graph, new: Graph, suspects: pl.DataFrame, *, across_gpus: bool) -> list[str]:
    """Word how the plans of each pair of roots differ, or give "" where they do not."""
    was, now = (graph.compute_signatures(_ignore_gpu if across_gpus else identify_by_effect) for graph in (old, new))

    def describe(old_arch: str, new_arch: str, token: str, new_token: str) -> str:
        if was[Ref(old_arch, token, 0)] == now[Ref(new_arch, new_token, 0)]:
            return ""
        if token != new_token:
            return f"the plan of {new_token}"
        try:
            return describe_pairs(align_steps(old, new, old_arch, new_arch, token))
        except LimitExceeded:
            return "the plan differs, and is too large to describe"

    # A workload's problem can get another root than it did.
    tokens = (pl.col(f"^({side}_)?problem$").alias(side) for side in ("before", "after"))
    return [describe(*roots) for roots in suspects.select("before_arch", "after_arch", *tokens).rows()]


def describe_conflict(ours: Graph, theirs: Graph, arch: str, token: str) -> tuple[str, str]:
    """Word each side's half of the first difference."""
    try:
        pairs = align_steps(ours, theirs, arch, arch, token)
    except LimitExceeded:
        pairs = []
    differing = (pair for pair in pairs if pair.fields or not (pair.before and pair.after))
    halves = ((_describe_half(pair, pair.before), _describe_half(pair, pair.after)) for pair in differing)
    return next(halves, ("our plan", "their plan"))


def _describe_half(pair: Pair, step: Step | None) -> str:
    if step is None:
        return "no such step"
    values = step.kernel.list_fields() if step.kernel and pair.fields != ("scheme",) else {}
    settings = ", ".join(format_setting(name, values[name]) for name in pair.fields if name in values)
    return f"{step.title} {step.size}".strip() + (f": {settings}" if settings else "")


def _ignore_gpu(kernel: Kernel) -> object:
    return identify_by_effect(kernel.model_copy(update={"gcn_arch_name": None}))
