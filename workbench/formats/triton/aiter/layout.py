"""Where a GEMM table lies in AITER's folder of configs, and whether AITER looks there."""

import posixpath
import re
from collections.abc import Callable, Iterator

from workbench.core.findings import Finding
from workbench.core.tree import Tree
from workbench.formats.triton.aiter.name import BACKENDS, TableName, list_default_paths, spell_specialised

_IN_LAYOUT = re.compile(r"(?:^|/)(gfx\w+/(?:triton|gluon)/gemm/\w+/[^/]+|gemm/(?:triton/|gluon/)?(?:gfx|MI)[^/]+)$")
_SUFFIXES = [("N", "K"), ("B", "N", "K"), ("N4", "N16", "K"), ("N8", "N16", "K")]


def find_layout_path(path: str) -> str | None:
    """Give a file's path from the folder of configs, or None if it lies in no folder of GEMM tables."""
    found = _IN_LAYOUT.search(path)
    return found[1] if found else None


def find_top(place: Tree, layout_path: str) -> Tree:
    for _ in layout_path.split("/"):
        place = place.parent
    return place


def check_place(path: str, exists: Callable[[str], bool]) -> Iterator[Finding]:
    """Warn of a file that AITER never opens, because of its name or of the files around it."""
    key = TableName.parse(path)
    if key is None or key.arch is None or key.prefix != key.arch or not key.is_gemm:
        return
    searches = [list_default_paths(key.arch, key.family, backend) for backend in (None, *BACKENDS)]
    home = posixpath.dirname(path)
    default = next((own for paths in searches for own in paths if posixpath.dirname(own) == home), None)
    chosen = [next(filter(exists, paths), None) for paths in searches]
    is_named = default and path == (spell_specialised(default, key.family, key.sizes) if key.sizes else default)
    if not is_named or (key.sizes and tuple(dict(key.sizes)) not in _SUFFIXES):
        cause, remedy = "it asks for no such name in this folder", "Name it like its family's other files."
    elif not exists(str(default)):
        cause, remedy = f"its folder lacks the default file {posixpath.basename(str(default))}", "Add that file."
    elif default not in chosen[: None if key.backend else 2]:
        winner = posixpath.dirname(str(chosen[1 + BACKENDS.index(key.backend or BACKENDS[0])]))
        cause, remedy = f"it takes the whole family from {winner}", "Move it there, or remove it."
    else:
        return
    yield Finding("unread-file", "warning", f"AITER never reads this file: {cause}.", "its place", remedy)
