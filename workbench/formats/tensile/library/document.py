"""A built library as a document."""

import operator
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from workbench.core.coverage import Coverage, Problems
from workbench.core.document import Document
from workbench.core.errors import WorkbenchError
from workbench.core.findings import Finding
from workbench.core.parallel import collector_paused
from workbench.core.summary import Figure, Summary, counted
from workbench.core.units import byte_size, count
from workbench.formats.tensile.library import tables
from workbench.formats.tensile.library.check import check
from workbench.formats.tensile.library.model import Solution
from workbench.formats.tensile.library.select import Acceptance, Location, Selection, accepts, locate, select
from workbench.formats.tensile.library.store import Store
from workbench.formats.tensile.notation import asked_in
from workbench.problems.gemm import DIMENSIONS, make_gemm

_BRIEF = {
    "shards": ("problem_type", "size_bytes", "present"),
    "solutions": ("index", "tile", "depth_u", "split", "instruction", "problem_type"),
    "sizes": (*DIMENSIONS, "solution", "tile", "table"),
    "tree": ("depth", "node", "when", "entries"),
}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Library(Document):
    """Opening reads the master and the mapping. A shard is read when a question needs it."""

    kind = "tensile-library"
    title = "built Tensile library"
    read_only = True
    _internal = ("store",)

    store: Store
    _data: bytes = field(repr=False)

    @property
    def archs(self) -> tuple[str, ...]:
        """The GPUs that the tree branches on. A shard opened alone names none."""
        return self.store.archs

    @property
    def loaded_shards(self) -> tuple[str, ...]:
        """The shards that are in memory now."""
        return self.store.loaded

    def solution(self, index: int) -> Solution:
        """The solution with this index. With a mapping, that reads one shard."""
        return self.store.solution(_whole(index, "A solution's index"))

    def select(self, *, top: int = 1, **gemm: Any) -> Selection:
        """The solution that a GEMM gets. `top` asks for that many `candidates`, in rank order."""
        with collector_paused():
            return select(self.store, make_gemm(gemm), _whole(top, "top"))

    def accepts(self, index: int, **gemm: Any) -> Acceptance:
        """Whether a solution can run a GEMM, or which predicate fails."""
        return accepts(self.solution(index), make_gemm(gemm))

    def coverage(self, gemms: Problems, **shared: Any) -> Coverage:  # type: ignore[override]
        """How each of a list of GEMMs is answered. `shared` has the keywords that the list leaves out.

        `gemms` is a workload, a frame, a list of texts or of keywords, or a text or file: a CSV, or one GEMM to a line.
        """
        return super().coverage(gemms, **shared)

    def sizes(self, *, shard: str | None = None, index: int | None = None) -> pl.DataFrame:
        """The rows of `table("sizes")` in one shard, or those that use one solution. That reads one shard."""
        if index is not None:
            return self.sizes(shard=self.solution(index).shard).filter(pl.col("solution") == index)
        if shard not in self.store.routes:
            raise WorkbenchError(f"There is no shard {shard!r}. Give an index, or a shard from table('shards').")
        with collector_paused():
            return tables.sizes_of(self.store, self.store.load(shard))

    def resolve(self, problem: str) -> Selection | Acceptance | Location:
        """`select` for a GEMM as text. With `index=…` among its words, `accepts`; an index alone is described."""
        keywords = asked_in(f"index={problem}" if problem.strip().isdecimal() else problem)
        if list(keywords) == ["index"]:
            return locate(self.solution(keywords["index"]))
        if "index" in keywords:
            return self.accepts(keywords.pop("index"), **keywords)
        return self.select(**keywords)

    @property
    def table_names(self) -> tuple[str, ...]:
        return tuple(_BRIEF)

    def table(self, name: str | None = None) -> pl.DataFrame:
        # The tree grows as shards are loaded, so it is never kept.
        return self._build_table(name) if name == "tree" else super().table(name)

    def brief_columns(self, name: str | None = None) -> tuple[str, ...]:
        return _BRIEF.get(name or "shards") or super().brief_columns(name)

    def summary(self) -> Summary:
        store, gpus = self.store, ", ".join(self.archs) or "any GPU"
        shard_bytes = int(self.table()["size_bytes"].sum()) if store.is_lazy else 0
        size = Figure("on disk", byte_size(len(self._data) + shard_bytes))
        if not store.is_lazy:
            solutions = len(store.master.heads)
            sentence = f"{count(solutions, 'solution')} in one file{f', for {gpus}' if self.archs else ''}."
            return Summary(sentence, (counted("solutions", solutions), size), tuple(self._gaps()))
        figures = (counted("shards", len(store.routes)), counted("missing", len(store.missing), "bad"), size)
        note = "A shard holds the kernels of one problem type, and is read when it is needed."
        return Summary(f"{count(len(store.routes), 'shard')} for {gpus}.", figures, tuple(self._gaps()), (note,))

    def to_bytes(self) -> bytes:
        """The master file."""
        return self._data

    def _gaps(self) -> Iterable[str]:
        store = self.store
        if missing := store.missing:
            yield f"{len(missing):,} of {count(len(store.routes), 'shard')} missing: the tables leave them out."
        if faults := list(store.faults.values()):
            yield f"{count(len(faults), 'file')} could not be read. {faults[0]}"

    def _build_table(self, name: str) -> pl.DataFrame:
        store = self.store
        if name == "solutions":
            return tables.all_solutions(store.scan(lambda s: tables.solution_columns(store, s), "Reading solutions"))
        if name == "sizes":
            return tables.all_sizes(store.scan(lambda s: tables.sizes_of(store, s), "Reading sizes"))
        return tables.tree_table(store) if name == "tree" else tables.shards_table(store)

    def _check(self) -> Iterable[Finding]:
        return check(self.store)


def _whole(value: Any, what: str) -> int:
    try:
        return int(value) if isinstance(value, str) else operator.index(value)
    except (TypeError, ValueError):
        raise WorkbenchError(f"{what} is a whole number, not {value!r}.") from None
