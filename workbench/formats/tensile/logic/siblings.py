"""The logic files that may be for the same GEMMs as another."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from workbench.core.tree import Tree

# Names start with the GPU, the transposes and the types: aquavanjaram_Cijk_Alik_Bljk_HHS_…
_START = re.compile(r".*?Cijk_[A-Za-z]+_[A-Za-z]+_[^_.]+")
_MOST_PER_FOLDER = 8


def siblings(place: Tree) -> Iterator[Tree]:
    """A GPU has a folder for each kind of table, so they are in this folder or in one beside it."""
    start, above = _START.match(place.name), place.parent.parent
    beside = (above / name for name in above.names() or () if name != place.parent.name and not name.startswith("."))
    for folder in (place.parent, *beside):
        names = [name for name in folder.names() or () if name.endswith((".yaml", ".yml"))]
        names = [name for name in names if name.startswith(start[0])] if start else names
        yield from (folder / name for name in get_close_matches(place.name, names, _MOST_PER_FOLDER, 0))
