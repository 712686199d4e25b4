"""The changes in a repository that there are to review."""

from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from datetime import datetime, timezone
from itertools import islice
from pathlib import Path

import polars as pl

from workbench.actions.folders.folder import has_tuning_name, is_tuning_file
from workbench.actions.git.revisions import Checkout
from workbench.core.errors import WorkbenchError
from workbench.core.progress import track
from workbench.core.tree import Tree
from workbench.core.units import make_printable

#: `revisions` is what `review` takes.
_SCHEMA = {
    "revisions": pl.String(),
    "is_commit": pl.Boolean(),
    "change": pl.String(),
    "subject": pl.String(),
    "date": pl.Datetime("us", "UTC"),
}
_Offer = tuple[str | None, bool, str, str, datetime | None]
_MAINS = ("main", "master", "develop", "origin/main", "origin/master", "origin/develop")
_BRANCHES, _COMMITS, SEARCHED = 6, 100, 500


def list_revisions(folder: Path) -> pl.DataFrame:
    """List the uncommitted changes, the newest unmerged branches and the newest commits that touch tuning files."""
    with closing(Checkout(folder)) as checkout:
        found = _RevisionLister(checkout)
        rows = [
            *found.list_uncommitted(),
            *islice(found.list_branches(), _BRANCHES),
            *islice(found.list_commits(), _COMMITS),
        ]
    return pl.DataFrame(rows, _SCHEMA, orient="row").with_columns(id=pl.int_range(pl.len()))


class _RevisionLister:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._known: dict[str, bool] = {}

    def list_uncommitted(self) -> Iterator[_Offer]:
        span = self._checkout.resolve_span(None) if self._checkout.top else None
        if span and self._has_tuning_file(span.paths, span.before, span.after):
            yield None, False, "uncommitted", "What is not committed yet", None

    def list_branches(self) -> Iterator[_Offer]:
        git, listing = self._checkout.git, ("for-each-ref", "--sort=-committerdate", "refs/heads", "refs/remotes")
        names = git.run(*listing, "--format=%(refname:lstrip=2)").splitlines()
        # Where there are several, work goes into the newest.
        for main in [name for name in names if name in _MAINS][:1]:
            form = "--format=%(refname:lstrip=2) %(committerdate:unix) %(subject)"
            for line in git.run(*listing, form, f"--no-merged={main}", f"--count={3 * _BRANCHES}").split("\n")[:-1]:
                name, time, subject = line.split(" ", 2)
                # A branch with no common ancestor is no change to this one.
                with suppress(WorkbenchError):
                    span = self._checkout.resolve_span(revisions := f"{main}...{name}")
                    if self._has_tuning_file(span.paths, span.before, span.after):
                        yield (
                            revisions,
                            False,
                            make_printable(revisions),
                            make_printable(subject),
                            datetime.fromtimestamp(int(time), timezone.utc),
                        )

    def list_commits(self) -> Iterator[_Offer]:
        try:
            commits = list(
                self._checkout.list_commits(f"--max-count={SEARCHED}", self._checkout.commit_id("HEAD"), "--")
            )
        except WorkbenchError:
            return
        for commit in track(commits, "Reading commits", len(commits)):
            sides = (
                self._checkout.open_tree(side)
                for side in (commit.commit, *commit.parents[:1])
                if self._checkout.git.read_size(side)
            )
            if self._has_tuning_file([touch.path for touch in commit.touched], *sides):
                yield (
                    commit.commit,
                    True,
                    commit.commit[:10],
                    make_printable(commit.subject),
                    datetime.fromtimestamp(commit.time, timezone.utc),
                )

    def _has_tuning_file(self, paths: Iterable[str], *sides: Tree) -> bool:
        """Tell whether any of these paths is a tuning file. One version of a file stands for all."""
        for path in filter(has_tuning_name, paths):
            if path not in self._known:
                self._known[path] = any(is_tuning_file(side / path) for side in sides if (side / path).read_stamp())
            if self._known[path]:
                return True
        return False
