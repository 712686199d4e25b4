"""A revision in git as a tree. Nothing is checked out, and nothing is fetched."""

import os
import posixpath
import re
import subprocess
import tempfile
import weakref
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, cast

from workbench.core.errors import Absent, ReadError, WorkbenchError
from workbench.core.limits import enforce
from workbench.core.tree import Stamp

# A revision, or a stage of the index (`:2`). One letter before a backslash is a Windows drive.
_SPEC = re.compile(r"(?![A-Za-z]:\\)(:[0-3]|[^:\s-][^:]*):(.*)", re.DOTALL)
# A partial clone would fetch a missing object by itself. Older gits know only the second setting.
_SETTINGS = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
# A repository's own settings must not make git run a program. `run` turns filters off by name.
_OVERRIDES = {"core.fsmonitor": "", "log.showSignature": "false", "log.follow": "false", "log.mailmap": "false"}
_FOLDER, FILE_MODES = "40000", ("100644", "100755", "100664")


class GitError(WorkbenchError):
    """git refused. The message is its own."""


class Repository:
    """The one around a folder. Objects come through a process that runs until `close`, and restarts if needed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self._batches: dict[str, subprocess.Popen[bytes]] = {}
        self._entries: dict[str, dict[str, tuple[str, str]]] = {}
        weakref.finalize(self, _stop, self._batches)

    def __reduce__(self) -> tuple[type["Repository"], tuple[Path]]:
        return Repository, (self.folder,)

    def close(self) -> None:
        _stop(self._batches)

    def run(self, *arguments: str, reads_files: bool = False) -> str:
        """With `reads_files`, the command may read the working tree, which git would put through its filters."""
        keys = self.run("config", "--list", "--name-only", "-z").split("\0") if reads_files else ()
        filters = dict.fromkeys((key for key in keys if key.startswith("filter.")), "")
        with self._start(*arguments, errors=subprocess.PIPE, overrides=_OVERRIDES | filters) as process:
            output, complaint = process.communicate()
        if process.returncode:
            raise GitError(os.fsdecode(complaint).strip().removeprefix("fatal: ").partition("\n")[0])
        return os.fsdecode(output)

    def find_object_id(self, name: str) -> str:
        return self.run("rev-parse", "--verify", "--end-of-options", name).strip()

    def read_size(self, object_id: str) -> int | None:
        """Give the size of an object, or None if this clone lacks it."""
        return self._ask("--batch-check", object_id)[0]

    def read_content(self, object_id: str) -> bytes | None:
        size, answer = self._ask("--batch", object_id)
        return None if size is None else (answer.read(size), answer.read(1))[0]

    def read_blob(self, object_id: str, name: str) -> bytes:
        """Read a file's content. `name` is for errors."""
        enforce("max_file_bytes", self.read_size(object_id) or 0, name)
        if (data := self.read_content(object_id)) is None:
            raise Absent(name, "its content is absent from this clone", "Fetch it, or clone without --filter.")
        return data

    def list_entries(self, tree_id: str) -> dict[str, tuple[str, str]]:
        """List a folder's names, each with its mode and object."""
        if tree_id not in self._entries:
            if (listing := self.read_content(tree_id)) is None:
                raise GitError(f"This clone lacks the folder {tree_id}. Fetch it, or clone without --filter.")
            found = re.findall(rb"(?s)(\d+) ([^\0]+)\0(.{%d})" % (len(tree_id) // 2), listing)
            self._entries[tree_id] = {os.fsdecode(name): (mode.decode(), raw.hex()) for mode, name, raw in found}
        return self._entries[tree_id]

    def _ask(self, mode: str, object_id: str) -> tuple[int | None, IO[bytes]]:
        if mode not in self._batches:
            self._batches[mode] = self._start("cat-file", mode, errors=subprocess.DEVNULL, overrides=_OVERRIDES)
        question, answer = cast(tuple[IO[bytes], IO[bytes]], (self._batches[mode].stdin, self._batches[mode].stdout))
        try:
            question.write(f"{object_id}\n".encode())
            question.flush()
            header = answer.readline().split()
        except BaseException:
            self.close()
            raise
        if not header:
            # Some gits stop at an object that they may not fetch.
            self.close()
        return int(header[2]) if len(header) == 3 else None, answer

    def _start(self, *arguments: str, errors: int, overrides: dict[str, str]) -> subprocess.Popen[bytes]:
        pipe, settings = subprocess.PIPE, os.environ | _SETTINGS
        # These go after the settings in the user's environment, such as safe.directory. Unlike -c, they take any key.
        first = int(settings.get("GIT_CONFIG_COUNT") or 0)
        for number, (key, value) in enumerate(overrides.items(), first):
            settings |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        settings["GIT_CONFIG_COUNT"] = str(first + len(overrides))
        try:
            return subprocess.Popen(
                ["git", "-C", self.folder, *arguments], stdin=pipe, stdout=pipe, stderr=errors, env=settings
            )
        except (OSError, ValueError) as error:
            raise GitError(f"git cannot be run ({error}). Install it, or put it on the PATH.") from None


def _stop(batches: dict[str, subprocess.Popen[bytes]]) -> None:
    while batches:
        with suppress(OSError), batches.popitem()[1] as process:
            process.kill()


@dataclass(frozen=True)
class InGit:
    """A file or folder in git.

    `root` is the id of the revision's top folder or a stage, and `inner` the path from there.
    """

    repository: Repository = field(compare=False)
    root: str
    inner: str
    shown: str = field(compare=False)
    revision: str = field(compare=False)
    path = None

    def __str__(self) -> str:
        return self.shown

    @property
    def name(self) -> str:
        return posixpath.basename(self.inner)

    @property
    def parent(self) -> "InGit":
        return replace(self, inner=posixpath.dirname(self.inner), shown=self.shown.removesuffix(self.name))

    def __truediv__(self, name: str) -> "InGit":
        shown = self.shown + ("" if self.shown.endswith((":", "/")) else "/") + name
        return replace(self, inner=posixpath.join(self.inner, name), shown=shown)

    def read_stamp(self) -> Stamp | None:
        mode, object_id = self._find_entry()
        return Stamp(self.repository.read_size(object_id) or 0, object_id) if mode in FILE_MODES else None

    def list_names(self) -> list[str] | None:
        mode, object_id = self._find_entry()
        return sorted(self.repository.list_entries(object_id)) if mode == _FOLDER else None

    def read(self) -> bytes:
        if (stamp := self.read_stamp()) is None:
            raise ReadError(self.shown, "there is no such file in that revision", "Check REV:path.")
        return self.repository.read_blob(str(stamp.identity), self.shown)

    def _find_entry(self) -> tuple[str, str]:
        if self.root.startswith(":"):
            try:
                return FILE_MODES[0], self.repository.find_object_id(f"{self.root}:{self.inner}")
            except GitError:
                return "", ""
        entry = _FOLDER, self.root
        for name in filter(None, self.inner.split("/")):
            entry = self.repository.list_entries(entry[1]).get(name, ("", "")) if entry[0] == _FOLDER else ("", "")
        return entry


def merge_lines(base: bytes, ours: bytes, theirs: bytes, *, favour: str = "") -> tuple[bytes, bool]:
    """Run git's ordinary merge, and tell whether it is clean. Of binary files ours stays. `favour` may name a side."""
    options = [f"--{favour}"] if favour in ("ours", "theirs") else []
    with tempfile.TemporaryDirectory() as folder:
        for name, data in {"ours": ours, "base": base, "theirs": theirs}.items():
            Path(folder, name).write_bytes(data)
        try:
            Repository(Path(folder)).run("merge-file", *options, "ours", "base", "theirs")
        except GitError:
            return Path(folder, "ours").read_bytes(), False
        return Path(folder, "ours").read_bytes(), True


def open_revision(spec: str, start: Path) -> InGit | None:
    """Open what `REV:path` names, or None if the text has another form.

    The path is relative to the folder `start` or, failing that, to the top of its repository.
    """
    if not (match := _SPEC.fullmatch(spec)) or "\0" in spec:
        return None
    revision, path = match[1], Path(os.path.normpath((start / match[2]).absolute()))
    nearest = next(folder for folder in (path, *path.parents) if os.path.isdir(folder))  # noqa: PTH112 (a long name)
    cause = "that revision has no such path"
    for folder, below in ((nearest, path.relative_to(nearest).as_posix()), (start, None)):
        repository = Repository(folder)
        try:
            root = revision if revision.startswith(":") else repository.find_object_id(f"{revision}:")
            inner = repository.run("rev-parse", "--show-prefix")[:-1] + below if below else match[2]
        except GitError as error:
            cause = str(error)
            continue
        place = InGit(repository, root, posixpath.normpath(f"/{inner}").lstrip("/"), spec, revision)
        if place.read_stamp() or place.list_names() is not None:
            return place
    raise ReadError(spec, f"there is no such file, nor such a revision in git ({cause})", "Check REV:path.")
