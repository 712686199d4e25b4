"""A diff, of files or of trees, as what it does to a workload."""

from collections.abc import Iterator

import polars as pl

from workbench.actions.folder_diff import FolderDiff
from workbench.actions.folders import Folder
from workbench.actions.outcomes import Outcome
from workbench.actions.registry import FORMATS, compare, gathered, lookup_of
from workbench.core.diff import Diff
from workbench.core.document import Document
from workbench.core.errors import WorkbenchError
from workbench.core.gate import Topic
from workbench.core.lookup import Lookup
from workbench.core.named import Named
from workbench.core.tree import Tree, files_below
from workbench.core.workload import Workload
from workbench.formats import HasSiblings, Joins
from workbench.stats.choice_diff import ChoiceDiff
from workbench.stats.impact import JUDGED, Consulted, Impact


class TreeImpact(Impact):
    """Where several files answer a problem, its row is the worst."""

    whole: FolderDiff

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("problems", *self.whole.table_names)

    def file(self, path: str) -> Diff[Document]:
        return self.whole.file(path)

    def objections(self) -> Iterator[tuple[Topic, str]]:
        """No log asks anything of a report or of timings, so they are judged as they would be without one."""
        yield from super().objections()
        for file, outcome in self.whole.outcomes.items():
            if outcome.kind and not FORMATS[outcome.kind].notation:
                own = (reason for reason in outcome.all_objections if reason[0] not in ("unreadable", "errors"))
                yield from ((topic, f"{file}: {text}") for topic, text in own)

    def brief_columns(self, name: str | None = None) -> tuple[str, ...]:
        return self.whole.brief_columns(name) if name in self.whole.table_names else super().brief_columns()

    def notable(self, name: str) -> pl.DataFrame:
        if name in self.whole.table_names:
            return self.whole.notable(name)
        return self.changes().with_columns(pl.col("file").str.strip_prefix(self.whole.common_folder))

    def _build_table(self, name: str) -> pl.DataFrame:
        return self.whole.table(name) if name in self.whole.table_names else super()._build_table(name)


def impact(diff: Diff[Named], workload: Workload) -> Impact:
    if not workload.asked:
        raise WorkbenchError(" ".join(workload.summary().warnings))
    if isinstance(diff, FolderDiff):
        return TreeImpact(diff, workload, list(_in_trees(diff, workload)))
    assert isinstance(diff.before, Document) and isinstance(diff.after, Document)
    if lookup_of(diff.after) is None:
        raise WorkbenchError(f"A {diff.after.title} answers no problem, so it takes no workload.")
    return Impact(diff, workload, [_consulted(None, diff.before, diff.after, workload, diff)])


def _consulted(
    file: str | None, before: Document | None, after: Document | None, workload: Workload, diff: Diff[Named] | None
) -> Consulted:
    old, new = (lookup_of(side) if side else None for side in (before, after))
    if diff is None or old is None:
        return Consulted(file, old, new, JUDGED.to_frame())
    # Where the look-up knows the GPU, one that is no longer served shows as lost problems.
    by_gpu = old.gpus([one for one in old.takes(workload.asked) if one])
    unserved = "" if by_gpu else " ".join(text for topic, text in diff.objections() if topic == "scope")
    drifts_up = isinstance(diff, ChoiceDiff) and diff.overall is not None and diff.overall.fails_gate
    return Consulted(file, old, new, _judged(diff.table()), unserved, drifts_up)


def _judged(rows: pl.DataFrame) -> pl.DataFrame:
    if not {"verdict", "as_recorded"} & set(rows.columns):
        return JUDGED.to_frame()
    rows = rows.rename({"problem": "entry", "as_recorded": "verdict"}, strict=False)
    return rows.match_to_schema(JUDGED, missing_columns="insert", extra_columns="ignore")


def _in_trees(diff: FolderDiff, workload: Workload) -> Iterator[Consulted]:
    """Each changed file with those that its library consults beside it. Unreadable ones fail the gate anyway."""
    by_kind: dict[str, list[Outcome]] = {}
    joined: set[object] = set()
    for file, outcome in diff.outcomes.items():
        if not outcome.kind or outcome.is_unreadable:
            continue
        format_, names = FORMATS[outcome.kind], outcome.pair[:2]
        sides: list[Document | None] = []
        if isinstance(format_, Joins):
            if (group := frozenset(format_.siblings(diff.after.root / names[1]))) and group in joined:
                continue
            joined.add(group)
            sides = [
                format_.joined(side.root / name) for side, name in zip((diff.before, diff.after), names, strict=True)
            ]
        elif isinstance(format_, HasSiblings):
            by_kind.setdefault(outcome.kind, []).append(outcome)
            continue
        before, after = sides if any(sides) else diff.sides(file)
        if format_.notation:
            yield _consulted(
                file, before, after, workload, compare(before, after, diff.options) if before and after else None
            )
    for kind, outcomes in by_kind.items():
        format_ = FORMATS[kind]
        assert isinstance(format_, HasSiblings)
        changed = {name for outcome in outcomes for name in outcome.pair[:2]}
        old, new = (
            _together(side, _near(side, changed, format_, diff.is_partial)) for side in (diff.before, diff.after)
        )
        yield Consulted("", old, new, _judged(diff.table("rows")), touched=list(changed))


def _near(side: Folder, names: set[str], format_: HasSiblings, is_partial: bool) -> dict[str, Tree]:
    """A review reads only these files and their siblings."""
    if not is_partial:
        return dict(files_below(side.root))
    places = {side.root / name for name in names}
    places |= {sibling for place in places for sibling in format_.siblings(place)}
    return {path: place for place in places if place.stamp() and (path := side.path_of(place))}


def _together(side: Folder, files: dict[str, Tree]) -> Lookup | None:
    document = gathered(side.root, files)
    return lookup_of(document) if document else None
