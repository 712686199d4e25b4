"""Opening a library from its master file, from one shard, or from its folder."""

import os
import re

from workbench.core.document import Document
from workbench.core.errors import ArchNeeded, ReadError
from workbench.core.origin import Origin
from workbench.core.source import Source
from workbench.core.tree import OnDisk, Tree
from workbench.formats.tensile.library.document import Library
from workbench.formats.tensile.library.encoding import is_library, is_mapping, is_yaml, packed
from workbench.formats.tensile.library.shard import Shard
from workbench.formats.tensile.library.store import Store

_SUFFIX = r"\.(dat\.zlib|dat|yaml)"
_MASTER = re.compile(rf"TensileLibrary(_lazy)?(?:_(gfx[0-9a-z+-]+))?{_SUFFIX}", re.IGNORECASE)
_PART = re.compile(r"Tensile(Lite)?Library.*|.*\.(co|hsaco)", re.IGNORECASE)
_INNER_FOLDER = re.compile(r"library|gfx[0-9a-z+-]+")
_PREFERENCE = ("dat.zlib", "dat", "yaml")
_FOLDER_DEPTH = 2


def read(source: Source) -> Library:
    if is_mapping(source):
        cause = "this is a library's mapping from indices to shards, which says little alone"
        raise ReadError(source.name, cause, "Open its folder, or the TensileLibrary_lazy file beside it.")
    name = (
        re.sub(f"{_SUFFIX}$", "", source.place.name if source.place else source.name).encode(errors="replace").decode()
    )
    suffixes = (".yaml",) if is_yaml(source) else (".dat.zlib", ".dat")
    store = Store(Shard(name, source.name, packed(source)), source.place, suffixes)
    return Library(origin=Origin(source), store=store, _data=source.data)


def read_folder(folder: Tree, arch: str | None) -> Library | None:
    masters = _masters(folder, _FOLDER_DEPTH)
    if not masters:
        return None
    if "" in masters and (len(masters) == 1 or (arch and arch not in masters)):
        return read(Source.read(masters[""]))
    archs = tuple(sorted(filter(None, masters)))
    if arch is None and len(archs) > 1:
        raise ArchNeeded(str(folder), archs)
    wanted = archs[0] if arch is None else arch.lower().partition(":")[0]
    if wanted not in masters:
        raise ReadError(str(folder), f"it has no library for {arch}", f"Choose from: {', '.join(archs)}.")
    return read(Source.read(masters[wanted]))


def bundles(folder: Tree) -> tuple[dict[str, Tree], list[str]]:
    """The masters in this very folder, named without their suffixes, and the names of all that goes with them."""
    masters = {re.sub(f"{_SUFFIX}$", "", master.name): master for master in _masters(folder, 0).values()}
    return masters, list(filter(_PART.fullmatch, folder.names() or [])) if masters else []


def open_library(library: Document | str | os.PathLike[str], arch: str | None) -> Library:
    """The library that another file is checked against. `arch` settles a folder that has several GPUs."""
    if isinstance(library, Library):
        library.store.refuse_changed()
        return library
    found, name = None, library.name if isinstance(library, Document) else os.fspath(library)
    if not isinstance(library, Document):
        place = OnDisk.at(name)
        if place.names() is not None:
            found = read_folder(place, arch if len(_masters(place, _FOLDER_DEPTH)) > 1 else None)
        elif is_library(source := Source.read(place)):
            found = read(source)
    if found is None:
        raise ReadError(name, "this is not a built Tensile library", "Name a library's folder or its master file.")
    return found


def _masters(folder: Tree, depth: int) -> dict[str, Tree]:
    """The master of each GPU, here or in the subfolders of an installation. A master for all GPUs is under ""."""
    names = folder.names() or []
    masters: dict[str, Tree] = {}
    matches = filter(None, map(_MASTER.fullmatch, names))
    for match in sorted(matches, key=lambda match: (not match[1], _PREFERENCE.index(match[3].lower()))):
        masters.setdefault((match[2] or "").lower(), folder / match[0])
    for name in filter(_INNER_FOLDER.fullmatch, names if depth else ()):
        for arch, master in _masters(folder / name, depth - 1).items():
            masters.setdefault(arch or ("" if name == "library" else name), master)
    return masters
