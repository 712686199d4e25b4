"""Which row of an override file each of many GEMMs meets."""

from collections.abc import Sequence
from functools import cached_property

from workbench.core.choice_lookup import ChoiceLookup, Hit
from workbench.core.gpus import Gpu
from workbench.core.lookup import UNCLEAR
from workbench.core.workload import Asked
from workbench.formats.tensile.notation import GEMMS, call_in, gemms_among
from workbench.formats.tensile.overrides.document import Overrides
from workbench.formats.tensile.overrides.model import Row
from workbench.formats.tensile.overrides.resolve import answer_to
from workbench.formats.tensile.overrides.tables import in_force
from workbench.problems.logged_gemm import LISTED


class OverrideAnswers(ChoiceLookup[Overrides]):
    notation, noun = GEMMS, "GEMM"

    def takes(self, asked: Sequence[Asked]) -> list[Asked | None]:
        return gemms_among(asked)

    @property
    def arch(self) -> str | None:
        return self.document.arch

    def _hit(self, asked: Asked, gpu: Gpu) -> Hit:
        call = call_in(asked)
        rows = self._by_size.get(call.gemm.size, [])
        answer = answer_to(rows, call, is_logged=asked.library != LISTED)
        used = [row for row in in_force(rows).values() if row.id in answer.row_ids]
        if not answer.found:
            return Hit(UNCLEAR if used else "miss", answer.reason)
        return Hit("exact", answer.reason, next(row.id for row in used if row.meaning.winner == answer.winner))

    @cached_property
    def _by_size(self) -> dict[tuple[int | None, ...], list[Row]]:
        rows: dict[tuple[int | None, ...], list[Row]] = {}
        for row in self.document.rows:
            rows.setdefault((row.meaning.m, row.meaning.n, row.meaning.batch, row.meaning.k), []).append(row)
        return rows
