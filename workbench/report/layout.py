"""Fitting text and tables to a width, without losing any of it."""

import re
import textwrap
from collections.abc import Sequence

from workbench.core.display import Excerpt

_GAP, _LEAST_TEXT = 2, 36


def wrap_text(text: str, width: int, indent: int = 0, hanging: int = 2, most_lines: int | None = None) -> list[str]:
    """Break a printable text at spaces. Only with `most_lines` is its end cut off."""
    if indent + len(text) <= width:
        return [" " * indent + text]
    # The rest would be cut off anyway, and a very long word is slow to wrap.
    text = text[: most_lines * width + 1] if most_lines else text
    first, others = " " * indent, " " * (indent + hanging)
    # A short clause stays on one line, where it is easier to read and to search for.
    clauses = re.split("(?<=[.,:;]) ", text)
    text = " ".join(one.replace(" ", "\0") if len(one) <= (width - len(others)) // 2 else one for one in clauses)
    wrapped = textwrap.wrap(text, width, initial_indent=first, subsequent_indent=others, break_on_hyphens=False)
    lines = [line.replace("\0", " ") for line in wrapped]
    if most_lines and lines[most_lines:]:
        return [*lines[: most_lines - 1], f"{lines[most_lines - 1]} {lines[most_lines].lstrip()}"[: width - 1] + "…"]
    return lines


def write_table(excerpt: Excerpt, width: int, indent: int = 0, most_lines: int | None = None) -> list[str]:
    """Align the columns. The last one wraps, and text columns that do not fit go under their row."""
    rows = [excerpt.headings, *excerpt.rows] if excerpt.headings else excerpt.rows
    if not excerpt.rows:
        return []
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    # The last column can wrap, but should not break a word.
    least = max(_LEAST_TEXT, *(len(word) for row in rows for word in row[-1].split(" ")))
    needed = [*widths[:-1], widths[-1] if excerpt.numeric[-1] else min(widths[-1], least)]
    kept = _keep_columns(needed, width - indent, has_headings=bool(excerpt.headings))
    start = sum(widths[column] + _GAP for column in kept[:-1])
    lines = []
    for row in rows:
        cells = (row[n].rjust(widths[n]) if excerpt.numeric[n] else row[n].ljust(widths[n]) for n in kept)
        lines += wrap_text((" " * _GAP).join(cells).rstrip(), width, indent, start or 2, most_lines)
        labels = [f"{heading}: " for heading in excerpt.headings] or [""] * len(row)
        below = [labels[n] + cell for n, cell in enumerate(row) if cell and n not in kept]
        if below and row is not excerpt.headings:
            lines += wrap_text("; ".join(below), width, indent + 2, 0, most_lines)
    return lines


def _keep_columns(widths: Sequence[int], room: int, *, has_headings: bool) -> list[int]:
    """Drop columns from the right. Where they can be named under their row, the wide ones go first."""
    kept = list(range(len(widths)))
    while kept[1:] and sum(widths[column] + _GAP for column in kept) - _GAP > room:
        kept.remove(max(kept[1:], key=lambda column: (has_headings * max(widths[column], 16), column)))
    return kept
