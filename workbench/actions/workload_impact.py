"""A diff, of files or of trees, as what it does to a workload."""

from collections.abc import Iterator

import polars as pl

from workbench.actions.folders.file_changes import FileChange
from workbench.actions.folders.folder import Folder
from workbench.actions.folders.folder_diff import FolderDiff
from workbench.actions.registry import find_class, find_folder_class
from workbench.core.errors import WorkbenchError
from workbench.core.findings import Finding, reject
from workbench.core.tree import Tree, list_files
from workbench.documents.document import Document
from workbench.documents.folder_document import FolderDocument
from workbench.model.diff import Diff
from workbench.model.gate import LOST_SCOPE, NEW_ERRORS, UNREADABLE
from workbench.model.named import Named
from workbench.workloads.impact import JUDGED, ConsultedFile, Impact
from workbench.workloads.workload import Workload


class TreeImpact(Impact):
    """Where several files answer a problem, its row is the worst."""

    whole: FolderDiff

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("problems", *self.whole.table_names)

    def file(self, path: str) -> Diff[Document]:
        return self.whole.file(path)

    def gate_failures(self) -> Iterator[Finding]:
        """Judge the workload.

        No log asks anything of a report or of timings, so they are judged as they would be without one.
        """
        yield from super().gate_failures()
        for file, outcome in self.whole.outcomes.items():
            if outcome.kind and not find_class(outcome.kind).can_look_up:
                own = (found for found in outcome.gate_failures if found.code not in (UNREADABLE, NEW_ERRORS))
                yield from (reject(found.code, f"{file}: {found.message}") for found in own)

    def _pick_brief_columns(self, name: str) -> tuple[str, ...]:
        return self.whole.brief_columns(name) if name in self.whole.table_names else super()._pick_brief_columns(name)

    def list_notable(self, name: str) -> pl.DataFrame:
        if name in self.whole.table_names:
            return self.whole.list_notable(name)
        return self.changes().with_columns(pl.col("file").str.strip_prefix(self.whole.common_folder))

    def _build_table(self, name: str) -> pl.DataFrame:
        return self.whole.table(name) if name in self.whole.table_names else super()._build_table(name)


def measure_impact(diff: Diff[Named], workload: Workload) -> Impact:
    if not workload.queries:
        raise WorkbenchError(" ".join(workload.summary().warnings))
    if isinstance(diff, FolderDiff):
        return TreeImpact(diff, workload, list(_consult_trees(diff, workload)))
    assert isinstance(diff.before, Document) and isinstance(diff.after, Document)
    if not diff.after.can_look_up:
        raise WorkbenchError(f"A {diff.after.title} answers no problem, so it takes no workload.")
    return Impact(diff, workload, [_build_consulted(None, diff.before, diff.after, workload, diff)])


def _build_consulted(
    file: str | None, before: Document | None, after: Document | None, workload: Workload, diff: Diff[Named] | None
) -> ConsultedFile:
    if diff is None or before is None:
        return ConsultedFile(file, before, after, JUDGED.to_frame())
    # Where the look-up knows the GPU, one that is no longer served shows as lost problems.
    by_gpu = before.list_gpus([one for one in before.accept_queries(workload.queries) if one])
    lost_scopes = (
        "" if by_gpu else " ".join(found.message for found in diff.gate_failures() if found.code == LOST_SCOPE)
    )
    drifts_up = diff.overall is not None and diff.overall.fails_gate
    return ConsultedFile(file, before, after, _select_verdicts(diff.table()), lost_scopes, drifts_up)


def _select_verdicts(rows: pl.DataFrame) -> pl.DataFrame:
    if not {"verdict", "as_recorded"} & set(rows.columns):
        return JUDGED.to_frame()
    rows = rows.rename({"problem": "entry", "as_recorded": "verdict"}, strict=False)
    return rows.match_to_schema(JUDGED, missing_columns="insert", extra_columns="ignore")


def _consult_trees(diff: FolderDiff, workload: Workload) -> Iterator[ConsultedFile]:
    """Give each changed file with those that its library consults beside it. Unreadable ones fail the gate anyway."""
    gathered: dict[type[FolderDocument], list[FileChange]] = {}
    joined: set[object] = set()
    for file, outcome in diff.outcomes.items():
        if not outcome.kind or outcome.is_unreadable:
            continue
        folder_class, names = find_folder_class(outcome.kind), outcome.pair[:2]
        sides: list[Document | None] = []
        if folder_class and folder_class.files_are == "joined":
            if (group := frozenset(folder_class.list_siblings(diff.after.root / names[1]))) and group in joined:
                continue
            joined.add(group)
            sides = [
                folder_class.read_joined(side.root / name)
                for side, name in zip((diff.before, diff.after), names, strict=True)
            ]
        elif folder_class and folder_class.files_are == "gathered":
            gathered.setdefault(folder_class, []).append(outcome)
            continue
        before, after = sides if any(sides) else diff.load_sides(file)
        if find_class(outcome.kind).can_look_up:
            yield _build_consulted(
                file, before, after, workload, before.compare(after, diff.options) if before and after else None
            )
    for folder_class, outcomes in gathered.items():
        changed = {name for outcome in outcomes for name in outcome.pair[:2]}
        old, new = (
            folder_class.read_files(side.root, _find_nearby_files(side, changed, folder_class, diff.is_partial))
            for side in (diff.before, diff.after)
        )
        yield ConsultedFile("", old, new, _select_verdicts(diff.table("rows")), touched=list(changed))


def _find_nearby_files(
    side: Folder, names: set[str], folder_class: type[FolderDocument], is_partial: bool
) -> dict[str, Tree]:
    """Find these files and their siblings, which are all that a review reads."""
    if not is_partial:
        return dict(list_files(side.root))
    places = {side.root / name for name in names}
    places |= {sibling for place in places for sibling in folder_class.list_siblings(place)}
    return {path: place for place in places if place.read_stamp() and (path := side.find_path(place))}
