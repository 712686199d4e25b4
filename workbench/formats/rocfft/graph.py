"""A map as a graph. Nothing here recurses or expands shared nodes, so no file can make it hang."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from workbench.core.limits import enforce, limits
from workbench.formats.rocfft.content import Entry
from workbench.formats.rocfft.model import DUMMY, LEAF, Kernel, Key, Node, Ref
from workbench.formats.rocfft.steps import describe_missing_steps
from workbench.formats.rocfft.tokens import parse_token

#: What of a kernel counts when two trees are compared.
KernelView = Callable[[Kernel], object]
MAX_SHOWN_STEPS = 200
_MOST = 1 << 62


def identify_by_all_fields(kernel: Kernel) -> object:
    return kernel.list_fields()


def identify_by_effect(kernel: Kernel) -> object:
    """Give rocFFT's identity and `ebtype`, without which a backward transform could be given a forward kernel."""
    return kernel.identify(), kernel.config.ebtype


def compute_signature(node: Node, children: Iterable[bytes], view: KernelView) -> bytes:
    """Compute a digest that is equal for equal trees, whatever their tokens and options."""
    content = (node.type, node.scheme, node.kernel_key and view(node.kernel_key), *children)
    return hashlib.blake2b(repr(content).encode(), digest_size=16).digest()


class Extent(NamedTuple):
    """The size of the tree below a node, with a shared node counted each time. `fused` has its kernels' `ebtype`s."""

    nodes: int
    depth: int
    launches: int
    has_cycle: bool
    precisions: frozenset[str]
    fused: frozenset[str]

    @property
    def is_oversized(self) -> bool:
        return self.launches > MAX_SHOWN_STEPS or self.nodes > 3 * MAX_SHOWN_STEPS or self.depth > limits.max_nesting


class Graph:
    def __init__(self, entries: Mapping[Key, Entry], file: str) -> None:
        self.entries, self.file = entries, file
        self.nodes = {Ref(*key, n): node for key, entry in entries.items() for n, node in enumerate(entry.nodes)}
        self._signatures: dict[KernelView, dict[Ref, bytes]] = {}

    def is_root(self, ref: Ref) -> bool:
        return ref.option == 0 and ref in self.nodes and self.nodes[ref].is_root_at_top

    @cached_property
    def roots(self) -> list[Ref]:
        return [ref for ref in self.nodes if self.is_root(ref)]

    @cached_property
    def roots_by_size(self) -> dict[tuple[str, tuple[int, ...], str], list[Ref]]:
        """The roots by arch, lengths and precision."""
        roots: dict[tuple[str, tuple[int, ...], str], list[Ref]] = {}
        for root in self.roots:
            if token := parse_token(root.token):
                roots.setdefault((root.arch, token.lengths, token.precision), []).append(root)
        return roots

    @cached_property
    def archs(self) -> list[str]:
        return sorted({key.arch for key in self.entries})

    @cached_property
    def children(self) -> dict[Ref, list[Ref]]:
        """Where each node points, whether or not there is a node there."""
        return {ref: [p.to_ref(ref.arch) for p in node.solution_childnodes] for ref, node in self.nodes.items()}

    @cached_property
    def parents(self) -> dict[Ref, list[Ref]]:
        parents: dict[Ref, list[Ref]] = {}
        for ref, children in self.children.items():
            for child in children:
                parents.setdefault(child, []).append(ref)
        return parents

    def list_below(self, starts: Iterable[Ref]) -> list[Ref]:
        """List `starts` and their descendants, each once: children first, left to right."""
        return list(self._walk(starts, self.children))

    def list_above(self, starts: Iterable[Ref]) -> list[Ref]:
        """List `starts` and their ancestors."""
        return list(self._walk(starts, self.parents))

    def _walk(self, starts: Iterable[Ref], edges: Mapping[Ref, list[Ref]]) -> Iterator[Ref]:
        seen: set[Ref] = set()
        path: list[Ref] = []
        pending = [iter(starts)]
        while pending:
            ref = next(pending[-1], None)
            if ref is None:
                pending.pop()
                if path:
                    yield path.pop()
            elif ref not in seen and ref in self.nodes:
                seen.add(ref)
                path.append(ref)
                pending.append(iter(edges.get(ref, ())))

    @cached_property
    def bottom_up(self) -> list[Ref]:
        """Every node, after its children. Only a pointer that closes a cycle leads to a later one."""
        return self.list_below(self.nodes)

    @cached_property
    def used(self) -> set[Ref]:
        return set(self.list_below(self.roots))

    @cached_property
    def unreachable(self) -> list[Ref]:
        return [ref for ref, node in self.nodes.items() if ref not in self.used and node.type != DUMMY]

    def list_roots_above(self, ref: Ref) -> list[Ref]:
        return sorted(filter(self.is_root, self.list_above([ref])))

    @cached_property
    def root_tokens(self) -> dict[Ref, list[str]]:
        """The roots that reach each node in use."""
        tokens: dict[Ref, list[str]] = {}
        visits = 0
        for root in self.roots:
            for ref in (reached := self.list_below([root])):
                tokens.setdefault(ref, []).append(root.token)
            visits += len(reached)
            enforce("max_expanded_nodes", visits, self.file)
        return tokens

    @cached_property
    def cycles(self) -> list[tuple[Ref, Ref]]:
        """The pointers that close a cycle, as (parent, child)."""
        place = {ref: n for n, ref in enumerate(self.bottom_up)}
        return [(ref, child) for ref in place for child in self.children[ref] if place.get(child, -1) >= place[ref]]

    @cached_property
    def extents(self) -> dict[Ref, Extent]:
        closing = {parent for parent, _ in self.cycles}
        extents: dict[Ref, Extent] = {}
        for ref in self.bottom_up:
            node, parts = self.nodes[ref], [extents[child] for child in self.children[ref] if child in extents]
            kernel = node.kernel_key
            extents[ref] = Extent(
                min(1 + sum(part.nodes for part in parts), _MOST),
                1 + max((part.depth for part in parts), default=0),
                min((node.type == LEAF) + sum(part.launches for part in parts), _MOST),
                ref in closing or any(part.has_cycle for part in parts),
                frozenset([kernel.precision] if kernel else ()).union(*(part.precisions for part in parts)),
                frozenset([kernel.config.ebtype] if kernel else ()).union(*(part.fused for part in parts)),
            )
        return extents

    @cached_property
    def unfinished(self) -> dict[Ref, str]:
        """The nodes in use whose steps do not add up, and what they lack. An oversized plan has a worse fault."""
        refs = self.list_below(root for root in self.roots if not self.extents[root].is_oversized)
        return {ref: fault for ref in refs if (fault := describe_missing_steps(self.nodes, ref, self.children[ref]))}

    def compute_signatures(self, view: KernelView) -> dict[Ref, bytes]:
        if view not in self._signatures:
            found: dict[Ref, bytes] = {}
            for ref in self.bottom_up:
                below = (b"cycle" if self._is_cyclic(c) else found.get(c, b"missing") for c in self.children[ref])
                found[ref] = compute_signature(self.nodes[ref], below, view)
            self._signatures[view] = found
        return self._signatures[view]

    def _is_cyclic(self, ref: Ref) -> bool:
        return bool(self.cycles) and ref in self.extents and self.extents[ref].has_cycle
