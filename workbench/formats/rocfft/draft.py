"""Changing the graph without breaking it: adding, copying and removing nodes."""

from bisect import bisect_left
from collections.abc import Collection, Iterable
from functools import cached_property

from workbench.core.errors import EditError
from workbench.formats.rocfft.content import Content, Entry
from workbench.formats.rocfft.graph import Graph, compute_signature, identify_by_effect
from workbench.formats.rocfft.model import DUMMY, PLACEHOLDER, Kernel, Key, Node, Pointer, Ref
from workbench.model.patch import Patch


class Draft:
    """A set of additions to a map. Options only ever grow here, so every address stays valid."""

    def __init__(self, content: Content, graph: Graph) -> None:
        self._content, self._graph = content, graph
        self._changed: dict[Key, list[Node]] = {}

    @cached_property
    def _signatures(self) -> dict[Ref, bytes]:
        return dict(self._graph.compute_signatures(identify_by_effect))

    @cached_property
    def _options(self) -> dict[tuple[Key, bytes], int]:
        """The first option that holds each tree. A root is never reused as a step."""
        reusable = (ref for ref in reversed(self._graph.nodes) if not self._graph.is_root(ref))
        return {(ref.key, self._signatures[ref]): ref.option for ref in reusable}

    def add(self, key: Key, node: Node, *, root: bool = False, dedupe: bool = True) -> int:
        """Add a node as rocFFT does, and return its option."""
        nodes = self._get_nodes(key)
        if not nodes and (node.solves_problem or root):
            nodes.append(PLACEHOLDER)
        if root:
            self.release_root(key)
            nodes[0] = node
            return 0
        below = (self._signatures.get(p.to_ref(key.arch), b"missing") for p in node.solution_childnodes)
        mark = compute_signature(node, below, identify_by_effect)
        option = self._options.setdefault((key, mark), len(nodes))
        if dedupe and option < len(nodes):
            return option
        self._signatures[Ref(*key, len(nodes))] = mark
        nodes.append(node)
        return len(nodes) - 1

    def release_root(self, key: Key) -> None:
        """Where other plans use a root as a step, give them a copy, so that the root is free to change."""
        top = key.top
        if self._graph.is_root(top) and (parents := self._graph.parents.get(top)):
            option = self.add(key, self._get_nodes(key)[0], dedupe=False)
            for parent in parents:
                self._put(parent, _repoint(self._get_nodes(parent.key)[parent.option], key.arch, {top: option}))

    def copy_root(self, source: Graph, top: Ref) -> None:
        """Copy a plan from another map, reusing the equal nodes that are here already."""
        if source.extents[top].has_cycle:
            raise EditError(f"The plan of {top.key} in {source.file} has a cycle, so it cannot be copied.")
        options: dict[Ref, int] = {}
        for ref in source.list_below([top]):
            if missing := [child for child in source.children[ref] if child not in source.nodes]:
                raise EditError(f"The plan of {top.key} in {source.file} cannot be copied: {missing[0]} is missing.")
            options[ref] = self.add(ref.key, _repoint(source.nodes[ref], ref.arch, options), root=ref == top)

    def set_kernel(self, ref: Ref, kernel: Kernel, root: Ref | None = None) -> None:
        """Replace a kernel. For one `root`, whatever it shares on the way to the kernel is copied first."""
        graph = self._graph
        retuned = graph.nodes[ref].model_copy(update={"kernel_key": kernel})
        if root is None:
            self._put(ref, retuned)
            return
        self.release_root(root.key)
        shared = set(graph.list_below(other for other in graph.list_roots_above(ref) if other != root)) - {root}
        on_the_way, options = set(graph.list_above([ref])), dict[Ref, int]()
        for step in filter(on_the_way.__contains__, graph.list_below([root])):
            node = retuned if step == ref else _repoint(graph.nodes[step], step.arch, options)
            if step in shared:
                options[step] = self.add(step.key, node, dedupe=False)
            else:
                self._put(step, node)

    def finish(self) -> Patch:
        """Give the entries that differ now."""
        content = self._content
        entries: dict[Key, Entry] = {}
        for key, nodes in self._changed.items():
            entry = content.by_key.get(key) or Entry.create_empty(key, content.newline)
            if tuple(nodes) != entry.nodes:
                first = max(entry.serials, default=-1) + 1
                serials = (*entry.serials, *range(first, first + len(nodes) - len(entry.serials)))
                entries[key] = entry.replace_nodes(dict(zip(serials, nodes, strict=True)), content.newline)
        return Patch(entries)

    def _get_nodes(self, key: Key) -> list[Node]:
        if key not in self._changed:
            entry = self._content.by_key.get(key)
            self._changed[key] = list(entry.nodes if entry else ())
        return self._changed[key]

    def _put(self, ref: Ref, node: Node) -> None:
        self._get_nodes(ref.key)[ref.option] = node


def _repoint(node: Node, arch: str, options: dict[Ref, int]) -> Node:
    return node.replace_pointers(
        tuple(p.to(options.get(p.to_ref(arch), p.child_option)) for p in node.solution_childnodes)
    )


def plan_deletion(content: Content, doomed: Collection[Ref]) -> Patch:
    """Plan to delete nodes and every pointer to them, then renumber once. A root's slot is never given to a step."""
    doomed = set(doomed)
    gaps: dict[Key, list[int]] = {}
    for ref in sorted(doomed):
        gaps.setdefault(ref.key, []).append(ref.option)
    held = {key for key, options in gaps.items() if _must_hold_slot(content.by_key[key].nodes, options)}
    for key in held:
        gaps[key].remove(0)

    def follow(pointers: Iterable[Pointer], arch: str) -> Iterable[Pointer]:
        for pointer in pointers:
            if (child := pointer.to_ref(arch)) not in doomed:
                yield pointer.to(child.option - bisect_left(gaps.get(child.key, ()), child.option))

    entries: dict[Key, Entry | None] = {}
    for key, entry in content.by_key.items():
        nodes = {entry.serials[0]: PLACEHOLDER} if key in held else {}
        for option, (serial, node) in enumerate(zip(entry.serials, entry.nodes, strict=True)):
            if Ref(*key, option) not in doomed:
                nodes[serial] = node.replace_pointers(tuple(follow(node.solution_childnodes, key.arch)))
        if tuple(nodes.values()) != entry.nodes:
            entries[key] = entry.replace_nodes(nodes, content.newline) if nodes else None
    return Patch({key: new for key, new in entries.items() if new}, [key for key, new in entries.items() if not new])


def _must_hold_slot(nodes: tuple[Node, ...], removed: list[int]) -> bool:
    gone = set(removed)
    heir = next((node for option, node in enumerate(nodes) if option not in gone), None)
    if 0 not in gone or heir is None:
        return False
    return heir.is_root_at_top or nodes[0].is_root_at_top or nodes[0].type == DUMMY
