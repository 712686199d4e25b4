"""Where a document came from: the one mutable thing, shared by all documents of one load."""

import copy
import re
import weakref
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Protocol

from workbench.core import atomic, compression, packed_files
from workbench.core.edits import Edit, compare_edits
from workbench.core.errors import SaveConflict, WouldOverwrite
from workbench.core.source import Source
from workbench.core.tree import OnDisk


class Snapshot(NamedTuple):
    """What a file held: its content, the bytes as stored, and the edits since loading that it includes."""

    # The bytes rather than a digest: the document holds them anyway, and comparing beats hashing.
    data: bytes
    stored: bytes
    version: int | None
    edits: tuple[Edit, ...] = ()

    def is_in(self, path: Path) -> bool:
        return path.stat().st_size == len(self.stored) and path.read_bytes() == self.stored

    def compress_alike(self, data: bytes) -> bytes:
        """Compress other content as this was compressed."""
        form = compression.detect(self.stored)
        return self.stored if data == self.data else form.compress(data) if form else data


class SaveWatcher(Protocol):
    def on_save(self, origin: "Origin") -> None: ...


#: These show documents, and must learn of a save that a cell makes. No document holds one, so that it pickles.
save_watchers: "weakref.WeakSet[SaveWatcher]" = weakref.WeakSet()


class Origin:
    """What each file held when we last read or wrote it, which tells our writes from those of others."""

    def __init__(self, source: Source, version: int | None = None) -> None:
        self.name = source.name
        self.path, self.place = source.path, source.place
        #: What its own file last held, or what was last downloaded.
        self.saved = Snapshot(source.data, source.packed or source.data, version)
        #: Of a file that is not held whole, only its stamp can tell whether it has changed.
        self._stamp = source.place.read_stamp() if source.open_stored and source.place else None
        self.backup: Path | None = None
        #: Where the last save went, if that was not its own file.
        self.last_copy: Path | None = None
        self._seen = {self._place(source.path): self.saved}

    @property
    def data(self) -> bytes:
        return self.saved.data

    @property
    def file_name(self) -> str:
        """The name without folders or a revision, in the characters that every browser keeps for a download."""
        return re.sub(r"[^\w .+=,@()\[\]-]", "_", re.split("[/:]", self.name)[-1]).strip(" .") or "download"

    def fork(self) -> "Origin":
        """Copy the origin, so that saving a result elsewhere does not redirect the documents that it came from."""
        forked = copy.copy(self)
        forked._seen = dict(self._seen)
        return forked

    def find_start(self, edits: tuple[Edit, ...]) -> tuple[str, tuple[Edit, ...]] | None:
        """Give a file to load and those of `edits` that it lacks, or None if every file holds an undone edit."""
        for place, held in reversed(self._seen.items()):
            lacking, undone = compare_edits(edits, held.edits)
            if not undone:
                return str(self.path if self.path and place == self._place(self.path) else place), lacking
        return None

    def write(self, path: Path, snapshot: Snapshot, *, overwrite: bool, moves: bool) -> None:
        """Write its `data`. With `moves`, or for a document that had no file, `path` is its own file from then on."""
        target, backup, data = atomic.resolve_real_path(path), None, snapshot.data
        seen, is_own = self._seen.get(target), self.path is not None and target == self._place(self.path)
        if data.startswith(packed_files.START):
            packed_files.write_changes(
                target, seen.data if seen and target.is_dir() else None, data, overwrite=overwrite
            )
            stored = data
        else:
            stored = seen.compress_alike(data) if seen else compression.compress_as_named(path, data)
            with atomic.lock_for_writing(target):
                atomic.refuse_protected(target)
                if not overwrite:
                    self._refuse_to_lose(target, seen, is_own=path == self.path)
                if seen and seen.version not in (None, snapshot.version) and target.is_file():
                    backup = atomic.find_unused_name(target, f".v{seen.version}.bak")
                    atomic.replace(backup, target.read_bytes(), like=target)
                atomic.replace(target, stored)
        self._seen.pop(target, None)
        self._seen[target], self.backup, self.last_copy = snapshot._replace(stored=stored), backup, path
        if is_own or moves or self.path is None or path == self.path:
            self.name, self.path, self.saved, self.last_copy = str(path), path, self._seen[target], None
        for watcher in list(save_watchers):
            watcher.on_save(self)

    def follow_rename(self, path: Path) -> None:
        """Note that its own file now has another name. What that file held is still what a save expects there."""
        self._seen[self._place(path)] = self._seen.pop(self._place(self.path), self.saved)
        self.name, self.path, self.place = str(path), path, OnDisk(path)

    def is_outdated(self) -> bool:
        """Tell whether its own file holds something else than was last read or written."""
        if self._stamp and self.path:
            return OnDisk(self.path).read_stamp() not in (None, self._stamp)
        with suppress(OSError):
            return self.path is not None and self.path.is_file() and not self.saved.is_in(self.path)
        return False

    def _place(self, path: Path | None) -> Path | str:
        return atomic.resolve_real_path(path) if path else self.name

    @staticmethod
    def _refuse_to_lose(target: Path, seen: Snapshot | None, *, is_own: bool) -> None:
        if seen and target.is_file():
            if not seen.is_in(target):
                raise SaveConflict(
                    f"{target} changed on disk since it was loaded",
                    "Merge with it through rebase(), reload it, or save as another file.",
                )
        elif is_own:
            raise SaveConflict(
                f"{target} was deleted or replaced since it was loaded",
                "Save as another file, or pass overwrite=True to write it again.",
            )
        elif target.is_file():
            raise WouldOverwrite(f"{target} already exists. Choose another name, or pass overwrite=True.")
