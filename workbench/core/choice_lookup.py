"""The look-up of a format whose answers are rows of its choices."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Generic, NamedTuple, cast

import polars as pl
from typing_extensions import Self

from workbench.core.choices import Choices, MergeableChoices
from workbench.core.document import D
from workbench.core.gpus import Gpu
from workbench.core.lookup import ANSWERS, Lookup
from workbench.core.progress import track
from workbench.core.workload import Asked


class Hit(NamedTuple):
    outcome: str
    reason: str
    row_id: int | None = None


class ChoiceLookup(Lookup, Generic[D]):
    document: D

    def __init__(self, choices: Choices[D]) -> None:
        self.choices, self.document = choices, choices.document

    @property
    def arch(self) -> str | None:
        """The one kind of GPU that the whole file is for, if it says so."""
        return None

    @abstractmethod
    def _hit(self, asked: Asked, gpu: Gpu) -> Hit: ...

    def takes(self, asked: Sequence[Asked]) -> list[Asked | None]:
        return [one if one.library in self.notation.libraries else None for one in asked]

    def answers(self, asked: Sequence[Asked], gpu: Gpu) -> pl.DataFrame:
        if self.arch and not gpu.fits(Gpu(self.arch)):
            hits = [Hit(self.missed, f"This file is for {self.arch}, not for {gpu}.")] * len(asked)
        else:
            hits = [self._hit(one, gpu) for one in track(asked, "Looking up problems", len(asked))]
        table = pl.DataFrame(hits, {name: ANSWERS[name] for name in Hit._fields}, orient="row")
        rows = self.choices.rows.filter(pl.col("id").is_in(table["row_id"].implode()))
        time = pl.col("time_ms") if self.choices.measure == "time_ms" else pl.lit(None)
        entries = rows.select(row_id="id", entry=self.choices.problem(rows), kernel="label", time_ms=time)
        return table.join(entries, on="row_id", how="left", maintain_order="left").cast(ANSWERS)

    def differences(self, after: Self, pairs: pl.DataFrame) -> pl.Series:
        rows = pairs.select(before_id="before_row_id", after_id="after_row_id")
        for side, choices in (("before", self.choices), ("after", after.choices)):
            own = choices.rows.select(pl.all().name.prefix(f"{side}_"))
            rows = rows.join(own, on=f"{side}_id", how="left", maintain_order="left")
        words = pl.repeat("", rows.height, eager=True)
        suspects = (rows["before_choice"] != rows["after_choice"]).arg_true()
        return (
            words.scatter(suspects, self.choices.differences(after.choices, rows[suspects])) if len(suspects) else words
        )

    def narrowed(self, ids: pl.Series) -> D:
        if not isinstance(self.choices, MergeableChoices):
            return self.document
        others = self.choices.in_force.filter(~pl.col("id").is_in(ids.implode()))
        return cast(D, self.choices.without(others["id"]))
