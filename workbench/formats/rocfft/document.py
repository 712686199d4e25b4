"""A rocFFT solution map."""

import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl
from typing_extensions import Self

from workbench.core.document import Document
from workbench.core.edits import Edit
from workbench.core.errors import EditError, SaveRefused, WorkbenchError
from workbench.core.findings import Finding
from workbench.core.origin import Origin
from workbench.core.parallel import collector_paused
from workbench.core.source import Source
from workbench.core.summary import Summary, counted
from workbench.core.units import count
from workbench.core.validation import validated
from workbench.formats.rocfft import check, edit, mend, tables, write
from workbench.formats.rocfft.check_text import obstacles
from workbench.formats.rocfft.content import Content
from workbench.formats.rocfft.draft import without
from workbench.formats.rocfft.graph import Graph
from workbench.formats.rocfft.kernels import retuned
from workbench.formats.rocfft.lookup import Match, look_up
from workbench.formats.rocfft.model import CURRENT_VERSION, TUNABLE, Key, Node
from workbench.formats.rocfft.plan import Step, plan_of, value_text
from workbench.formats.rocfft.read import read_content

_TABLES = {"roots": tables.roots_table, "nodes": tables.nodes_table, "kernels": tables.kernels_table}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SolutionMap(Document):
    """A node's address is its `arch`, `token` and `option`. A root is known by the first two."""

    kind = "rocfft"
    title = "rocFFT solution map"
    _internal = ("graph", "content")

    content: Content

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.content.by_key, self.name)

    @property
    def version(self) -> int:
        return self.content.version

    @property
    def table_names(self) -> tuple[str, ...]:
        return tuple(_TABLES)

    def brief_columns(self, name: str | None = None) -> tuple[str, ...]:
        return (*(["arch"] if len(self.graph.archs) > 1 else []), *tables.BRIEF[name or "roots"])

    @collector_paused()
    def summary(self) -> Summary:
        graph = self.graph
        kernels = [ref for ref, node in graph.nodes.items() if node.kernel_key]
        gpus = ", ".join(graph.archs) if len(graph.archs) < 5 else count(len(graph.archs), "GPU")
        figures = (
            counted("roots", len(graph.roots)),
            counted("kernels in use", sum(ref in graph.used for ref in kernels)),
            counted("nodes", len(graph.nodes)),
            counted("unreachable", len(graph.unreachable)),
        )
        sentence = f"{count(len(graph.roots), 'tuned FFT problem')} for {gpus}." if gpus else "The map is empty."
        warning = self._obstacle.message if self._obstacle else self._unfinished
        return Summary(sentence, figures, (warning,) if warning else ())

    def plan(self, arch: str, token: str) -> Step:
        """A root's tree of steps."""
        return plan_of(self.graph, edit.root_at(self.graph, arch, token))

    def resolve(self, problem: str | Mapping[str, Any], device: str | None = None) -> Match:
        """The plan that rocFFT takes for a token, a problem in words, or a mapping of a problem's parts.

        `device` is a GPU's name. It may be left out for a map of one GPU, or lead the text.
        """
        return look_up(self.graph, problem, device)

    def kernels(self, *, used_only: bool = False) -> list[dict[str, Any]]:
        """Each kernel's `arch` and `kernel_key`. With `used_only`, the distinct ones that rocFFT precompiles."""
        listed = edit.listed_kernels(self.graph, used_only=used_only)
        return [{"arch": arch, "kernel_key": k.model_dump(mode="json", exclude_none=True)} for arch, k in listed]

    def roots_using(self, arch: str, token: str, option: int) -> list[str]:
        """The tokens of the roots whose plans hold a node."""
        return [root.token for root in self.graph.roots_above(edit.node_at(self.graph, arch, token, option))]

    def set_kernel(self, arch: str, token: str, option: int, *, root: str | None = None, **settings: Any) -> Self:
        """Change a kernel's tunable settings: in every plan that has it, or only in that of `root`."""
        ref = edit.node_at(self.graph, arch, token, option)
        if (old := self.graph.nodes[ref].kernel_key) is None:
            raise EditError(f"{ref} is no tunable kernel. Those are in table('kernels').")
        new = retuned(old, settings)
        top = None if root is None else edit.root_at(self.graph, arch, root)
        values = {name: v for name in TUNABLE if (v := getattr(new.config, name)) != getattr(old.config, name)}
        content = edit.with_kernel(self.content, self.graph, ref, new, top)
        words = ", ".join(f"{name} to {value_text(name, value)}" for name, value in values.items())
        description = f"Set {words} in {ref}" + (f", for {root} only" if root else "")
        keywords = ({"root": root} if root else {}) | values
        return self._with(content, description, "set_kernel", *ref, **keywords) if values else self

    def add_node(
        self, arch: str, token: str, node: Mapping[str, Any], *, root: bool = False, dedupe: bool = True
    ) -> tuple[Self, int]:
        """Add a node, spelt as in the file. Returns the map and the node's option."""
        parsed = validated(Node, node, "The node")
        content, option = edit.with_node(self.content, self.graph, Key(arch, token), parsed, root, dedupe)
        plain = parsed.model_dump(mode="json", exclude_unset=True)
        call = Edit.call(f"Add a node to {arch} {token}", "add_node", arch, token, plain, root=root, dedupe=dedupe)
        record = Edit(call.description, f"{call.python}[0]")
        return self if content is self.content else self._edited(record, content=content), option

    def merge_roots(self, new: "SolutionMap", roots: Iterable[tuple[str, str]]) -> Self:
        """Copy the plans of `roots`, each an (arch, token), from `new`. They replace any that are here."""
        source = as_source_for(self, new).graph
        keys = [(arch, token) for arch, token in roots]
        for key in keys:
            if new.graph.is_root(Key(*key).top) and not source.is_root(Key(*key).top):
                raise EditError(f"{Key(*key)} in {new.name} is built on an invalid half_lds kernel. Tune it again.")
        content = edit.with_roots(self.content, self.graph, source, keys)
        words = f"Copy {count(len(keys), 'root')} from {new.name}. {edit.for_other_gpus(self.graph, keys)}"
        return self._with(content, words.rstrip(". "), "merge_roots", new, keys)

    def overlay(self, other: "SolutionMap") -> Self:
        """What rocFFT holds after loading this map and then `other`, whose entries count only under new keys."""
        content = edit.overlaid(self.content, as_source_for(self, other).content)
        return self._with(content, f"Load {other.name} on top", "overlay", other)

    def remove_root(self, arch: str, token: str) -> Self:
        """Stop answering a problem. Other plans are as they were, and `prune` deletes what is left over."""
        content = edit.without_root(self.content, self.graph, edit.root_at(self.graph, arch, token))
        return self._with(content, f"Remove the root {arch} {token}", "remove_root", arch, token)

    def remove_tree(self, arch: str, token: str, option: int) -> Self:
        """Delete a node and everything that is built on it. What it points at stays."""
        ref = edit.node_at(self.graph, arch, token, option)
        content = without(self.content, self.graph.above([ref]))
        return self._with(content, f"Remove {ref}, and all that uses it", "remove_tree", *ref)

    def remove_node(self, arch: str, token: str, option: int) -> Self:
        """Delete a node and the pointers to it. Its parents stay."""
        ref = edit.node_at(self.graph, arch, token, option)
        return self._with(without(self.content, [ref]), f"Remove {ref}", "remove_node", *ref)

    def prune(self) -> Self:
        """Delete the nodes that no root reaches, and the entries that then hold nothing."""
        description = f"Prune {count(len(self.graph.unreachable), 'unreachable node')}"
        return self._with(edit.pruned(self.content, self.graph), description, "prune")

    def upgrade(self) -> Self:
        if self.version == CURRENT_VERSION:
            return self
        description = f"Upgrade from version {self.version} to {CURRENT_VERSION}"
        if lost := sum(map(self.graph.is_root, mend.lost_in_upgrade(self.content, self.graph))):
            description += f", deleting {count(lost, 'root')} built on invalid half_lds kernels"
        return self._with(mend.upgraded(self.content, self.graph), description, "upgrade")

    def repair(self) -> Self:
        """Rewrite the text that rocFFT would refuse or misread. An older version needs `upgrade` instead."""
        if self.version != CURRENT_VERSION:
            return self
        return self._with(mend.repaired(self.content, self.graph), "Repair the text for rocFFT", "repair")

    def to_bytes(self, *, canonical: bool = False) -> bytes:
        """With `canonical`, the bytes of rocFFT's own writer: version 3, sorted, without unknown keys."""
        if canonical:
            return write.canonical_text(entry.record for entry in self.upgrade().graph.entries.values()).encode()
        return self.content.encoding.encode(self.content.text())

    def save_refusal(self) -> SaveRefused | None:
        if obstacle := self._obstacle:
            message = f"{self.name} cannot be saved as it is. {obstacle.message} It needs the {obstacle.fix} first."
            return SaveRefused(message, obstacle.fix)
        if cycles := [parent for parent, _ in self.graph.cycles if parent in self.graph.used]:
            return SaveRefused(f"{self.name} has a cycle, which rocFFT would follow for ever. Remove {cycles[0]}.")
        return (
            SaveRefused(f"{self._unfinished} Remove what uses it, or copy it in again.") if self._unfinished else None
        )

    def _usage(self) -> str:
        return "\n".join(
            [
                "# A file never replaces a compiled-in entry, so turn those off.",
                "export ROCFFT_USE_EMPTY_SOL_MAP=1",
                f"export ROCFFT_READ_EXPLICIT_SOL_MAP_FILE={shlex.quote(str(self._usable_path))}",
                "# To check: the log then has a [SolToken] line for each node that matched.",
                "export ROCFFT_LAYER=64",
            ]
        )

    @cached_property
    def _obstacle(self) -> Finding | None:
        return next(obstacles(self.content, self.graph), None)

    @cached_property
    def _unfinished(self) -> str | None:
        faults = self.graph.unfinished.items()
        return next((f"The plan of {ref.token} cannot run: {fault}." for ref, fault in faults), None)

    def _build_table(self, name: str) -> pl.DataFrame:
        return _TABLES[name](self.graph)

    def _check(self) -> Iterable[Finding]:
        return check.findings(self.content, self.graph)

    def _most_listed(self, finding: Finding) -> int:
        """A formatter spoils every entry in the same way, which is one fault."""
        return 1 if finding.code in ("tight-bracket", "key-order") else super()._most_listed(finding)

    def _with(self, content: Content, description: str, method: str, /, *args: object, **keywords: object) -> Self:
        if content is self.content:
            return self
        return self._edited(Edit.call(description, method, *args, **keywords), content=content)


def as_source_for(target: SolutionMap, source: object) -> SolutionMap:
    """`source`, upgraded if it is older, so that nothing obsolete is copied into `target`."""
    if not isinstance(source, SolutionMap):
        raise WorkbenchError(f"Roots come from another solution map, not from {source!r}. Open one with wb.load.")
    return source.upgrade() if source.version < target.version else source


def read(source: Source) -> SolutionMap:
    content = read_content(source)
    return SolutionMap(origin=Origin(source, content.version), content=content)
