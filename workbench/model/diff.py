"""What every comparison of two sides has, whether of documents, of folders or of what a workload gets."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Generic, TypeVar

import polars as pl

from workbench.core.errors import WorkbenchError
from workbench.core.findings import Finding, Findings, reject, warn
from workbench.core.units import DEFAULT_THRESHOLD, count, make_printable
from workbench.model.change_groups import ChangeGroup, group_changes, tabulate_groups
from workbench.model.changed_rows import select_shared_columns, select_sizes
from workbench.model.evidence import Evidence
from workbench.model.gate import LOST, NEW_ERRORS, Gated
from workbench.model.named import Named, name_documents
from workbench.model.result import Result
from workbench.model.stored_file import StoredFile
from workbench.model.timed import IMPOSSIBLE_TIME

if TYPE_CHECKING:
    from workbench.stats.verdicts import Run

S_co = TypeVar("S_co", bound=Named, covariant=True)


@dataclass(frozen=True, slots=True)
class DiffOptions:
    """How to compare. `before_repeats` and `after_repeats` are further runs of each side."""

    threshold: float = DEFAULT_THRESHOLD
    labels: tuple[str, str] | None = None
    before_repeats: tuple[StoredFile, ...] = ()
    after_repeats: tuple[StoredFile, ...] = ()

    def __post_init__(self) -> None:
        if not 0 < self.threshold <= 1:
            raise WorkbenchError(f"The threshold is a fraction above 0 and up to 1 (0.05 is 5%), not {self.threshold}.")


class Diff(Result, Gated, Generic[S_co]):
    """The difference in meaning between `before` and `after`.

    Its main table has a row per problem, with at least these columns:

    - `problem`, and `change`, which is added, removed, changed or unchanged by what the library will do;
    - `what_changed`, in words;
    - `id`, which is the row's id in `after` or negative for a removed row, and `before_id`, its id in `before`.
    """

    #: What a row is, for sentences.
    _noun = "entry"

    def __init__(self, before: S_co, after: S_co, options: DiffOptions) -> None:
        self.before, self.after, self.options = before, after, options

    @property
    def labels(self) -> tuple[str, str]:
        """What the two sides are called."""
        if self.options.labels:
            return self.options.labels
        old, new = name_documents([self.before, self.after])
        return old, new

    @property
    def title(self) -> str:
        return " → ".join(self.labels)

    @property
    def overall(self) -> "Run | None":
        """How the whole run moved, or None where no time could be judged."""
        return None

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("changes",)

    @abstractmethod
    def changes(self) -> pl.DataFrame:
        """Give the rows that a reviewer should look at: those that changed, or got slower or faster, worst first.

        Examples:
            >>> logic = "sample_configs/tensile/logic_{}.yaml"
            >>> wb.diff(logic.format("before"), logic.format("after")).changes().height
            4
        """

    def groups(self) -> pl.DataFrame:
        """Group the rows of `changes()` by the change that they share, worst first, as a report does.

        Examples:
            >>> stem = "sample_configs/aiter/a8w8_blockscale_tuned_gemm"
            >>> wb.diff(f"{stem}_before.csv", f"{stem}_after.csv").groups().columns
            ['id', 'rows', 'status', 'what_changed', 'sizes', 'times', 'files', 'row_ids']
        """
        return tabulate_groups(self.change_groups)

    @cached_property
    def change_groups(self) -> list[ChangeGroup]:
        rows = self._list_changed_rows()
        absent = (name for name in ("file", "fallback_kernel", "fallback_route") if name not in rows)
        return group_changes(rows.with_columns(pl.lit(None, pl.String).alias(name) for name in absent))

    def _list_changed_rows(self) -> pl.DataFrame:
        """Give the rows that `group_changes` takes."""
        changes = self.changes()
        sizes = select_sizes(changes, self.problem_columns).drop("problem")
        return select_shared_columns(changes).with_columns(changes["id"], *sizes)

    @property
    def problem_columns(self) -> tuple[str, ...]:
        """The columns of the main table that say which problem a row is about."""
        return ()

    @property
    def judges_speed(self) -> bool:
        return False

    @property
    def evidence(self) -> Evidence:
        """What the times say beyond their verdicts, for the headline."""
        return Evidence()

    @property
    def highlights(self) -> Sequence[Finding]:
        """The notes without which the rows cannot be understood, which a review of many files repeats."""
        return ()

    def list_notable(self, name: str) -> pl.DataFrame:
        """Give the rows of a table that a report lists."""
        return self.changes() if name == self.table_names[0] else self.table(name)

    def count_lost(self) -> int:
        """Count the problems that had an entry and get none now."""
        return self._count("change", "removed")

    def _find_losses(self) -> Iterator[Finding]:
        """Give the reasons to fail the gate that any two documents can have: lost rows and new errors."""
        if lost := self.count_lost():
            yield reject(LOST, f"{count(lost, self._noun)} lost.")
        if isinstance(self.before, StoredFile) and isinstance(self.after, StoredFile):
            yield from find_new_errors(self.before, self.after)

    def _warn_of_unused_repeats(self) -> Iterator[Finding]:
        if unused := name_documents((*self.options.before_repeats, *self.options.after_repeats)):
            yield warn(
                "unused-repeats", f"These files have no times for repeats to judge. Left out: {', '.join(unused)}."
            )

    def _count(self, column: str, value: str) -> int:
        return int((self.table()[column] == value).sum())

    def _preview(self) -> pl.DataFrame:
        return self.changes().select(self.brief_columns())

    def __repr__(self) -> str:
        return make_printable(f"<Diff {self.title}: {self.summary().sentence}>")


def find_new_errors(before: StoredFile | None, after: StoredFile) -> Iterator[Finding]:
    if after.errors and (new := after.errors.subtract(before.errors if before else ())):
        yield reject(NEW_ERRORS, f"{count(len(new), 'new error')} in {after.name}; {new[0].where}: {new[0].message}")
    impossible = Findings(finding for finding in after.findings if finding.code == IMPOSSIBLE_TIME)
    if impossible and (new := impossible.subtract(before.findings if before else ())):
        amount = count(len(new), "new impossible time")
        yield reject(NEW_ERRORS, f"{amount} in {after.name}; {new[0].where}: {new[0].message}")


def make_removed_id(before_id: pl.Expr) -> pl.Expr:
    """Give a removed row's id in a diff. It is negative, so it is no row of `after`."""
    return -1 - before_id


def pair(before: pl.DataFrame, after: pl.DataFrame, on: list[str]) -> pl.DataFrame:
    """Join two tables on a key that is unique in each: rows of `after` in order, then the removed ones.

    Other columns gain the prefixes `before_` and `after_`, and `id` is as `Diff` describes.
    """
    old = before.rename({name: f"before_{name}" for name in before.columns if name not in on})
    new = after.rename({name: f"after_{name}" for name in after.columns if name not in on})
    joined = new.join(old, on=on, how="full", coalesce=True, nulls_equal=True, maintain_order="left_right")
    return joined.with_columns(id=pl.coalesce("after_id", make_removed_id(pl.col("before_id"))))


def classify_change(differs: pl.Expr) -> pl.Expr:
    """Give `change` for the result of `pair`. `differs` says when a row that both sides have counts as changed."""
    return (
        pl.when(pl.col("before_id").is_null())
        .then(pl.lit("added"))
        .when(pl.col("after_id").is_null())
        .then(pl.lit("removed"))
        .when(differs)
        .then(pl.lit("changed"))
        .otherwise(pl.lit("unchanged"))
        .alias("change")
    )
