"""What the problems that a change adds ran before it."""

from collections.abc import Mapping

import polars as pl

from workbench.core.errors import ReadError, WorkbenchError
from workbench.core.gpus import UNKNOWN_GPU
from workbench.model.answer import EXACT, UNCLEAR
from workbench.model.query import Query
from workbench.model.searching import Searchable

#: `before_route` ends a sentence that starts with "before,". `ran_before` is the kernel, and `ran_entry` its entry.
EARLIER = pl.Schema(dict.fromkeys(("problem", "before_route", "ran_before", "ran_entry"), pl.String))
NO_ENTRY, _UNREAD = "no entry answered", "what ran is not known, since a related file cannot be read"
#: A file that gains more problems than this is a new tuning, and a look-up of each would take longer than its diff.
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


def find_earlier_answers(before: Searchable | None, queries: Mapping[str, Query]) -> pl.DataFrame:
    """Look the problems up on the earlier side, which is None where no file served them."""
    rows = pl.DataFrame({"problem": list(queries)}, {"problem": pl.String})
    if before is None or not queries:
        return rows.with_columns(before_route=pl.lit(NO_ENTRY)).match_to_schema(EARLIER, missing_columns="insert")
    try:
        answers = before.look_up(list(queries.values()), UNKNOWN_GPU)
    except ReadError:
        return rows.with_columns(before_route=pl.lit(_UNREAD)).match_to_schema(EARLIER, missing_columns="insert")
    outcome = pl.col("outcome")
    route = (
        pl.when(before.has_unread_files)
        .then(pl.lit(_UNREAD))
        .when(outcome == UNCLEAR)
        .then(pl.lit("the files did not settle what ran"))
        .when(~pl.col("found"))
        .then(pl.lit(NO_ENTRY))
        .when(outcome == EXACT)
        .then(pl.lit("another entry answered"))
        .otherwise(pl.lit(f"{before.terms.near_words} answered"))
    )
    known = pl.when(not before.has_unread_files)
    return rows.hstack(
        answers.select(before_route=route, ran_before=known.then("kernel"), ran_entry=known.then("entry"))
    )
