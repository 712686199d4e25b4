"""The entries and the candidates of a cache, as frames."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import polars as pl

from workbench.core.columns import narrow_type
from workbench.core.units import DEFAULT_THRESHOLD, make_printable
from workbench.formats.triton.cache.file import CacheFile, has_run, is_near_tie, read_candidate, read_quantiles
from workbench.formats.triton.parameters import spell_tile, tabulate_configs

_TIMES = dict.fromkeys(("time_ms", "p20_ms", "p80_ms"), pl.Float64)
ENTRIES = pl.Schema(
    {"id": pl.Int64, **dict.fromkeys(("problem", "function", "dtypes", "kernel", "runner_up"), pl.String), **_TIMES}
    | {"margin_ratio": pl.Float64, "near_tie": pl.Boolean, "candidates": pl.Int64, "failed": pl.Int64}
    | dict.fromkeys(("hash", "file"), pl.String)
)
#: No argument of a key and no parameter of a config can have these names.
OWN_COLUMNS = (*ENTRIES, "in_force", "tile", "entry_id", "rank", "slowdown", "error")
_FAILURE = "It failed to compile, or needs more than the GPU has."
_MOST_KEYS = 64
_HASH_LETTERS = 6


class Key(NamedTuple):
    """The values of the key's arguments, and the types of the tensors, which Triton puts after them."""

    values: tuple[str, ...]
    dtypes: tuple[str, ...]

    @classmethod
    def read(cls, stored: Sequence[object]) -> "Key":
        # One release of Triton writes the numbers as text.
        texts = tuple(map(str, stored))
        end = len(texts)
        while end and texts[end - 1].startswith("torch."):
            end -= 1
        values = texts[:end]
        return cls(values if "".join(values).isprintable() else tuple(map(make_printable, values)), texts[end:])

    def __str__(self) -> str:
        return f"({', '.join(self.values)}) {spell_dtypes(self.dtypes)}".rstrip()


@lru_cache(maxsize=1024)
def spell_dtypes(dtypes: tuple[str, ...]) -> str:
    """Write the types briefly, as in "bfloat16 x2, float32"."""
    runs = ((name.removeprefix("torch."), len(list(alike))) for name, alike in groupby(dtypes))
    return make_printable(", ".join(f"{name} x{amount}" if amount > 1 else name for name, amount in runs))


def build_entries(files: Mapping[int, CacheFile], key_names: Mapping[str, Sequence[str]]) -> pl.DataFrame:
    keys = [Key.read(file.key) for file in files.values()]
    functions = [file.function for file in files.values()]
    problems = [f"{function or ''}{key}" for function, key in zip(functions, keys, strict=True)]
    hashes = _tell_copies_apart(problems, list(files.values()))
    rows = [
        (
            entry,
            f"{problem} #{own}" if own else problem,
            function,
            spell_dtypes(key.dtypes) or None,
            *_describe_contest(file),
            own,
            make_printable(file.name),
        )
        for (entry, file), problem, function, key, own in zip(
            files.items(), problems, functions, keys, hashes, strict=True
        )
    ]
    entries = pl.DataFrame(rows, ENTRIES, orient="row").with_columns(in_force=True)
    return entries.hstack(_build_key_columns(keys, [key_names.get(function or "", ()) for function in functions]))


def _tell_copies_apart(problems: Sequence[str], files: Sequence[CacheFile]) -> list[str | None]:
    """Give the start of its folder's name to each entry whose function and key another has too."""
    uses = Counter(problems)
    short = Counter((problem, file.name[:_HASH_LETTERS]) for problem, file in zip(problems, files, strict=True))
    return [
        None
        if uses[problem] == 1
        else make_printable(
            file.name[: _HASH_LETTERS if short[problem, file.name[:_HASH_LETTERS]] == 1 else None].partition("/")[0]
        )
        for problem, file in zip(problems, files, strict=True)
    ]


def _describe_contest(file: CacheFile) -> tuple[object, ...]:
    """Give the columns from `kernel` to `failed`."""
    ranked, timings = file.rank(), file.timings
    ran = len(ranked)
    while ran and not has_run(timings[ranked[ran - 1]]):
        ran -= 1
    best, second = (timings[ranked[place]] if place < ran else None for place in (0, 1))
    return (
        read_candidate(ranked[0]).name if ranked else None,
        read_candidate(ranked[1]).name if second else None,
        *read_quantiles(best or []),
        second[0] / best[0] if best and second and best[0] > 0 else None,
        is_near_tie(best, second, DEFAULT_THRESHOLD),
        *(len(ranked), len(ranked) - ran),
    )


def _build_key_columns(keys: Sequence[Key], names: Sequence[Sequence[str]]) -> list[pl.Series]:
    unnamed = [f"key_{place}" for place in range(_MOST_KEYS)]
    columns: dict[str, list[str | None]] = {}
    for row, (key, own) in enumerate(zip(keys, names, strict=True)):
        for name, value in zip((*own, *unnamed[len(own) :]) if own else unnamed, key.values, strict=False):
            if name not in columns:
                columns[name] = [None] * len(keys)
            columns[name][row] = value
    order = sorted(columns, key=lambda name: unnamed.index(name) if name in unnamed else -1)
    return [narrow_type(pl.Series(name, columns[name], pl.String)) for name in order]


def describe_kernels(files: Mapping[int, CacheFile], taken: Sequence[str]) -> pl.DataFrame:
    """Give each distinct `kernel` its parameters, and its `tile` as text."""
    texts = dict.fromkeys(config for file in files.values() for config in file.timings)
    configs = {candidate.name: candidate.config for candidate in map(read_candidate, texts)}
    own = {"kernel": list(configs), "tile": list(map(spell_tile, configs.values()))}
    return pl.DataFrame(own, dict.fromkeys(own, pl.String)).hstack(
        tabulate_configs(list(configs.values()), taken).get_columns()
    )


def build_candidates(files: Mapping[int, CacheFile]) -> pl.DataFrame:
    """List each entry's candidates by its `entry_id`, in Triton's order, which has the failed ones last."""
    rows = [
        (entry, read_candidate(config).name, place, *read_quantiles(file.timings[config]))
        for entry, file in files.items()
        for place, config in enumerate(file.rank(), 1)
    ]
    schema = {"entry_id": pl.Int64, "kernel": pl.String, "rank": pl.Int64, **_TIMES}
    time, place = pl.col("time_ms"), pl.int_range(pl.len()).over("entry_id", "kernel")
    return pl.DataFrame(rows, schema, orient="row").with_columns(
        # An id outlasts the removal of other candidates, and a browser holds it exactly.
        id=(pl.struct("entry_id", "kernel", place.alias("repeat")).hash() // (1 << 12)).cast(pl.Int64),
        in_force=pl.col("rank") == 1,
        rank=pl.when(time.is_not_null()).then("rank"),
        slowdown=time / pl.when(time > 0).then(time).min().over("entry_id"),
        error=pl.when(time.is_null()).then(pl.lit(_FAILURE)),
    )
