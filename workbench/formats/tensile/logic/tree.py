"""A tree of logic files, as the library that would be built from it. A file is parsed when a question needs it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NoReturn

import polars as pl

from workbench.core.compression import plain_name
from workbench.core.document import Document
from workbench.core.errors import ReadError, SaveRefused, WorkbenchError
from workbench.core.findings import Finding
from workbench.core.gpus import Gpu
from workbench.core.origin import Origin
from workbench.core.parallel import collector_paused
from workbench.core.progress import track
from workbench.core.source import Source
from workbench.core.summary import Summary
from workbench.core.tree import Tree
from workbench.core.units import count, printable
from workbench.formats.tensile.logic.document import Logic, read
from workbench.formats.tensile.logic.model import Header
from workbench.formats.tensile.logic.precedence import Turns, first_answer, in_turns
from workbench.formats.tensile.logic.read import header_alone
from workbench.formats.tensile.logic.recognise import is_logic
from workbench.formats.tensile.logic.resolve import RowAnswer, fit
from workbench.formats.tensile.notation import asked_in, stated_in_full
from workbench.problems.gemm import Gemm, make_gemm


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LogicTree(Document):
    kind, title, read_only = "tensile-logic-tree", "tree of logic files", True
    _internal = ("gpus", "serving", "file")

    _files: Mapping[str, tuple[Tree, Header]]
    _unreadable: dict[str, ReadError]
    _parsed: dict[str, Logic] = field(default_factory=dict)

    @property
    def gpus(self) -> list[Gpu]:
        """A GPU of any CU count comes before those of one."""
        found = {Gpu(header.arch, header.cu_count) for _, header in self._files.values()}
        return sorted(found, key=lambda gpu: (gpu.arch or "", gpu.cu_count or 0))

    def file(self, name: str) -> Logic:
        if name not in self._parsed:
            with collector_paused():
                self._parsed[name] = read(Source.read(self._files[name][0]))
        return self._parsed[name]

    def serving(self, gemm: Gemm) -> Turns:
        """The files that are for a GEMM, in the order in which they are tried."""
        whole, found = stated_in_full(gemm), {}
        for name, (_, header) in self._files.items():
            if header.cu_count in (None, gemm.cu_count) and not fit(header, whole)[1]:
                try:
                    found[name] = self.file(name)
                except ReadError as error:
                    self._unreadable[name] = error
        # A list states a variant after its table, so only the whole file shows it.
        return in_turns({name: logic for name, logic in found.items() if not fit(logic.contents.header, whole)[1]})

    def resolve(self, problem: str) -> RowAnswer:
        """The row that a GEMM would get, from the first file that has one. Files that tie are named."""
        gemm, archs = make_gemm(asked_in(problem)), sorted({str(gpu.arch) for gpu in self.gpus})
        if gemm.arch is None and archs[1:]:
            raise WorkbenchError(f"This tree is for several GPUs. Add arch= with one of {', '.join(archs)}.")
        name, answer = first_answer(self.serving(gemm), gemm)
        return replace(answer, reason=f"{name}: {answer.reason}") if name else answer

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("files",)

    def summary(self) -> Summary:
        archs = ", ".join(dict.fromkeys(str(gpu.arch) for gpu in self.gpus)) or "no GPU"
        first = next(iter(self._unreadable.values()), None)
        warnings = (f"{count(len(self._unreadable), 'file')} could not be read. {first}",) if first else ()
        return Summary(
            f"{count(len(self._files), 'logic file')} for {archs}.", (), warnings, ("To edit one, open it.",)
        )

    def to_bytes(self) -> NoReturn:
        raise SaveRefused(f"{self.name} is a folder. Load a file in it.")

    def _build_table(self, name: str) -> pl.DataFrame:
        rows = [(file, header.gpu, header.label.rpartition(" on ")[0]) for file, (_, header) in self._files.items()]
        table = pl.DataFrame(rows, dict.fromkeys(("file", "gpu", "problem_type"), pl.String), orient="row")
        return table.with_columns(id=pl.int_range(pl.len()))

    def _check(self) -> Iterator[Finding]:
        for name, (place, _) in track(self._files.items(), "Checking files", len(self._files)):
            try:
                yield from (
                    replace(found, where=f"{name}, {found.where}") for found in read(Source.read(place)).findings
                )
            except ReadError as error:
                self._unreadable[name] = error
        for name, fault in self._unreadable.items():
            yield Finding("unreadable-file", "error", f"It cannot be read: {fault.cause}.", name, fault.remedy)


def gathered(root: Tree, files: Mapping[str, Tree]) -> LogicTree | None:
    named = {printable(n): place for n, place in files.items() if plain_name(Path(n)).suffix in (".yaml", ".yml")}
    found, unreadable = {}, {}
    for name, place in track(sorted(named.items()), "Reading headers", len(named)):
        try:
            if is_logic(source := Source.read(place)):
                source.refuse_non_content()
                found[name] = place, header_alone(source.text(), source.name)
        except ReadError as error:
            unreadable[name] = error
    origin = Origin(Source(str(root), b"", root))
    return LogicTree(origin=origin, _files=found, _unreadable=unreadable) if found or unreadable else None
