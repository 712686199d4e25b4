"""A logic file as a document."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import polars as pl
from typing_extensions import Self

from workbench.core.document import Document, as_one_edit
from workbench.core.edits import Edit
from workbench.core.errors import EditError, SaveRefused
from workbench.core.findings import Finding
from workbench.core.origin import Origin
from workbench.core.parallel import collector_paused
from workbench.core.source import Encoding, Source
from workbench.core.summary import Summary, counted
from workbench.core.units import count
from workbench.formats.tensile.logic import edit, tables
from workbench.formats.tensile.logic.aliases import aliases_in, written_out
from workbench.formats.tensile.logic.check import check, check_text, wrong_encoding
from workbench.formats.tensile.logic.read import Contents, parse
from workbench.formats.tensile.logic.resolve import RowAnswer, resolve, size_table
from workbench.formats.tensile.logic.scope import fitted
from workbench.formats.tensile.logic.write import patched
from workbench.formats.tensile.matching import SizeTable
from workbench.formats.tensile.notation import asked_in
from workbench.formats.tensile.parameters import values_table
from workbench.formats.tensile.sizes import size_names
from workbench.problems.gemm import DIMENSIONS, make_gemm, parse_keywords, parse_size, size_text


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Logic(Document):
    """A size is `(m, n, batch, k)`, or the eight bounds of a range. A solution is its position in the file."""

    kind = "tensile-logic"
    title = "Tensile logic file"
    _internal = ("size_table", "contents", "columns", "next_id", "holding", "text", "with_text")

    _source: Source
    _encoding: Encoding
    _as_read: Contents
    contents: Contents
    columns: tables.SolutionColumns
    next_id: int

    @property
    def arch(self) -> str:
        return self.contents.header.arch

    @property
    def cu_count(self) -> int | None:
        return self.contents.header.cu_count

    @property
    def library_type(self) -> str:
        """The kind of table: Equality, GridBased, Range, Euclidean, FreeSize and so on."""
        return self.contents.header.rule

    def parameters(self, solution: int) -> dict[str, Any]:
        """Every parameter of a solution, with the defaults filled in."""
        position = edit.valid_target(self.contents, solution, 0).solution
        return deepcopy(self.contents.solutions[position].parameters)

    def set_solution(self, size: Sequence[int], solution: int, perf: float = 0.0) -> Self:
        """Point a size at another solution. The recorded perf was the old solution's, so it is dropped."""
        key, target = edit.valid_size(self.contents.header, size), edit.valid_target(self.contents, solution, perf)
        words = f"Point {size_text(key)} at solution {target.solution}"
        record = Edit.call(words, "set_solution", key, target.solution, **({"perf": target.perf} if perf else {}))
        return self._with(edit.set_solution(self.contents, key, target), record)

    def add_size(self, size: Sequence[int], solution: int, perf: float = 0.0) -> Self:
        """Add a size at the end of the table."""
        key, target = edit.valid_size(self.contents.header, size), edit.valid_target(self.contents, solution, perf)
        words = f"Add {size_text(key)} with solution {target.solution}"
        record = Edit.call(words, "add_size", key, target.solution, **({"perf": target.perf} if perf else {}))
        return self._with(edit.add_size(self.contents, key, target, self.next_id), record)

    def remove_size(self, size: Sequence[int]) -> Self:
        """Remove a size. Its solution stays, so nothing is renumbered."""
        key = edit.valid_size(self.contents.header, size)
        record = Edit.call(f"Remove {size_text(key)}", "remove_size", key)
        return self._with(edit.remove_size(self.contents, key), record)

    def prune(self) -> Self:
        """Drop malformed rows, those that a repeat hides, and the solutions that no size uses. This renumbers."""
        malformed = len(self.contents.malformed)
        words = "Drop what is never used" + (f", and {count(malformed, 'malformed row')}" if malformed else "")
        return self._with(edit.prune(self.contents), Edit.call(words, "prune"))

    def repair(self) -> Self:
        """This file as UTF-8, with its aliases written out."""
        text = self._source.text()
        steps = {"write out the aliases": bool(aliases_in(text)), "save as UTF-8": not self._encoding.is_utf8}
        if not (words := " and ".join(step for step, needed in steps.items() if needed)):
            return self
        encoding = self._encoding if self._encoding.is_utf8 else Encoding()
        source = Source(self._source.name, encoding.encode(written_out(text, self.name)))
        return self._edited(Edit.call(words[0].upper() + words[1:], "repair"), _encoding=encoding, _source=source)

    def resolve(self, problem: str) -> RowAnswer:
        """The row that a GEMM would get. Transposes, types and the GPU are the file's own unless they are stated."""
        return resolve(self.contents, self.size_table, make_gemm(asked_in(problem)))

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("sizes", "solutions", "constants", "header")

    def brief_columns(self, name: str | None = None) -> tuple[str, ...]:
        if name == "solutions":
            return ("index", "tile", "depth_u", "split", "instruction", "sizes")
        if name not in (None, "sizes"):
            return super().brief_columns(name)
        table = self.table()
        varying = [column for column in ("depth_u", "split") if table[column].n_unique() > 1]
        return (*size_names(table), "solution", "tile", *varying, *(["perf"] if table["perf"].count() else []))

    def summary(self) -> Summary:
        header, solutions, rows, malformed = self.contents
        sentence = f"{header.rule} logic for {header.label}."
        figures = (counted("sizes", len(rows)), counted("solutions", len(solutions)))
        unrecorded = self.table()["perf"].null_count()
        share = "any size" if unrecorded == len(rows) else count(unrecorded, "size")
        notes = [f"Perf is not recorded for {share}."] if unrecorded else []
        if unrecorded < len(rows):
            notes.append(
                "Higher perf is better. The file does not record its unit, so compare it only within the file."
            )
        warnings: tuple[str, ...] = () if self._encoding.is_utf8 else (wrong_encoding(self._encoding),)
        if malformed:
            warnings += (f"The table has {count(len(malformed), 'malformed row')}, left out here. See the findings.",)
        return Summary(sentence, figures, warnings, tuple(notes))

    def to_bytes(self) -> bytes:
        return self._bytes

    def save_refusal(self) -> SaveRefused | None:
        if not self._encoding.is_utf8:
            return SaveRefused(f"{wrong_encoding(self._encoding)} Repair it first.", "repair")
        for finding in check_text(self.contents, self._source.text()):
            remedy = "Repair it first." if finding.fix else finding.remedy
            return SaveRefused(f"{self.name}, {finding.where}: {finding.message} {remedy}", finding.fix)
        if dangling := self.table().filter(~pl.col("solution").is_between(0, len(self.contents.solutions) - 1)).height:
            return SaveRefused(
                f"{self.name} has {count(dangling, 'size')} whose solution does not exist, so it would not build. "
                "Point each at another solution, or remove it."
            )
        return None

    def _usage(self) -> str:
        return "# A logic file is an input of the build. Put it back under Logic/asm_full, and rebuild the library."

    @cached_property
    @collector_paused()
    def _bytes(self) -> bytes:
        if not self.edits:
            return self._source.data
        text = self._source.text()
        if self.contents != self._as_read:
            text = patched(written_out(text, self.name), self._as_read, self.contents, self.name)
        return self._encoding.encode(text)

    @cached_property
    def size_table(self) -> SizeTable:
        return size_table(self.contents)

    def _build_table(self, name: str) -> pl.DataFrame:
        if name == "sizes":
            return tables.sizes_table(self.contents, self.columns)
        if name == "solutions":
            return tables.solutions_table(self.contents, self.columns)
        return values_table(self.columns.constants if name == "constants" else self.contents.header.settings)

    @property
    def text(self) -> str:
        return Source(self.name, self.to_bytes()).text()

    def with_text(self, text: str) -> "Logic":
        """What this text holds, as a version of the same file."""
        return replace(
            read(Source(self._source.name, self._encoding.encode(text))), origin=self.origin, edits=self.edits
        )

    def holding(self, contents: Contents) -> Self:
        """With other rows and solutions, or itself if they are the same."""
        if contents == self.contents:
            return self
        columns = (
            self.columns
            if contents.solutions == self.contents.solutions
            else tables.SolutionColumns(contents.solutions)
        )
        next_id = max(self.next_id, contents.rows[-1].id + 1 if contents.rows else 0)
        return replace(self, contents=contents, columns=columns, next_id=next_id)

    def _with(self, contents: Contents, record: Edit) -> Self:
        return as_one_edit(self, self.holding(contents), record)

    def _check(self) -> Iterable[Finding]:
        yield from check_text(self.contents, self._source.text())
        yield from check(self.contents, self.columns, self.table(), self._encoding, self._source.name)


def read(source: Source) -> Logic:
    contents = parse(source.text(), source.name)
    return Logic(
        origin=Origin(source),
        _source=source,
        _encoding=source.encoding,
        _as_read=contents,
        contents=contents,
        columns=tables.SolutionColumns(contents.solutions),
        next_id=len(contents.rows) + len(contents.malformed),
    )


def size_for(logic: Logic, text: str) -> tuple[int, ...]:
    """The size that a text gives, if the rest of the text fits the file."""
    size = parse_size(text, ranges=logic.library_type == "Range")
    _, misfit = fitted(logic.contents.header, make_gemm(parse_keywords(text) | dict.fromkeys(DIMENSIONS, 1)))
    if misfit:
        raise EditError(f"{misfit} Add the size to the file of that problem type.")
    return size
