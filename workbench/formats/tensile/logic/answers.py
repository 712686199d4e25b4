"""Which row of a logic file, or of a tree of them, each of many GEMMs gets."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache

import polars as pl
from typing_extensions import Self

from workbench.core.gpus import Gpu
from workbench.core.lookup import ANSWERS, UNCLEAR
from workbench.core.units import count
from workbench.core.workload import Asked
from workbench.formats.tensile.logic.choices import LogicChoices
from workbench.formats.tensile.logic.document import Logic
from workbench.formats.tensile.logic.precedence import TIES_WITH, first_answer
from workbench.formats.tensile.logic.tree import LogicTree
from workbench.formats.tensile.notation import stated_in_full
from workbench.formats.tensile.size_answers import SizeAnswers, by_problem_type, kernel_change
from workbench.problems.logged_gemm import LISTED

_FOUND = {"outcome": pl.String, "reason": pl.String, "row_id": pl.Int64, "solution": pl.Int64, "file": pl.String}
_ENTRIES = pl.Schema({"row_id": pl.Int64, "file": pl.String, "entry": pl.String, "tile": pl.String})


class LogicAnswers(SizeAnswers):
    document: Logic | LogicTree

    def __init__(self, document: Logic | LogicTree) -> None:
        self.document = document
        self._choices = cache(
            lambda name: LogicChoices(document.file(name) if isinstance(document, LogicTree) else document)
        )

    def gpus(self, asked: Sequence[Asked]) -> Sequence[Gpu]:
        if isinstance(self.document, LogicTree):
            return self.document.gpus
        return [Gpu(self.document.contents.header.arch, self.document.contents.header.cu_count)]

    def answers(self, asked: Sequence[Asked], gpu: Gpu) -> pl.DataFrame:
        """What a listed GEMM leaves unsaid is a lone file's own."""
        document, rows = self.document, list[tuple[object, ...]]([()] * len(asked))
        for position, gemm, is_first in by_problem_type(asked, gpu):
            if is_first:
                turns = document.serving(gemm) if isinstance(document, LogicTree) else [{document.name: document}]
            name, found = first_answer(turns, gemm if asked[position].library == LISTED else stated_in_full(gemm))
            outcome = "exact" if found.exact else self.near if found.found else UNCLEAR if found.tied else self.missed
            rows[position] = outcome, found.reason, found.row_id, found.solution, name
        table = pl.DataFrame(rows, _FOUND, orient="row")
        entries = pl.concat([_ENTRIES.to_frame(), *map(self._entries, table["file"].drop_nulls().unique())])
        table = table.join(entries, on=["row_id", "file"], how="left", maintain_order="left")
        table = table.with_columns(kernel=pl.format("#{}, tile {}", "solution", "tile"), time_ms=None).cast(ANSWERS)
        return table if isinstance(document, LogicTree) else table.with_columns(file=pl.lit(None, pl.String))

    def notes(self, table: pl.DataFrame) -> Iterable[str]:
        yield from super().notes(table)
        if tied := table["reason"].str.contains(TIES_WITH, literal=True).sum():
            yield f"More than one file answers {count(int(tied), 'GEMM')}. The reason names them."

    def _entries(self, name: str) -> pl.DataFrame:
        choices = self._choices(name)
        return choices.rows.select(row_id="id", file=pl.lit(name), entry=choices.problem(choices.rows), tile="label")

    def differences(self, after: Self, pairs: pl.DataFrame) -> pl.Series:
        @cache
        def words(old_file: str, new_file: str, old: int, new: int) -> str:
            return kernel_change(self._choices(old_file), after._choices(new_file), old, new)

        routes = pairs.select("before_file", "after_file", "before_solution", "after_solution")
        return pl.Series([words(*route) for route in routes.rows()], dtype=pl.String)

    @property
    def links(self) -> Mapping[str, tuple[str, str]]:
        if isinstance(self.document, LogicTree):
            return {"files": ("file", "file")}
        return {**super().links, "solutions": ("index", "solution")}

    def unused(self, table: pl.DataFrame) -> pl.DataFrame | None:
        return None if isinstance(self.document, LogicTree) else super().unused(table)
