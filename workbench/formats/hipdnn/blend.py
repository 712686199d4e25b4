"""Entries that both branches edited: one may have changed the engine, and the other the order of the tensors."""

import polars as pl

from workbench.formats.hipdnn.content import Content
from workbench.formats.hipdnn.text import patch

#: These go together, so they come whole from the side whose row the merge took.
_OF_THE_CHOICE = {"engine_name", "knobs", "autotune_metadata"}


def blended(merged: Content, base: Content, ours: Content, theirs: Content, problems: pl.Series) -> Content:
    """With every other key of these problems' entries as the side that changed it has it."""
    places = [first_positions(side, problems) for side in (merged, base, ours, theirs)]
    texts: dict[int, bytes] = {}
    for problem, position in places[0].items():
        now, was, own, other = (
            side.rule(at[problem]).value for side, at in zip((merged, base, ours, theirs), places, strict=True)
        )
        text = start = bytes(merged.layout.entries[position])
        for key in sorted({*was, *own, *other} - _OF_THE_CHOICE):
            source = other if own.get(key) == was.get(key) else own if other.get(key) == was.get(key) else now
            if source.get(key) != now.get(key):
                text = patch.put(text, [key], source[key]) if key in source else patch.remove(text, [key])
        texts |= {position: text} if text != start else {}
    return merged.rewritten(texts) if texts else merged


def first_positions(content: Content, problems: pl.Series) -> dict[str, int]:
    rows = content.rows.select("problem").with_row_index("position").filter(pl.col("problem").is_in(problems.implode()))
    return dict(rows.reverse().select("problem", "position").iter_rows())
