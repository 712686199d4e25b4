"""The edits of a map, each checked before it is made."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from difflib import get_close_matches
from numbers import Integral

from workbench.core.errors import EditError
from workbench.formats.rocfft.content import Content
from workbench.formats.rocfft.draft import Draft, plan_deletion
from workbench.formats.rocfft.graph import Graph
from workbench.formats.rocfft.model import ANY, DUMMY, Kernel, Key, Node, Ref
from workbench.formats.rocfft.runtime import cut_name
from workbench.formats.rocfft.schemes import CALLBACK, POSITION
from workbench.model.patch import Patch


def find_node(graph: Graph, arch: str, token: str, option: int) -> Ref:
    if (entry := graph.entries.get(key := Key(arch, token))) is None:
        close = get_close_matches(str(key), [str(other) for other in graph.entries][:2000], 1, 0.8)
        raise EditError(f"{graph.file} has no entry {key}." + (f" Did you mean {close[0]}?" if close else ""))
    if isinstance(option, bool) or not isinstance(option, Integral | int) or not 0 <= option < len(entry.nodes):
        raise EditError(f"{key} has no option {option!r}. It has {len(entry.nodes)}, numbered from 0.")
    return Ref(arch, token, int(option))


def find_root(graph: Graph, arch: str, token: str) -> Ref:
    if not graph.is_root(ref := find_node(graph, arch, token, 0)):
        raise EditError(f"{ref.key} is no root in {graph.file}: it is there only as a part of other plans.")
    return ref


def list_kernels(graph: Graph, *, used_only: bool) -> list[tuple[str, Kernel]]:
    refs = graph.list_below(sorted(graph.roots)) if used_only else graph.nodes
    kernels = [(ref.arch, kernel) for ref in refs if (kernel := graph.nodes[ref].kernel_key)]
    if not used_only:
        return kernels
    first_met = {(arch, POSITION[k.scheme], k.identify()): (arch, k) for arch, k in reversed(kernels)}
    return [first_met[identity] for identity in sorted(first_met)]


def plan_kernel(content: Content, graph: Graph, ref: Ref, kernel: Kernel, root: Ref | None) -> Patch:
    if root and root not in graph.list_roots_above(ref):
        raise EditError(f"The plan of {root.token} does not use {ref}.")
    draft = Draft(content, graph)
    draft.set_kernel(ref, kernel, root)
    return draft.finish()


def plan_node(content: Content, graph: Graph, key: Key, node: Node, root: bool, dedupe: bool) -> tuple[Patch, int]:
    if unreadable := [name for name in key if cut_name(name) != name]:
        raise EditError(f"rocFFT would read {unreadable[0]!r} as {cut_name(unreadable[0])!r}. Use another name.")
    if root and not node.solves_problem:
        raise EditError(f"A root needs a scheme that solves a whole problem, and {node.scheme} here does not.")
    if node.scheme == CALLBACK:
        raise EditError("rocFFT no longer has a callback scheme.")
    for pointer in node.solution_childnodes:
        find_node(graph, *pointer.to_ref(key.arch))
    if root and key.top in graph.list_below(pointer.to_ref(key.arch) for pointer in node.solution_childnodes):
        raise EditError(f"The node would replace {key.top}, which is a part of its own plan.")
    draft = Draft(content, graph)
    option = draft.add(key, node, root=root, dedupe=dedupe)
    return draft.finish(), option


def plan_roots(content: Content, graph: Graph, source: Graph, keys: Iterable[tuple[str, str]]) -> Patch:
    draft = Draft(content, graph)
    for key in keys:
        draft.copy_root(source, find_root(source, *key))
    result = draft.finish()
    if len(_list_dialects(content.apply(result))) > max(len(_list_dialects(content)), 1):
        raise EditError(
            f"The kernels of only one of {graph.file} and {source.file} have gcn_arch_name, and no rocFFT reads "
            "a mixture. Tune these problems again with the rocFFT that made the other map."
        )
    return result


def warn_of_other_gpus(graph: Graph, keys: Iterable[tuple[str, str]]) -> str:
    """Word a warning, if some of these roots can never serve the GPUs that the map is for."""
    own = sorted(set(graph.archs) - {ANY})
    if own and (others := sorted({arch for arch, _ in keys} - {ANY, *own})):
        return f"Roots for {', '.join(others)} keep that GPU's name, so they can never serve {', '.join(own)}."
    return ""


def _list_dialects(content: Content) -> set[bool]:
    kernels = (node.kernel_key for entry in content.by_key.values() for node in entry.nodes)
    return {kernel.gcn_arch_name is None for kernel in kernels if kernel}


def plan_overlay(content: Content, other: Content) -> Patch:
    new = ((key, entry) for key, entry in other.by_key.items() if key not in content.by_key)
    return Patch({key: replace(entry, lead=f",{content.newline}").rewrite(content.newline) for key, entry in new})


def plan_root_removal(content: Content, graph: Graph, roots: Collection[Ref]) -> Patch:
    draft = Draft(content, graph)
    for root in roots:
        draft.release_root(root.key)
    released = draft.finish()
    return released.then(plan_deletion(content.apply(released), roots))


def plan_pruning(content: Content, graph: Graph) -> Patch:
    deletion = plan_deletion(content, graph.unreachable)
    # A dummy that something points at stays, so that the fault keeps its name.
    pointed_at, entries = {ref.key for ref in graph.used}, content.apply(deletion).by_key
    bare = [key for key, e in entries.items() if key not in pointed_at and all(n.type == DUMMY for n in e.nodes)]
    return deletion.then(Patch(remove=bare))
