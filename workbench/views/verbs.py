"""The work of higher layers that views ask for. The app hands it over."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from workbench.core.diff import Diff, DiffOptions
from workbench.core.document import Document
from workbench.core.merge import Merge, MergeOptions
from workbench.core.pending import Pending
from workbench.core.tabular import Tabular
from workbench.core.workload import Workload
from workbench.plots.chart import Chart
from workbench.plots.theme import Palette
from workbench.stats.impact import Impact
from workbench.stats.series.result import Series


@dataclass(frozen=True, kw_only=True)
class Verbs:
    load: Callable[[Path], Document]
    series: Callable[[Sequence[Document], Sequence[str], float], Series]
    series_in: Callable[[Tabular], Series]
    diff: Callable[[Document, Document, DiffOptions], Diff[Document]]
    looks_up: Callable[[Document], bool]
    impact: Callable[[Diff[Document], Workload], Impact]
    merge: Callable[[Sequence[Document], MergeOptions], Merge[Document]]
    merge_pending: Callable[[Document, Pending, MergeOptions], Merge[Document]]
    policies: Callable[[Document], tuple[str, ...]]
    has_history: Callable[[Document], bool]
    history: Callable[[Document], Tabular]
    newest_commit: Callable[[Document], str]
    problem_at: Callable[[Document, int], str | None]
    charts: Callable[[Document | Diff[Document] | Series, Palette], Sequence[Chart]]
