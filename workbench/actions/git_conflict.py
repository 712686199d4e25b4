"""A file that git holds in conflict: its three versions, with whatever was since edited in it by hand."""

import re
from contextlib import closing, suppress
from pathlib import Path

from workbench.actions.git import GitError, Repository, merge_lines
from workbench.actions.git_driver import drive
from workbench.actions.loading import load_source
from workbench.actions.merging import merge_documents
from workbench.core.document import Document
from workbench.core.errors import ReadError, WorkbenchError
from workbench.core.merge import MergeOptions
from workbench.core.origin import Origin
from workbench.core.pending import Pending
from workbench.core.source import Source
from workbench.core.tree import OnDisk
from workbench.core.units import printable, shorten

_HUNK = re.compile(
    rb"^<{7}[^\n]*\n(.*?)(?:^\|{7}[^\n]*\n.*?)?^={7}\r?\n(.*?)^>{7}[^\n]*(?:\n|\Z)", re.DOTALL | re.MULTILINE
)
_STAGES = {"1": "base", "2": "ours", "3": "theirs"}


def in_conflict(path: Path) -> tuple[Document, Pending] | None:
    """Our side and the rest, if git holds this file in conflict and nobody has settled it since."""
    if not (path.is_file() and any((folder / ".git").exists() for folder in path.absolute().parents)):
        return None
    try:
        with closing(Repository(path.parent)) as repository:
            listed = repository.run("ls-files", "--unmerged", "-z", "--", f":(literal){path.name}").split("\0")[:-1]
            blobs = {_STAGES[stage]: blob for _, blob, stage, *_ in map(str.split, listed)}
            if not {"ours", "theirs"} <= blobs.keys():
                return None
            stored = {side: repository.blob(blob, str(path)) for side, blob in blobs.items()}
            names = _side_names(repository)
    except GitError:
        return None
    sources = {side: Source.of(f"{side}:{path.name}", data) for side, data in stored.items()}
    now = Source.read(OnDisk(path))
    if now.data != sources["ours"].data and not now.conflict_line:
        return None
    base = None
    # After a criss-cross the base can have conflict markers of its own. Then every difference is a conflict.
    with suppress(ReadError):
        base = load_source(sources["base"]) if "base" in sources else None
    ours, theirs = (load_source(sources[side]) for side in ("ours", "theirs"))
    if now.conflict_line and (written := _as_git_wrote(now, *(sources.get(side) for side in _STAGES.values()))):
        ours, theirs = (_with_hand_edits(side, n, written, now) for n, side in enumerate((ours, theirs), 1))
    return ours, Pending(base, theirs, Origin(now), *names, for_git=True)


def _as_git_wrote(now: Source, *sides: Source | None) -> bytes | None:
    """The marked file before any edit by hand, with or without our driver. None if it has no such edit."""
    base, ours, theirs = (side.data if side else b"" for side in sides)
    texts = merge_lines(base, ours, theirs)[0], drive(Path(now.name).name, base, ours, theirs).stored

    def distance(text: bytes) -> int:
        return sum(len(_lines_of(text, side) ^ _lines_of(now.data, side)) for side in (1, 2))

    nearest = min(texts, key=distance)
    return nearest if distance(nearest) else None


def _read_side(text: bytes, side: int) -> bytes:
    """The text with each conflict settled for ours (1) or theirs (2)."""
    return _HUNK.sub(lambda hunk: hunk[side], text)


def _lines_of(text: bytes, side: int) -> set[bytes]:
    return set(_read_side(text, side).splitlines())


def _with_hand_edits(document: Document, side: int, written: bytes, now: Source) -> Document:
    """What was edited outside the conflicts goes to both sides, and so into any merge of them."""
    try:
        before, after = (load_source(Source(document.name, _read_side(text, side))) for text in (written, now.data))
        edited = merge_documents([document, after], MergeOptions("theirs"), before).document
    except WorkbenchError as error:
        cause = f"it was edited by hand while conflicts remain, and those edits cannot be carried over ({error})"
        remedy = "Settle the rest by hand, or drop the edits with `git checkout --merge`."
        raise ReadError(now.name, cause, remedy, now.conflict_line) from None
    return load_source(Source(document.name, edited.to_bytes()))


def _side_names(repository: Repository) -> tuple[str, str]:
    """Each by its branch and subject. In a rebase, ours is the branch that the user's commits go on top of."""

    def ask(*arguments: str) -> str:
        with suppress(GitError):
            return repository.run(*arguments).strip()
        return ""

    def named(commit: str, branch_of: str = "") -> str:
        branch = ask("name-rev", "--name-only", "--no-undefined", "--exclude=*HEAD", branch_of or commit)
        subject = ask("log", "-1", "--format=%s", commit, "--")
        return printable(shorten(f"{branch or ask('rev-parse', '--short', commit)}: {subject}", 100))

    def state(name: str) -> str:
        files = (
            repository.folder / ask("rev-parse", "--git-path", f"rebase-{kind}/{name}") for kind in ("merge", "apply")
        )
        return next((file.read_text("utf-8", "replace").strip() for file in files if file.is_file()), "")

    onto, heads = state("onto"), ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD")
    head = next(
        (name for name in ("REBASE_HEAD",) * bool(onto) + heads if ask("rev-parse", "-q", "--verify", name)), ""
    )
    theirs = f"{'the revert of ' * (head == 'REVERT_HEAD')}{named(head)}" if head else "what git is bringing in"
    return named("HEAD", onto or ask("branch", "--show-current")), theirs
