"""The changes in a repository that there are to review."""

from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from datetime import datetime, timezone
from itertools import islice
from pathlib import Path

import polars as pl

from workbench.actions.folders import has_tuning_name, is_tuning_file
from workbench.actions.revisions import Checkout
from workbench.core.errors import WorkbenchError
from workbench.core.progress import track
from workbench.core.tree import Tree
from workbench.core.units import printable

#: `revisions` is what `review` takes, and `since` starts a range that includes the row's commit.
_SCHEMA = {
    "revisions": pl.String(),
    "since": pl.String(),
    "change": pl.String(),
    "subject": pl.String(),
    "date": pl.Datetime("us", "UTC"),
}
_Offer = tuple[str | None, str | None, str, str, datetime | None]
_MAINS = ("main", "master", "develop", "origin/main", "origin/master", "origin/develop")
_BRANCHES, _COMMITS, SEARCHED = 6, 100, 500


def offers(folder: Path) -> pl.DataFrame:
    """Of what touches tuning files: the uncommitted changes, the newest unmerged branches, and the newest commits."""
    with closing(Checkout(folder)) as checkout:
        found = _Offers(checkout)
        rows = [*found.uncommitted(), *islice(found.branches(), _BRANCHES), *islice(found.commits(), _COMMITS)]
    return pl.DataFrame(rows, _SCHEMA, orient="row").with_columns(id=pl.int_range(pl.len()))


class _Offers:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._known: dict[str, bool] = {}

    def uncommitted(self) -> Iterator[_Offer]:
        span = self._checkout.span(None) if self._checkout.top else None
        if span and self._touches(span.paths, span.before, span.after):
            yield None, None, "uncommitted", "What is not committed yet", None

    def branches(self) -> Iterator[_Offer]:
        git, listing = self._checkout.git, ("for-each-ref", "--sort=-committerdate", "refs/heads", "refs/remotes")
        names = git.run(*listing, "--format=%(refname:lstrip=2)").splitlines()
        # Of several, the newest is the one that work goes into.
        for main in [name for name in names if name in _MAINS][:1]:
            form = "--format=%(refname:lstrip=2) %(committerdate:unix) %(subject)"
            for line in git.run(*listing, form, f"--no-merged={main}", f"--count={3 * _BRANCHES}").split("\n")[:-1]:
                name, time, subject = line.split(" ", 2)
                # A branch with no common ancestor is no change to this one.
                with suppress(WorkbenchError):
                    span = self._checkout.span(revisions := f"{main}...{name}")
                    if self._touches(span.paths, span.before, span.after):
                        yield (
                            revisions,
                            None,
                            printable(revisions),
                            printable(subject),
                            datetime.fromtimestamp(int(time), timezone.utc),
                        )

    def commits(self) -> Iterator[_Offer]:
        try:
            commits = list(self._checkout.log(f"--max-count={SEARCHED}", self._checkout.commit_id("HEAD"), "--"))
        except WorkbenchError:
            return
        for commit in track(commits, "Reading commits", len(commits)):
            sides = (
                self._checkout.tree(side)
                for side in (commit.commit, *commit.parents[:1])
                if self._checkout.git.size(side)
            )
            if self._touches([touch.path for touch in commit.touched], *sides):
                since = next(iter(commit.parents), commit.commit)
                yield (
                    commit.commit,
                    since,
                    commit.commit[:10],
                    printable(commit.subject),
                    datetime.fromtimestamp(commit.time, timezone.utc),
                )

    def _touches(self, paths: Iterable[str], *sides: Tree) -> bool:
        """One version of a file stands for all."""
        for path in filter(has_tuning_name, paths):
            if path not in self._known:
                self._known[path] = any(is_tuning_file(side / path) for side in sides if (side / path).stamp())
            if self._known[path]:
                return True
        return False
