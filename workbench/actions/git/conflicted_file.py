"""A file that git holds in conflict: its three versions, with whatever was since edited in it by hand."""

import re
from contextlib import closing, suppress
from pathlib import Path

from workbench.actions.git.driver import merge_for_git
from workbench.actions.registry import load_source
from workbench.core.errors import ReadError, WorkbenchError
from workbench.core.git import GitError, Repository, merge_lines
from workbench.core.origin import Origin
from workbench.core.source import Source
from workbench.core.tree import OnDisk
from workbench.core.units import make_printable, shorten
from workbench.documents.document import Document
from workbench.merging.documents import merge_documents
from workbench.merging.merge import MergeOptions
from workbench.merging.pending_merge import PendingMerge

_HUNK = re.compile(
    rb"^<{7}[^\n]*\n(.*?)(?:^\|{7}[^\n]*\n.*?)?^={7}\r?\n(.*?)^>{7}[^\n]*(?:\n|\Z)", re.DOTALL | re.MULTILINE
)
_STAGES = {"1": "base", "2": "ours", "3": "theirs"}


def load_conflict(path: Path) -> tuple[Document, PendingMerge[Document]] | None:
    """Give our side and the rest, if git holds this file in conflict and nobody has settled it since."""
    blobs = _list_stages(path)
    if not {"ours", "theirs"} <= blobs.keys():
        return None
    try:
        with closing(Repository(path.parent)) as repository:
            stored = {side: repository.read_blob(blob, str(path)) for side, blob in blobs.items()}
            names = _name_sides(repository)
    except GitError:
        return None
    sources = {side: Source.from_stored(f"{side}:{path.name}", data) for side, data in stored.items()}
    now = Source.read(OnDisk(path))
    if now.data != sources["ours"].data and not now.conflict_line:
        return None
    base = None
    # After a criss-cross the base can have conflict markers of its own. Then every difference is a conflict.
    with suppress(ReadError):
        base = load_source(sources["base"]) if "base" in sources else None
    ours, theirs = (load_source(sources[side]) for side in ("ours", "theirs"))
    if now.conflict_line and (written := _rebuild_marked_file(now, *(sources.get(side) for side in _STAGES.values()))):
        ours, theirs = (_apply_hand_edits(side, n, written, now) for n, side in enumerate((ours, theirs), 1))
    return ours, PendingMerge(base, theirs, Origin(now), *names, for_git=True)


def describe_deletion_conflict(path: Path) -> str:
    """Word a conflict in which one side deleted the file and the other changed it, or give "" for any other file."""
    blobs = _list_stages(path)
    if "base" not in blobs or len(blobs) != 2:
        return ""
    with closing(Repository(path.parent)) as repository:
        names = _name_sides(repository)
    changer, deleter = names if "ours" in blobs else names[::-1]
    return (
        f"git holds this file in conflict. “{deleter}” deleted it, and “{changer}” changed it to what is shown here. "
        "Keep it with git add, or drop it with git rm. If its rows have moved, merge it into their file first."
    )


def _list_stages(path: Path) -> dict[str, str]:
    """Give the blob of each side that git holds for a file in conflict."""
    if path.is_file() and any((folder / ".git").exists() for folder in path.absolute().parents):
        with suppress(GitError), closing(Repository(path.parent)) as repository:
            listed = repository.run("ls-files", "--unmerged", "-z", "--", f":(literal){path.name}").split("\0")[:-1]
            return {_STAGES[stage]: blob for _, blob, stage, *_ in map(str.split, listed)}
    return {}


def _rebuild_marked_file(now: Source, *sides: Source | None) -> bytes | None:
    """Rebuild the marked file as it was before any edit by hand, or give None if it has no such edit."""
    base, ours, theirs = (side.data if side else b"" for side in sides)
    texts = merge_lines(base, ours, theirs)[0], merge_for_git(Path(now.name).name, base, ours, theirs).stored

    def count_differing_lines(text: bytes) -> int:
        return sum(len(_read_lines(text, side) ^ _read_lines(now.data, side)) for side in (1, 2))

    nearest = min(texts, key=count_differing_lines)
    return nearest if count_differing_lines(nearest) else None


def _read_side(text: bytes, side: int) -> bytes:
    """Give the text with each conflict settled for ours (1) or theirs (2)."""
    return _HUNK.sub(lambda hunk: hunk[side], text)


def _read_lines(text: bytes, side: int) -> set[bytes]:
    return set(_read_side(text, side).splitlines())


def _apply_hand_edits(document: Document, side: int, written: bytes, now: Source) -> Document:
    """Apply what was edited outside the conflicts to one side, so that any merge keeps it."""
    try:
        before, after = (load_source(Source(document.name, _read_side(text, side))) for text in (written, now.data))
        edited = merge_documents([document, after], MergeOptions("theirs"), before).document
    except WorkbenchError as error:
        cause = f"it was edited by hand while conflicts remain, and those edits cannot be carried over ({error})"
        remedy = "Settle the rest by hand, or drop the edits with `git checkout --merge`."
        raise ReadError(now.name, cause, remedy, now.conflict_line) from None
    return load_source(Source(document.name, edited.to_bytes()))


def _name_sides(repository: Repository) -> tuple[str, str]:
    """Name each side by its branch and subject. In a rebase, ours is the branch that the commits go on top of."""

    def ask(*arguments: str) -> str:
        with suppress(GitError):
            return repository.run(*arguments).strip()
        return ""

    def name_commit(commit: str, branch_of: str = "") -> str:
        branch = ask("name-rev", "--name-only", "--no-undefined", "--exclude=*HEAD", branch_of or commit)
        subject = ask("log", "-1", "--format=%s", commit, "--")
        return make_printable(shorten(f"{branch or ask('rev-parse', '--short', commit)}: {subject}", 100))

    def read_state(name: str) -> str:
        files = (
            repository.folder / ask("rev-parse", "--git-path", f"rebase-{kind}/{name}") for kind in ("merge", "apply")
        )
        return next((file.read_text("utf-8", "replace").strip() for file in files if file.is_file()), "")

    onto, heads = read_state("onto"), ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD")
    head = next(
        (name for name in ("REBASE_HEAD",) * bool(onto) + heads if ask("rev-parse", "-q", "--verify", name)), ""
    )
    theirs = f"{'the revert of ' * (head == 'REVERT_HEAD')}{name_commit(head)}" if head else "what git is bringing in"
    return name_commit("HEAD", onto or ask("branch", "--show-current")), theirs
