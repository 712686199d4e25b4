"""The lines that a save would change, for its preview."""

import difflib
import re

from workbench.core.source import Source, find_line

_CONTEXT = 3
# difflib is quadratic at worst, so it is given windows of this many lines.
_WINDOW = 400


def list_changed_lines(old: bytes, new: bytes, *, limit: int = 300) -> list[str]:
    """Write a unified diff without file names, cut at `limit` lines. Its cost follows the change, not the file."""
    old, new = Source("old", old).to_utf8(), Source("new", new).to_utf8()
    lines: list[str] = []
    at_old = at_new = 0
    while len(lines) <= limit:
        same = _measure_common_length(old, at_old, new, at_new)
        if at_old + same == len(old) and at_new + same == len(new):
            return lines
        start = at_old + same
        for _ in range(_CONTEXT + 1):
            start = max(old.rfind(b"\n", at_old, start), at_old)
        skipped = start - at_old + (start > at_old)
        at_old, at_new = at_old + skipped, at_new + skipped
        before, after = _read_window(old, at_old), _read_window(new, at_new)
        hunk, *_ = difflib.SequenceMatcher(None, before, after, autojunk=False).get_grouped_opcodes(_CONTEXT)
        lines.append(f"@@ line {find_line(new, at_new) + hunk[0][3]:,}")
        for tag, i1, i2, j1, j2 in hunk:
            lines += _mark_lines(" " if tag == "equal" else "-", before[i1:i2])
            lines += _mark_lines("+", [] if tag == "equal" else after[j1:j2])
        at_old += sum(map(len, before[: hunk[-1][2]]))
        at_new += sum(map(len, after[: hunk[-1][4]]))
    return [*lines[:limit], "@@ and more"]


def _measure_common_length(old: bytes, at_old: int, new: bytes, at_new: int) -> int:
    length, step = 0, 1 << 20
    while step:
        piece = old[at_old + length : at_old + length + step]
        if len(piece) == step and new.startswith(piece, at_new + length):
            length += step
        else:
            step >>= 1
    return length


def _read_window(text: bytes, start: int) -> list[bytes]:
    found = re.compile(rb"[^\n]*\n|[^\n]+").finditer(text, start)
    return [match[0] for _, match in zip(range(_WINDOW), found, strict=False)]


def _mark_lines(mark: str, lines: list[bytes]) -> list[str]:
    return [mark + line[:2000].decode(errors="replace").rstrip("\r\n") for line in lines]
