"""An override file as a document."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl
from typing_extensions import Self

from workbench.core.document import Document
from workbench.core.edits import Edit
from workbench.core.errors import EditError, SaveRefused
from workbench.core.findings import Finding, by_severity
from workbench.core.origin import Origin
from workbench.core.source import Source
from workbench.core.summary import Summary, counted
from workbench.core.units import count
from workbench.formats.tensile.library.read import open_library
from workbench.formats.tensile.overrides import check, edit, tables, usage, validators, write
from workbench.formats.tensile.overrides.model import VERSION, Dialect, Row
from workbench.formats.tensile.overrides.parsed import Fault, Parsed
from workbench.formats.tensile.overrides.read import parse
from workbench.formats.tensile.overrides.resolve import OverrideAnswer, resolve
from workbench.formats.tensile.overrides.verify import Verifier
from workbench.problems.gemm import DIMENSIONS

LibraryLike = Document | str | os.PathLike[str]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Overrides(Document):
    """A row is named by its `id`, or by its `problem`, which means the row in force for that key."""

    kind = "gemm-overrides"
    title = "GEMM override file"
    _internal = ("as_read", "rows", "arch")

    _source: Source
    as_read: Parsed
    _validators: dict[str, str]
    rows: tuple[Row, ...]
    _repaired: bool = False

    @property
    def dialect(self) -> Dialect:
        """Whose file this is: "hipblaslt" or "tunableop"."""
        return self.as_read.dialect

    @property
    def validators(self) -> dict[str, str]:
        """The lines that tie the file to one build: hipBLASLt's "Git Version", or TunableOp's validators."""
        return dict(self._validators)

    def check(self, library: LibraryLike | None = None) -> list[Finding]:
        """Everything wrong or worth knowing. With a built library, also the indices that it would not honour."""
        if library is None:
            return super().check()
        rows = [row for row, counts in zip(self._as_written[1], self.table()["in_force"], strict=True) if counts]
        return by_severity([*self.findings, *check.against(self._verifier(library), rows)])

    def verify(self, library: LibraryLike) -> pl.DataFrame:
        """For each row, whether a built library honours it, and which index runs with and without the file."""
        return self._verifier(library).table(self.rows, self.table()["in_force"].to_list())

    def set_solution(
        self, row: int | str, solution: int | str, *, kernel_name: str | None = None, library: LibraryLike | None = None
    ) -> Self:
        """Give a row another hipBLASLt index, or for TunableOp any winner. Its time and kernel name are dropped.

        A row that counts only with a kernel name needs the new one: `kernel_name`, or a `library` to find it in.
        With a library, a solution that it would not honour is refused.
        """
        old = edit.find(self.rows, row)
        new = edit.with_solution(old, solution, kernel_name)
        if new is not old and (cause := new.foreign_winner(self._platform)):
            raise EditError(f"{cause} Give Default, or a winner that this build has written for such a GEMM.")
        if library is not None:
            found = self._verifier(library).kernel_of(new, named=kernel_name is not None)
            if kernel_name is None and (old.is_versioned or old.meaning.kernel_name):
                kernel_name, new = found, edit.with_solution(old, solution, found)
        if new is old:
            return self
        only_by_name = old.is_versioned or (old.meaning.kernel_name and VERSION not in self._validators)
        if only_by_name and not new.meaning.kernel_name:
            raise EditError(
                "hipBLASLt uses this row only with the name of its kernel. "
                f"Give the kernel name of solution {new.meaning.winner}, or a library to find it in."
            )
        named = {"kernel_name": kernel_name} if kernel_name else {}
        label = f"Use {new.meaning.winner} for {old.meaning.problem}"
        record = Edit.call(label, "set_solution", old.id, new.meaning.winner, **named)
        return self._edited(record, rows=tuple(new if other is old else other for other in self.rows))

    def remove_row(self, row: int | str) -> Self:
        """Remove one row. If it hid another, that comes into force, and the edit's description says so."""
        old = edit.find(self.rows, row)
        heirs = "".join(f", which puts {heir.meaning.winner} in force" for heir in edit.uncovered(self.rows, [old.id]))
        record = Edit.call(f"Remove {old.meaning.problem}{heirs}", "remove_row", old.id)
        return self._edited(record, rows=tuple(other for other in self.rows if other is not old))

    def prune(self) -> Self:
        """Remove the rows that the library never uses: those that another hides, and those that it ignores."""
        used = self.table()["in_force"]
        if used.all():
            return self
        record = Edit.call(f"Remove {count(len(used) - int(used.sum()), 'unused row')}", "prune")
        return self._edited(record, rows=tuple(row for row, counts in zip(self.rows, used, strict=True) if counts))

    def set_validator(self, name: str, value: str) -> Self:
        """Tie the file to another build. `verify` tells whether its indices still mean the same there."""
        name, value = validators.valid(self.dialect, name, value)
        if self._validators.get(name) == value:
            return self
        record = Edit.call(f"Set {name} to {value!r}", "set_validator", name, value)
        return self._edited(record, _validators=self._validators | {name: value})

    def remove_validator(self, name: str) -> Self:
        if name not in self._validators:
            raise EditError(f"{self.name} has no validator {name!r}. It has: {', '.join(self._validators) or 'none'}.")
        kept = {other: value for other, value in self._validators.items() if other != name}
        return self._edited(Edit.call(f"Remove {name}", "remove_validator", name), _validators=kept)

    def repair(self) -> Self:
        if not self._faults:
            return self
        return self._edited(Edit.call("Write the file as its library does", "repair"), _repaired=True)

    def resolve(self, problem: str) -> OverrideAnswer:
        return resolve(self.rows, problem)

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("entries", "validators")

    def brief_columns(self, name: str | None = None) -> tuple[str, ...]:
        if name == "validators":
            return ("name", "value")
        return (*DIMENSIONS, "transposes", "dtype", "winner", "time_ms")

    def summary(self) -> Summary:
        table = self.table()
        used = table.filter("in_force")
        source = "PyTorch TunableOp result" if self.dialect == "tunableop" else "hipBLASLt override"
        sentence = f"{count(table.height, source)}{f' for {self.arch}' if self.arch else ''}."
        figures = (
            counted("GEMMs", used.height),
            counted("solutions", used["winner"].n_unique()),
            counted("never used", table.height - used.height, "warn"),
        )
        note = "An index is a position in one build of the library. It goes stale when the library is updated."
        return Summary(sentence, figures, self._obstacles(), (note,))

    def to_bytes(self) -> bytes:
        if self._repaired:
            return write.afresh(self.as_read, self._validators, self.rows).encode()
        if (list(self.rows), self._validators) == (self.as_read.rows, self.as_read.validators):
            return self._source.data
        return self._source.encoding.encode(write.patched(self.as_read, self._validators, self.rows))

    def save_refusal(self) -> SaveRefused | None:
        if self._faults:
            return SaveRefused(
                f"The library would not read {self.name}. {self._faults[0].message} Repair it first.", "repair"
            )
        if cause := validators.missing_version(self.dialect, self._validators, self.rows):
            return SaveRefused(f"{cause} Set that validator first.")
        return None

    def _usage(self) -> str:
        file = self._usable_path
        if self.dialect == "tunableop":
            return usage.tunableop(file)
        return usage.hipblaslt(file, versioned=any(row.is_versioned for row in self.rows))

    @property
    def _faults(self) -> list[Fault]:
        return [] if self._repaired else list(self.as_read.faults.values())

    @property
    def _platform(self) -> str | None:
        return validators.platform_of(self._validators, self.rows)

    @property
    def arch(self) -> str | None:
        validated = self._validators.get("GCN_ARCH_NAME", "").partition(":")[0].lower()
        return validated or next(filter(None, (row.arch for row in self.rows)), None)

    def _obstacles(self) -> tuple[str, ...]:
        rejected = (f for f in validators.check(self.dialect, self._validators, self.rows) if f.severity == "error")
        return (*(fault.message for fault in self._faults[:1]), *(finding.message for finding in rejected))

    @cached_property
    def _as_written(self) -> tuple[Parsed, Sequence[Row]]:
        """With the line numbers that the rows have once the edits are saved."""
        if not self.edits:
            return self.as_read, self.rows
        read = parse(Source(self.name, self.to_bytes()), self.dialect)
        return read, [replace(row, lines=now.lines) for row, now in zip(self.rows, read.rows, strict=True)]

    def _verifier(self, library: LibraryLike) -> Verifier:
        return Verifier(open_library(library, self.arch), self.arch)

    def _build_table(self, name: str) -> pl.DataFrame:
        return tables.entries_table(self.rows) if name == "entries" else tables.validators_table(self._validators)

    def _check(self) -> Iterable[Finding]:
        read, rows = self._as_written
        yield from check.check(read, self._faults, rows, self._platform)
        yield from validators.check(self.dialect, self._validators, self.rows)


def read(source: Source) -> Overrides:
    parsed = parse(source)
    return Overrides(
        origin=Origin(source), _source=source, as_read=parsed, _validators=parsed.validators, rows=tuple(parsed.rows)
    )
