"""Whether a built library would honour each row. An index is only a position in one build."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from workbench.core.errors import EditError, ReadError, WorkbenchError
from workbench.core.progress import track
from workbench.formats.tensile.library.document import Library
from workbench.formats.tensile.library.select import Router, accepts
from workbench.formats.tensile.library.store import LibraryChanged
from workbench.formats.tensile.library.tables import is_rocblas
from workbench.formats.tensile.overrides.facts import list_gemm_keywords
from workbench.formats.tensile.overrides.model import Row
from workbench.formats.tensile.overrides.schema import NAME_COLUMNS
from workbench.problems.gemm import Gemm, make_gemm

#: Recent rocBLAS writes the Tensile index i as this minus i.
_ROCBLAS_FIRST = -11
_SCHEMA: dict[str, Any] = {
    **{"id": pl.Int64, "problem": pl.String, "winner": pl.String, "status": pl.String, "reason": pl.String},
    **{"same_kernel": pl.List(pl.Int64), "default_index": pl.Int64, "effective_index": pl.Int64},
    "library": pl.String,
}


class Verdict(NamedTuple):
    """A row's `status`: ok, stale, unfit, hidden, other-gpu or unchecked.

    `same_kernel` is where a named kernel is now.
    """

    status: str
    reason: str
    same_kernel: list[int] | None = None


class Verifier:
    """A checker of rows against the library that `label` names. `arch` is the GPU of the rows that name none."""

    def __init__(self, library: Library, arch: str | None) -> None:
        self._library, self._store, self._arch = library, library.store, arch
        # A shard opened alone has its GPU only in its name.
        self._archs = [name.lower() for name in library.archs] or re.findall("gfx[0-9a-f]+", Path(library.name).name)
        self.label = f"{library.path or library.name} ({', '.join(self._archs) or 'no GPU named'})"
        self._backend = "rocBLAS" if is_rocblas(self._store) else "hipBLASLt"

    def build_table(self, rows: Sequence[Row], in_force: Sequence[bool]) -> pl.DataFrame:
        """Give each row's verdict, the library's own choice, and the index that would run with the file in use."""
        records = []
        # Rows go by problem type, so that a shard is read once however small the cache.
        ordered = sorted(zip(rows, in_force, strict=True), key=lambda pair: str(pair[0].meaning[1:4]))
        for row, counts in track(ordered, "Checking rows against the library", len(rows)):
            verdict = self.judge(row) if counts else Verdict("hidden", "The library never reaches this row.")
            default = Router(self._store, gemm).answer(gemm, gemm).index if (gemm := self._build_gemm(row)) else None
            effective = {"ok": self._index(row), "stale": default, "unfit": default}.get(verdict.status)
            records.append((row.id, row.meaning.problem, row.meaning.winner, *verdict, default, effective, self.label))
        return pl.DataFrame(records, schema=_SCHEMA, orient="row").sort("id")

    def judge(self, row: Row) -> Verdict:
        index, name = self._index(row), row.meaning.kernel_name
        if self._archs and (arch := row.arch or self._arch) and arch not in self._archs:
            return Verdict("other-gpu", f"This was tuned for {arch}, and the library is {self.label}.")
        if index is None:
            return Verdict("unchecked", f"{row.meaning.winner} is no index of a {self._backend} library.")
        same = self._by_name.get(name, []) if name else None
        moved = "" if same is None else f" Its kernel is now at {', '.join(map(str, same)) or 'no index'}."
        try:
            solution = self._library.solution(index)
        except ReadError as error:
            return Verdict("unchecked", str(error), same)
        except LibraryChanged:
            raise
        except WorkbenchError as error:
            return Verdict("stale", f"{error}{moved}", same)
        if name and name not in (solution.name, solution.kernel_name):
            return Verdict("stale", f"Index {index} is now another kernel than the one named.{moved}", same)
        if (gemm := self._build_gemm(row)) is None:
            return Verdict("unchecked", f"Index {index} exists, but this row's GEMM cannot be made out.", same)
        answer = accepts(solution, gemm)
        if answer.accepted:
            return Verdict("ok", f"Solution {index}, tile {solution.tile}, accepts this GEMM.", same)
        return Verdict("unchecked" if answer.accepted is None else "unfit", answer.reason, same)

    def name_kernel(self, row: Row, *, named: bool) -> str | None:
        """Name the kernel at a row's index, which must serve the row. Its own name counts only if `named`."""
        verdict = self.judge(row if named else row.replace_cells(row.cells | dict.fromkeys(NAME_COLUMNS, "")))
        if verdict.status in ("stale", "unfit", "other-gpu"):
            raise EditError(f"The library would not honour {row.meaning.winner} here. {verdict.reason}")
        return None if (index := self._index(row)) is None else self._library.solution(index).kernel_name

    def _index(self, row: Row) -> int | None:
        index = row.meaning.solution_index
        if index is None or row.meaning.backend != self._backend:
            return None
        return index if self._backend == "hipBLASLt" else _ROCBLAS_FIRST - index if index <= _ROCBLAS_FIRST else None

    def _build_gemm(self, row: Row) -> Gemm | None:
        with suppress(WorkbenchError):
            arch = (row.arch or self._arch) if len(self._archs) > 1 else None
            return make_gemm(list_gemm_keywords(row) | {"arch": arch if arch in self._archs else None})
        return None

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        indices: dict[str, list[int]] = {}
        for index, *names in self._library.table("solutions").select("index", "name", "kernel_name").iter_rows():
            for name in set(names):
                indices.setdefault(name, []).append(index)
        return indices
