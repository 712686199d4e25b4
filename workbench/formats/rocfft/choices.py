"""A map's choices: a plan for each root. Numbers, order, the version and descriptive fields are no part of one."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import polars as pl
from typing_extensions import Self

from workbench.core.choices import MergeableChoices, Sides, moved_scope
from workbench.core.errors import LimitExceeded
from workbench.core.units import count
from workbench.formats.rocfft.compare import Pair, side_by_side, what_changed
from workbench.formats.rocfft.document import SolutionMap, as_source_for
from workbench.formats.rocfft.draft import without
from workbench.formats.rocfft.edit import for_other_gpus
from workbench.formats.rocfft.graph import every_field, interchangeable
from workbench.formats.rocfft.model import ANY, LEAF, Kernel, Part, Ref
from workbench.formats.rocfft.plan import Step, plan_of, setting_text
from workbench.formats.rocfft.tables import root_id

DESCRIBING = ("size", "dimensions", "points", "precision", "placement", "kind", "direction", "batch")
#: A pair of roots: the arch of each, and their token.
ROOTS = ("before_arch", "after_arch", "problem")


def _any_gpu(kernel: Kernel) -> object:
    return interchangeable(kernel.model_copy(update={"gcn_arch_name": None}))


class MapChoices(MergeableChoices[SolutionMap]):
    noun, key, about = "root", ("scope", "problem"), ("arch", *DESCRIBING)

    def _rows(self) -> pl.DataFrame:
        graph = self.document.graph
        signatures = graph.signatures(interchangeable)
        choice = pl.Series([signatures[root] for root in graph.roots], dtype=pl.Binary)
        named = {"scope": "arch", "label": "plan"}
        return self.document.table().select("id", "problem", "launches", *self.about, **named, choice=choice)

    @property
    def scopes(self) -> tuple[str, ...]:
        return tuple(sorted({root.arch for root in self.document.graph.roots} - {ANY}))

    def kernels(self) -> pl.DataFrame:
        """By the tokens of a plan's leaves, and of their kernels."""
        graph = self.document.graph
        below = ((root, ref) for root in graph.roots for ref in graph.below([root]))
        named = [
            (root_id(root.key), ref.token)
            for root, ref in below
            if graph.nodes[ref].kernel_key or graph.nodes[ref].type == LEAF
        ]
        return pl.DataFrame(named, {"id": pl.Int64, "kernel": pl.String}, orient="row")

    def spelt_out(self) -> pl.Series:
        digest = pl.col("choice").bin.encode("hex").str.head(8)
        return self.in_force.select(pl.format("{}, {} launches [{}]", "label", "launches", digest)).to_series()

    def _entries(self) -> pl.Series:
        signatures = self.document.graph.signatures(every_field)
        return pl.Series([signatures[root] for root in self.document.graph.roots], dtype=pl.Binary).hash()

    def steps(self, after: Self, old_arch: str | None, new_arch: str | None, token: str) -> list[Pair]:
        """The two plans of a pair of roots, step beside step."""
        sides = ((self.document, old_arch), (after.document, new_arch))
        old, new = (None if arch is None else plan_of(side.graph, Ref(arch, token, 0)) for side, arch in sides)
        return side_by_side(old, new, () if old_arch == new_arch else ("gcn_arch_name",))

    def differences(self, after: Self, suspects: pl.DataFrame) -> pl.Series:
        view = _any_gpu if moved_scope(self, after) else interchangeable
        old, new = (side.document.graph.signatures(view) for side in (self, after))

        def words(old_arch: str, new_arch: str, token: str, new_token: str) -> str:
            if old[Ref(old_arch, token, 0)] == new[Ref(new_arch, new_token, 0)]:
                return ""
            if token != new_token:
                return f"the plan of {new_token}"
            try:
                return what_changed(self.steps(after, old_arch, new_arch, token))
            except LimitExceeded:
                return "the plan differs, and is too large to describe"

        # A workload's problem can get another root than it did.
        tokens = (pl.col(f"^({side}_)?problem$").alias(side) for side in ("before", "after"))
        return pl.Series([words(*roots) for roots in suspects.select(*ROOTS[:2], *tokens).rows()], dtype=pl.String)

    def ready(self, theirs: Self) -> tuple[Self, Self, list[str]]:
        source = as_source_for(self.document, theirs.document)
        lost = len(theirs.document.graph.roots) - len(source.graph.roots)
        note = f"{count(lost, 'root')} of {source.name} built on invalid half_lds kernels stayed behind."
        return self, type(self)(source), [note] if lost else []

    def leftovers(self, base: Self | None) -> Counter[str]:
        """The keys that rocFFT does not know, the entries that it skips, and the new nodes that are in no plan.

        A node that an edit only cut out of its plan is none: it was in the base, and that edit is merged as a root.
        """
        content, graph = self.document.content, self.document.graph
        found = Counter(f"the key {name}: {value!r}" for name, value in content.unknown.items())
        for entry in content.entries:
            found.update(f"{words} in {entry.key}" for words in _unknown_keys(entry.record))
            found.update([] if content.by_key[entry.key] is entry else [f"a second {' '.join(entry.text.split())}"])
        nodes, known = self._node_names(), set(base._node_names().values() if base else ())
        return found + Counter(sorted({nodes[ref] for ref in graph.unreachable} - known))

    def completed(self, sides: Sides[Self]) -> tuple[SolutionMap, list[str]]:
        """Drop the nodes that their branch deleted, unless something here still points at them."""
        document, graph, nodes = self.document, self.document.graph, self._node_names()
        deleted = set(sides.base._node_names().values() if sides.base else ()) - set(
            sides.theirs._node_names().values()
        )
        needed = set(graph.below([*graph.roots, *(ref for ref in graph.nodes if nodes[ref] not in deleted)]))
        gone = [ref for ref in graph.unreachable if ref not in needed]
        return replace(document, content=without(document.content, gone)) if gone else document, []

    def _node_names(self) -> dict[Ref, str]:
        signatures = self.document.graph.signatures(every_field).items()
        return {ref: f"an unused node of {ref.key} [{digest.hex()[:8]}]" for ref, digest in signatures}

    def contrast(self, theirs: Self, conflicts: pl.DataFrame) -> list[tuple[str, str]]:
        """Each side's half of the first difference."""

        def halves(arch: str, token: str) -> tuple[str, str]:
            try:
                pairs = self.steps(theirs, arch, arch, token)
            except LimitExceeded:
                pairs = []
            differing = (pair for pair in pairs if pair.fields or not (pair.before and pair.after))
            return next(((_half(p, p.before), _half(p, p.after)) for p in differing), ("our plan", "their plan"))

        return [halves(*root) for root in conflicts.select(self.key).rows()]

    def take(self, theirs: Self, pairs: pl.DataFrame) -> tuple[SolutionMap, list[str]]:
        gone = pairs["after_id"].is_null()
        copied = pairs.filter(~gone).select(self.key).rows()
        merged = self.document.merge_roots(theirs.document, copied)
        for root in pairs.filter(gone).select(self.key).rows():
            merged = merged.remove_root(*root)
        return merged, list(filter(None, [for_other_gpus(self.document.graph, copied)]))


def _unknown_keys(value: object) -> Iterator[str]:
    if isinstance(value, Part):
        yield from (f"the key {name}: {item!r}" for name, item in (value.model_extra or {}).items())
        value = tuple(item for _, item in value.members())
    for item in value if isinstance(value, tuple) else ():
        yield from _unknown_keys(item)


def _half(pair: Pair, step: Step | None) -> str:
    if step is None:
        return "no such step"
    values = step.kernel.fields() if step.kernel and pair.fields != ("scheme",) else {}
    settings = ", ".join(setting_text(name, values[name]) for name in pair.fields if name in values)
    return f"{step.title} {step.size}".strip() + (f": {settings}" if settings else "")
