"""YAML aliases, which TensileLite's loader does not know, and the same text without them."""

import re
from collections.abc import Iterator
from typing import Any

from workbench.core.errors import ReadError
from workbench.formats.tensile.yaml_text import parse_yaml, reduce_to_structure, write_flow

_NAME = r"([^\s\[\]{},]+)"
_ANCHOR = re.compile(rf"(?: |(?<![^\s\[{{,]))&{_NAME}")
_ALIAS = re.compile(rf"(?<![^\s\[{{,])\*{_NAME}")
_MARK = "alias in place "


def find_aliases(text: str) -> list[re.Match[str]]:
    if "*" not in text or "&" not in text:
        return []
    bare = reduce_to_structure(text)
    anchors = set(_ANCHOR.findall(bare))
    return [alias for alias in _ALIAS.finditer(bare) if alias[1] in anchors]


def expand_aliases(text: str, file: str) -> str:
    """Put each alias's value in its place. With merge keys that cannot be done, so all is written afresh."""
    if not (aliases := find_aliases(text)):
        return text
    root, bare = parse_yaml(text, file), reduce_to_structure(text)
    try:
        # Wrapped in a mapping of its own, each alias can be found again in what the parser returns.
        marked = splice(text, {alias.span(): f"{{{_MARK}{alias.start()}: {alias[0]} }}" for alias in aliases})
        values: dict[int, Any] = {}
        _remove_marks(parse_yaml(marked, file), values)
        changes = {alias.span(): write_flow(values.get(alias.start())) for alias in aliases}
        result = splice(text, changes | {anchor.span(): "" for anchor in _ANCHOR.finditer(bare)})
        if "<<" not in bare and repr(parse_yaml(result, file)) == repr(root):
            return result
    except ReadError:
        pass
    return "".join(_write_block(root, "", 2))


def splice(text: str, replacements: dict[tuple[int, int], str]) -> str:
    pieces, done = [], 0
    for (start, end), new in sorted(replacements.items()):
        pieces += [text[done:start], new]
        done = end
    return "".join(pieces) + text[done:]


def _remove_marks(value: Any, values: dict[int, Any]) -> Any:
    if isinstance(value, list):
        return [_remove_marks(item, values) for item in value]
    if not isinstance(value, dict):
        return value
    plain = {key: _remove_marks(item, values) for key, item in value.items()}
    if len(plain) == 1 and str(key := next(iter(plain))).startswith(_MARK):
        return values.setdefault(int(key.removeprefix(_MARK)), plain[key])
    return plain


def _write_block(value: Any, indent: str, depth: int) -> Iterator[str]:
    """Write lines with an entry each, down to a solution's parameters and the two halves of a row."""
    entries = value.items() if isinstance(value, dict) else ((None, item) for item in value)
    for key, item in entries:
        marker = f"{write_flow(key)}:" if isinstance(value, dict) else "-"
        nested = isinstance(item, dict) or (isinstance(item, list) and any(isinstance(x, list | dict) for x in item))
        if not (depth and item and nested):
            yield f"{indent}{marker} {write_flow(item)}\n"
            continue
        lines = "".join(_write_block(item, f"{indent}  ", depth - 1))
        yield f"{indent}- {lines.lstrip()}" if marker == "-" else f"{indent}{marker}\n{lines}"
