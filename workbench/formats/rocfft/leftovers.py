"""What a map stores outside its plans, which a merge with a base must not lose."""

from collections import Counter
from collections.abc import Iterator

from workbench.formats.rocfft.content import Content
from workbench.formats.rocfft.graph import Graph, identify_by_all_fields
from workbench.formats.rocfft.model import Part, Ref


def list_unused(content: Content, graph: Graph, base: Graph | None) -> Counter[str]:
    """List the keys that rocFFT does not know, the entries that it skips, and the new nodes that are in no plan.

    A node that an edit only cut out of its plan is not listed: it was in the base, and that edit is merged as a root.
    """
    found = Counter(f"the key {name}: {value!r}" for name, value in content.unknown.items())
    for entry in content.entries:
        found.update(f"{words} in {entry.key}" for words in _list_unknown_keys(entry.record))
        found.update([] if content.by_key[entry.key] is entry else [f"a second {' '.join(entry.text.split())}"])
    nodes, known = _name_nodes(graph), set(_name_nodes(base).values() if base else ())
    return found + Counter(sorted({nodes[ref] for ref in graph.unreachable} - known))


def find_deleted(merged: Graph, base: Graph, theirs: Graph) -> list[Ref]:
    """Find the nodes that their branch deleted, unless something in the merge still points at them."""
    nodes, deleted = _name_nodes(merged), set(_name_nodes(base).values()) - set(_name_nodes(theirs).values())
    needed = set(merged.list_below([*merged.roots, *(ref for ref in merged.nodes if nodes[ref] not in deleted)]))
    return [ref for ref in merged.unreachable if ref not in needed]


def _name_nodes(graph: Graph) -> dict[Ref, str]:
    signatures = graph.compute_signatures(identify_by_all_fields).items()
    return {ref: f"an unused node of {ref.key} [{digest.hex()[:8]}]" for ref, digest in signatures}


def _list_unknown_keys(value: object) -> Iterator[str]:
    if isinstance(value, Part):
        yield from (f"the key {name}: {item!r}" for name, item in (value.model_extra or {}).items())
        value = tuple(item for _, item in value.list_members())
    for item in value if isinstance(value, tuple) else ():
        yield from _list_unknown_keys(item)
