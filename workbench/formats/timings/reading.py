"""What a reader hands over: the tidy table of `stats.samples`, and what it noticed on the way."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from workbench.core.errors import ReadError
from workbench.core.findings import Finding
from workbench.core.sheet import find_header_separator
from workbench.core.source import Source
from workbench.stats.samples import SCHEMA

ONLY_BLOCK = "block 1"
#: The mean without outliers, which later releases of hipDNN add to a result.
ROBUST = "robust_time_ms"
_TITLE_ROWS = 30
_QUOTED = 120


@dataclass(frozen=True)
class Reading:
    """What a reader found. `tool` names the source, for people."""

    tool: str
    samples: pl.DataFrame
    findings: tuple[Finding, ...] = ()


def tidy_rows(file: str, rows: pl.DataFrame | Iterable[Mapping[str, Any]]) -> pl.DataFrame:
    """Give the rows every column of the schema, in its type. Other columns are a candidate's settings, and are kept."""
    try:
        frame = rows if isinstance(rows, pl.DataFrame) else pl.DataFrame(list(rows), infer_schema_length=None)
        if frame.is_empty():
            raise ReadError(file, "it holds no timings", "Check that the run finished.")
        known = (pl.col(n).cast(t) if n in frame.columns else pl.lit(None, t).alias(n) for n, t in SCHEMA.items())
        frame = frame.select(*known, pl.exclude(*SCHEMA, "id"))
        if ROBUST in frame.columns:
            robust = pl.col(ROBUST).cast(pl.Float64)
            frame = frame.with_columns(pl.when(robust.is_finite() & (robust > 0)).then(robust))
    except (pl.exceptions.PolarsError, TypeError, OverflowError) as error:
        cause = f"a column has the wrong type ({str(error).splitlines()[0]})"
        raise ReadError(file, cause, "Times are numbers of milliseconds; names are text.") from None
    time, error_text = pl.col("time_ms"), pl.col("error").replace("", None)
    usable = time.is_finite() & (time > 0)
    return frame.with_columns(
        pl.when(usable).then(time),
        pl.col("problem").fill_null(ONLY_BLOCK),
        pl.col("engine_name", "knobs").fill_null(""),
        pl.col("statistic").replace("", None).fill_null("sample"),
        pl.when(pl.col("workspace_size") >= 0).then("workspace_size"),
        error=error_text,
    ).with_columns(
        # A candidate with no usable time at all has failed, whatever its source calls it.
        error=pl.coalesce(
            "error", pl.when(time.count().over("problem", "engine_name", "knobs") == 0).then(pl.lit("no time recorded"))
        )
    )


def has_header(source: Source, *keys: str) -> bool:
    """Tell whether one of the first lines is a CSV header with these columns."""
    return find_header_separator("\n".join(source.head.splitlines()[:_TITLE_ROWS]), keys) is not None


def warn_unfinished(what: str) -> Finding:
    message = f"{what} did not finish, so candidates may be missing."
    return Finding("unfinished-run", "warning", message, "the whole file", "Run it again, or copy the whole file.")


def warn_unread(lines: Sequence[tuple[int, str]]) -> tuple[Finding, ...]:
    """Warn of numbered lines that may concern a candidate, and gave no timing."""
    remedy = "See whether a problem or candidate is missing."
    return tuple(
        Finding("unread-line", "warning", f"No timing was read from {text[:_QUOTED]!r}.", f"line {number}", remedy)
        for number, text in lines
    )
