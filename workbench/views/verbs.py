"""The work of higher layers that views ask for. The app hands it over."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from workbench.diffs.series import Series
from workbench.documents.document import Document
from workbench.model.diff import Diff
from workbench.model.result import Result
from workbench.workloads.impact import Impact
from workbench.workloads.workload import Workload


@dataclass(frozen=True, kw_only=True)
class Verbs:
    load: Callable[[Path], Document]
    series: Callable[[Sequence[Document], Sequence[str], float], Series]
    series_in: Callable[[Result], Series]
    impact: Callable[[Diff[Document], Workload], Impact]
    has_history: Callable[[Document], bool]
    history: Callable[[Document], Result]
    newest_commit: Callable[[Document], str]
    problem_at: Callable[[Document, int], str | None]
