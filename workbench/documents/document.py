"""The one class that a format writes."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import polars as pl
from typing_extensions import Self

from workbench.core.errors import WorkbenchError
from workbench.model.diff import Diff, DiffOptions
from workbench.model.result import filter_tables
from workbench.model.searching import Searchable
from workbench.model.stored_file import refuse_mixed_kinds

if TYPE_CHECKING:
    from workbench.merging.merge import Merge, Side
    from workbench.plots.chart import Chart
    from workbench.plots.theme import Palette
    from workbench.workloads.coverage import Coverage, Problems

D = TypeVar("D", bound="Document")


class Document(Searchable):
    """A loaded file, as an immutable value. An edit returns a new document, so undo is keeping the old one.

    A format subclasses this. Its bases in `workbench.model` take one job each, and say what a format may override:
    `StoredFile` reads, checks and saves; `Entries` lists; `Timed` counts work; `Comparable` pairs; `Patchable` edits;
    `Searchable` looks up. Merging, workloads and statistics are imported where they are used, since a commit hook
    must start fast.
    """

    #: Whether the file's name is the key that the library asks for, so that another name makes it another file.
    is_found_by_name: ClassVar[bool] = False

    @classmethod
    def still_reads(cls, old_path: str, new_path: str) -> bool:
        """Tell whether the library takes a file at the new path for what it took one at the old path for."""
        return True

    @property
    def capabilities(self) -> frozenset[Hashable]:
        """What the file offers beyond its `scopes`. An entry moves only to a file that offers as much."""
        return frozenset()

    @property
    def is_placeholder(self) -> bool:
        """Whether the file only holds a place, so that any of its siblings can succeed it."""
        return False

    def attach_sidecar(self, read_timings: Callable[[], "Document | str"]) -> Self:
        """Take in the timings that lie beside the file. `read_timings` gives them, or why they cannot be read."""
        return self

    def list_charts(self, palette: "Palette", ids: pl.Series | None = None) -> Sequence["Chart"]:
        """List the charts of all entries, or of those with these ids: the format's own and the shared ones."""
        from workbench.analysis.charts import SharedCharts

        if self.entries_name is None:
            return self.list_own_charts(palette)
        own = (self if ids is None else self._narrow(ids)).list_own_charts(palette)
        shared = SharedCharts(self, palette, ids).list_charts()
        return [*(c for c in own if c.place != "card"), *shared, *(c for c in own if c.place == "card")]

    def list_own_charts(self, palette: "Palette") -> Sequence["Chart"]:
        """List the charts that only this format has."""
        return ()

    def _narrow(self, ids: pl.Series) -> Self:
        # Some formats draw from what they parsed, and not from their tables.
        if (filtered := self.filter_entries(ids)) is not self:
            return filtered
        rows = self.table("entries").filter(pl.col("id").is_in(ids.implode()))
        return filter_tables(self, rows, self.entries_name)

    def compare(self, after: Self, options: DiffOptions) -> Diff[Self]:
        """Compare this document with a later one of its kind."""
        refuse_mixed_kinds([self, *options.before_repeats, after, *options.after_repeats], "compared")
        return self._build_diff(after, options)

    def _build_diff(self, after: Self, options: DiffOptions) -> Diff[Self]:
        from workbench.diffs.entry_diff import EntryDiff

        if self.entries_name is None:
            raise WorkbenchError(f"{self.name} is a {self.title}. Compare two of them by their paths.")
        return EntryDiff(self, after, options)

    def coverage(self, problems: "Problems", **shared: Any) -> "Coverage":
        """Say what each of many problems gets, and which are not tuned.

        Args:
            problems: A workload; a log, a CSV or a list, as a path or as text; a frame; a list; or a mapping from
                problems to their calls.
            **shared: What holds for every problem. `arch` and `cu_count` name the GPU. A list of GEMMs also takes
                the keywords that it leaves out.

        Examples:
            >>> db = wb.load("sample_configs/miopen/gfx90a68_after.fdb.txt")
            >>> coverage = db.coverage("sample_configs/workloads/training.log")
            >>> sorted(set(coverage.table()["outcome"]))
            ['exact', 'miss']
        """
        from workbench.workloads.reading import measure_coverage

        return measure_coverage(self, problems, shared)

    def rebase(self, *, policy: str = "refuse", choices: "Mapping[str, Side] | None" = None) -> "Merge[Self]":
        """Merge these edits, as ours, with what the file holds now. The merge's document can be saved over it.

        Args:
            policy: What settles a conflict, as for `wb.merge`.
            choices: "ours" or "theirs" for single conflicts, by problem.

        Examples:
            >>> edited = wb.load("sample_configs/hipdnn/wildcards.json").set_engine(0, "MIOPEN_ENGINE")
            >>> edited.rebase().conflicts
            []
        """
        from workbench.merging.merge import MergeOptions
        from workbench.merging.rebase import merge_pending, read_disk_version

        return merge_pending(self, read_disk_version(self), MergeOptions(policy, dict(choices or {})))
