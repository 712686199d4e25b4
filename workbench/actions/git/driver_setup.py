"""Registering the drivers, in one repository and in no file that it tracks."""

import posixpath
import re
import shlex
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path

from workbench.actions.folders.folder import has_tuning_name
from workbench.actions.git.revisions import Checkout
from workbench.actions.registry import detect_format
from workbench.core import atomic
from workbench.core.errors import WorkbenchError
from workbench.core.git import GitError
from workbench.core.progress import track
from workbench.core.source import Source
from workbench.core.tree import OnDisk

# With -m, Python would import from the repository that git runs it in, and 3.10 has no -P to stop that.
_START = "import sys; sys.path[:] = filter(None, sys.path); import workbench.__main__"
_PROGRAM = shlex.join([sys.executable, "-c", _START])
_SETTINGS = {
    "merge.workbench.name": "Autotune Workbench: tuning files by meaning",
    "merge.workbench.driver": f"{_PROGRAM.replace('%', '%%')} git-merge -- %O %A %B %P",
    "diff.workbench.textconv": f"{_PROGRAM} git-text --",
}
_ATTRIBUTES = " merge=workbench diff=workbench"


def set_up(folder: str, patterns: Sequence[str], *, undo: bool = False) -> list[str]:
    """Set up the merge driver, and list what was changed. Without patterns they are found, and `undo` removes them."""
    with closing(Checkout(folder)) as checkout:
        if checkout.top is None:
            raise WorkbenchError(f"{checkout.git.folder} has no working tree, so git merges nothing there.")
        file = checkout.top / checkout.git.run("rev-parse", "--git-path", "info/attributes")[:-1]
        old = file.read_text("utf-8", "surrogateescape").splitlines() if file.is_file() else []
        lines = [
            _quote_pattern(pattern) + _ATTRIBUTES
            for pattern in [_from_top(checkout, p) for p in patterns] or ([] if undo else _find_patterns(checkout))
        ]
        if undo:
            new = [line for line in old if not (line in lines if lines else line.endswith(_ATTRIBUTES))]
        elif not (lines or any(line.endswith(_ATTRIBUTES) for line in old)):
            raise WorkbenchError(f"{checkout.top} has no tuning file. Give patterns, such as 'Logic/**/*.yaml'.")
        else:
            new = [*old, *(line for line in dict.fromkeys(lines) if line not in old)]
        changes = list(_configure(checkout, wanted=any(line.endswith(_ATTRIBUTES) for line in new)))
    if new != old:
        _write(file, new)
    changes += [f"Added to {file}: {line}" for line in new if line not in old]
    return changes + [f"Removed from {file}: {line}" for line in old if line not in new]


def _configure(checkout: Checkout, *, wanted: bool) -> Iterator[str]:
    listed = checkout.git.run("config", "--local", "--list", "-z").split("\0")
    present = {key: value for key, _, value in (item.partition("\n") for item in listed) if key in _SETTINGS}
    try:
        for key, value in _SETTINGS.items():
            if wanted and present.get(key) != value:
                checkout.git.run("config", "--local", "--replace-all", key, value)
                yield f"Set {key} to {value}"
            elif not wanted and key in present:
                checkout.git.run("config", "--local", "--unset-all", key)
                yield f"Unset {key}"
    except GitError as error:
        raise WorkbenchError(f"The repository's settings cannot be changed: {error}") from None


def _write(file: Path, lines: list[str]) -> None:
    with suppress(OSError):  # The write then says what is wrong.
        file.parent.mkdir(exist_ok=True)
    atomic.write_file(file, "".join(f"{line}\n" for line in lines).encode("utf-8", "surrogateescape"))
    if not lines:
        file.unlink()


def _find_patterns(checkout: Checkout) -> list[str]:
    """Find a pattern for each folder and suffix that has a tuning file, so that files to come are covered too."""
    paths = checkout.git.run("ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")[:-1]
    patterns: dict[str, None] = {}
    for path in track(filter(has_tuning_name, paths), "Looking at files", len(paths)):
        folder, name = posixpath.split(re.sub(r"([*?\[\\])", r"\\\1", path))
        pattern = posixpath.join("/", folder, f"*{suffix}" if (suffix := Path(name).suffix) else name)
        if pattern not in patterns:
            with suppress(WorkbenchError):
                found = detect_format(Source.read(OnDisk(checkout.git.folder / path)))
                patterns |= {} if found.read_only else {pattern: None}
    return list(patterns)


def _from_top(checkout: Checkout, pattern: str) -> str:
    """As in a .gitattributes file in the current folder."""
    if not pattern or pattern.startswith(("!", "[attr]")):
        raise WorkbenchError(f"{pattern!r} is no pattern of files.")
    pattern = f"/{pattern[2:]}" if pattern.startswith("./") else pattern
    return f"/{checkout.prefix}{'' if '/' in pattern else '**/'}{pattern.lstrip('/')}" if checkout.prefix else pattern


def _quote_pattern(pattern: str) -> str:
    escaped = re.sub(r'[\\"\x00-\x1f]', lambda found: f"\\{ord(found[0]):03o}", pattern)
    return f'"{escaped}"' if re.search(r'[\s"#]', pattern) else pattern
