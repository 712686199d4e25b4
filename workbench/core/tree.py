"""Where files come from. Formats see only `Tree`, so a sidecar or a shard is found on disk and in git alike."""

import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from workbench.core.errors import ReadError
from workbench.core.limits import enforce, limits


class Stamp(NamedTuple):
    """A file as it is at one moment. A copy can keep the size, but not the `identity`."""

    size_bytes: int
    identity: object


class Tree(Protocol):
    """A file or a folder, which need not exist. Its `str` names it in messages."""

    @property
    def name(self) -> str: ...

    @property
    def parent(self) -> "Tree": ...

    @property
    def path(self) -> Path | None:
        """Where it could be written, if anywhere."""

    def __truediv__(self, name: str) -> "Tree": ...

    def read_stamp(self) -> Stamp | None:
        """Give the file's size and identity, or None unless it is a file."""

    def list_names(self) -> list[str] | None:
        """List what it holds in order, or give None unless it is a folder."""

    def read(self) -> bytes: ...


@dataclass(frozen=True)
class OnDisk:
    path: Path

    @classmethod
    def from_typed(cls, typed: str | os.PathLike[str], start: Path = Path()) -> "OnDisk":
        return cls(start / os.path.expanduser(typed))  # noqa: PTH111 (Path.expanduser fails on `~nobody`)

    def __str__(self) -> str:
        return str(self.path)

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def parent(self) -> "OnDisk":
        return OnDisk(self.path.absolute().parent)

    def __truediv__(self, name: str) -> "OnDisk":
        return OnDisk(self.path / name)

    def read_stamp(self) -> Stamp | None:
        try:
            status = self.path.stat()
        except (OSError, ValueError):
            return None
        identity = (status.st_ino, status.st_mtime_ns, status.st_ctime_ns)
        return Stamp(status.st_size, identity) if stat.S_ISREG(status.st_mode) else None

    def list_names(self) -> list[str] | None:
        try:
            return sorted(os.listdir(self.path))  # noqa: PTH208 (a Path for each name is slow)
        except (OSError, ValueError):
            return None

    def read(self) -> bytes:
        if stamp := self.read_stamp():
            enforce("max_file_bytes", stamp.size_bytes, str(self))
        try:
            with self.path.open("rb") as file:
                # A pipe or a device has no size to check beforehand.
                return file.read() if stamp else file.read(limits.max_file_bytes + 1)
        except FileNotFoundError:
            raise ReadError(str(self), "there is no such file", "Check the path.") from None
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise ReadError(str(self), f"cannot be read ({cause})", "Check the path and its permissions.") from None


def list_files(folder: Tree, prefix: str = "") -> Iterator[tuple[str, Tree]]:
    """List the files below a folder by their paths. Hidden ones are left out, and links to folders are not followed."""
    for name in folder.list_names() or ():
        if name.startswith("."):
            continue
        if (place := folder / name).read_stamp():
            yield prefix + name, place
        elif not (place.path and place.path.is_symlink()):
            yield from list_files(place, f"{prefix}{name}/")
