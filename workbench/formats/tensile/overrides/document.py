"""An override file as a document."""

import os
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import polars as pl

from workbench.core.document import Document
from workbench.core.edits import Edit
from workbench.core.errors import EditError, SaveRefused
from workbench.core.findings import Finding, worst_first
from workbench.core.origin import Origin
from workbench.core.source import Source
from workbench.core.summary import Summary, counted
from workbench.core.units import count
from workbench.formats.tensile.gemm import DIMENSIONS
from workbench.formats.tensile.library.document import Library
from workbench.formats.tensile.library.read import open_library
from workbench.formats.tensile.overrides import check, edit, tables, write
from workbench.formats.tensile.overrides.model import VERSION, Dialect, Row
from workbench.formats.tensile.overrides.read import Fault, Parsed, parse
from workbench.formats.tensile.overrides.resolve import OverrideAnswer, resolve
from workbench.formats.tensile.overrides.verify import Verifier

LibraryLike = Document | str | os.PathLike[str]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Overrides(Document):
    """A row is named by its `id`, or by its `problem`, which means the first row with that key."""

    kind = "gemm-overrides"
    title = "GEMM override file"

    _source: Source
    _as_read: Parsed
    _validators: dict[str, str]
    _rows: tuple[Row, ...]
    _repaired: bool = False

    @property
    def dialect(self) -> Dialect:
        """Whose file this is: "hipblaslt" or "tunableop"."""
        return self._as_read.dialect

    @property
    def validators(self) -> dict[str, str]:
        """The lines that tie the file to one build: hipBLASLt's "Git Version", or TunableOp's validators."""
        return dict(self._validators)

    def check(self, library: LibraryLike | None = None) -> list[Finding]:
        """Everything wrong or worth knowing. With a built library, also the indices that it would not honour."""
        if library is None:
            return super().check()
        rows = [row for row, counts in zip(self._rows, self.table()["in_force"], strict=True) if counts]
        return worst_first([*super().check(), *check.against(Verifier(self._library(library)), rows)])

    def verify(self, library: LibraryLike) -> pl.DataFrame:
        """For each row, whether a built library honours it, and which index runs with and without the file."""
        return Verifier(self._library(library)).table(self._rows, self.table()["in_force"].to_list())

    def set_solution(self, row: int | str, solution: int | str) -> Self:
        """Give a row another hipBLASLt index, or for TunableOp any winner. Its time and kernel name are dropped."""
        old = edit.find(self._rows, row)
        if (new := edit.with_solution(old, solution)) is old:
            return self
        record = Edit.call(
            f"Use {new.meaning.winner} for {old.meaning.problem}", "set_solution", old.id, new.meaning.winner
        )
        return self._edited(record, _rows=tuple(new if other is old else other for other in self._rows))

    def remove_row(self, row: int | str) -> Self:
        old = edit.find(self._rows, row)
        record = Edit.call(f"Remove {old.meaning.problem}", "remove_row", old.id)
        return self._edited(record, _rows=tuple(other for other in self._rows if other is not old))

    def set_validator(self, name: str, value: str) -> Self:
        """Tie the file to another build. `verify` tells whether its indices still mean the same there."""
        name, value = edit.valid_validator(name), edit.valid_validator(value)
        if not name or (self.dialect == "hipblaslt" and name != VERSION):
            raise EditError(f"There is no validator {name!r}. A hipBLASLt file has only {VERSION!r}.")
        if self._validators.get(name) == value:
            return self
        record = Edit.call(f"Set {name} to {value!r}", "set_validator", name, value)
        return self._edited(record, _validators=self._validators | {name: value})

    def repair(self) -> Self:
        if not self._faults:
            return self
        return self._edited(Edit.call("Write the file as its library does", "repair"), _repaired=True)

    def resolve(self, problem: str) -> OverrideAnswer:
        return resolve(self.table(), problem)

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
        sentence = f"{count(table.height, source)}{f' for {self._arch}' if self._arch else ''}."
        figures = (
            counted("GEMMs", used.height),
            counted("solutions", used["winner"].n_unique()),
            counted("never used", table.height - used.height, "warn"),
        )
        note = "An index is a position in one build of the library. It goes stale when the library is updated."
        return Summary(sentence, figures, self._obstacles(), (note,))

    def to_bytes(self) -> bytes:
        if not self.edits:
            return self._source.data
        if self._repaired:
            return write.afresh(self.dialect, self._validators, self._rows).encode()
        return self._source.encoding.encode(write.patched(self._as_read, self._validators, self._rows))

    def save_refusal(self) -> SaveRefused | None:
        if self._faults:
            return SaveRefused(
                f"The library would not read {self.name}. {self._faults[0].message} Use repair().", "repair"
            )
        if obstacles := self._obstacles():
            return SaveRefused(f"{obstacles[0]} Add it with set_validator().")
        return None

    def usage(self) -> str:
        file = shlex.quote(str(self.path or self.name))
        if self.dialect == "hipblaslt":
            return f"# The first line must name the installed build.\nexport HIPBLASLT_TUNING_OVERRIDE_FILE={file}"
        return (
            "# PyTorch puts the GPU's number before the extension: for results0.csv, give results.csv.\n"
            f"export PYTORCH_TUNABLEOP_ENABLED=1 PYTORCH_TUNABLEOP_TUNING=0 PYTORCH_TUNABLEOP_FILENAME={file}"
        )

    @property
    def _faults(self) -> list[Fault]:
        return [] if self._repaired else list(self._as_read.faults.values())

    @property
    def _arch(self) -> str | None:
        named = self._validators.get("GCN_ARCH_NAME") or (self._rows[0].cells.get("gcnArchName") if self._rows else "")
        return (named or "").partition(":")[0] or None

    def _obstacles(self) -> tuple[str, ...]:
        causes = [fault.message for fault in self._faults[:1]]
        return tuple(filter(None, [*causes, check.missing_validator(self.dialect, self._validators, self._rows)]))

    def _library(self, library: LibraryLike) -> Library:
        return open_library(library, self._arch)

    def _build_table(self, name: str) -> pl.DataFrame:
        return tables.entries_table(self._rows) if name == "entries" else tables.validators_table(self._validators)

    def _check(self) -> Iterable[Finding]:
        return check.check(self.dialect, self._faults, self._validators, self._rows)


def read(source: Source) -> Overrides:
    parsed = parse(source)
    return Overrides(
        _origin=Origin(source), _source=source, _as_read=parsed, _validators=parsed.validators, _rows=tuple(parsed.rows)
    )
