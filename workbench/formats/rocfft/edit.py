"""The edits of a map, each checked before it is made."""

from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches
from numbers import Integral

from workbench.core.errors import EditError
from workbench.formats.rocfft.content import Content
from workbench.formats.rocfft.draft import Draft, without
from workbench.formats.rocfft.graph import Graph
from workbench.formats.rocfft.model import ANY, DUMMY, Kernel, Key, Node, Ref
from workbench.formats.rocfft.runtime import readable_name
from workbench.formats.rocfft.schemes import CALLBACK, POSITION


def node_at(graph: Graph, arch: str, token: str, option: int) -> Ref:
    if (entry := graph.entries.get(key := Key(arch, token))) is None:
        close = get_close_matches(str(key), [str(other) for other in graph.entries][:2000], 1, 0.8)
        raise EditError(f"{graph.file} has no entry {key}." + (f" Did you mean {close[0]}?" if close else ""))
    if isinstance(option, bool) or not isinstance(option, Integral | int) or not 0 <= option < len(entry.nodes):
        raise EditError(f"{key} has no option {option!r}. It has {len(entry.nodes)}, numbered from 0.")
    return Ref(arch, token, int(option))


def root_at(graph: Graph, arch: str, token: str) -> Ref:
    if not graph.is_root(ref := node_at(graph, arch, token, 0)):
        raise EditError(f"{ref.key} is no root in {graph.file}: it is there only as a part of other plans.")
    return ref


def listed_kernels(graph: Graph, *, used_only: bool) -> list[tuple[str, Kernel]]:
    refs = graph.below(sorted(graph.roots)) if used_only else graph.nodes
    kernels = [(ref.arch, kernel) for ref in refs if (kernel := graph.nodes[ref].kernel_key)]
    if not used_only:
        return kernels
    first_met = {(arch, POSITION[k.scheme], k.identity()): (arch, k) for arch, k in reversed(kernels)}
    return [first_met[identity] for identity in sorted(first_met)]


def with_kernel(content: Content, graph: Graph, ref: Ref, kernel: Kernel, root: Ref | None) -> Content:
    if root and root not in graph.roots_above(ref):
        raise EditError(f"The plan of {root.token} does not use {ref}.")
    draft = Draft(content, graph)
    draft.set_kernel(ref, kernel, root)
    return draft.finish()


def with_node(content: Content, graph: Graph, key: Key, node: Node, root: bool, dedupe: bool) -> tuple[Content, int]:
    if unreadable := [name for name in key if readable_name(name) != name]:
        raise EditError(f"rocFFT would read {unreadable[0]!r} as {readable_name(unreadable[0])!r}. Use another name.")
    if root and not node.solves_problem:
        raise EditError(f"A root needs a scheme that solves a whole problem, and {node.scheme} here does not.")
    if node.scheme == CALLBACK:
        raise EditError("rocFFT no longer has a callback scheme.")
    for pointer in node.solution_childnodes:
        node_at(graph, *pointer.within(key.arch))
    if root and key.top in graph.below(pointer.within(key.arch) for pointer in node.solution_childnodes):
        raise EditError(f"The node would replace {key.top}, which is a part of its own plan.")
    draft = Draft(content, graph)
    option = draft.add(key, node, root=root, dedupe=dedupe)
    return draft.finish(), option


def with_roots(content: Content, graph: Graph, source: Graph, keys: Iterable[tuple[str, str]]) -> Content:
    draft = Draft(content, graph)
    for key in keys:
        draft.copy_root(source, root_at(source, *key))
    result = draft.finish()
    if len(_dialects(result)) > max(len(_dialects(content)), 1):
        raise EditError(
            f"The kernels of only one of {graph.file} and {source.file} have gcn_arch_name, and no rocFFT reads "
            "a mixture. Tune these problems again with the rocFFT that made the other map."
        )
    return result


def for_other_gpus(graph: Graph, keys: Iterable[tuple[str, str]]) -> str:
    """A warning, if some of these roots can never serve the GPUs that the map is for."""
    own = sorted(set(graph.archs) - {ANY})
    if own and (others := sorted({arch for arch, _ in keys} - {ANY, *own})):
        return f"Roots for {', '.join(others)} keep that GPU's name, so they can never serve {', '.join(own)}."
    return ""


def _dialects(content: Content) -> set[bool]:
    kernels = (node.kernel_key for entry in content.by_key.values() for node in entry.nodes)
    return {kernel.gcn_arch_name is None for kernel in kernels if kernel}


def overlaid(content: Content, other: Content) -> Content:
    lead = f",{content.newline}"
    new = [replace(e, lead=lead).rewritten(content.newline) for k, e in other.by_key.items() if k not in content.by_key]
    return content.holding([*content.entries, *new]) if new else content


def without_root(content: Content, graph: Graph, root: Ref) -> Content:
    draft = Draft(content, graph)
    draft.release_root(root.key)
    return without(draft.finish(), [root])


def pruned(content: Content, graph: Graph) -> Content:
    content = without(content, graph.unreachable)
    # A dummy that something points at stays, so that the fault keeps its name.
    pointed_at = {ref.key for ref in graph.used}
    bare = {k for k, e in content.by_key.items() if k not in pointed_at and all(n.type == DUMMY for n in e.nodes)}
    return content.holding(entry for entry in content.entries if entry.key not in bare) if bare else content
