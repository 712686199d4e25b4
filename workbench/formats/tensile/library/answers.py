"""Which solution of a library each of many GEMMs gets."""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property, partial

import polars as pl
from typing_extensions import Self

from workbench.core.document import understood
from workbench.core.gpus import Gpu
from workbench.core.lookup import ANSWERS
from workbench.core.units import count
from workbench.core.workload import Asked
from workbench.formats.tensile.library.choices import LibraryChoices
from workbench.formats.tensile.library.document import Library
from workbench.formats.tensile.library.select import Router
from workbench.formats.tensile.size_answers import SizeAnswers, by_problem_type, kernel_change

_SCHEMA = pl.Schema(
    [*ANSWERS.items(), ("index", pl.Int64), *((name, pl.String) for name in ("tile", "table", "shard"))]
)


class LibraryAnswers(SizeAnswers):
    table_name, missed = "gemms", "unanswered"
    document: Library

    def __init__(self, document: Library) -> None:
        self.document = document

    def gpus(self, asked: Sequence[Asked]) -> Sequence[Gpu]:
        return [Gpu(arch) for arch in self.document.archs] if self.document.archs[1:] else ()

    def answers(self, asked: Sequence[Asked], gpu: Gpu) -> pl.DataFrame:
        rows: list[tuple[object, ...]] = [()] * len(asked)
        for position, gemm, is_first in by_problem_type(asked, gpu):
            if is_first:
                router = Router(self.document.store, gemm)
            found, reason, shard = router.best(gemm)
            reason = understood(reason, asked[position].problem)
            if found is None:
                rows[position] = (self.missed, reason, *[None] * 7, shard)
            else:
                index, tile = found.solution.index, found.solution.tile
                entry = f"{found.table} {'x'.join(map(str, found.row_key or ()))}".strip()
                shared = (
                    "exact" if found.exact else self.near,
                    reason,
                    found.row_id,
                    entry,
                    f"#{index}, tile {tile}",
                    None,
                )
                rows[position] = (*shared, index, tile, found.table, shard)
        return pl.DataFrame(rows, _SCHEMA, orient="row")

    def differences(self, after: Self, pairs: pl.DataFrame) -> pl.Series:
        words = cache(partial(kernel_change, self._choices, after._choices))
        return pl.Series(
            [words(*route) for route in pairs.select("before_index", "after_index").rows()], dtype=pl.String
        )

    @cached_property
    def _choices(self) -> LibraryChoices:
        return LibraryChoices(self.document)

    def sentence(self, exact: int, near: int, total: int) -> str:
        rest = f", {near:,} by a nearby size and {total - exact - near:,} unanswered" if exact < total else ""
        return f"{exact:,} of {count(total, 'GEMM')} tuned exactly{rest}."

    @property
    def links(self) -> Mapping[str, tuple[str, str]]:
        return {"shards": ("shard", "shard"), "solutions": ("index", "index"), "sizes": ("id", "row_id")}

    def unused(self, table: pl.DataFrame) -> None:
        """Listing them would read every shard."""
