"""Timings that were copied from a chat or an issue, with Markdown's code fence around them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from workbench.core.source import Source

_FENCE = re.compile(r"\s*(?:`{3,}|~{3,})[\w .+-]*\s*")
_FIGURE = re.compile(r"\d[.,]\d")
_LEAD_LINES = 30


class FencedText(NamedTuple):
    """The text within code fences. `outside` has the numbered lines beyond them that may hold a time."""

    source: Source
    outside: Sequence[tuple[int, str]] = ()


def read_within_fences(source: Source) -> FencedText | None:
    """Keep only what is within fences. The other lines are left blank, so that each keeps its number."""
    head = source.head
    if ("```" not in head and "~~~" not in head) or not any(map(_FENCE.fullmatch, head.splitlines()[:_LEAD_LINES])):
        return None
    kept, outside, is_inside = [], [], False
    for number, line in enumerate(source.decode().splitlines(), 1):
        is_fence = bool(_FENCE.fullmatch(line))
        is_inside ^= is_fence
        kept.append(line if is_inside and not is_fence else "")
        if not is_inside and _FIGURE.search(line):
            outside.append((number, line.strip()))
    return FencedText(Source(source.name, "".join(f"{line}\n" for line in kept).encode()), outside)


def blank_fences(source: Source) -> Source:
    """Blank the fences, for timings that stand beside one, as when only the closing fence was copied."""
    if b"```" not in source.data and b"~~~" not in source.data:
        return source
    lines = source.decode().splitlines(keepends=True)
    if not any(map(_FENCE.fullmatch, lines)):
        return source
    return Source(source.name, "".join("\n" if _FENCE.fullmatch(line) else line for line in lines).encode())
