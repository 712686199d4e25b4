"""A problem as columns: which a table has, which all of its rows share, and which tell them apart."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import polars as pl

from workbench.core.columns import spell_tile, split_words
from workbench.problems.tensors import name_layout, split_strides
from workbench.views.parts.look import OTHER_WORDS, Look


class ProblemColumns(NamedTuple):
    """The columns that a table shows for its problems, and the values that it says once above them."""

    varying: list[str]
    shared: dict[str, object]


def add_problem_columns(frame: pl.DataFrame, look: Look) -> tuple[pl.DataFrame, list[str]]:
    """Give the frame with its problems as columns and its tiles as one, and name the problems' columns."""
    if "tile_m" in frame and "tile" not in frame:
        frame = frame.with_columns(tile=spell_tile(frame.columns))
    if "problem" not in frame:
        return frame, []
    names = list(look.problem_columns or ())
    if not names or not set(names) <= set(frame.columns):
        texts = frame["problem"].cast(pl.String)
        parts = look.split_problems(texts)
        if parts is None:
            parts = _split_into_words(texts, set(frame.columns) - set(names))
        names = sorted(parts.columns, key=lambda name: name != OTHER_WORDS) or ["problem"]
        frame = frame.with_columns(parts.get_columns())
    if (layout := name_layout(names)) is not None and "layout" not in frame:
        return frame.with_columns(layout=layout), [*names, "layout"]
    return frame, names


def _split_into_words(texts: pl.Series, taken: Collection[str]) -> pl.DataFrame:
    """Texts of which some have no `name=value` stay whole. They are of several formats, with nothing to line up."""
    if not texts.str.contains("=", literal=True).all():
        return pl.DataFrame()
    return split_strides(split_words(texts, rest=OTHER_WORDS, taken=taken))


def choose_problem_columns(rows: pl.DataFrame, names: Sequence[str], look: Look) -> ProblemColumns:
    """Choose the fewest columns with which no two problems read alike. None vary if there is only one problem."""
    main = [rows[name] for name in names if not look.is_minor(name) and has_content(rows[name])]
    varying = [column for column in main if not column.eq_missing(column.head(1)).all()]
    chosen = [column.name for column in varying]
    shared = {column.name: column[0] for column in main if column.name not in chosen}
    if names and (distinct := _count_distinct(rows, varying)) < rows.height:
        wanted = _count_distinct(rows, [*varying, rows["problem"].alias("=problem")])
        for name in (*filter(look.is_minor, names), "problem"):
            if distinct < wanted and (finer := _count_distinct(rows, [*varying, rows[name]])) > distinct:
                varying, distinct = [*varying, rows[name]], finer
    return ProblemColumns([column.name for column in varying], shared)


def choose_for_whole_table(rows: pl.DataFrame, names: Sequence[str], look: Look) -> ProblemColumns:
    """Choose as `choose_problem_columns` does, but leave a lone problem in its row."""
    chosen = choose_problem_columns(rows, names, look)
    return chosen if chosen.varying else ProblemColumns(list(chosen.shared) or ["problem"] * bool(names), {})


def has_content(column: pl.Series) -> bool:
    """Tell whether any row has a value. A flag that is off says nothing."""
    return bool(column.any() if column.dtype == pl.Boolean else column.count())


def _count_distinct(rows: pl.DataFrame, columns: Sequence[pl.Series]) -> int:
    return pl.DataFrame(columns).hash_rows().n_unique() if columns else min(rows.height, 1)
