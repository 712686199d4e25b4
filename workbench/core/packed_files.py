"""Several files as one text, so that a folder that is edited as a whole has bytes, drafts and a preview too."""

import json
import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from workbench.core import atomic
from workbench.core.errors import ReadError, SaveConflict, SaveRefused, WouldOverwrite

START = b"The files of a folder, packed by the Autotune Workbench, version 1.\n"
_HEADING = re.compile(rb'==> ("(?:[^"\\\n]|\\.)*"), ([0-9]{1,18}) bytes\n')


def pack(files: Mapping[str, bytes]) -> bytes:
    """Pack files by their paths from the folder."""
    parts = [START]
    for name, data in files.items():
        parts += b"==> %s, %d bytes\n" % (json.dumps(name).encode(), len(data)), data, b"\n"
    return b"".join(parts)


def unpack(packed: bytes, file: str = "The packed folder") -> dict[str, bytes]:
    files, place = {}, len(START)
    while place < len(packed):
        heading = _HEADING.match(packed, place)
        name = _read_name(heading[1]) if heading else None
        if not (heading and name) or (place := heading.end() + int(heading[2]) + 1) > len(packed):
            raise ReadError(file, "these packed files are damaged", "Open their folder instead.")
        files[name] = packed[heading.end() : place - 1]
    return files


def _read_name(quoted: bytes) -> str | None:
    """Read a path, unless it would lead out of the folder."""
    try:
        path = PurePosixPath(name := str(json.loads(quoted)))
    except ValueError:
        return None
    return None if path.is_absolute() or ".." in path.parts or re.search(r"[\\:\0]", name) else name


def write_changes(folder: Path, before: bytes | None, after: bytes, *, overwrite: bool) -> None:
    """Write the files that differ from those last seen in this folder, and delete those that went.

    All are checked before any is written, and each is replaced atomically. Other files are left as they are.
    """
    old, new = unpack(before) if before else {}, unpack(after)
    changes = {name: new.get(name) for name in {**old, **new} if old.get(name) != new.get(name)}
    if folder.exists() and not folder.is_dir():
        raise SaveRefused(f"{folder} is a file, and this is a folder of files. Give the name of a folder.")
    with atomic.lock_for_writing(folder):
        folder.mkdir(exist_ok=True)
        targets = {name: atomic.resolve_real_path(folder / name) for name in changes}
        for name, target in targets.items():
            atomic.refuse_protected(target)
            if overwrite or (target.read_bytes() if target.exists() else None) in (old.get(name), changes[name]):
                continue
            if before:
                advice = "Merge with it through rebase(), reload the folder, or save as another."
                raise SaveConflict(f"{target} changed on disk since it was loaded", advice)
            raise WouldOverwrite(f"{target} already exists. Choose another folder, or pass overwrite=True.")
        for done, (name, data) in enumerate(changes.items()):
            try:
                _write_or_delete(targets[name], data)
            except OSError as error:
                raise SaveRefused(
                    f"{targets[name]} was not written: {error.strerror or error}. {done} of {len(changes)} files "
                    "were. Check the permissions and the free space, and save again."
                ) from error


def _write_or_delete(target: Path, data: bytes | None) -> None:
    if data is None:
        target.unlink(missing_ok=True)
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        atomic.replace(target, data)
