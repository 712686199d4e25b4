"""The files of one library: where each shard is, which are in memory, and which shard holds an index."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import TypeVar

from cachetools import LRUCache
from msgspec import Raw

from workbench.core.errors import ReadError, WorkbenchError
from workbench.core.parallel import pause_collector
from workbench.core.progress import track
from workbench.core.source import Source
from workbench.core.tree import OnDisk, Tree
from workbench.core.units import count
from workbench.formats.tensile.library.encoding import REINSTALL, decode, read_as_msgpack
from workbench.formats.tensile.library.model import Predicate, Solution, Whole
from workbench.formats.tensile.library.problem_type import list_processors
from workbench.formats.tensile.library.shard import Shard

T = TypeVar("T")

CACHE_SHARDS = 16
CACHE_BYTES = 64 << 20


class LibraryChanged(WorkbenchError):
    """The files on disk are no longer those of the library that was loaded. It is no `ReadError`: none is damaged."""


class Store:
    """A library that is not lazy is its own only shard. `suffixes` are tried in order on a shard's name."""

    def __init__(self, master: Shard, place: Tree | None, suffixes: tuple[str, ...]) -> None:
        self._folder = place and place.parent
        # Shards are read later, when the current folder may be another.
        place = OnDisk(place.path.absolute()) if isinstance(place, OnDisk) else place
        self.master, self.place, self._suffixes = master, place, suffixes
        #: Each shard, with the predicates that lead to it from the master.
        self.routes: dict[str, tuple[Predicate, ...]] = {}
        for leaf in master.leaves:
            if leaf.node.type == "Placeholder":
                self.routes.setdefault(_check_name(leaf.node.value, master.file), leaf.path)
        self.is_lazy = bool(self.routes)
        if master.heads or not self.is_lazy:
            self.routes[master.name] = ()
        # Paths share most of their steps.
        steps = {id(step): step for leaf in master.leaves for step in leaf.path}
        self.archs = tuple(dict.fromkeys(list_processors(steps.values())))
        #: Why a file could not be read, for those tried so far.
        self.faults: dict[str, ReadError] = {}
        self._cache = LRUCache[str, Shard](CACHE_BYTES, _weigh_shard)
        self._held: dict[str, frozenset[int]] = {}
        self.mapping_file = self._find_mapping() if self.is_lazy else None
        #: The file that the library would read for each shard, or None.
        self.files = {name: place if name == master.name else self._find(name) for name in self.routes}
        self.stamps = {name: file.read_stamp() if file else None for name, file in self.files.items()}
        self._roots = {file: file.read_stamp() for file in (place, self.mapping_file) if file and self.is_lazy}
        #: This maps each shard's lowest index to its name, ascending. It is empty without a readable mapping.
        self.mapping = self._read_mapping(self.mapping_file) if self.mapping_file else {}
        self._starts = list(self.mapping)

    @property
    def loaded(self) -> tuple[str, ...]:
        return tuple(name for name in self.routes if name in self._cache or name == self.master.name)

    @property
    def missing(self) -> list[str]:
        return [name for name, file in self.files.items() if file is None and name != self.master.name]

    def refuse_changed(self, *shards: str) -> None:
        """Raise if the master, the mapping or one of these shards (else any) has changed on disk since loading."""
        names = (name for name in shards or self.routes if name != self.master.name)
        changed = [file.name for file, stamp in self._roots.items() if file.read_stamp() != stamp]
        changed += [name for name in names if ((file := self._find(name)) and file.read_stamp()) != self.stamps[name]]
        if changed and self.place:
            raise LibraryChanged(
                f"The library in {self.place.parent} has changed on disk since it was loaded ({changed[0]}), and its "
                "shards are read only when needed. Load it again. To compare two builds, keep each in its own folder."
            )

    def load(self, name: str) -> Shard:
        """Load a shard, which stays in memory until others push it out."""
        shard = self._read(name)
        if shard is not self.master:
            self._cache[name] = shard
        return shard

    def scan(self, work: Callable[[Shard], T], label: str) -> Iterator[T]:
        """Run `work` on every readable shard, with progress. The shards are not kept; the others go to `faults`."""
        self.refuse_changed()
        missing = set(self.missing)
        names = [name for name in self.routes if name not in missing]
        for name in track(names, label, len(names)):
            try:
                with pause_collector():
                    result = work(self._read(name))
            except ReadError as error:
                self.faults[name] = error.with_traceback(None)
            else:
                yield result

    def find_mapped_shard(self, index: int) -> str | None:
        """Name the shard that the mapping sends an index to. It stores only starts, so the shard may lack it."""
        place = bisect_right(self._starts, index)
        return self.mapping[self._starts[place - 1]] if place else None

    def read_solution(self, index: int) -> Solution:
        name = self._find_by_mapping(index) if self.mapping else self._find_by_search(index)
        shard = self.load(name)
        if index not in shard.positions:
            held = f"{min(shard.positions)} to {max(shard.positions)}" if shard.positions else "no solution"
            raise WorkbenchError(
                f"Index {index} is in a gap of the mapping: it leads to {name}, which holds {held}. "
                "The index may come from another build or another GPU."
            )
        return shard.read_solution(index)

    def _find_by_mapping(self, index: int) -> str:
        name = self.find_mapped_shard(index)
        if name is None:
            raise WorkbenchError(
                f"Index {index} is not in this library: the mapping starts at {self._starts[0]}. "
                "The index may come from another build or another GPU."
            )
        if _check_name(name, str(self.mapping_file)) not in self.routes:
            raise WorkbenchError(
                f"Index {index} is not in this library: the mapping leads to {name}, which is no shard of "
                f"{', '.join(self.archs) or 'this master'}. The index belongs to another GPU or another build."
            )
        return name

    def _find_by_search(self, index: int) -> str:
        names = sorted(self.routes, key=lambda name: name not in self._held and name not in self._cache)
        unread = 0
        for name in track(names, "Searching shards", len(names)):
            try:
                if name not in self._held:
                    shard = self._read(name)
                    self._held[name] = frozenset(shard.positions)
                    if index in shard.positions and shard is not self.master:
                        self._cache[name] = shard
                if index in self._held[name]:
                    return name
            except ReadError:
                unread += 1
        doubt = f" It may be in one of the {count(unread, 'missing or unreadable shard')}." if unread else ""
        raise WorkbenchError(f"No shard holds index {index}.{doubt or ' It may come from another build.'}")

    def _read(self, name: str) -> Shard:
        if name == self.master.name:
            return self.master
        if name in self._cache:
            return self._cache[name]
        if (file := self.files[name]) is None:
            self.refuse_changed(name)
            remedy = REINSTALL if self.place else "Open the master from its folder on disk."
            raise ReadError(name + self._suffixes[-1], "this shard is missing from the library's folder", remedy)
        try:
            shard = Shard(name, str(file), read_as_msgpack(Source.read(file)))
        except ReadError as error:
            self.refuse_changed(name)
            self.faults[name] = error
            raise
        self.refuse_changed(name)
        self.faults.pop(name, None)
        return shard

    def _find(self, name: str) -> Tree | None:
        files = (self._folder / (name + suffix) for suffix in self._suffixes) if self._folder else ()
        return next((file for file in files if file.read_stamp()), None)

    def _find_mapping(self) -> Tree | None:
        own = [f"_{arch}" for arch in (self.master.name.rpartition("_lazy_")[2], *self.archs) if "/" not in arch]
        return next(filter(None, (self._find(f"TensileLiteLibrary_lazy{part}_Mapping") for part in (*own, ""))), None)

    def _read_mapping(self, file: Tree) -> dict[int, str]:
        try:
            whole = decode(read_as_msgpack(Source.read(file)), Raw, str(file))
            return dict(sorted(decode(whole, dict[Whole, str], str(file)).items()))
        except ReadError as error:
            self.faults[file.name] = error
            return {}


def _weigh_shard(shard: Shard) -> int:
    """Weigh a shard for the cache.

    A small shard counts as its share of the cache, which bounds their number, and a huge one as all of it.
    """
    return min(max(shard.size_bytes, CACHE_BYTES // CACHE_SHARDS), CACHE_BYTES)


def _check_name(name: object, file: str) -> str:
    if not isinstance(name, str) or not name or any(mark in name for mark in "/\\\0"):
        cause = f"it names the shard {name!r}, which is not a plain file name and may point outside the folder"
        raise ReadError(file, cause, f"Do not trust this file. {REINSTALL}")
    return name
