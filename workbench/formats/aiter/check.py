"""What is wrong with a family's files and rows."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from workbench.core.findings import Finding, Severity
from workbench.core.units import format_duration
from workbench.formats.aiter import columns
from workbench.formats.aiter.joined import JoinedFamily
from workbench.formats.aiter.padding import round_tokens
from workbench.formats.aiter.spelling import give_example, spell_cell
from workbench.formats.aiter.table_file import TableFile
from workbench.model.timed import NO_TIME

_Row = Mapping[str, Any]
#: The share of wrong elements above which AITER's tuners, by default, reject a kernel.
_GEMM_TOLERANCE, _MOE_TOLERANCE = 0.05, 0.1
#: The MoE tuner allowed 50% until July 2026, and tables in wide use have up to this much from quantisation alone.
_MOE_ERROR = 0.25
_BLAS = {"hipblaslt": "hipBLASLt", "rocblas": "rocBLAS"}
_RETUNE = "Tune this shape again, or remove the row."
_CLASHES: dict[str, tuple[str, Severity, str]] = {
    "rewrites": ("colliding-key", "error", "On joining them AITER deletes this row from its file, and raises."),
    "raises": ("colliding-key", "error", "The two differ, so AITER raises when it reads them."),
    "hides": ("hidden-row", "warning", "This one is never used."),
    "drops": ("hidden-row", "info", "The two are identical, which does no harm until a join looks for collisions."),
}


class Checker:
    def __init__(self, joined: JoinedFamily) -> None:
        self._joined, self._rows, self._names_files = joined, joined.rows, joined.is_in_folder

    def list_findings(self) -> Iterator[Finding]:
        for file in self._joined.files:
            yield from (*self._check_text(file), *self._check_columns(file), *self._check_short_rows(file))
        yield from (*self._check_clashes(), *self._check_other_activations(), *self._check_reach())
        yield from (*self._check_measurements(), *self._check_indices())

    def _name_place(self, file: str, line: int | None = None) -> str:
        if self._names_files:
            return f"{file}, line {line}" if line else file
        return f"line {line}" if line else "the whole file"

    def _build_finding(
        self, row: _Row, code: str, message: str, remedy: str, severity: Severity = "warning"
    ) -> Finding:
        where, message = self._name_place(row["file"], row["line"]), f"{message} The row: {row['problem']}."
        return Finding(code, severity, message, where, remedy, row["id"], subject=row["problem"])

    def _check_text(self, file: TableFile) -> Iterator[Finding]:
        remedy = f"{'Open this file, and repair' if self._names_files else 'Repair'} it: that writes it as AITER does."
        for code, message, line in file.faults:
            where, subject = self._name_place(file.name, line), self._name_place(file.name)
            yield Finding(code, "error", message, where, remedy, None, None if self._names_files else "repair", subject)

    def _check_columns(self, file: TableFile) -> Iterator[Finding]:
        family, where = self._joined.family, self._name_place(file.name)
        if not family.variable or set(file.key) - {*family.key, *columns.GPU}:
            cause = "The workbench does not know this table's key" if family.name else "The file's name tells no family"
            message = f"{cause}. It assumed the key {', '.join(file.key)}."
            yield Finding("assumed-key", "info", message, where, "Check that against the code that reads the table.")
        # A join infers gfx, and most families do without it.
        needs_gfx = family.is_lower_case or ("outdtype" in family.key and len(self._joined.files) == 1)
        gpu = [*(["gfx"] if needs_gfx else []), *([] if family.is_lower_case else ["cu_num"])]
        needed = (*gpu, *family.key, *(columns.STAGES if "token" in family.key else ["kernelName"]))
        lacking = [name for name in needed if name not in file.names] if family.variable and family.key else []
        # Joined with other tables, this one would get the column, and a harmless value in it.
        harmless = ("kernelName", *(() if self._joined.is_in_folder else ("gfx",)), *columns.OFF_BY_DEFAULT)
        groups: dict[Severity, list[str]] = {}
        for name in lacking:
            groups.setdefault("warning" if name in harmless else "error", []).append(name)
        for severity, names in groups.items():
            message = f"There is no column {' or '.join(names)}. Today's AITER raises if it reads this file alone."
            remedy = "Add it, unless this is for an older AITER."
            yield Finding("missing-column", severity, message, where, remedy, subject=f"{where}: {severity}")

    def _check_short_rows(self, file: TableFile) -> Iterator[Finding]:
        named = max(n for n, name in enumerate(file.names, 1) if name)
        if (short := file.cells.filter(pl.col("width") < named)).is_empty():
            return
        for row in short.join(self._rows.select("id", "file", "problem"), on="id").sort("line").rows(named=True):
            lacking = list(filter(None, file.names[row["width"] :]))
            message = f"With {row['width']} cells under {named} headings, AITER reads no {' or '.join(lacking)}."
            # A row that ends in an empty cell has its `_tag`, so the gap is further left.
            if lacking == [columns.TAG] and row.get(file.names[row["width"] - 1]):
                yield self._build_finding(row, "short-row", message, "End the line with a comma.", "info")
            else:
                message += " If the gap is further left, the cells after it are in the wrong columns."
                yield self._build_finding(row, "short-row", message, "Give each column a cell.")

    def _check_clashes(self) -> Iterator[Finding]:
        others = self._rows.select(pl.col("id").alias("hidden_by"), pl.col("file", "line", "time_ms").name.suffix(" 2"))
        for row in self._rows.join(others, on="hidden_by", maintain_order="left").rows(named=True):
            code, severity, effect = _CLASHES[row["clash"]]
            own, other = (format_duration(row[name]) or "no time" for name in ("time_ms", "time_ms 2"))
            message = (
                f"It has the key of {self._name_place(row['file 2'], row['line 2'])} ({other} against {own} here)."
            )
            yield self._build_finding(
                row, code, f"{message} {effect}", "Remove the row that you do not want.", severity
            )

    def _check_other_activations(self) -> Iterator[Finding]:
        takers = self._rows.select(
            pl.col("id").alias("answered_by"), pl.col("^(file|line|act_type)$").name.suffix(" 2")
        )
        for row in self._rows.join(takers, on="answered_by", maintain_order="left").rows(named=True):
            taker = f"{self._name_place(row['file 2'], row['line 2'])} ({row.get('act_type 2') or 'no activation'})"
            message = (
                f"AITER gives every activation the first row that fits otherwise, {taker}. This one is never used."
            )
            yield self._build_finding(row, "hidden-row", message, "Put the row of your model's activation first.")

    def _check_reach(self) -> Iterator[Finding]:
        for row in self._rows.filter(self._joined.lacks_key).rows(named=True):
            lacking = " or ".join(name for name in self._joined.compared if row[name] is None)
            yield self._build_finding(
                row, "unreachable-row", f"Its key has no {lacking}, so nothing finds it.", "Fill that in."
            )
        for row in self._joined.misspelt_rows.rows(named=True):
            name = row["misspelt"]
            right = spell_cell(name, row[name])
            message = f"AITER never spells a {name} as {row[name]!r}, so nothing finds it."
            yield self._build_finding(
                row, "unreachable-row", message, f"Write {right or f'it like {give_example(name)}'}."
            )
        if self._joined.family.tries == "rounded":
            rows = self._rows.filter("in_force")
            odd = [token for token in rows["token"].unique() if round_tokens(token) != token]
            for row in rows.filter(pl.col("token").is_in(odd)).rows(named=True):
                message = f"AITER looks {row['token']} tokens up as {round_tokens(row['token'])}, so nothing finds it."
                yield self._build_finding(
                    row, "unreachable-row", message, "Tune that number of tokens, and remove this row."
                )

    def _check_measurements(self) -> Iterator[Finding]:
        if "us" in self._joined.cells.columns:
            rows = self._rows.with_columns(self._joined.cells["us"])
            for row in rows.filter(pl.col("time_ms").is_null(), pl.col("us").is_not_null()).rows(named=True):
                message = f"It has no time: us is {row['us'] or 'empty'}. Nothing shows that its kernel is a good one."
                yield self._build_finding(row, NO_TIME, message, _RETUNE)
        tolerance, most = (_MOE_TOLERANCE, _MOE_ERROR) if "token" in self._joined.key else (_GEMM_TOLERANCE,) * 2
        for row in self._rows.filter(pl.col("error_share") > tolerance).rows(named=True):
            message = f"{row['error_share']:.1%} of its output was wrong. The tuner's usual limit is {tolerance:.0%}."
            if row["in_force"] and row["error_share"] > most:
                yield self._build_finding(row, "high-error", message, _RETUNE, "error")
            else:
                message += "" if row["in_force"] else " AITER does not use this row."
                # Under another subject, the row counts as new once it turns into an error.
                yield replace(
                    self._build_finding(row, "high-error", message, _RETUNE), subject=f"{row['problem']}: warning"
                )

    def _check_indices(self) -> Iterator[Finding]:
        for row in self._rows.filter("in_force", pl.col("backend").is_in(list(_BLAS))).rows(named=True):
            message = (
                f"AITER hands this solution's index to {_BLAS[row['backend']]} unchecked, "
                "and an index holds only for the build that it was tuned with."
            )
            remedy = "Tune it with the build that you run, or with another back end."
            yield self._build_finding(row, "build-specific-index", message, remedy)
