"""The difference in meaning between two documents."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

import polars as pl

from workbench.core.document import Document
from workbench.core.errors import WorkbenchError
from workbench.core.evidence import Evidence
from workbench.core.findings import introduced
from workbench.core.gate import Gated, Topic
from workbench.core.named import Named, names_of
from workbench.core.summary import Figure, Summary, counted
from workbench.core.tabular import Tabular
from workbench.core.units import DEFAULT_THRESHOLD, count, printable

S_co = TypeVar("S_co", bound=Named, covariant=True)


@dataclass(frozen=True, slots=True)
class DiffOptions:
    """`before_repeats` and `after_repeats` are further runs of each side."""

    threshold: float = DEFAULT_THRESHOLD
    labels: tuple[str, str] | None = None
    before_repeats: tuple[Document, ...] = ()
    after_repeats: tuple[Document, ...] = ()

    def __post_init__(self) -> None:
        if not 0 < self.threshold <= 1:
            raise WorkbenchError(f"The threshold is a fraction above 0 and up to 1 (0.05 is 5%), not {self.threshold}.")


class Diff(Tabular, Gated, Generic[S_co]):
    """The main table has a row per problem, with at least these columns:

    - `problem`, and `change`: added, removed, changed or unchanged, by what the library will do;
    - `what_changed`, in words;
    - `id`, the row's id in `after` (`removed_id` for a removed row), and `before_id`, its id in `before`.
    """

    #: What a row is, for sentences.
    _noun = "entry"
    _internal: ClassVar[tuple[str, ...]] = ("options", "title", "notable", "highlights", "lost", "evidence")

    def __init__(self, before: S_co, after: S_co, options: DiffOptions) -> None:
        self.before, self.after, self.options = before, after, options

    @property
    def labels(self) -> tuple[str, str]:
        """What to call the two sides."""
        if self.options.labels:
            return self.options.labels
        old, new = names_of([self.before, self.after])
        return old, new

    @property
    def title(self) -> str:
        return " → ".join(self.labels)

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("changes",)

    def changes(self) -> pl.DataFrame:
        """The rows that a reviewer should look at: those changed, slower or faster. The worst come first."""
        table = self.table()
        notable = pl.col("change") != "unchanged"
        if "verdict" not in table.columns:
            return table.filter(notable)
        moved = pl.col("verdict").is_in(["slower", "faster"]).fill_null(value=False)
        slower = (pl.col("verdict") == "slower").fill_null(value=False)
        return table.filter(notable | moved).sort(
            ~slower,
            ~notable & ~slower,
            pl.col("ratio") < 1,
            -pl.col("ratio").log().abs(),
            nulls_last=True,
            maintain_order=True,
        )

    def summary(self) -> Summary:
        changed, added, removed = (self._count("change", name) for name in ("changed", "added", "removed"))
        amounts = {"changed": changed, "added": added, "removed": removed}
        parts = ", ".join(f"{amount:,} {name}" for name, amount in amounts.items() if amount)
        total = count(self.table().height, self._noun)
        figures: tuple[Figure, ...] = (
            counted("changed", changed, "warn"),
            counted("added", added),
            counted("removed", removed, "bad"),
            counted("unchanged", self._count("change", "unchanged")),
        )
        sentence = f"{parts}, of {total}." if parts else f"{self._sameness_in_words()} {total}."
        if lost := self._lost_scope():
            sentence = f"No longer serves {lost}. Row by row: {parts or 'none differs'}, of {total}."
        return Summary(sentence, figures, self._cautions())

    @property
    def judges_speed(self) -> bool:
        return False

    def objections(self) -> Iterator[tuple[Topic, str]]:
        if scope := self._lost_scope():
            yield "scope", f"{self.labels[1]} no longer serves {scope}."
        yield from (("worse", text) for text in self._regressions())
        if lost := self.lost():
            yield "lost", f"{count(lost, self._noun)} lost."
        if isinstance(self.before, Document) and isinstance(self.after, Document):
            yield from (("errors", text) for text in new_errors(self.before, self.after))
        if doubt := self.evidence().doubt(self._noun):
            yield "unjudged", doubt

    def evidence(self) -> Evidence:
        """What the times say beyond their verdicts, for the headline."""
        return Evidence()

    def highlights(self) -> Iterable[str]:
        """The notes without which the rows cannot be understood, for a review of many files to repeat."""
        return ()

    def notable(self, name: str) -> pl.DataFrame:
        """The rows of a table that a report lists."""
        return self.changes() if name == self.table_names[0] else self.table(name)

    def _lost_scope(self) -> str:
        """What `before` was for and `after` is not, such as a GPU. Rows are still compared."""
        return ""

    def _cautions(self) -> tuple[str, ...]:
        unused = (
            () if "verdict" in self.table().columns else (*self.options.before_repeats, *self.options.after_repeats)
        )
        left_out = [f"These files have no times for repeats to judge. Left out: {', '.join(names_of(unused))}."]
        return (*self._warnings(), *(left_out if unused else ()))

    def _warnings(self) -> Iterable[str]:
        """Why the two sides may not be comparable."""
        return ()

    def _regressions(self) -> Iterable[str]:
        """A format's own reasons to fail the gate."""
        return ()

    def _sameness_in_words(self) -> str:
        """What leads the number of rows in a headline where none has changed."""
        return "No change in"

    def lost(self) -> int:
        """How many problems had an entry and get none now."""
        return self._count("change", "removed")

    def _count(self, column: str, value: str) -> int:
        return int((self.table()[column] == value).sum())

    def _preview(self) -> pl.DataFrame:
        return self.changes().select(self.brief_columns())

    def __repr__(self) -> str:
        return printable(f"<Diff {self.title}: {self.summary().sentence}>")


def new_errors(before: Document | None, after: Document) -> Iterable[str]:
    if after.errors and (new := introduced(before.errors if before else (), after.errors)):
        yield f"{count(len(new), 'new error')} in {after.name}; {new[0].where}: {new[0].message}"


def removed_id(before_id: pl.Expr) -> pl.Expr:
    """A removed row's id in a diff. It is negative, so it is no row of `after`."""
    return -1 - before_id


def pair(before: pl.DataFrame, after: pl.DataFrame, on: list[str]) -> pl.DataFrame:
    """Join two tables on a key that is unique in each: rows of `after` in order, then the removed ones.

    Other columns gain the prefixes `before_` and `after_`, and `id` is as `Diff` describes.
    """
    old = before.rename({name: f"before_{name}" for name in before.columns if name not in on})
    new = after.rename({name: f"after_{name}" for name in after.columns if name not in on})
    joined = new.join(old, on=on, how="full", coalesce=True, nulls_equal=True, maintain_order="left_right")
    return joined.with_columns(id=pl.coalesce("after_id", removed_id(pl.col("before_id"))))


def change_column(differs: pl.Expr) -> pl.Expr:
    """`change` for the result of `pair`, given when a row on both sides counts as changed."""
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
