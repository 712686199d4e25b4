"""Bringing every root of one map into another."""

import polars as pl

from workbench.core.errors import LimitExceeded
from workbench.core.merge import Merge, MergeOptions
from workbench.core.parallel import collector_paused
from workbench.core.units import count
from workbench.formats.rocfft.compare import Pair, side_by_side
from workbench.formats.rocfft.document import SolutionMap, as_source_for, graph_of
from workbench.formats.rocfft.edit import for_other_gpus
from workbench.formats.rocfft.graph import Graph, interchangeable
from workbench.formats.rocfft.model import Ref
from workbench.formats.rocfft.plan import Step, plan_of, setting_text


@collector_paused()
def merge_maps(ours: SolutionMap, theirs: SolutionMap, options: MergeOptions) -> Merge[SolutionMap]:
    """Two plans conflict when they would run differently. Descriptive fields alone make no conflict."""
    source = as_source_for(ours, theirs)
    mine, other = graph_of(ours), graph_of(source)
    one_arch = len({root.arch for root in mine.roots}) == 1
    taken, conflicts = [], []
    for root in other.roots:
        standing = _standing(mine, other, root)
        if standing == "absent":
            taken.append(root.key)
        elif standing == "differs":
            conflicts.append(options.settle(root.token if one_arch else str(root.key), *_contrast(mine, other, root)))
            taken += [root.key] if conflicts[-1].chosen == "theirs" else []

    notes = []
    if lost := len(graph_of(theirs).roots) - len(other.roots):
        notes.append(f"{count(lost, 'root')} of {theirs.name} built on invalid half_lds kernels stayed behind.")
    if warning := for_other_gpus(mine, taken):
        notes.append(warning)
    return Merge(ours.merge_roots(source, taken), conflicts, tuple(notes))


def _contrast(mine: Graph, other: Graph, root: Ref) -> tuple[str, str]:
    """Each side's half of the first difference."""
    try:
        pairs = side_by_side(plan_of(mine, root), plan_of(other, root))
    except LimitExceeded:
        pairs = []
    for pair in pairs:
        if pair.fields or not (pair.before and pair.after):
            return _half(pair, pair.before), _half(pair, pair.after)
    return "our plan", "their plan"


def _half(pair: Pair, step: Step | None) -> str:
    if step is None:
        return "no such step"
    values = step.kernel.fields() if step.kernel and pair.fields != ("scheme",) else {}
    settings = ", ".join(setting_text(name, values[name]) for name in pair.fields if name in values)
    return f"{step.title} {step.size}".strip() + (f": {settings}" if settings else "")


def offered_roots(ours: SolutionMap, theirs: SolutionMap) -> pl.DataFrame:
    """The roots of `theirs`, with `here`: whether ours is absent, differs or is the same."""
    mine, other = graph_of(ours), graph_of(theirs)
    return theirs.table().with_columns(
        here=pl.Series([_standing(mine, other, r) for r in other.roots], dtype=pl.String)
    )


def _standing(mine: Graph, other: Graph, root: Ref) -> str:
    if not mine.is_root(root):
        return "absent"
    return "same" if mine.signatures(interchangeable)[root] == other.signatures(interchangeable)[root] else "differs"
