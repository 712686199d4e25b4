"""Unsaved edits, kept in the user's state folder: the bytes that were loaded and the bytes as edited, never code."""

import glob
import hashlib
import io
import os
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import msgspec
from filelock import FileLock, Timeout
from platformdirs import user_state_path

from workbench.actions.registry import load_source
from workbench.core import atomic
from workbench.core.errors import ReadError
from workbench.core.limits import enforce
from workbench.core.origin import Origin
from workbench.core.source import Source
from workbench.documents.document import Document

VERSION = 1
WINDOW_DIGITS = 16


class DraftInfo(msgspec.Struct):
    """What a draft says about itself. `edits` are the descriptions of its edits."""

    version: int
    path: str = ""
    edits: list[str] = []


class Draft(NamedTuple):
    about: DraftInfo
    loaded: Source
    edited: Document


def _find_drafts_folder() -> Path:
    return user_state_path("autotune-workbench") / "drafts"


def find_draft_path(path: Path, window: str) -> Path:
    """Give the path of a draft. Each window has a draft of its own for a file."""
    digest = hashlib.sha256(os.fsencode(atomic.resolve_real_path(path))).hexdigest()[:24]
    return _find_drafts_folder() / f"{digest}-{window}.zip"


def build_window_lock(window: str) -> FileLock:
    """Give the lock that a window holds while it is open. The system releases it when the window's process ends."""
    return FileLock(_find_drafts_folder() / f"{window}.lock", thread_local=False)


def is_in_use(place: Path) -> bool:
    """Tell whether the window that keeps this draft is still open."""
    lock = build_window_lock(place.stem.partition("-")[2][:WINDOW_DIGITS])
    with suppress(OSError):
        try:
            with lock.acquire(blocking=False):
                Path(lock.lock_file).unlink()
        except Timeout:
            return True
    return False


def list_drafts(path: Path) -> list[tuple[Path, float]]:
    """List the drafts of a file with the time of their last edit, the newest first."""
    pattern, found = find_draft_path(path, "*"), []
    with suppress(OSError):
        found = [(place, place.stat().st_mtime) for place in pattern.parent.glob(pattern.name)]
    return sorted(found, key=lambda item: -item[1])


def find_draft_of_window(window: str) -> Path | None:
    """Find the newest draft that a window kept, whatever its file is called now."""
    places = _find_drafts_folder().glob(f"*-{glob.escape(window)}*.zip")
    return max(places, key=lambda place: place.stat().st_mtime, default=None)


def write(place: Path, path: Path, loaded: bytes, edited: Document, edits: list[str]) -> None:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as file:
        file.writestr("about.json", msgspec.json.encode(DraftInfo(VERSION, ascii(str(path))[1:-1], edits)))
        file.writestr("loaded", loaded)
        file.writestr("edited", edited.to_bytes())
    place.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    atomic.write_file(place, archive.getvalue())


def read(place: Path, like: Document) -> Draft:
    """Read a draft, and load its two versions as if from the file of `like`."""
    try:
        with zipfile.ZipFile(place) as file:
            enforce("max_file_bytes", max(member.file_size for member in file.infolist()), str(place))
            packed = (member.file_size for member in file.infolist() if member.compress_type != zipfile.ZIP_STORED)
            enforce("max_decompressed_bytes", max(packed, default=0), str(place))
            if (about := msgspec.json.decode(file.read("about.json"), type=DraftInfo)).version > VERSION:
                raise ReadError(str(place), "this draft is from a newer workbench", "Open the file with that one.")
            loaded, edited = (
                Source(like.origin.name, file.read(name), like.origin.place) for name in ("loaded", "edited")
            )
    except (OSError, KeyError, ValueError, zipfile.BadZipFile, msgspec.DecodeError) as error:
        raise ReadError(str(place), f"this draft is damaged ({error})", "Discard it.") from None
    # The edited version remembers what the file held, so that a save notices if that has changed.
    return Draft(about, loaded, replace(load_source(edited), origin=Origin(loaded)))
