"""A tree of logic files, as the library that would be built from it. A file is parsed when a question needs it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path

import polars as pl
from typing_extensions import Self

from workbench.core.compression import strip_suffix
from workbench.core.errors import ReadError, WorkbenchError
from workbench.core.findings import Finding, warn
from workbench.core.gpus import Gpu
from workbench.core.origin import Origin
from workbench.core.parallel import pause_collector
from workbench.core.progress import track
from workbench.core.source import Source
from workbench.core.summary import Summary
from workbench.core.tree import Tree
from workbench.core.units import count, make_printable
from workbench.documents.document import Document
from workbench.documents.folder_document import FolderDocument
from workbench.formats.tensile.document import ROUTE, GemmDocument
from workbench.formats.tensile.log_syntax import fill_defaults, get_call, place_on_gpu
from workbench.formats.tensile.logic.document import Logic
from workbench.formats.tensile.logic.model import Header
from workbench.formats.tensile.logic.precedence import Turns, find_first_answer, group_into_turns
from workbench.formats.tensile.logic.read import read_header_alone
from workbench.formats.tensile.logic.recognition import is_logic
from workbench.formats.tensile.logic.resolve import complete_gemm, fit, read_gemm
from workbench.formats.tensile.logic.siblings import find_device_clashes, find_siblings
from workbench.formats.tensile.parameters import describe_solutions
from workbench.model.answer import Answer
from workbench.model.named import name_documents
from workbench.model.query import Query
from workbench.problems.gemm import Gemm


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LogicTree(GemmDocument, FolderDocument):
    """A folder of logic files. It answers GEMMs and has no entries of its own, and two are compared as folders."""

    kind = "tensile-logic-tree"
    title = "tree of logic files"
    files_are = "gathered"
    table_names = ("files",)
    entries_name = measure = None
    answer_columns = Logic.answer_columns

    _files: Mapping[str, tuple[Tree, Header]]
    _unreadable: dict[str, ReadError]
    _parsed: dict[str, Logic] = field(default_factory=dict)

    @classmethod
    def read_files(cls, root: Tree, files: Mapping[str, Tree]) -> Self | None:
        named = {
            make_printable(n): place for n, place in files.items() if strip_suffix(Path(n)).suffix in (".yaml", ".yml")
        }
        found, unreadable = {}, {}
        for name, place in track(sorted(named.items()), "Reading headers", len(named)):
            try:
                if is_logic(source := Source.read(place)):
                    source.refuse_non_content()
                    found[name] = place, read_header_alone(source.decode(), source.name)
            except ReadError as error:
                unreadable[name] = error
        origin = Origin(Source(str(root), b"", root))
        return cls(origin=origin, _files=found, _unreadable=unreadable) if found or unreadable else None

    @classmethod
    def list_siblings(cls, place: Tree) -> Iterable[Tree]:
        return find_siblings(place)

    @classmethod
    def find_clashes(cls, documents: Sequence[Document]) -> Iterator[tuple[Document, Finding]]:
        pairs = zip(name_documents(documents), documents, strict=True)
        logics = {name: document for name, document in pairs if isinstance(document, Logic)}
        headers = ((name, str(logic.path or name), logic.contents.header) for name, logic in logics.items())
        return ((logics[name], finding) for name, finding in find_device_clashes(headers))

    @property
    def has_unread_files(self) -> bool:
        return bool(self._unreadable)

    @property
    def gpus(self) -> list[Gpu]:
        """A GPU of any CU count comes before those of one."""
        found = {Gpu(header.arch, header.cu_count) for _, header in self._files.values()}
        return sorted(found, key=lambda gpu: (gpu.arch or "", gpu.cu_count or 0))

    def parse_file(self, name: str) -> Logic:
        if name not in self._parsed:
            with pause_collector():
                self._parsed[name] = Logic.parse(Source.read(self._files[name][0]))
        return self._parsed[name]

    def find_serving_files(self, gemm: Gemm) -> Turns:
        """Find the files that are for a GEMM, in the order in which they are tried."""
        whole, found = fill_defaults(gemm), {}
        for name, (_, header) in self._files.items():
            if header.cu_count in (None, gemm.cu_count) and not fit(header, whole)[1]:
                try:
                    found[name] = self.parse_file(name)
                except ReadError as error:
                    self._unreadable[name] = error
        # A list states a variant after its table, so only the whole file shows it.
        return group_into_turns(
            {name: logic for name, logic in found.items() if not fit(logic.contents.header, whole)[1]}
        )

    def read_question(self, text: str) -> Query:
        query, archs = read_gemm(text), sorted({str(gpu.arch) for gpu in self.gpus})
        if get_call(query).gemm.arch is None and archs[1:]:
            raise WorkbenchError(f"This tree is for several GPUs. Add arch= with one of {', '.join(archs)}.")
        return query

    def list_gpus(self, queries: Sequence[Query]) -> Sequence[Gpu]:
        return self.gpus

    def find_answer(self, query: Query, gpu: Gpu) -> Answer:
        """Answer from the first file that has a row. Files that tie are named."""
        if not query.group or (query.group, gpu) not in self._turns:
            self._turns[query.group, gpu] = self.find_serving_files(place_on_gpu(query, gpu))
        name, answer = find_first_answer(self._turns[query.group, gpu], complete_gemm(query, gpu))
        return answer.revise(f"{name}: {answer.brief}" if name else answer.brief, file=name)

    @cached_property
    def _turns(self) -> dict[tuple[str, Gpu], Turns]:
        """The files that serve each group of queries on a GPU."""
        return {}

    @property
    def answer_links(self) -> Mapping[str, tuple[str, str]]:
        return {"files": ("file", "file")}

    def describe_rerouting(self, after: Self, answers: pl.DataFrame) -> pl.Series:
        @cache
        def describe(old_file: str, new_file: str, old: int, new: int) -> str:
            return describe_solutions(
                self.parse_file(old_file).compare_solutions(after.parse_file(new_file), old, new)[0]
            )

        routes = answers.select("before_file", "after_file", *ROUTE).rows()
        return pl.Series([describe(*route) for route in routes], dtype=pl.String)

    def summary(self) -> Summary:
        archs = ", ".join(dict.fromkeys(str(gpu.arch) for gpu in self.gpus)) or "no GPU"
        first = next(iter(self._unreadable.values()), None)
        warnings = (
            [warn("unreadable-file", f"{count(len(self._unreadable), 'file')} could not be read. {first}")]
            if first
            else []
        )
        return Summary(
            f"{count(len(self._files), 'logic file')} for {archs}.", (), warnings, ("To edit one, open it.",)
        )

    def _build_table(self, name: str) -> pl.DataFrame:
        rows = [(file, header.gpu, header.problem_type_label) for file, (_, header) in self._files.items()]
        table = pl.DataFrame(rows, dict.fromkeys(("file", "gpu", "problem_type"), pl.String), orient="row")
        return table.with_columns(id=pl.int_range(pl.len()))

    def _check(self) -> Iterator[Finding]:
        for name, (place, _) in track(self._files.items(), "Checking files", len(self._files)):
            try:
                yield from (
                    replace(found, where=f"{name}, {found.where}") for found in Logic.parse(Source.read(place)).findings
                )
            except ReadError as error:
                self._unreadable[name] = error
        headers = ((name, str(place), header) for name, (place, header) in self._files.items())
        yield from (finding for _, finding in find_device_clashes(headers))
        for name, fault in self._unreadable.items():
            yield Finding("unreadable-file", "error", f"It cannot be read: {fault.cause}.", name, fault.remedy)
