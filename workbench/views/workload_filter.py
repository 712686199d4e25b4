"""A document's tables under a workload: only what it calls, the costliest first."""

from collections.abc import Sequence

import polars as pl

from workbench.core.summary import Tone
from workbench.workloads.coverage import Coverage
from workbench.workloads.workload import MEASURED

OUTCOME_TONES: dict[str, Tone] = {"exact": "good", "wildcard": "warn", "padded": "warn", "grid": "warn"}
OUTCOME_TONES |= {"miss": "bad", "unanswered": "bad", "unclear": "bad"}


def weigh_rows(coverage: Coverage, name: str, table: pl.DataFrame) -> pl.DataFrame:
    """Add `calls` and, where there are times, `total_ms`. A table that no answer leads to stays as it is."""
    if name not in coverage.document.answer_links:
        return table
    own, answered = coverage.document.answer_links[name]
    answers = coverage.table().filter("found")
    weights = ["total_ms", "calls"] if answers["total_ms"].count() and own == "id" else ["calls"]
    weights = [*([MEASURED] if MEASURED in answers else []), *weights]
    sums = answers.group_by(pl.col(answered).alias(own)).agg(pl.col(weights).sum().replace(0, None))
    return table.join(sums, on=own, maintain_order="left").sort(
        weights, descending=True, nulls_last=True, maintain_order=True
    )


def add_calls_column(columns: Sequence[str], table: pl.DataFrame) -> list[str]:
    return [*columns, *(["calls"] if "calls" in table else [])]
