"""A whole cache: a folder for each function and key, among those of the compiled kernels."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl
from typing_extensions import Self

from workbench.core import packed_files
from workbench.core.errors import ReadError, SaveRefused
from workbench.core.findings import Finding, warn
from workbench.core.limits import build_limit_error, enforce
from workbench.core.origin import Origin
from workbench.core.parallel import pause_collector
from workbench.core.progress import track
from workbench.core.source import Source
from workbench.core.tree import OnDisk, Tree
from workbench.core.units import count, make_printable
from workbench.documents.folder_document import FolderDocument, report_unreadable
from workbench.formats.triton.cache.document import TritonCache, write_exports
from workbench.formats.triton.cache.file import CacheFile
from workbench.formats.triton.recognition import CACHE_SUFFIX

#: Triton has written its hashes in base 16, 64 and 32.
_HASH = re.compile(r"[A-Z2-7]{52}|[0-9a-f]{64}|[0-9a-f]{32}|[\w-]{43}", re.ASCII)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TritonCacheFolder(FolderDocument, TritonCache):
    """A cache's folder. It can be edited, and saving it writes only the files that changed."""

    read_only = False
    files_are = "bundled"

    #: The files that are left out, with what they hold.
    unreadable: Mapping[str, tuple[ReadError, bytes]]

    @classmethod
    @pause_collector()
    def read_folder(cls, folder: Tree, arch: str | None) -> Self | None:
        stored, errors, total = dict[str, bytes](), dict[str, ReadError](), 0
        names = folder.list_names() or []
        for name in track(names, "Reading the cache", len(names)):
            for path, place in _list_entry_files(folder, name):
                try:
                    stored[path] = place.read()
                except ReadError as error:
                    errors[path] = error
                enforce("max_file_bytes", total := total + len(stored.get(path, b"")), str(folder))
        return (
            cls._build(Source(str(folder), packed_files.pack(stored), folder), stored, errors)
            if stored or errors
            else None
        )

    @classmethod
    def recognise(cls, source: Source) -> bool:
        return source.data.startswith(packed_files.START)

    @classmethod
    def parse(cls, source: Source) -> Self:
        return cls._build(source, packed_files.unpack(source.data, source.name), {})

    @classmethod
    def _build(cls, source: Source, stored: Mapping[str, bytes], errors: Mapping[str, ReadError]) -> Self:
        files, unreadable = list[CacheFile](), {name: (error, b"") for name, error in errors.items()}
        for name, data in stored.items():
            try:
                files.append(CacheFile.read(name, data, f"{source.name}/{name}"))
            except RecursionError:
                unreadable[name] = build_limit_error("max_nesting", f"{source.name}/{name}"), data
            except ReadError as error:
                unreadable[name] = error, data
        if not files:
            raise next(
                (error for error, _ in unreadable.values()), ReadError(source.name, "it is empty", "Open another.")
            )
        # The folders' names are hashes, so their order means nothing.
        files.sort(key=_rank_file)
        return cls(origin=Origin(source), files=dict(enumerate(files)), next_id=len(files), unreadable=unreadable)

    @classmethod
    def count_bundled_folders(cls, name: str) -> int:
        return int(name.endswith(CACHE_SUFFIX))

    @classmethod
    def list_bundles(cls, folder: Tree) -> tuple[dict[str, Tree], list[str]]:
        """A folder that holds other things than Triton puts there is no part of a cache."""
        parts, hashes = list[str](), list[str]()
        for name in folder.list_names() or ():
            held = (folder / name).list_names() or [] if "." not in name else []
            own = [f"{name}/{file}" for file in held if file.endswith(CACHE_SUFFIX)]
            if _HASH.fullmatch(name) or (own and len(own) == len(held)):
                parts += own
                hashes.append(name)
        return ({f"*/*{CACHE_SUFFIX}": folder}, [*parts, *hashes]) if parts else ({}, [])

    def reload(self, path: Path) -> Self:
        if (now := self.read_folder(OnDisk(path), None)) is None:
            raise ReadError(str(path), "it holds no cache any more", "Save as another folder.")
        return replace(now, registry=self.registry)

    def to_bytes(self) -> bytes:
        damaged = {name: data for name, (error, data) in self.unreadable.items() if name in self._loaded}
        files = {file.name: file.data for file in self.files.values()} | damaged
        # The files keep the order in which they were read, so that an unedited cache has the bytes that it had.
        return packed_files.pack({name: files[name] for name in {**self._loaded, **files} if name in files})

    def save_refusal(self) -> SaveRefused | None:
        return TritonCache.save_refusal(self)

    def locate_entry(self, row: Mapping[str, Any]) -> str:
        return f"{row['problem']}, in {row['file']}"

    def prepare_merge(self, theirs: Self) -> tuple[Self, Self, list[str]]:
        return self, theirs, ["No cache names its GPU. Check that both are for the same one."]

    @cached_property
    def _loaded(self) -> dict[str, bytes]:
        is_packed = self.origin.data.startswith(packed_files.START)
        return packed_files.unpack(self.origin.data) if is_packed else {}

    def _check_written_files(self) -> Iterator[Finding]:
        """A fault in a file that stays as it is does not hold up the others."""
        changed = (
            [entry for entry, file in self.files.items() if self._loaded.get(file.name) != file.data]
            if self.edits
            else []
        )
        return self._check_entries(self.entries.filter(pl.col("id").is_in(changed)))

    def _list_cautions(self) -> Sequence[Finding]:
        amount, first = count(len(self.unreadable), "file"), make_printable(next(iter(self.unreadable), ""))
        return [warn("unreadable-table", f"{amount} could not be read, first {first}.")] if self.unreadable else []

    def _check(self) -> Iterator[Finding]:
        yield from report_unreadable({make_printable(name): error for name, (error, _) in self.unreadable.items()})
        yield from super()._check()

    def _write_usage(self, path: Path) -> str:
        return write_exports(path)


def _list_entry_files(folder: Tree, name: str) -> list[tuple[str, Tree]]:
    """List the autotuner's files under one name in a folder. The compiled kernels are never opened."""
    place = folder / name
    if name.endswith(CACHE_SUFFIX):
        return [(name, place)]
    return [(f"{name}/{file}", place / file) for file in place.list_names() or () if file.endswith(CACHE_SUFFIX)]


def _rank_file(file: CacheFile) -> tuple[object, ...]:
    """Rank by the function, and then by the key, whose first size mostly varies within a layer and so comes last."""
    values = [(0, value, "") if type(value) is int else (1, 0, str(value)) for value in file.key]
    return file.name.rpartition("/")[2], values[1:], values[:1]
