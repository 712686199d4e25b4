"""The logic files that may be for the same GEMMs as another."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from workbench.core.tree import Tree

# Names start with the GPU, the transposes and the types: aquavanjaram_Cijk_Alik_Bljk_HHS_…
_START = re.compile(r".*?Cijk_[A-Za-z]+_[A-Za-z]+_[^_.]+")
_MOST_PER_FOLDER = 8


def find_siblings(place: Tree) -> Iterator[Tree]:
    """List the files of a like name in this folder and in those beside it.

    A GPU has a folder for each kind of table.
    """
    start, above = _START.match(place.name), place.parent.parent
    beside = (
        above / name for name in above.list_names() or () if name != place.parent.name and not name.startswith(".")
    )
    for folder in (place.parent, *beside):
        names = [name for name in folder.list_names() or () if name.endswith((".yaml", ".yml"))]
        names = [name for name in names if name.startswith(start[0])] if start else names
        yield from (folder / name for name in get_close_matches(place.name, names, _MOST_PER_FOLDER, 0))
