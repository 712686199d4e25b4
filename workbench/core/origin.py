"""Where a document came from: the one mutable thing, shared by all documents of one load."""

from pathlib import Path
from typing import NamedTuple

from workbench.core import atomic
from workbench.core.errors import SaveConflict, WouldOverwrite
from workbench.core.source import Source


class _Seen(NamedTuple):
    # The bytes rather than a digest: the document holds them anyway, and comparing beats hashing.
    data: bytes
    version: int | None


class Origin:
    """Remembers what each file held when we last read or wrote it, to tell our writes from others'."""

    def __init__(self, source: Source, version: int | None = None) -> None:
        self.name = source.name
        self.path = source.path
        self.data = source.data
        self.backup: Path | None = None
        self._seen = {atomic.real_path(source.path): _Seen(source.data, version)} if source.path else {}

    def write(self, path: Path, data: bytes, version: int | None, *, overwrite: bool) -> None:
        """Write `data`, and make `path` the place that later saves go to."""
        target = atomic.real_path(path)
        seen = self._seen.get(target)
        backup = None
        with atomic.writing(target):
            if not overwrite:
                self._refuse_to_lose(target, seen, is_own=path == self.path)
            if seen and seen.version not in (None, version) and target.is_file():
                backup = atomic.unused_name(target, f".v{seen.version}.bak")
                atomic.replace(backup, target.read_bytes())
            atomic.replace(target, data)
        self._seen[target] = _Seen(data, version)
        self.name, self.path, self.data, self.backup = str(path), path, data, backup

    @staticmethod
    def _refuse_to_lose(target: Path, seen: _Seen | None, *, is_own: bool) -> None:
        if seen and target.is_file():
            if target.stat().st_size != len(seen.data) or target.read_bytes() != seen.data:
                raise SaveConflict(
                    f"{target} changed on disk since it was loaded, so nothing was written. "
                    "Reload it, or save as another file."
                )
        elif is_own:
            raise SaveConflict(
                f"{target} was deleted or replaced since it was loaded, so nothing was written. "
                "Save as another file, or pass overwrite=True to write it again."
            )
        elif target.is_file():
            raise WouldOverwrite(f"{target} already exists. Choose another name, or pass overwrite=True.")
