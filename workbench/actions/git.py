"""Reading `REV:path` from git."""

import re
import subprocess
from pathlib import Path

from workbench.core.errors import ReadError
from workbench.core.limits import enforce
from workbench.core.source import Source

# A revision, or a stage of the index (`:2`). One letter before a backslash is a Windows drive.
_SPEC = re.compile(r"(?![A-Za-z]:\\)(:[0-3]|[^:\s-][^:]*):(.+)", re.DOTALL)


def read_revision(spec: str, start: Path) -> Source | None:
    """The file that `REV:path` names, or None if the text has another form.

    The path is relative to the folder `start` or, failing that, to the top of its repository.
    """
    if not (match := _SPEC.fullmatch(spec)) or "\0" in spec:
        return None
    revision, path = match[1], start / match[2]
    folder = next(parent for parent in path.absolute().parents if parent.is_dir())
    beside = (folder, f"{revision}:./{path.absolute().relative_to(folder).as_posix()}")
    for where, name in (beside, (start, spec)):
        size = _git(spec, where, "-s", name)
        if size.returncode == 0:
            enforce("max_file_bytes", int(size.stdout), spec)
            if (blob := _git(spec, where, "blob", name)).returncode == 0:
                return Source.of(spec, blob.stdout)
    cause = size.stderr.decode(errors="replace").strip().removeprefix("fatal: ") or "it is not a file"
    raise ReadError(spec, f"there is no such file, nor such a revision in git ({cause})", "Check REV:path.")


def _git(spec: str, folder: Path, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(["git", "cat-file", *arguments], cwd=folder, capture_output=True, check=False)
    except OSError:
        raise ReadError(spec, "there is no such file, and git cannot be run", "Install git.") from None
