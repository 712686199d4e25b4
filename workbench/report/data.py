"""Reports and tables for programs: JSON, CSV and Parquet."""

import io
import json
import re
from typing import Protocol, runtime_checkable

import polars as pl

from workbench.core.units import make_printable
from workbench.report.model import Report

# What a spreadsheet would run. A plain negative number, such as an engine id, is not a formula.
_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_NUMBER = r"^-[0-9]+(\.[0-9]+)?$"
_CONTROLS = {char: make_printable(char) for char in map(chr, range(0x2070)) if make_printable(char) != char}


@runtime_checkable
class HasJson(Protocol):
    """A document that has a better form as JSON than rows."""

    def to_json(self) -> str: ...


def _list_rows(table: pl.DataFrame) -> list[dict[str, object]]:
    floats = pl.col(pl.Float32, pl.Float64)
    return table.with_columns(pl.when(floats.is_finite()).then(floats)).to_dicts()


def _dump_json(value: object) -> str:
    text = json.dumps(value, indent=2, ensure_ascii=False, default=str)
    # JSON allows these unescaped, but a terminal acts on them and UTF-8 cannot hold a surrogate.
    return re.sub("[\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]", lambda m: f"\\u{ord(m[0]):04x}", text) + "\n"


def report_json(report: Report) -> str:
    summary = report.summary
    return _dump_json(
        {
            **report.facts,
            "summary": summary.sentence,
            "figures": {figure.label: figure.value for figure in summary.figures},
            "warnings": [*(text for text, tone in report.gate if tone != "good"), *summary.warnings],
            "notes": [*summary.notes, *(text for text, tone in report.gate if tone == "good")],
            **{section.key: _list_rows(section.table) for section in report.sections},
        }
    )


def write_table_json(table: pl.DataFrame) -> str:
    return _dump_json(_list_rows(table))


def write_table_csv(table: pl.DataFrame) -> str:
    """Write a table as CSV. Text that a spreadsheet would take for a formula gets a leading apostrophe."""
    columns = [_make_inert(_flatten(column)) for column in table]
    names = _make_inert(pl.Series(table.columns, dtype=pl.String))
    return pl.DataFrame([column.alias(name) for column, name in zip(columns, names, strict=True)]).write_csv()


def write_table_parquet(table: pl.DataFrame) -> bytes:
    buffer = io.BytesIO()
    table.write_parquet(buffer)
    return buffer.getvalue()


def _flatten(column: pl.Series) -> pl.Series:
    if isinstance(column.dtype, pl.Enum | pl.Categorical):
        return column.cast(pl.String)
    if column.dtype.is_nested():
        return pl.Series(column.name, [None if v is None else json.dumps(v) for v in column.to_list()], pl.String)
    return column


def _make_inert(column: pl.Series) -> pl.Series:
    if column.dtype != pl.String:
        return column
    text = pl.first()
    risky = text.str.contains(_FORMULA) & ~text.str.contains(_NUMBER)
    guarded = pl.when(risky).then("'" + text).otherwise(text).str.replace_many(_CONTROLS)
    return column.to_frame("text").select(guarded).to_series()
