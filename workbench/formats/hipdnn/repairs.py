"""Upgrading and repairing: changes to the whole file that keep its meaning."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from workbench.core.errors import EditError
from workbench.core.progress import track
from workbench.core.source import Encoding
from workbench.formats.hipdnn.content import CURRENT_VERSION, Content
from workbench.formats.hipdnn.entry import list_items, parse_rule, read_quoted_number
from workbench.formats.hipdnn.operations import find_criterion_value
from workbench.formats.hipdnn.read import reread
from workbench.formats.hipdnn.text import dialect, patch

_REMOVE = object()


def upgrade_content(content: Content, file: str) -> Content:
    """Give each tensor the id that its position meant."""
    entries = []
    for position in track(range(content.rows.height), "Upgrading", content.rows.height):
        rule, text = content.get_rule(position), bytes(content.layout.entries[position])
        if not rule.ids_are_certain:
            raise EditError(
                f"{file}, entry {position}: version 1 does not say which optional tensors of {rule.problem.op} "
                f"these are. If they are as in “{rule.problem.text}”, confirm that by applying that problem "
                "to the entry, or correct them there. Then upgrade."
            )
        for n, tensor in _list_tensors(rule.value):
            if tensor.get("tensor_id") != rule.problem.tensors[n].tensor_id:
                text = patch.put(text, ["tensors", n, "tensor_id"], rule.problem.tensors[n].tensor_id)
        entries.append(text)
    layout = replace(content.layout, entries=tuple(entries)).set_member("version", CURRENT_VERSION)
    return reread(content, file, layout.join(), content.encoding)


def repair_content(content: Content, file: str) -> Content:
    """Mend misspelled JSON, the encoding, the version's type, and values whose meaning is plain."""
    faulty = content.rows["fault"].is_not_null().arg_true()
    texts = {position: text for position in faulty if (text := mend_entry(content, position))}
    if texts:
        content = content.rewrite(texts)
    if not content.faults:
        return content
    layout = content.layout
    if any(fault.code == "version-type" for fault in content.faults):
        layout = layout.set_member("version", content.version)
    return reread(content, file, dialect.mend(dialect.cut_at_nul(layout.join())), Encoding())


def can_repair(content: Content) -> bool:
    """Tell whether `repair_content` would change anything. Only the first faulty entry is tried, to stay quick."""
    faulty = content.rows["fault"].is_not_null().arg_true()
    return bool(content.faults) or (len(faulty) > 0 and mend_entry(content, faulty[0]) is not None)


def mend_entry(content: Content, position: int) -> bytes | None:
    """Respell the text of a faulty entry, or give None unless that removes all of its faults."""
    text = bytes(content.layout.entries[position])
    for route, value in _list_respellings(content.get_rule(position).value):
        text = patch.remove(text, route) if value is _REMOVE else patch.put(text, route, value)
    return None if parse_rule(text, content.version).faults else text


def _list_tensors(entry: Any) -> list[tuple[int, dict[str, Any]]]:
    items = list_items(entry.get("tensors")) if isinstance(entry, dict) else None
    return [(n, tensor) for n, tensor in enumerate(items or []) if isinstance(tensor, dict)]


def _list_respellings(entry: Any) -> Iterator[tuple[patch.Route, object]]:
    if not isinstance(entry, dict):
        return
    # One early form of the file has a numeric engine_id in place of the name.
    if type(engine := entry.get("engine_name", entry.get("engine_id"))) is int:
        yield ["engine_name"], str(engine)
    if (criteria := entry.get("criteria", {})) is None:
        yield ["criteria"], _REMOVE
    for name, value in criteria.items() if isinstance(criteria, dict) else ():
        if (
            isinstance(value, str)
            and (number := find_criterion_value(name, value) or read_quoted_number(value)) is not None
        ):
            yield ["criteria", name], number
    for n, tensor in _list_tensors(entry):
        yield from _list_tensor_respellings(tensor, ["tensors", n])


def _list_tensor_respellings(tensor: dict[str, Any], route: patch.Route) -> Iterator[tuple[patch.Route, object]]:
    if tensor.get("stride", []) is None:
        yield [*route, "stride"], _REMOVE
    for key in ("dim", "stride"):
        for slot, value in enumerate(tensor[key]) if isinstance(tensor.get(key), list) else ():
            if (number := read_quoted_number(value)) is not None:
                yield [*route, key, slot], number
