"""Typed columns from text: from `name=value` words, and from whatever a parser finds in a name."""

from collections.abc import Callable, Collection, Iterable, Mapping

import polars as pl

#: The most columns that a file's own words can add to a table. Further words stay together in one.
_MOST_COLUMNS = 64
TILE = ("tile_m", "tile_n")
_NAMED_VALUE = r"^([A-Za-z][A-Za-z0-9_.]*)=(.+)$"


def spell_tile(columns: Collection[str]) -> pl.Expr:
    """Write a kernel's tile as in 64x128x32, from whichever of its columns a table has."""
    sides = (name for name in (*TILE, "tile_k") if name in columns)
    return pl.concat_str(pl.lit(None, pl.String), *sides, separator="x", ignore_nulls=True).replace("", None)


def spell_values(columns: Iterable[str], *leading: str) -> pl.Expr:
    """Write `name=value` for each of these columns that has a value, after the bare values of the `leading` ones."""
    words = (pl.lit(f"{name}=") + pl.col(name).cast(pl.String) for name in columns)
    return pl.concat_str([*leading, *words], separator=" ", ignore_nulls=True)


def narrow_type(text: pl.Series) -> pl.Series:
    """Turn a column of text into numbers or flags, unless that would make two values one, as with 1.1 and 1.10."""
    typed = _convert_text(text)
    return typed if typed.n_unique() == text.n_unique() else text


def _convert_text(text: pl.Series) -> pl.Series:
    if (numbers := text.cast(pl.Int64, strict=False)).null_count() == text.null_count():
        return numbers
    if text.drop_nulls().str.contains(r"^-?([0-9]{1,15}|[0-9]*\.[0-9]+([eE][-+]?[0-9]+)?)$").all():
        return text.cast(pl.Float64)
    flags = text.str.to_lowercase()
    return flags == "true" if flags.drop_nulls().is_in(["true", "false"]).all() else text


def split_words(texts: pl.Series, *, rest: str, taken: Collection[str] = ()) -> pl.DataFrame:
    """Give each `name=value` word of these texts a typed column. All other words go to the column `rest`.

    A name that is `taken` gets an underscore at its end. A column is left out if no text has a value for it.
    """
    distinct = texts.drop_nulls().unique(maintain_order=True).alias("=text").to_frame()
    word, name = pl.col("word"), pl.col("name")
    words = distinct.with_row_index("row").select("row", word=pl.col("=text").str.split(" ")).explode("word")
    words = words.filter(word != "").with_columns(name=word.str.extract(_NAMED_VALUE))
    names = words["name"].drop_nulls().unique(maintain_order=True).head(_MOST_COLUMNS)
    is_column = (name.is_in(names.implode()) & pl.struct("row", "name").is_first_distinct()).fill_null(value=False)
    named = words.filter(is_column).with_columns(word.str.slice(name.str.len_chars() + 1))
    others = words.filter(~is_column).group_by("row").agg(word.str.join(" "))
    blank = distinct["=text"].clear(distinct.height)
    columns = [
        narrow_type(blank.clone().scatter(rows["row"], rows["word"])).alias(
            f"{own}_" if own in (*taken, rest) else str(own)
        )
        for (own,), rows in named.group_by("name", maintain_order=True)
    ]
    if others.height:
        columns.append(blank.clone().scatter(others["row"], others["word"]).alias(rest))
    return _spread(texts, distinct.hstack(list({column.name: column for column in columns}.values())))


def parse_names(
    names: pl.Series, parse: Callable[[str], Mapping[str, object]], schema: Mapping[str, type[pl.DataType]]
) -> pl.DataFrame:
    """Parse each distinct name once. There is a column for each parameter that some name has, and always the tile."""
    distinct = names.drop_nulls().unique()
    parsed = list(map(parse, distinct))
    found = set(TILE).union(*parsed)
    columns = [pl.Series(key, [one.get(key) for one in parsed], kind) for key, kind in schema.items() if key in found]
    return _spread(names, pl.DataFrame([distinct.alias("=text"), *columns]))


def _spread(texts: pl.Series, by_text: pl.DataFrame) -> pl.DataFrame:
    """Give each text the columns of its row in `by_text`."""
    if by_text.width == 1:
        return pl.DataFrame()
    return texts.alias("=text").to_frame().join(by_text, on="=text", how="left", maintain_order="left").drop("=text")
