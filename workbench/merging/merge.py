"""What is asked of a merge, and its result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Generic, Literal, TypeVar

import polars as pl

from workbench.core.errors import WorkbenchError
from workbench.core.findings import warn
from workbench.core.summary import Summary, build_count_figure
from workbench.core.units import DEFAULT_THRESHOLD, count, make_printable
from workbench.diffs.paired_times import UNMEASURED
from workbench.model.result import Result
from workbench.model.stored_file import StoredFile

if TYPE_CHECKING:
    from workbench.plots.chart import Chart
    from workbench.plots.theme import Palette

Side = Literal["ours", "theirs"]
D_co = TypeVar("D_co", bound=StoredFile, covariant=True)


@dataclass(frozen=True, slots=True)
class Conflict:
    """The sides disagree on `problem`. `chosen` is None while it is unsettled. `file` is the one that is `theirs`."""

    problem: str
    ours: str
    theirs: str
    chosen: Side | None
    reason: str
    base: str = ""
    file: str = ""
    difference: str = ""


@dataclass(frozen=True, slots=True)
class MergeOptions:
    """How to merge. `choices` settles conflicts one by one, by problem, ahead of the policy."""

    policy: str = "refuse"
    choices: Mapping[str, Side] = field(default_factory=dict)
    threshold: float = DEFAULT_THRESHOLD

    def __post_init__(self) -> None:
        if not set(self.choices.values()) <= {"ours", "theirs"}:
            raise WorkbenchError("Each of the choices must be 'ours' or 'theirs'.")


class Merge(Result, Generic[D_co]):
    """The result of a merge.

    `conflicts` lists every disagreement, settled or not, and `notes` tell what else to know.
    """

    def __init__(
        self, draft: D_co, conflicts: list[Conflict], notes: tuple[str, ...], tables: Mapping[str, pl.DataFrame]
    ) -> None:
        # The draft keeps our side of each unsettled conflict.
        self.draft, self.conflicts, self.notes = draft, conflicts, notes
        self._further = tables

    @property
    def unsettled(self) -> list[Conflict]:
        return [conflict for conflict in self.conflicts if conflict.chosen is None]

    @property
    def document(self) -> D_co:
        """The merged document, an edit of ours. There is none while a conflict is unsettled."""
        if unsettled := self.unsettled:
            raise WorkbenchError(
                f"The merge is refused: {count(len(unsettled), 'conflict')}, first {unsettled[0].problem}. "
                "Choose another policy, or settle each with choices={problem: 'ours' or 'theirs'}."
            )
        return self.draft

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("conflicts", *self._further)

    def list_charts(self, palette: "Palette") -> Sequence["Chart"]:
        return self.draft.list_charts(palette)

    def _pick_brief_columns(self, name: str) -> tuple[str, ...] | None:
        return None if name in self._further else ("problem", "base", "ours", "theirs", "chosen", "reason")

    def summary(self) -> Summary:
        sides = [conflict.chosen for conflict in self.conflicts]
        state = f"{len(self.unsettled):,} not settled" if self.unsettled else "all settled"
        if unmeasured := sum(conflict.reason == UNMEASURED for conflict in self.conflicts):
            state = f"but {unmeasured:,} could not be compared: {UNMEASURED}"
        figures = (
            build_count_figure("ours", sides.count("ours")),
            build_count_figure("theirs", sides.count("theirs")),
            build_count_figure("not settled", sides.count(None), "bad"),
        )
        sentence = f"{count(len(sides), 'conflict')}, {state}." if sides else "No conflicts."
        return Summary(sentence, figures, [warn("merge", text) for text in self.notes])

    def _build_table(self, name: str) -> pl.DataFrame:
        if name in self._further:
            return self._further[name].with_columns(id=pl.int_range(pl.len()))
        names = ("problem", "ours", "theirs", "chosen", "reason", "base", "file", "difference")
        columns = {name: [getattr(conflict, name) for conflict in self.conflicts] for name in names}
        table = pl.DataFrame(columns, schema=dict.fromkeys(names, pl.String))
        return table.with_columns(id=pl.int_range(pl.len()))

    def __repr__(self) -> str:
        return make_printable(f"<Merge into {self.draft.name}: {self.summary().sentence}>")
