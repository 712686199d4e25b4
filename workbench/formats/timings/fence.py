"""Timings that were copied from a chat or an issue, with Markdown's code fence around them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from workbench.core.source import Source

_FENCE = re.compile(r"\s*(?:`{3,}|~{3,})[\w .+-]*\s*")
_FIGURE = re.compile(r"\d[.,]\d")
_LEAD_LINES = 30


class Unfenced(NamedTuple):
    """`outside` has the numbered lines beyond the fences that may hold a time."""

    source: Source
    outside: Sequence[tuple[int, str]] = ()


def unfenced(source: Source) -> Unfenced | None:
    """Only what is within fences. The other lines are left blank, so that each keeps its number."""
    head = source.head
    if ("```" not in head and "~~~" not in head) or not any(map(_FENCE.fullmatch, head.splitlines()[:_LEAD_LINES])):
        return None
    kept, outside, is_inside = [], [], False
    for number, line in enumerate(source.text().splitlines(), 1):
        is_fence = bool(_FENCE.fullmatch(line))
        is_inside ^= is_fence
        kept.append(line if is_inside and not is_fence else "")
        if not is_inside and _FIGURE.search(line):
            outside.append((number, line.strip()))
    return Unfenced(Source(source.name, "".join(f"{line}\n" for line in kept).encode()), outside)


def without_fences(source: Source) -> Source:
    """For timings beside a fence, as when only the closing one was copied."""
    if b"```" not in source.data and b"~~~" not in source.data:
        return source
    lines = source.text().splitlines(keepends=True)
    if not any(map(_FENCE.fullmatch, lines)):
        return source
    return Source(source.name, "".join("\n" if _FENCE.fullmatch(line) else line for line in lines).encode())
