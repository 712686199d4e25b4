"""Making a map readable for today's rocFFT: converting an old version, and repairing its text."""

from collections.abc import Iterator
from dataclasses import replace

from workbench.core.errors import EditError
from workbench.core.source import Encoding
from workbench.formats.rocfft import schemes
from workbench.formats.rocfft.content import Content, Entry
from workbench.formats.rocfft.draft import plan_deletion
from workbench.formats.rocfft.graph import Graph
from workbench.formats.rocfft.kernels import complete_kernel, has_invalid_half_lds
from workbench.formats.rocfft.model import LEAF, Key, Node, Ref
from workbench.formats.rocfft.runtime import cut_name
from workbench.formats.rocfft.write import rank_for_writer

_OBSOLETE = (schemes.CALLBACK, schemes.NONE)


def upgrade_content(content: Content, graph: Graph) -> Content:
    """Give what rocFFT's converter makes of versions 0 to 2."""
    doomed = {ref for ref, node in graph.nodes.items() if node.type == LEAF and node.scheme in _OBSOLETE}
    content = content.apply(plan_deletion(content, doomed.union(list_lost_in_upgrade(content, graph))))
    entries = sorted(content.by_key.values(), key=lambda entry: rank_for_writer(entry.record))
    return _convert_to_utf8(content.rewrite_frame(entry.rewrite(content.newline) for entry in entries))


def list_lost_in_upgrade(content: Content, graph: Graph) -> list[Ref]:
    """List the invalid kernels of version 0, and everything built on them."""
    kernels = ((ref, node.kernel_key) for ref, node in graph.nodes.items() if content.version == 0)
    return graph.list_above(ref for ref, kernel in kernels if kernel and has_invalid_half_lds(kernel))


def list_callbacks(graph: Graph) -> list[Ref]:
    return [ref for ref, node in graph.nodes.items() if node.scheme == schemes.CALLBACK]


def repair_content(content: Content, graph: Graph) -> Content:
    """Repair a map of the current version. Sound entries keep their text, and sound content is returned itself."""
    content = _convert_to_utf8(content.apply(plan_deletion(content, list_callbacks(graph))))
    entries = list(_list_sound_entries(content))
    if tuple(entries) != content.entries:
        content = content.replace_entries(entries)
    faulty = content.frame_misreading or any(entry.misreading for entry in content.entries) or not content.is_json
    if faulty:
        content = content.rewrite_frame(content.entries)
    if content.frame_misreading:
        # What is left is a key after the last entry's nodes.
        content = content.replace_entries([*content.entries[:-1], content.entries[-1].rewrite(content.newline)])
    return content


def _convert_to_utf8(content: Content) -> Content:
    return content if content.encoding.is_utf8 else replace(content, encoding=Encoding())


def _list_sound_entries(content: Content) -> Iterator[Entry]:
    names: dict[Key, Key] = {}
    for key, entry in content.by_key.items():
        readable = Key(*map(cut_name, key))
        if (other := names.setdefault(readable, key)) != key:
            raise EditError(f"rocFFT reads both {other} and {key} as {readable}. Remove or rename one of them.")
        sound = readable == key and not entry.misreading and entry.is_strict_json
        yield entry if sound else _mend_entry(entry, readable).rewrite(content.newline)


def _mend_entry(entry: Entry, key: Key) -> Entry:
    problem = entry.record.Problem.model_copy(update=key._asdict())
    nodes = tuple(map(_mend_node, entry.nodes))
    return replace(entry, record=entry.record.model_copy(update={"Problem": problem, "Solutions": nodes}))


def _mend_node(node: Node) -> Node:
    if node.kernel_key:
        return node.model_copy(update={"kernel_key": complete_kernel(node.kernel_key)})
    pointers = node.solution_childnodes
    return node.replace_pointers(tuple(p.model_copy(update={"child_token": cut_name(p.child_token)}) for p in pointers))
