"""A built library as a document."""

# This keeps the aliases of types short in `help`.
from __future__ import annotations

import operator
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, ClassVar
from zlib import crc32

import polars as pl
from typing_extensions import Self

from workbench.core.errors import ReadError, WorkbenchError
from workbench.core.findings import Finding, note, warn
from workbench.core.gpus import Gpu
from workbench.core.origin import Origin
from workbench.core.parallel import pause_collector
from workbench.core.source import Source
from workbench.core.summary import Figure, Summary, build_count_figure
from workbench.core.tree import OnDisk, Tree
from workbench.core.units import count, format_byte_size
from workbench.documents.document import Document
from workbench.documents.folder_document import FolderDocument
from workbench.formats.tensile.asserts import Assert
from workbench.formats.tensile.document import SizeDocument
from workbench.formats.tensile.library import tables
from workbench.formats.tensile.library.build import Build, list_one_sided_solutions, read_build
from workbench.formats.tensile.library.check import check
from workbench.formats.tensile.library.encoding import is_library
from workbench.formats.tensile.library.kernels import compare_kernels, read_asserts, unpack_parameters
from workbench.formats.tensile.library.model import Solution
from workbench.formats.tensile.library.problem_type import list_processors
from workbench.formats.tensile.library.read import find_bundles, find_master, has_several_masters, open_store
from workbench.formats.tensile.library.select import UNANSWERED, Router, accepts, locate
from workbench.formats.tensile.library.store import Store
from workbench.formats.tensile.log_syntax import parse_question, place_on_gpu
from workbench.formats.tensile.parameters import Parameters, describe_solutions
from workbench.formats.tensile.sizes import list_size_columns, spell_sizes
from workbench.model.answer import Answer
from workbench.model.comparing import OTHER_SCOPE, Comparison, DiffDetails
from workbench.model.entries import LEADING_COLUMNS, Terms
from workbench.model.kernel_changes import Difference
from workbench.model.query import Query
from workbench.problems.gemm import DIMENSIONS, make_gemm
from workbench.problems.tensile_names import PARAMETERS as NAME_PARAMETERS
from workbench.problems.tensile_names import parse_tensile_names
from workbench.workloads.coverage import Coverage, Problems

_BRIEF = {
    "shards": ("problem_type", "size_bytes", "present"),
    "solutions": ("index", "tile", "depth_u", "split", "instruction", "problem_type"),
    "sizes": (*DIMENSIONS, "solution", "tile", "table"),
    "tree": ("depth", "node", "when", "entries"),
}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Library(SizeDocument, FolderDocument):
    """A built library. Opening reads the master and the mapping, and a shard is read when a question needs it."""

    kind = "tensile-library"
    title = "built Tensile library"
    files_are = "bundled"
    table_names = tuple(_BRIEF)
    measure = None
    kernel_columns = tuple(NAME_PARAMETERS)
    answer_columns: ClassVar = {"index": pl.Int64} | dict.fromkeys(
        ("entry", "kernel", "kernel_name", "tile", "table", "shard"), pl.String
    )

    store: Store
    _data: bytes = field(repr=False)

    @classmethod
    def recognise(cls, source: Source) -> bool:
        return is_library(source)

    @classmethod
    def parse(cls, source: Source) -> Self:
        return cls(origin=Origin(source), store=open_store(source), _data=source.data)

    @classmethod
    def read_folder(cls, folder: Tree, arch: str | None) -> Self | None:
        return cls.parse(Source.read(master)) if (master := find_master(folder, arch)) else None

    @classmethod
    def list_bundles(cls, folder: Tree) -> tuple[dict[str, Tree], list[str]]:
        return find_bundles(folder)

    @property
    def archs(self) -> tuple[str, ...]:
        """The GPUs that the tree branches on. A shard opened alone names none."""
        return self.store.archs

    @property
    def loaded_shards(self) -> tuple[str, ...]:
        """The shards that are in memory now."""
        return self.store.loaded

    def solution(self, index: int) -> Solution:
        """Give one solution. With a mapping, that reads only one shard.

        Args:
            index: The solution's index.

        Examples:
            >>> library = wb.load("sample_configs/tensile/library")
            >>> library.solution(108).tile
            '256x128'
        """
        return self.store.read_solution(_to_whole_number(index, "A solution's index"))

    def select(self, *, top: int = 1, **gemm: Any) -> Answer:
        """Say which solution a GEMM gets, and why.

        Args:
            top: How many `candidates` to give, best first.
            **gemm: The GEMM, as the keywords that the manual lists: `m`, `n`, `k`, `trans_a`, `dtype` and so on.

        Examples:
            >>> library = wb.load("sample_configs/tensile/library")
            >>> library.select(m=1000, n=3000, k=1024, trans_a="T").index
            108
        """
        asked = make_gemm(gemm)
        with pause_collector():
            return Router(self.store, asked).answer(asked, asked, _to_whole_number(top, "top"))

    def accepts(self, index: int, **gemm: Any) -> Answer:
        """Say whether a solution can run a GEMM, or which predicate fails.

        Args:
            index: The solution's index.
            **gemm: The GEMM, as the keywords that the manual lists: `m`, `n`, `k`, `trans_a`, `dtype` and so on.

        Examples:
            >>> library = wb.load("sample_configs/tensile/library")
            >>> library.accepts(109, m=64, n=64, k=100, trans_a="T").accepted
            False
        """
        return accepts(self.solution(index), make_gemm(gemm))

    def coverage(self, gemms: Problems, **shared: Any) -> Coverage:  # type: ignore[override]
        """Say how each of many GEMMs is answered.

        Args:
            gemms: A workload, a frame, a list of texts or of keywords, or a text or file with a CSV or one GEMM a line.
            **shared: The keywords that the list leaves out.

        Examples:
            >>> library = wb.load("sample_configs/tensile/library")
            >>> library.coverage(["1024x512x1024", "1000x3000x1024"], trans_a="T").table()["outcome"].to_list()
            ['exact', 'grid']
        """
        return super().coverage(gemms, **shared)

    def sizes(self, *, shard: str | None = None, index: int | None = None) -> pl.DataFrame:
        """Give some rows of `table("sizes")`. That reads only one shard.

        Args:
            shard: The shard whose rows to give.
            index: Or else the solution whose rows to give.

        Examples:
            >>> library = wb.load("sample_configs/tensile/library")
            >>> library.sizes(index=105)["solution"].unique().to_list()
            [105]
        """
        if index is not None:
            return self.sizes(shard=self.solution(index).shard).filter(pl.col("solution") == index)
        if shard not in self.store.routes:
            raise WorkbenchError(f"There is no shard {shard!r}. Give an index, or a shard from table('shards').")
        with pause_collector():
            return self._complete_sizes(tables.tabulate_sizes(self.store, self.store.load(shard)))

    def resolve(self, problem: str) -> Answer:
        """Do as `select` for a GEMM that is given as text.

        Args:
            problem: The GEMM. With `index=…` among its words this does as `accepts`, and an index alone is described.

        Examples:
            >>> library = wb.load("sample_configs/tensile/library")
            >>> library.resolve("m=1000 n=3000 k=1024 TN Half").index
            108
        """
        keywords = parse_question(f"index={problem}" if problem.strip().isdecimal() else problem)
        if list(keywords) == ["index"]:
            return locate(self.solution(keywords["index"]))
        if "index" in keywords:
            return self.accepts(keywords.pop("index"), **keywords)
        return self.select(**keywords)

    def table(self, name: str | None = None) -> pl.DataFrame:
        # The tree grows as shards are loaded, so it is never kept.
        return self._build_table(name) if name == "tree" else super().table(name)

    def _pick_brief_columns(self, name: str) -> tuple[str, ...]:
        return _BRIEF[name]

    def summary(self) -> Summary:
        store, gpus = self.store, ", ".join(self.archs) or "any GPU"
        shard_bytes = int(self.table()["size_bytes"].sum()) if store.is_lazy else 0
        size = Figure("on disk", format_byte_size(len(self._data) + shard_bytes))
        if not store.is_lazy:
            solutions = len(store.master.heads)
            sentence = f"{count(solutions, 'solution')} in one file{f', for {gpus}' if self.archs else ''}."
            return Summary(sentence, (build_count_figure("solutions", solutions), size), tuple(self._warn_of_gaps()))
        figures = (
            build_count_figure("shards", len(store.routes)),
            build_count_figure("missing", len(store.missing), "bad"),
            size,
        )
        remark = "A shard holds the kernels of one problem type, and is read when it is needed."
        return Summary(
            f"{count(len(store.routes), 'shard')} for {gpus}.", figures, tuple(self._warn_of_gaps()), (remark,)
        )

    def to_bytes(self) -> bytes:
        # This is the master file.
        return self._data

    def _warn_of_gaps(self) -> Iterable[Finding]:
        store = self.store
        if missing := store.missing:
            amount = f"{len(missing):,} of {count(len(store.routes), 'shard')}"
            yield warn("missing-shard", f"{amount} missing: the tables leave them out.")
        if faults := list(store.faults.values()):
            yield warn("unreadable-shard", f"{count(len(faults), 'file')} could not be read. {faults[0]}")

    def _build_table(self, name: str) -> pl.DataFrame:
        store = self.store
        if name == "solutions":
            return tables.stack_solutions(
                store.scan(lambda s: tables.list_solution_columns(store, s), "Reading solutions")
            )
        if name == "sizes":
            return self._complete_sizes(
                tables.stack_sizes(store.scan(lambda s: tables.tabulate_sizes(store, s), "Reading sizes"))
            )
        return tables.build_tree_table(store) if name == "tree" else tables.build_shards_table(store)

    def _check(self) -> Iterable[Finding]:
        return check(self.store)

    def _complete_sizes(self, sizes: pl.DataFrame) -> pl.DataFrame:
        """Add the columns that every table of entries has, and the parameters that only a solution's name states."""
        named = parse_tensile_names(sizes["kernel"])
        others = (name for name in NAME_PARAMETERS if name not in sizes)
        sizes = sizes.with_columns(
            *(named[name] if name in named else pl.lit(None, NAME_PARAMETERS[name]).alias(name) for name in others),
            problem=self.spell_problems(sizes),
            time_ms=pl.lit(None, pl.Float64),
            in_force=pl.col("id").is_in(tables.drop_hidden(sizes)["id"].implode()),
        )
        leading = (*LEADING_COLUMNS, "problem_type", "table", *list_size_columns(sizes), *NAME_PARAMETERS)
        return sizes.select(*leading, pl.exclude(leading))

    # Looking up

    @property
    def terms(self) -> Terms:
        return super().terms._replace(miss=UNANSWERED)

    def list_gpus(self, queries: Sequence[Query]) -> Sequence[Gpu]:
        return [Gpu(arch) for arch in self.archs] if self.archs[1:] else ()

    @property
    def only_arch(self) -> str | None:
        return self.archs[0] if len(self.archs) == 1 else None

    def find_answer(self, query: Query, gpu: Gpu) -> Answer:
        gemm, routers = place_on_gpu(query, gpu), self._routers
        if (query.group, gpu) not in routers:
            # Only the last is kept, since it holds on to its shards.
            routers.clear()
            routers[query.group, gpu] = Router(self.store, gemm)
        return routers[query.group, gpu].answer(gemm, query.problem)

    def look_up(self, queries: Sequence[Query], gpu: Gpu) -> pl.DataFrame:
        try:
            return super().look_up(queries, gpu)
        finally:
            self._routers.clear()

    @cached_property
    def _routers(self) -> dict[tuple[str, Gpu], Router]:
        return {}

    @property
    def answer_links(self) -> Mapping[str, tuple[str, str]]:
        return {"shards": ("shard", "shard"), "solutions": ("index", "index"), "sizes": ("id", "row_id")}

    def describe_rerouting(self, after: Self, answers: pl.DataFrame) -> pl.Series:
        describe = cache(lambda old, new: describe_solutions(self.compare_solutions(after, old, new)[0]))
        return pl.Series(
            [describe(*route) for route in answers.select("before_index", "after_index").rows()], dtype=pl.String
        )

    # Comparing. Indices shift with every build, so kernels are compared by their parameters.

    @cached_property
    def _build(self) -> Build:
        self.store.refuse_changed()
        return read_build(self.store, self.name)

    def _read_entries(self) -> pl.DataFrame:
        return self._build.sizes.with_columns(in_force=True)

    @property
    def problem_columns(self) -> tuple[str, ...]:
        return ("problem_type", "table", *list_size_columns(self._build.sizes))

    @property
    def entry_key(self) -> tuple[str, ...]:
        return self.problem_columns

    @property
    def scopes(self) -> tuple[str, ...]:
        """A shard opened alone has no tree of GPUs, so its first solution tells."""
        shard = self.store.master
        if self.archs or not shard.heads:
            return self.archs
        return tuple(list_processors([shard.read_solution(shard.heads[0].index).stored.get("hardwarePredicate", {})]))

    def lost_scopes(self, after: Self) -> str:
        is_narrowed = after.scopes and not self.scopes
        return f"GPUs other than {', '.join(after.scopes)}" if is_narrowed else super().lost_scopes(after)

    def spell_problems(self, rows: pl.DataFrame) -> pl.Expr:
        return pl.concat_str(pl.col("problem_type", "table").cast(pl.String), spell_sizes(rows), separator=" ")

    def align_keys(self, after: Self, *, across_scopes: bool) -> pl.DataFrame:
        for side in (self, after):
            side.store.refuse_changed()
        return self.active_entries

    def _list_pairing_columns(self) -> Mapping[str, str | pl.Expr]:
        _, _, kernels, predicates = self._build
        digests = {index: hash((kernel, predicates[index])) for index, kernel in kernels.items()}
        fingerprint = pl.col("solution").replace_strict(digests, default=0, return_dtype=pl.Int64)
        label = "tile " + pl.col("tile")
        return {
            "fingerprint": fingerprint if digests else pl.lit(0, pl.Int64),
            "solution": "solution",
            "tile": "tile",
            "label": label,
        }

    def list_kernel_names(self) -> pl.DataFrame:
        names = self._build.solutions.select(solution="index", kernel="name")
        return names.join(self.entries, on="solution", how="left", maintain_order="left").select("id", "kernel")

    def stable_text(self) -> pl.Series:
        names = {
            index: f"{kernel.name} [{crc32(kernel.size_mapping):08x}]" for index, kernel in self._build.kernels.items()
        }
        return pl.Series([names.get(index) for index in self.active_entries["solution"]], dtype=pl.String)

    def read_parameters(self, solution: int) -> Parameters | None:
        kernel = self._build.kernels.get(solution)
        return kernel and unpack_parameters(kernel)

    def _compare_stored(self, after: Self, old: int, new: int) -> list[Difference] | None:
        was, now = self._build.kernels.get(old), after._build.kernels.get(new)
        return was and now and compare_kernels(was, now)

    def _read_asserts(self, after: Self, old: int, new: int) -> tuple[frozenset[Assert], frozenset[Assert]]:
        was, now = self._build.predicates.get(old), after._build.predicates.get(new)
        if was and now and was != now:
            # Look up is what reports a malformed predicate.
            with suppress(ReadError):
                return read_asserts(was), read_asserts(now)
        return frozenset(), frozenset()

    def explain_diff(self, comparison: Comparison[Self]) -> DiffDetails:
        before = comparison.before
        solutions = list_one_sided_solutions(before._build, self._build)
        details = self.explain_sizes(
            comparison, solutions, ("change", "index", "tile", "depth_u", "split", "sizes", "problem_type")
        )
        findings = list(details.findings)
        if set(before.scopes) != set(self.scopes):
            old, new = (", ".join(side.scopes) or "any" for side in (before, self))
            findings.append(warn(OTHER_SCOPE, f"The two are for different GPUs: {old} and {new}."))
        for side, store in (("before", before.store), ("after", self.store)):
            if unread := len(store.missing) + len(store.faults.keys() & store.routes.keys()):
                message = f"{count(unread, 'shard')} missing or unreadable {side}: those sizes count as absent."
                findings.append(warn("missing-shard", message))
        renumbered = count(int(comparison.table["renumbered"].sum()), "size")
        remark = f"Compared by kernel parameters: {renumbered} kept the kernel under another index."
        if derived := details.tables["derived_changes"].rows["parameter"].n_unique():
            remark += f" {count(derived, 'parameter')} changed with no effect on the kernel."
        added, dropped = (int((solutions["change"] == name).sum()) for name in ("added", "removed"))
        kernels = f" {count(added, 'kernel')} new, {dropped:,} gone." if added or dropped else ""
        return details._replace(
            findings=[*findings, note("renumbered", remark)],
            brief_columns=("change", *DIMENSIONS, "problem_type", "what_changed"),
            addendum=(details.addendum + kernels).strip(),
        )


def open_library(library: Document | str | os.PathLike[str], arch: str | None) -> Library:
    """Open the library that another file is checked against. `arch` settles a folder that has several GPUs."""
    if isinstance(library, Library):
        library.store.refuse_changed()
        return library
    found, name = None, library.name if isinstance(library, Document) else os.fspath(library)
    if not isinstance(library, Document):
        place = OnDisk.from_typed(name)
        if place.list_names() is not None:
            found = Library.read_folder(place, arch if has_several_masters(place) else None)
        elif is_library(source := Source.read(place)):
            found = Library.parse(source)
    if found is None:
        raise ReadError(name, "this is not a built Tensile library", "Name a library's folder or its master file.")
    return found


def _to_whole_number(value: Any, what: str) -> int:
    try:
        return int(value) if isinstance(value, str) else operator.index(value)
    except (TypeError, ValueError):
        raise WorkbenchError(f"{what} is a whole number, not {value!r}.") from None
