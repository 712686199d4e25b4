"""An override file as a document."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl
from typing_extensions import Self

from workbench.core.edits import Edit
from workbench.core.errors import EditError, SaveRefused, WorkbenchError
from workbench.core.findings import Fault, Finding, Findings, reject, warn
from workbench.core.gpus import Gpu
from workbench.core.lines import Lines
from workbench.core.origin import Origin
from workbench.core.source import Source
from workbench.core.summary import Summary, build_count_figure
from workbench.core.units import count
from workbench.documents.document import Document
from workbench.formats.tensile.document import GemmDocument
from workbench.formats.tensile.library.document import open_library
from workbench.formats.tensile.log_syntax import get_call
from workbench.formats.tensile.overrides import check, diff, edit, tables, usage, validators, write
from workbench.formats.tensile.overrides.model import VERSION, Dialect, Row
from workbench.formats.tensile.overrides.parsed_file import ParsedFile
from workbench.formats.tensile.overrides.queries import build_row_query
from workbench.formats.tensile.overrides.read import parse
from workbench.formats.tensile.overrides.recognition import is_overrides
from workbench.formats.tensile.overrides.resolve import answer_call, answer_text
from workbench.formats.tensile.overrides.verify import Verifier
from workbench.model.answer import Answer
from workbench.model.comparing import Comparison, DiffDetails, SideTable
from workbench.model.entries import Terms
from workbench.model.gate import NEW_ERRORS
from workbench.model.kernel_changes import Difference, tabulate_differences
from workbench.model.kernel_choice import ChoosesKernel, refuse_unknown_parameters
from workbench.model.patch import Patch
from workbench.model.query import LISTED, Query
from workbench.problems.gemm import DIMENSIONS
from workbench.problems.tensile_names import parse_tensile_names
from workbench.problems.work import count_gemm_work

LibraryLike = Document | str | os.PathLike[str]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Overrides(ChoosesKernel, GemmDocument):
    """A row is named by its `id`, or by its `problem`, which means the row in force for that key."""

    kind = "gemm-overrides"
    title = "GEMM override file"
    table_names = ("entries", "validators")
    terms = Terms("GEMM", "solution", "GEMM")

    _source: Source
    as_read: ParsedFile
    _validators: dict[str, str]
    rows: tuple[Row, ...]
    _repaired: bool = False

    @classmethod
    def recognise(cls, source: Source) -> bool:
        return is_overrides(source)

    @classmethod
    def parse(cls, source: Source) -> Self:
        read = parse(source)
        return cls(
            origin=Origin(source), _source=source, as_read=read, _validators=read.validators, rows=tuple(read.rows)
        )

    @property
    def dialect(self) -> Dialect:
        """The library whose file this is: "hipblaslt" or "tunableop"."""
        return self.as_read.dialect

    @property
    def validators(self) -> dict[str, str]:
        """The lines that tie the file to one build: hipBLASLt's "Git Version", or TunableOp's validators."""
        return dict(self._validators)

    def check(self, library: LibraryLike | None = None) -> Findings:
        """List everything that is wrong or worth knowing.

        Args:
            library: A built library or its path. With it, the indices that it would not honour are found too.

        Examples:
            >>> tuning = wb.load("sample_configs/tensile/tuning.txt")
            >>> "stale-index" in tuning.check("sample_configs/tensile/library").table()["code"]
            True
        """
        if library is None:
            return super().check()
        rows = [row for row, counts in zip(self._as_written[1], self.entries["in_force"], strict=True) if counts]
        return Findings(
            [*self.findings, *check.check_against_library(self._build_verifier(library), rows)]
        ).sort_by_severity()

    def verify(self, library: LibraryLike) -> pl.DataFrame:
        """Say for each row whether a built library honours it, and which index runs with and without the file.

        Args:
            library: A built library or its path.

        Examples:
            >>> tuning = wb.load("sample_configs/tensile/tuning.txt")
            >>> sorted(set(tuning.verify("sample_configs/tensile/library")["status"]))
            ['hidden', 'ok', 'stale', 'unfit']
        """
        return self._build_verifier(library).build_table(self.rows, self.entries["in_force"].to_list())

    def set_solution(
        self, row: int | str, solution: int | str, *, kernel_name: str | None = None, library: LibraryLike | None = None
    ) -> Self:
        """Give a row another solution. Its time and its kernel's name are dropped.

        Args:
            row: An `id` or a `problem` from the table of entries.
            solution: A hipBLASLt index or, for TunableOp, any winner.
            kernel_name: The new kernel's name, which a row needs if it counts only with one.
            library: A built library in which to find that name. A solution that it would not honour is refused.

        Examples:
            >>> tuning = wb.load("sample_configs/tensile/tuning.txt")
            >>> tuning.set_solution(2, 105).table().filter(id=2).select("solution_index", "time_ms").row(0)
            (105, None)
        """
        old = edit.find_row(self.rows, row)
        new, kernel_name = self._replace_solution(old, solution, kernel_name, library)
        if new is old:
            return self
        named = {"kernel_name": kernel_name} if kernel_name else {}
        label = f"Use {new.meaning.winner} for {old.meaning.problem}"
        record = Edit.call(label, "set_solution", old.id, new.meaning.winner, **named)
        return self.apply(Patch({old.id: new}), record)

    def _replace_solution(
        self, old: Row, solution: int | str, kernel_name: str | None, library: LibraryLike | None = None
    ) -> tuple[Row, str | None]:
        """Give the row with this solution and its kernel's name, or raise if the library would not use it."""
        new = edit.replace_solution(old, solution, kernel_name)
        if new is not old and (cause := new.explain_foreign_winner(self._platform)):
            raise EditError(f"{cause} Give Default, or a winner that this build has written for such a GEMM.")
        if library is not None:
            found = self._build_verifier(library).name_kernel(new, named=kernel_name is not None)
            if kernel_name is None and (old.is_versioned or old.meaning.kernel_name):
                kernel_name, new = found, edit.replace_solution(old, solution, found)
        only_by_name = old.is_versioned or (old.meaning.kernel_name and VERSION not in self._validators)
        if new is not old and only_by_name and not new.meaning.kernel_name:
            raise EditError(
                "hipBLASLt uses this row only with the name of its kernel. "
                f"Give the kernel name of solution {new.meaning.winner}, or a library to find it in."
            )
        return new, kernel_name

    @property
    def build_columns(self) -> Sequence[str]:
        return ("op", "transposes", "dtype")

    def read_kernel_parameters(self, ids: Sequence[int]) -> list[Mapping[str, object]]:
        meanings = {row.id: row.meaning for row in self.rows}
        is_named = any(meaning.kernel_name for meaning in meanings.values())
        return [
            {"solution": meaning.winner.removeprefix("Gemm_")}
            | ({"kernel_name": meaning.kernel_name} if is_named else {})
            for meaning in map(meanings.__getitem__, ids)
        ]

    def _write_kernel(self, ids: Sequence[int], like: int | None, parameters: Mapping[str, Any]) -> Self:
        refuse_unknown_parameters(parameters, ("solution", "kernel_name"))
        rows, changed = {row.id: row for row in self.rows}, {}
        for row_id, own in zip(
            ids, self.read_kernel_parameters([like if like is not None else n for n in ids]), strict=True
        ):
            # A name belongs to its solution, so it does not come along to another.
            wanted = parameters if "solution" in parameters else {**own, **parameters}
            new, name = self._replace_solution(rows[row_id], wanted["solution"], wanted.get("kernel_name") or None)
            if new is not rows[row_id]:
                changed[row_id], solution, kernel_name = new, wanted["solution"], name
        if len(changed) == 1:
            return self.set_solution(next(iter(changed)), solution, kernel_name=kernel_name)
        return self.apply(Patch(changed))

    def remove_row(self, row: int | str) -> Self:
        """Remove one row. If it hid another, that comes into force, and the edit's description says so.

        Args:
            row: An `id` or a `problem` from the table of entries.

        Examples:
            >>> tuning = wb.load("sample_configs/tensile/tuning.txt")
            >>> 3 in tuning.remove_row(3).table()["id"]
            False
        """
        old = edit.find_row(self.rows, row)
        heirs = "".join(
            f", which puts {heir.meaning.winner} in force" for heir in edit.list_uncovered(self.rows, [old.id])
        )
        record = Edit.call(f"Remove {old.meaning.problem}{heirs}", "remove_row", old.id)
        return self.apply(Patch(remove=[old.id]), record)

    def prune(self) -> Self:
        """Remove the rows that the library never uses: those that another hides, and those that it ignores.

        Examples:
            >>> tuning = wb.load("sample_configs/tensile/tuning.txt")
            >>> tuning.prune().table()["in_force"].all()
            True
        """
        unused = self.entries.filter(~pl.col("in_force"))["id"].to_list()
        return self.apply(Patch(remove=unused), Edit.call(f"Remove {count(len(unused), 'unused row')}", "prune"))

    def set_validator(self, name: str, value: str) -> Self:
        """Tie the file to another build. `verify` tells whether its indices still mean the same there.

        Args:
            name: The validator's name. hipBLASLt's only one is "Git Version".
            value: What the build reports for it.

        Examples:
            >>> tuning = wb.load("sample_configs/tensile/tuning.txt")
            >>> tuning.set_validator("Git Version", "89abcdef").validators
            {'Git Version': '89abcdef'}
        """
        name, value = validators.check_validator(self.dialect, name, value)
        if self._validators.get(name) == value:
            return self
        record = Edit.call(f"Set {name} to {value!r}", "set_validator", name, value)
        return self.apply(Patch(header={name: value}), record)

    def remove_validator(self, name: str) -> Self:
        """Remove a line that ties the file to a build.

        Args:
            name: The validator's name.

        Examples:
            >>> tuning = wb.load("sample_configs/tensile/tuning.txt")
            >>> tuning.remove_validator("Git Version").validators
            {}
        """
        if name not in self._validators:
            raise EditError(f"{self.name} has no validator {name!r}. It has: {', '.join(self._validators) or 'none'}.")
        return self.apply(Patch(header={name: None}), Edit.call(f"Remove {name}", "remove_validator", name))

    def repair(self) -> Self:
        if not self._faults:
            return self
        return self.record_edit(
            replace(self, _repaired=True), Edit.call("Write the file as its library does", "repair")
        )

    def _pick_brief_columns(self, name: str) -> tuple[str, ...]:
        if name == "validators":
            return ("name", "value")
        return (*DIMENSIONS, "transposes", "dtype", "winner", "time_ms")

    def summary(self) -> Summary:
        table = self.entries
        used = table.filter("in_force")
        source = "PyTorch TunableOp result" if self.dialect == "tunableop" else "hipBLASLt override"
        sentence = f"{count(table.height, source)}{f' for {self.arch}' if self.arch else ''}."
        figures = (
            build_count_figure("GEMMs", used.height),
            build_count_figure("solutions", used["winner"].n_unique()),
            build_count_figure("never used", table.height - used.height, "warn"),
        )
        remark = "An index is a position in one build of the library. It goes stale when the library is updated."
        return Summary(sentence, figures, self._list_cautions(), (remark,))

    @property
    def _is_as_read(self) -> bool:
        return not self._repaired and (list(self.rows), self._validators) == (
            self.as_read.rows,
            self.as_read.validators,
        )

    def to_bytes(self) -> bytes:
        if self._repaired:
            return write.write_afresh(self.as_read, self._validators, self.rows).encode()
        if self._is_as_read:
            return self._source.data
        return write.edit_lines(Lines.read(self._source), self.as_read, self._validators, self.rows).to_bytes()

    def save_refusal(self) -> SaveRefused | None:
        if self._faults:
            return SaveRefused(
                f"The library would not read {self.name}. {self._faults[0].message} Repair it first.", "repair"
            )
        if cause := validators.explain_missing_version(self.dialect, self._validators, self.rows):
            return SaveRefused(f"{cause} Set that validator first.")
        return None

    def _write_usage(self, path: Path) -> str:
        if self.dialect == "tunableop":
            return usage.write_tunableop_usage(path)
        return usage.write_hipblaslt_usage(path, versioned=any(row.is_versioned for row in self.rows))

    @property
    def _faults(self) -> list[Fault]:
        return [] if self._repaired else list(self.as_read.faults.values())

    @cached_property
    def _platform(self) -> str | None:
        return validators.find_platform(self._validators, self.rows)

    @property
    def arch(self) -> str | None:
        validated = self._validators.get("GCN_ARCH_NAME", "").partition(":")[0].lower()
        return validated or next(filter(None, (row.arch for row in self.rows)), None)

    def _list_cautions(self) -> list[Finding]:
        rejected = (f for f in validators.check(self.dialect, self._validators, self.rows) if f.severity == "error")
        return [*(warn(fault.code, fault.message) for fault in self._faults[:1]), *rejected]

    @cached_property
    def _as_written(self) -> tuple[ParsedFile, Sequence[Row]]:
        """The rows with the line numbers that they have once the edits are saved."""
        if self._is_as_read:
            return self.as_read, self.rows
        read = parse(Source(self.name, self.to_bytes()), self.dialect)
        return read, [replace(row, lines=now.lines) for row, now in zip(self.rows, read.rows, strict=True)]

    def _build_verifier(self, library: LibraryLike) -> Verifier:
        return Verifier(open_library(library, self.arch), self.arch)

    def _build_table(self, name: str) -> pl.DataFrame:
        return super()._build_table(name) if name == "entries" else tables.build_validators_table(self._validators)

    def _check(self) -> Iterable[Finding]:
        read, rows = self._as_written
        yield from check.check(read, self._faults, rows, self._platform)
        yield from validators.check(self.dialect, self._validators, self.rows)
        has_column = pl.Series([self.dialect == "tunableop" or "us" in row.cells for row in rows], dtype=pl.Boolean)
        yield from self.warn_of_no_time(self.entries.filter(has_column, "in_force", pl.col("time_ms").is_null()))

    def count_work(self, rows: pl.DataFrame) -> pl.DataFrame:
        # Only hipBLASLt's key has all four types.
        types = pl.col("problem").str.extract(r" (\S*/\S*/\S*/\S*)").fill_null(pl.col("dtype"))
        return count_gemm_work(rows.select(*DIMENSIONS, types=types))

    @property
    def timed_on(self) -> Gpu:
        return Gpu(self.arch)

    @property
    def size_columns(self) -> tuple[str, ...]:
        return ("n",)

    def locate_entry(self, row: Mapping[str, Any]) -> str:
        return self._places[row["id"]]

    @cached_property
    def _places(self) -> dict[object, str]:
        return {row.id: row.where for row in self._as_written[1]}

    def _apply(self, patch: Patch) -> Self:
        removed, rows = set(patch.remove), {row.id: row for row in self.rows} | dict(patch.put)
        fields = {
            name: value and validators.check_validator(self.dialect, name, str(value))[1]
            for name, value in patch.header.items()
        }
        header = {name: str(value) for name, value in (self._validators | fields).items() if value is not None}
        return replace(self, rows=tuple(row for row in rows.values() if row.id not in removed), _validators=header)

    # Entries

    @cached_property
    def _key_parts(self) -> pl.DataFrame:
        return tables.split_keys(self.entries["problem"], self.dialect)

    @cached_property
    def _name_parts(self) -> pl.DataFrame:
        return parse_tensile_names(self.entries["kernel_name"])

    @property
    def problem_columns(self) -> tuple[str, ...]:
        return ("op", "transposes", "dtype", *DIMENSIONS, *self._key_parts.columns)

    @property
    def kernel_columns(self) -> tuple[str, ...]:
        return ("backend", "solution_index", *self._name_parts.columns)

    @property
    def header(self) -> Mapping[str, str]:
        return self.validators

    @property
    def scopes(self) -> tuple[str, ...]:
        return tuple(filter(None, [self.arch]))

    def _read_entries(self) -> pl.DataFrame:
        return tables.build_entries_table(self.rows)

    def _derive_columns(self) -> pl.DataFrame:
        return pl.DataFrame([*self._key_parts, *self._name_parts])

    def list_kernel_names(self) -> pl.DataFrame:
        names = self.entries.select("id", "kernel_name", "winner")
        return names.unpivot(index="id", value_name="kernel").drop("variable").drop_nulls()

    # Looking up

    @property
    def only_arch(self) -> str | None:
        return self.arch

    def read_question(self, text: str) -> Query:
        """Keep a single question as text until it meets the rows, since it may be any part of a row's key."""
        return Query(LISTED, text, text)

    def list_queries(self, ids: pl.Series) -> list[Query]:
        rows = {row.id: row for row in self.rows}
        return [build_row_query(rows[row_id]) for row_id in ids]

    def find_answer(self, query: Query, gpu: Gpu) -> Answer:
        if isinstance(query.subject, str):
            return answer_text(self.rows, query.subject)
        call = get_call(query)
        return answer_call(self._rows_by_size.get(call.gemm.size, []), call, is_logged=query.library != LISTED)

    def accept_queries(self, queries: Sequence[Query]) -> list[Query | None]:
        """Ask a traced call by TunableOp's own key where the file has such keys, so that its tuner can take a miss."""
        accepted = super().accept_queries(queries)
        if self.dialect != "tunableop" or not all("_ld_" in row.meaning.problem for row in self.rows):
            return accepted
        return [one and _ask_by_tunable_key(one) for one in accepted]

    @cached_property
    def _rows_by_size(self) -> dict[tuple[int | None, ...], list[Row]]:
        rows: dict[tuple[int | None, ...], list[Row]] = {}
        for row in self.rows:
            rows.setdefault((row.meaning.m, row.meaning.n, row.meaning.batch, row.meaning.k), []).append(row)
        return rows

    # Comparing and merging

    def _list_pairing_columns(self) -> Mapping[str, str | pl.Expr]:
        fingerprint = pl.concat_str("winner", "kernel_name", separator=" ", ignore_nulls=True)
        return {"fingerprint": fingerprint, "label": "winner", "kernel_name": "kernel_name"}

    def list_differences(self, after: Self, pairs: pl.DataFrame) -> list[list[Difference]]:
        is_one_build = self._validators == after._validators
        sides = pairs.select("before_label", "after_label", "before_kernel_name", "after_kernel_name")
        return [diff.compare_winners(*row, is_one_build=is_one_build) for row in sides.rows()]

    def explain_diff(self, comparison: Comparison[Self]) -> DiffDetails:
        before, table = comparison.before, comparison.table
        found = diff.compare_validators(before._validators, self._validators)
        findings = list(diff.warn_of_builds(found, is_one_dialect=before.dialect == self.dialect))
        if before._validators.keys() - self._validators.keys() and before.errors:
            # A file that lacked a validator already must not lose another unnoticed.
            lacking = (finding for finding in self.errors if finding.code == "missing-validator")
            findings += (reject(NEW_ERRORS, finding.message) for finding in lacking)
        brief = (
            "change",
            *DIMENSIONS,
            "what_changed",
            "after_ms",
            "ratio",
            *(["verdict"] if table["ratio"].count() else []),
        )
        return DiffDetails(findings, {"validators": SideTable(tabulate_differences(found))}, brief)

    @property
    def holds_many_scopes(self) -> bool:
        """A row with a schema has its GPU in its key."""
        return all(row.is_versioned for row in self.rows)

    def prepare_merge(self, theirs: Self) -> tuple[Self, Self, list[str]]:
        if (self.dialect, self._validators) != (theirs.dialect, theirs._validators):
            raise WorkbenchError(
                f"{self.name} and {theirs.name} have different version or validator lines, so their indices "
                "belong to different builds. Their diff shows which lines differ."
            )
        return self, theirs, []

    def plan_copy(self, theirs: Self, pairs: pl.DataFrame) -> Patch:
        rows, their_rows = ({row.id: row for row in side.rows} for side in (self, theirs))
        first_id = max(len(self.as_read.rows), max(rows, default=0) + 1)
        added = pairs.filter(pl.col("before_id").is_null())["after_id"]
        put = {n: replace(their_rows[their], id=n, lines=range(0)) for n, their in enumerate(added, first_id)}
        for own, their in pairs.select("before_id", "after_id").drop_nulls().rows():
            tail = their_rows[their].tail or ("" if "base_id" in pairs else rows[own].tail)
            put[own] = replace(rows[own], cells=their_rows[their].cells, tail=tail)
        return Patch(put, notes=[f"Added {count(len(added), 'row')}."] if len(added) else [])

    def list_leftovers(self, base: Self | None) -> Counter[str]:
        hidden = (row for row, counts in zip(self.rows, self.entries["in_force"], strict=True) if not counts)
        rows = (",".join([*row.cells.values(), row.tail]).rstrip(",") for row in hidden)
        return Counter([*(self.as_read.lines[line].strip() for line in self.as_read.skipped), *rows])

    def _digest_entries(self) -> pl.Series:
        return pl.Series([repr((sorted(row.cells.items()), row.tail)) for row in self.rows], dtype=pl.String).hash()


def _ask_by_tunable_key(query: Query) -> Query:
    call = get_call(query)
    return query._replace(subject=call._replace(signature=call.tunable_key)) if call.tunable_key else query
