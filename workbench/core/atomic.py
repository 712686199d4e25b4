"""The one way in which the workbench writes a file."""

import itertools
import os
import secrets
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from workbench.core import compression
from workbench.core.errors import SaveRefused


def resolve_real_path(path: str | os.PathLike[str]) -> Path:
    """Find where a write lands. It goes through symlinks, so that they stay links."""
    try:
        return Path(os.path.realpath(Path(path).expanduser()))
    except (ValueError, RuntimeError) as error:
        raise SaveRefused(f"{str(path)!r} is not a usable path ({error}). Choose another.") from None


@contextmanager
def lock_for_writing(target: Path) -> Iterator[None]:
    """Hold off other workbench writers for a read-then-write, and report system errors as `SaveRefused`."""
    try:
        with ExitStack() as held:
            if not _lock_folder(target.parent, held):
                from filelock import FileLock

                held.enter_context(FileLock(target.with_name(f".{target.name}.lock")))
            yield
    except OSError as error:
        raise SaveRefused(
            f"{target} was not written: {error.strerror or error}. Nothing on disk has changed. "
            "Check the folder, its permissions and its free space, or save elsewhere."
        ) from error


def _lock_folder(folder: Path, held: ExitStack) -> bool:
    """Try to lock a folder.

    Locking the folder leaves no lock file and ends with the process. Windows and NFS cannot do it.
    """
    if sys.platform == "win32":
        return False
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    held.callback(os.close, descriptor)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
    except OSError:
        return False
    return True


def refuse_protected(target: Path) -> None:
    """Refuse a write-protected file. Root may write anything, so the mode counts too: someone set it on purpose."""
    if target.exists() and not target.is_file():
        raise SaveRefused(f"{target} is not a regular file. Give the name of a file.")
    if target.exists() and not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
        raise SaveRefused(f"{target} is read-only. Change its permissions, or save elsewhere.")


def replace(target: Path, data: bytes, *, like: Path | None = None) -> None:
    """Make `target` wholly `data`, or leave it wholly as it was. Call it inside `lock_for_writing`.

    It keeps its mode and owner, or takes those of the file that it is to be `like`.
    """
    refuse_protected(target)
    old = (like or target).stat() if (like or target).exists() else None
    temporary = target.with_name(f".{target.name[:40]}.{secrets.token_hex(6)}.tmp")
    try:
        with temporary.open("xb") as file:
            if old:
                _copy_ownership(old, temporary)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    except BaseException:
        with suppress(OSError):
            temporary.unlink()
        raise
    _sync_folder(target.parent)


def write_file(path: str | os.PathLike[str], data: bytes) -> Path:
    """Write a report or an export atomically."""
    target = resolve_real_path(path)
    with lock_for_writing(target):
        replace(target, compression.compress_as_named(Path(path), data))
    return target


def find_unused_name(target: Path, suffix: str) -> Path:
    """Find a name beside `target` for a backup, never that of an earlier one."""
    names = (f"{target.name}{suffix}{f'.{n}' if n else ''}" for n in itertools.count())
    return next(path for path in map(target.with_name, names) if not os.path.lexists(path))


def _copy_ownership(old: os.stat_result, path: Path) -> None:
    if hasattr(os, "chown"):
        # Only root may give a file away, but a member of the group may keep the group.
        for owner in (-1, old.st_uid):
            with suppress(OSError):
                os.chown(path, owner, old.st_gid)
    path.chmod(stat.S_IMODE(old.st_mode))


def _sync_folder(folder: Path) -> None:
    # The rename has happened; a file system that cannot sync a folder is no reason to report failure.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
