"""What each of many problems gets from a document. A format says so once, in a subclass of `Lookup`."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar

import polars as pl
from typing_extensions import Self

from workbench.core.gpus import Gpu
from workbench.core.notation import Notation
from workbench.core.tabular import Tabular
from workbench.core.units import count
from workbench.core.workload import Asked

ANSWERS = pl.Schema(
    {"outcome": pl.String, "reason": pl.String, "row_id": pl.Int64}
    | {"entry": pl.String, "kernel": pl.String, "time_ms": pl.Float64}
)
#: The outcome of a problem that can be answered only if more is said of it.
UNCLEAR = "unclear"


class Lookup(ABC):
    """Coverage, impact and the list to tune are written on this."""

    notation: ClassVar[Notation]
    noun = "problem"
    table_name = "problems"
    #: The outcomes other than `exact`: of a hit by rounding or a wildcard, with its words in a sentence; and of a miss.
    near, near_words, missed = "rounded", "a rounded size", "miss"
    document: Tabular

    @abstractmethod
    def takes(self, asked: Sequence[Asked]) -> list[Asked | None]:
        """Each problem as this document is asked it, or None for one of another library."""

    @abstractmethod
    def answers(self, asked: Sequence[Asked], gpu: Gpu) -> pl.DataFrame:
        """A row for each, with the columns of `ANSWERS` and any of the format's own."""

    @abstractmethod
    def differences(self, after: Self, pairs: pl.DataFrame) -> pl.Series:
        """For answers `before_` and `after_`: what changed, or "" where the same thing runs."""

    def gpus(self, asked: Sequence[Asked]) -> Sequence[Gpu]:
        """Where the answers depend on the GPU: those that the document serves."""
        return ()

    def with_own_columns(self, table: pl.DataFrame) -> pl.DataFrame:
        return table

    def brief_columns(self, table: pl.DataFrame) -> tuple[str, ...]:
        timed = ("time_ms", "total_ms") if table["time_ms"].count() else ()
        return ("problem", "name", "calls", "outcome", "kernel", *timed)

    def sentence(self, exact: int, near: int, total: int) -> str:
        between = f", {near:,} {self.near_words}" if near else ""
        return (
            f"Of {count(total, self.noun)}, {exact:,} hit an exact entry{between} and {total - exact - near:,} nothing."
        )

    def notes(self, table: pl.DataFrame) -> Iterable[str]:
        return ()

    def warnings(self) -> Iterable[str]:
        return ()

    @property
    def links(self) -> Mapping[str, tuple[str, str]]:
        """By table of the document: its column, and the column of the answers that has the same values."""
        return {self.document.table_names[0]: ("id", "row_id")}

    def unused(self, table: pl.DataFrame) -> pl.DataFrame | None:
        """The entries that no answer gives."""
        return self.document.table().join(table, left_on="id", right_on="row_id", how="anti", maintain_order="left")

    def narrowed(self, ids: pl.Series) -> Tabular:
        """The document with only these entries, to draw."""
        return self.document
