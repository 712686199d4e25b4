"""Finding a library's master file in its folder, and opening that or one shard."""

import re

from workbench.core.errors import ArchNeeded, ReadError
from workbench.core.source import Source
from workbench.core.tree import Tree
from workbench.formats.tensile.library.encoding import is_mapping, is_yaml, read_as_msgpack
from workbench.formats.tensile.library.shard import Shard
from workbench.formats.tensile.library.store import Store

_SUFFIX = r"\.(dat\.zlib|dat|yaml)"
_MASTER = re.compile(rf"TensileLibrary(_lazy)?(?:_(gfx[0-9a-z+-]+))?{_SUFFIX}", re.IGNORECASE)
_PART = re.compile(r"Tensile(Lite)?Library.*|.*\.(co|hsaco)", re.IGNORECASE)
_INNER_FOLDER = re.compile(r"library|gfx[0-9a-z+-]+")
_PREFERENCE = ("dat.zlib", "dat", "yaml")
_FOLDER_DEPTH = 2


def open_store(source: Source) -> Store:
    if is_mapping(source):
        cause = "this is a library's mapping from indices to shards, which says little alone"
        raise ReadError(source.name, cause, "Open its folder, or the TensileLibrary_lazy file beside it.")
    name = (
        re.sub(f"{_SUFFIX}$", "", source.place.name if source.place else source.name).encode(errors="replace").decode()
    )
    suffixes = (".yaml",) if is_yaml(source) else (".dat.zlib", ".dat")
    return Store(Shard(name, source.name, read_as_msgpack(source)), source.place, suffixes)


def has_several_masters(folder: Tree) -> bool:
    return len(_find_masters(folder, _FOLDER_DEPTH)) > 1


def find_master(folder: Tree, arch: str | None) -> Tree | None:
    masters = _find_masters(folder, _FOLDER_DEPTH)
    if not masters:
        return None
    if "" in masters and (len(masters) == 1 or (arch and arch not in masters)):
        return masters[""]
    archs = tuple(sorted(filter(None, masters)))
    if arch is None and len(archs) > 1:
        raise ArchNeeded(str(folder), archs)
    wanted = archs[0] if arch is None else arch.lower().partition(":")[0]
    if wanted not in masters:
        raise ReadError(str(folder), f"it has no library for {arch}", f"Choose from: {', '.join(archs)}.")
    return masters[wanted]


def find_bundles(folder: Tree) -> tuple[dict[str, Tree], list[str]]:
    """Find the masters in this very folder, named without their suffixes, and the names of all that goes with them."""
    masters = {re.sub(f"{_SUFFIX}$", "", master.name): master for master in _find_masters(folder, 0).values()}
    return masters, list(filter(_PART.fullmatch, folder.list_names() or [])) if masters else []


def _find_masters(folder: Tree, depth: int) -> dict[str, Tree]:
    """Find the master of each GPU, here or in the subfolders of an installation. A master for all GPUs is under ""."""
    names = folder.list_names() or []
    masters: dict[str, Tree] = {}
    matches = filter(None, map(_MASTER.fullmatch, names))
    for match in sorted(matches, key=lambda match: (not match[1], _PREFERENCE.index(match[3].lower()))):
        masters.setdefault((match[2] or "").lower(), folder / match[0])
    for name in filter(_INNER_FOLDER.fullmatch, names if depth else ()):
        for arch, master in _find_masters(folder / name, depth - 1).items():
            masters.setdefault(arch or ("" if name == "library" else name), master)
    return masters
