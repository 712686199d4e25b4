"""Which row of an override file a GEMM meets."""

from dataclasses import dataclass

import polars as pl

from workbench.core.document import Answer
from workbench.core.units import count
from workbench.formats.tensile.gemm import DIMENSIONS, make_gemm, parse_keywords


@dataclass(frozen=True)
class OverrideAnswer(Answer):
    """`row_ids` has every row that the question fits, in the order of the file."""

    winner: str | None = None
    row_ids: tuple[int, ...] = ()

    @property
    def found(self) -> bool:
        return self.winner is not None


def resolve(table: pl.DataFrame, question: str) -> OverrideAnswer:
    """`question` is a problem from the table, TunableOp's parameters, or a GEMM with as much as is known."""
    rows = _fitting(table, " ".join(question.split()))
    used = rows.filter("in_force")
    ids = tuple(rows["id"])
    if used.is_empty():
        cause = "Only an ignored row has that GEMM" if ids else "No row has that GEMM"
        return OverrideAnswer(
            f"{cause}, so the library makes its own choice. An override needs the exact size.", None, ids
        )
    if used["winner"].n_unique() > 1:
        reason = f"{count(used.height, 'row')} with different winners fit. Give a problem, such as {used['problem'][0]}"
        return OverrideAnswer(reason, None, ids)
    hidden = rows.height - used.height
    rest = f" It hides {count(hidden, 'later row')}: the first wins." if hidden else ""
    return OverrideAnswer(f"Solution {used['winner'][0]}, from {used['problem'][0]}.{rest}", used["winner"][0], ids)


def _fitting(table: pl.DataFrame, question: str) -> pl.DataFrame:
    if " " not in question and question[2:3] == "_":
        return table.filter(pl.col("problem").str.ends_with(f" {question}"))
    if "TunableOp" in question or "/" in question:
        return table.filter(pl.col("problem") == question.replace(",", " "))
    gemm = make_gemm(parse_keywords(question))
    wanted: dict[str, object] = dict(zip(DIMENSIONS, gemm.size, strict=True))
    if "trans_a" in gemm.model_fields_set:
        wanted["transposes"] = gemm.trans_a + gemm.trans_b
    if "dtype" in gemm.model_fields_set:
        wanted["dtype"] = gemm.dtype
    return table.filter(**wanted)
