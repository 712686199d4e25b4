"""The lines that a save would change, for its preview."""

import difflib
import operator
import re
from itertools import accumulate

from workbench.core.source import Source, find_line

_CONTEXT = 3
# difflib is quadratic at worst, so it is given windows of this many lines.
_WINDOW = 400
_PROBE_EVERY, _PROBE_LINES = 20, 4
_LONGEST_RUN, _KEPT_AT_EACH_END = 40, 6
_Opcode = tuple[str, int, int, int, int]


def list_changed_lines(old: bytes, new: bytes, *, limit: int = 300) -> list[str]:
    """Write a unified diff without file names, cut at `limit` lines. Its cost follows the change, not the file.

    A long run of added or removed lines is folded, so that it leaves room for the changes after it.
    """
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
        if _WINDOW in (hunk[-1][2], hunk[-1][4]) and (sides := _read_to_common_text(old, at_old, new, at_new)):
            before, after = sides
            hunk = _pair_around_block(before, after)
        lines.append(f"@@ line {find_line(new, at_new) + hunk[0][3]:,}")
        for tag, i1, i2, j1, j2 in hunk:
            lines += _mark_lines(" " if tag == "equal" else "-", before[i1:i2])
            lines += _mark_lines("+", [] if tag == "equal" else after[j1:j2])
        at_old += sum(map(len, before[: hunk[-1][2]]))
        at_new += sum(map(len, after[: hunk[-1][4]]))
    return [*lines[:limit], "@@ and more"]


def _read_to_common_text(old: bytes, at_old: int, new: bytes, at_new: int) -> tuple[list[bytes], list[bytes]] | None:
    """Where one side has a block that is longer than a window, give both sides' lines up to where they meet again."""
    for near, at_near, far, at_far in ((old, at_old, new, at_new), (new, at_new, old, at_old)):
        window = _read_window(near, at_near)
        for start in range(_CONTEXT, len(window), _PROBE_EVERY):
            probe = b"\n" + b"".join(window[start : start + _PROBE_LINES])
            found = far.find(probe, at_far)
            if found >= 0 and far.find(probe, found + 1) < 0:
                block = far[at_far : found + 1].splitlines(keepends=True)
                if len(block) - start > _LONGEST_RUN:
                    return (window[:start], block) if near is old else (block, window[:start])
    return None


def _pair_around_block(before: list[bytes], after: list[bytes]) -> list[_Opcode]:
    """Take the lines that one side has too many as one block, placed where most lines around it agree."""
    shared, excess = min(len(before), len(after)), len(after) - len(before)
    above = [was == now for was, now in zip(before, after, strict=False)]
    below = [was == now for was, now in zip(before[len(before) - shared :], after[len(after) - shared :], strict=True)]
    gains = [0, *accumulate(map(operator.sub, above, below))]
    start = max(range([*above, False].index(False), shared + 1), key=gains.__getitem__)
    leading = difflib.SequenceMatcher(None, before[:start], after[:start], autojunk=False).get_opcodes()
    return [*leading, ("replace", start, start + max(-excess, 0), start, start + max(excess, 0))]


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
    if len(lines) > _LONGEST_RUN:
        folded = f"@@ {len(lines) - 2 * _KEPT_AT_EACH_END:,} more {'added' if mark == '+' else 'removed'} lines"
        return [*_mark_lines(mark, lines[:_KEPT_AT_EACH_END]), folded, *_mark_lines(mark, lines[-_KEPT_AT_EACH_END:])]
    return [mark + line[:2000].decode(errors="replace").rstrip("\r\n") for line in lines]
