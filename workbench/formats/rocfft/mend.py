"""Making a map readable for today's rocFFT: converting an old version, and repairing its text."""

from collections.abc import Iterator
from dataclasses import replace

from workbench.core.errors import EditError
from workbench.core.source import Encoding
from workbench.formats.rocfft import schemes
from workbench.formats.rocfft.content import Content, Entry
from workbench.formats.rocfft.draft import without
from workbench.formats.rocfft.graph import Graph
from workbench.formats.rocfft.kernels import completed, has_invalid_half_lds
from workbench.formats.rocfft.model import LEAF, Key, Node, Ref
from workbench.formats.rocfft.runtime import readable_name
from workbench.formats.rocfft.write import writer_order

_OBSOLETE = (schemes.CALLBACK, schemes.NONE)


def upgraded(content: Content, graph: Graph) -> Content:
    """What rocFFT's converter makes of versions 0 to 2."""
    doomed = {ref for ref, node in graph.nodes.items() if node.type == LEAF and node.scheme in _OBSOLETE}
    content = without(content, doomed.union(lost_in_upgrade(content, graph)))
    entries = sorted(content.by_key.values(), key=lambda entry: writer_order(entry.record))
    return _as_utf8(content.reframed(entry.rewritten(content.newline) for entry in entries))


def lost_in_upgrade(content: Content, graph: Graph) -> list[Ref]:
    """The invalid kernels of version 0, and everything built on them."""
    kernels = ((ref, node.kernel_key) for ref, node in graph.nodes.items() if content.version == 0)
    return graph.above(ref for ref, kernel in kernels if kernel and has_invalid_half_lds(kernel))


def callbacks(graph: Graph) -> list[Ref]:
    return [ref for ref, node in graph.nodes.items() if node.scheme == schemes.CALLBACK]


def repaired(content: Content, graph: Graph) -> Content:
    """For the current version. Sound entries keep their text, and sound content is returned itself."""
    content = _as_utf8(without(content, callbacks(graph)))
    entries = list(_sound_entries(content))
    if tuple(entries) != content.entries:
        content = content.holding(entries)
    faulty = content.frame_misreading or any(entry.misreading for entry in content.entries) or not content.is_json
    if faulty:
        content = content.reframed(content.entries)
    if content.frame_misreading:
        # What is left is a key after the last entry's nodes.
        content = content.holding([*content.entries[:-1], content.entries[-1].rewritten(content.newline)])
    return content


def _as_utf8(content: Content) -> Content:
    return content if content.encoding.is_utf8 else replace(content, encoding=Encoding())


def _sound_entries(content: Content) -> Iterator[Entry]:
    names: dict[Key, Key] = {}
    for key, entry in content.by_key.items():
        readable = Key(*map(readable_name, key))
        if (other := names.setdefault(readable, key)) != key:
            raise EditError(f"rocFFT reads both {other} and {key} as {readable}. Remove or rename one of them.")
        sound = readable == key and not entry.misreading and entry.is_strict_json
        yield entry if sound else _mended(entry, readable).rewritten(content.newline)


def _mended(entry: Entry, key: Key) -> Entry:
    problem = entry.record.Problem.model_copy(update=key._asdict())
    nodes = tuple(map(_mended_node, entry.nodes))
    return replace(entry, record=entry.record.model_copy(update={"Problem": problem, "Solutions": nodes}))


def _mended_node(node: Node) -> Node:
    if node.kernel_key:
        return node.model_copy(update={"kernel_key": completed(node.kernel_key)})
    pointers = node.solution_childnodes
    return node.pointing(tuple(p.model_copy(update={"child_token": readable_name(p.child_token)}) for p in pointers))
