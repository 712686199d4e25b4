"""What a problem runs without its entry: an added one before the change, and a removed one after it."""

from collections.abc import Mapping

import polars as pl

from workbench.core.errors import ReadError, WorkbenchError
from workbench.core.gpus import UNKNOWN_GPU
from workbench.model.answer import EXACT, UNCLEAR
from workbench.model.query import Query
from workbench.model.searching import Searchable

#: `fallback_route` says in words how the look-up is answered.
FALLBACKS = pl.Schema(
    dict.fromkeys(("problem", "change", "fallback_route", "fallback_kernel", "fallback_entry"), pl.String)
)
_TENSES = {"added": ("before", "answered", "ran before"), "removed": ("now", "answers", "runs now")}
#: A file that gains or loses more problems than this is a new tuning, and is slow to look up in full.
_MOST_ASKED = 5000


def ask_for_problems(document: Searchable, problems: pl.Series) -> dict[str, Query]:
    """Give the question for each of these problems of a document, as far as one can be asked."""
    if not document.can_look_up or problems.is_empty():
        return {}
    rows = document.named_entries.filter(pl.col("problem").is_in(problems.implode())).head(_MOST_ASKED)
    try:
        return dict(zip(rows["problem"], document.list_queries(rows["id"]), strict=True))
    except WorkbenchError:
        # A wildcard or a range of sizes is no question.
        return {}


def find_fallbacks(other: Searchable | None, queries: Mapping[str, Query], change: str) -> pl.DataFrame:
    """Look added or removed problems up on the side that lacks them, which is None where no file serves them."""
    rows = pl.DataFrame({"problem": list(queries)}, {"problem": pl.String}).with_columns(change=pl.lit(change))
    when, answers, runs = _TENSES[change]
    missed, unread = f"{when}, no entry {answers}", f"what {runs} is not known, since a related file cannot be read"
    try:
        found = other.look_up(list(queries.values()), UNKNOWN_GPU) if other and queries else None
    except ReadError:
        found, missed = None, unread
    if other is None or found is None or other.has_unread_files:
        route = pl.lit(unread if other and other.has_unread_files else missed)
        return rows.with_columns(fallback_route=route).match_to_schema(FALLBACKS, missing_columns="insert")
    route = (
        pl.when(pl.col("outcome") == UNCLEAR)
        .then(pl.lit(f"the files do not settle what {runs}"))
        .when(~pl.col("found"))
        .then(pl.lit(missed))
        .when(pl.col("outcome") == EXACT)
        .then(pl.lit(f"{when}, another entry {answers}"))
        .otherwise(pl.lit(f"{when}, {other.terms.near_words} {answers}"))
    )
    return rows.hstack(found.select(fallback_route=route, fallback_kernel="kernel", fallback_entry="entry"))
