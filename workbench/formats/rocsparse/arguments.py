"""What the routines' arguments are called, which the report leaves to position."""

import math
import re
from collections import Counter
from functools import cache
from importlib.resources import files

import msgspec
import polars as pl

from workbench.formats.rocsparse.model import Class, Routine


class _Enum(msgspec.Struct):
    tokens: dict[str, str]
    coverage_domain: list[str] = []


class _Signature(msgspec.Struct):
    name_fields: list[str]
    input_fields: list[str]


class _Catalog(msgspec.Struct):
    field_kinds: dict[str, str]
    enums: dict[str, _Enum]
    routines: dict[str, _Signature]


@cache
def _load_catalog() -> _Catalog:
    return msgspec.json.decode((files(__package__) / "arguments.json").read_bytes(), type=_Catalog)


def name_arguments(routine: str, class_: Class) -> dict[str, str]:
    """Give a class's arguments, with the names and short values that its tests' names have."""
    catalog, kinds = _load_catalog(), [kind for kind, _ in class_.input]
    names = catalog.routines[routine].input_fields if routine in catalog.routines else []
    if [catalog.field_kinds[name] for name in names] != kinds:
        # Another release's routine: number the arguments of each type.
        names, seen = [], Counter[str]()
        for kind in kinds:
            seen[kind] += 1
            names.append(kind.removeprefix("rocsparse_") + (f"_{seen[kind]}" if kinds.count(kind) > 1 else ""))
    return {name: _shorten_value(*pair) for name, pair in zip(names, class_.input, strict=True)}


def _shorten_value(kind: str, value: str) -> str:
    tokens = enum.tokens if (enum := _load_catalog().enums.get(kind)) else {}
    return next((token for token, full in tokens.items() if full == value), value.removeprefix(f"{kind}_"))


def _get_domain(kind: str) -> list[str]:
    return enum.coverage_domain if (enum := _load_catalog().enums.get(kind)) else []


def is_counted(class_: Class) -> bool:
    """Tell whether rocSPARSE counts this combination towards coverage."""
    return all(value in _get_domain(kind) for kind, value in class_.input)


def count_combinations(routine: Routine) -> tuple[int, int] | None:
    """Count the combinations that ran and those that exist. It is None without enum arguments, or with unknown ones."""
    kinds = [kind for kind, _ in routine.classification[0].input] if routine.classification else []
    possible = math.prod(len(_get_domain(kind)) for kind in kinds) if kinds else 0
    ran = {class_.input for class_ in routine.classification if class_.has_run and is_counted(class_)}
    return (len(ran), possible) if 0 < possible < 1 << 63 else None


def split_names(routine: str, names: pl.Series) -> pl.DataFrame:
    """Split each name into its arguments, `filename` and `repeat`. All are null where a name does not fit."""
    catalog = _load_catalog()
    if routine not in catalog.routines:
        return pl.DataFrame({"repeat": [None] * len(names)}, schema={"repeat": pl.Int64})
    kinds = {field: catalog.field_kinds[field] for field in catalog.routines[routine].name_fields}
    fields = "_".join(f"(?P<{field}>{_build_pattern(kind)})" for field, kind in kinds.items())
    pattern = rf"^[^/]*/[^/]*/{fields}(?:_(?P<filename>.+?))??(?:_t(?P<repeat>[2-9]|[1-9][0-9]{{1,8}}))?$"
    parts = names.str.extract_groups(pattern).struct.unnest()
    typed = parts.select(*(_convert_argument(field, kind) for field, kind in kinds.items()), "filename", "repeat")
    fits = pl.all_horizontal(pl.col(list(kinds)).is_not_null())
    typed = typed.with_columns(pl.col("repeat").cast(pl.Int64).fill_null(1))
    return typed.select(pl.when(fits).then(pl.col(name)).alias(name) for name in typed.columns)


def _build_pattern(kind: str) -> str:
    if (enum := _load_catalog().enums.get(kind)) is None:
        return "[^_]+"
    # The longest first: `coo_aos` must not be read as `coo`.
    return "|".join(map(re.escape, sorted(enum.tokens, key=len, reverse=True)))


def _convert_argument(field: str, kind: str) -> pl.Expr:
    """Type an argument. In a number, `n` is the minus and `p` the point."""
    if kind not in ("int", "float"):
        return pl.col(field)
    spelt = pl.col(field).str.replace_all("n([0-9pi])", "-${1}").str.replace("p", ".", literal=True)
    return spelt.cast(pl.Int64 if kind == "int" else pl.Float64, strict=False)
