"""Which row each of many shapes gets."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import polars as pl

from workbench.core.choice_lookup import ChoiceLookup, Hit
from workbench.core.errors import WorkbenchError
from workbench.core.gpus import Gpu
from workbench.core.lookup import UNCLEAR
from workbench.core.workload import Asked
from workbench.formats.aiter import columns
from workbench.formats.aiter.document import TunedTable
from workbench.formats.aiter.families import full_name
from workbench.formats.aiter.joined import Joined
from workbench.formats.aiter.notation import AITER, Shape, ShapeNotation, asked_for, shape_of
from workbench.formats.aiter.resolve import NEAREST, answer_to, implied
from workbench.problems.logged_gemm import LISTED, Call

_TORCH_TYPES = {"BFloat16": "bfloat16", "Half": "float16", "Float": "float32", "Int8": "int8"}
_TORCH_TYPES |= {"Float8": "float8_e4m3fn", "Float8_fnuz": "float8_e4m3fnuz"}


class TunedAnswers(ChoiceLookup[TunedTable]):
    notation, noun, near, near_words = ShapeNotation(), "shape", "padded", "a padded size"

    def takes(self, asked: Sequence[Asked]) -> list[Asked | None]:
        """In a log that has AITER's own lines, the GEMMs of a BLAS are those that did not go through AITER."""
        has_own = any(one.library == AITER for one in asked)
        shapes = (self._of_gemm(one) if one.library == LISTED or not has_own else one for one in asked)
        return [self._completed(one) if one and isinstance(one.subject, Shape) else None for one in shapes]

    def gpus(self, asked: Sequence[Asked]) -> Sequence[Gpu]:
        shapes = (shape_of(one) for one in asked if "cu_num" not in shape_of(one).key)
        joins = dict.fromkeys(joined for shape in shapes for joined in self._joins(shape))
        rows = (joined.rows.filter("in_force").select("^(gfx|cu_num)$").unique(maintain_order=True) for joined in joins)
        found = (Gpu(row.get("gfx"), row.get("cu_num")) for part in rows for row in part.rows(named=True))
        return sorted(set(found), key=str)

    def _hit(self, asked: Asked, gpu: Gpu) -> Hit:
        if not (joins := self._joins(shape := shape_of(asked))):
            return Hit("miss", "No table here has this key.")
        named = {name: str(value) for name, value in zip(columns.GPU, gpu, strict=True) if value}
        try:
            key = {**({} if "cu_num" in shape.key else named), **shape.key}
            answer = answer_to(joins, key, is_logged=bool(shape.among), is_brief=True)
        except WorkbenchError as error:
            return Hit(UNCLEAR, str(error))
        return Hit(
            "exact" if answer.attempt == "exact" else self.near if answer.found else "miss",
            answer.reason,
            answer.row_id,
        )

    def with_own_columns(self, table: pl.DataFrame) -> pl.DataFrame:
        return table.with_columns(nearest=pl.col("reason").str.extract(NEAREST))

    def brief_columns(self, table: pl.DataFrame) -> tuple[str, ...]:
        return (*super().brief_columns(table), *(["nearest"] if table["nearest"].count() else []))

    def notes(self, table: pl.DataFrame) -> Iterable[str]:
        if (table["outcome"] == self.near).any():
            yield "A padded shape has the time of the larger one that it runs as."
        if not table["library"].is_in([AITER, LISTED]).all():
            yield "A BLAS counts by columns, so its n was looked up as M, and its m as N."

    def warnings(self) -> Iterable[str]:
        return self.document.summary().warnings

    def narrowed(self, ids: pl.Series) -> TunedTable:
        def kept(joined: Joined) -> Joined:
            files = (replace(file, cells=file.cells.filter(pl.col("id").is_in(ids.implode()))) for file in joined.files)
            return replace(joined, files=tuple(files))

        return replace(self.document, joins=tuple(map(kept, self.document.joins)))

    def _completed(self, asked: Asked) -> Asked | None:
        """With what the one table that it can be for adds for the tuner. None if it is for no table here."""
        joins = self._joins(shape := shape_of(asked))
        if len(joins) != 1:
            return asked if joins else None
        (joined,) = joins
        family = joined.family.name or shape.family
        return asked._replace(subject=shape._replace(family=family, implied=implied(joined, shape.key)))

    def _joins(self, shape: Shape) -> list[Joined]:
        """A shape that names no family is for any whose key has its columns. A MoE's may leave sizes out."""
        names = [joined.family.name for joined in self.document.joins]
        wanted = shape.among or (shape.family if shape.family in names else full_name(shape.family, names),)
        joins = (joined for joined in self.document.joins if not wanted[0] or joined.family.name in (*wanted, ""))
        sizes = shape.key.keys() & columns.NEEDED
        alike = (joined for joined in joins if sizes == set(joined.key).intersection(columns.NEEDED))
        return [joined for joined in alike if shape.key.keys() <= {*joined.key, *columns.GPU}]

    def _of_gemm(self, asked: Asked) -> Asked | None:
        """A listed size is taken as it is. A logged GEMM must be a linear layer's, of a family's types."""
        if not isinstance(asked.subject, Call):
            return asked
        gemm = asked.subject.gemm
        is_logged = asked.library != LISTED
        sizes = {"M": gemm.n, "N": gemm.m} if is_logged else {"M": gemm.m, "N": gemm.n}
        key = {
            name: str(n) for name, n in (sizes | {"K": gemm.k} | ({"B": gemm.batch} if gemm.batch > 1 else {})).items()
        }
        if not is_logged:
            return asked_for(key)
        dtype, out = (_TORCH_TYPES.get(name or gemm.dtype, "") for name in (gemm.dtype, gemm.dtype_out))
        typed = {"dtype": dtype, "outdtype": out, "q_dtype_w": dtype, "bias": str(bool(gemm.bias))}
        typed |= {"scaleAB": str(bool(gemm.scale_ab)), "bpreshuffle": "False"}
        for joined in self._joins(Shape("", key)) if dtype and out and gemm.trans_a + gemm.trans_b == "TN" else ():
            if ("a8w8" in joined.family.name) == ("8" in dtype) and "a4w4" not in joined.family.name:
                own = {name: value for name, value in typed.items() if name in joined.key}
                return asked_for(key | own | {"family": joined.family.name})
        return None
