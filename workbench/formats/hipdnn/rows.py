"""Entries as rows of a frame, on which all bulk work runs.

An entry as the tuner writes it is decoded straight into typed structs. Any other goes through
`entry.read_rule`, which is slower and knows every leniency.
"""

import json
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Annotated, Any

import msgspec
import polars as pl
from msgspec.structs import astuple

from workbench.core.progress import track
from workbench.formats.hipdnn import dims
from workbench.formats.hipdnn.engines import engine_id, engine_label
from workbench.formats.hipdnn.entry import read_rule
from workbench.formats.hipdnn.flaws import flaws, key_flaws
from workbench.formats.hipdnn.matching import mask_of, match_key
from workbench.formats.hipdnn.problem import Problem, Tensor, text_template
from workbench.formats.hipdnn.text import dialect
from workbench.formats.hipdnn.text.layout import EntryText

_Int = Annotated[int, msgspec.Meta(ge=-(1 << 63), le=(1 << 63) - 1)]
_Size = Annotated[int, msgspec.Meta(ge=-1, le=(1 << 63) - 1)]
# Bounds the Python objects alive at once, and so the peak memory.
_BATCH = 4096
_MAX_EXTRA_COLUMNS = 32


class _Strict(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    """Unknown fields would be skipped unchecked, and may hold a number that hipDNN rejects."""


_NO_KNOBS = msgspec.Raw(b"[]")


class _Metadata(_Strict):
    min_time_ms: float | None = None
    avg_time_ms: float | None = None
    stddev_ms: float | None = None
    iterations_run: _Int | None = None
    converged: bool | None = None
    workspace_size: _Int | None = None
    rank: _Int | None = None
    supports_exhaustive: bool | None = None
    ran_exhaustive: bool | None = None
    exhaustive_not_run_reason: str | None = None
    strategy: str | None = None
    mode: str | None = None
    timestamp: str | None = None
    measured_engine_name: str | None = None
    # Left as text: few lists are distinct, and each of those is parsed once.
    knobs: msgspec.Raw = _NO_KNOBS


class _Tensor(_Strict):
    tensor_id: str
    dim: tuple[_Size, ...]
    stride: tuple[_Int, ...] = ()


class _Entry(_Strict):
    op: str
    engine_name: str
    tensors: tuple[_Tensor, ...]
    criteria: dict[str, _Int] = {}
    autotune_metadata: _Metadata = msgspec.field(default_factory=_Metadata)


_decode_entry = msgspec.json.Decoder(_Entry).decode
_METADATA_TYPES = {field.name: field.type for field in msgspec.structs.fields(_Metadata)}
_DTYPES = [pl.Float64] * 3 + [pl.Int64, pl.Boolean] + [pl.Int64] * 2 + [pl.Boolean] * 2 + [pl.String] * 6
METADATA = pl.Schema(zip(_METADATA_TYPES, _DTYPES, strict=True))
#: `key` is what hipDNN matches on, `mask` the wildcards of a general rule, `fault` why the file is dropped,
#: and `flawed` whether the entry can never match.
_OWN = pl.Schema(
    {
        **dict.fromkeys(("problem", "op", "engine_name", "key", "mask", "fault"), pl.String),
        "flawed": pl.Boolean,
    }
)
_DERIVED = pl.Schema({"engine": pl.String, "engine_id": pl.Int64})
INTERNAL = ("key", "mask", "fault", "flawed")
_RESERVED = {*_OWN, *METADATA, *_DERIVED, "id", "index", "measured_time_ms", "margin_ratio", "runner_up", "scatter"}
_RESERVED |= {*dims.NAMES}


def build_rows(entries: Sequence[EntryText], ids: Sequence[int], version: int) -> pl.DataFrame:
    """`entries` must be valid JSON. Raises `msgspec.DecodeError` for a number that hipDNN rejects."""
    starts = range(0, max(len(entries), 1), _BATCH)
    batches = [_batch(entries[start : start + _BATCH], version) for start in track(starts, "Reading", len(starts))]
    rows = stack(batches).rechunk()
    key = rows["key" if version < 2 else "problem"].alias("key")
    return rows.with_columns(key, pl.Series("id", ids, pl.Int64), *dims.dims(rows["problem"], rows["op"].unique()))


def stack(frames: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """Concatenate rows whose unknown metadata keys may differ."""
    return pl.concat(frames, how="diagonal_relaxed")


def _batch(entries: Sequence[EntryText], version: int) -> pl.DataFrame:
    own: list[tuple[Any, ...]] = []
    metadata: list[tuple[Any, ...]] = []
    extras: dict[str, dict[int, Any]] = {}
    for position, text in enumerate(entries):
        try:
            entry = _decode_entry(text)
            row = _usual_row(entry) if version >= 2 else None
        except msgspec.ValidationError:
            row = None
        if row is None:
            row, measured, unknown = _any_row(text, version)
            for key, value in unknown.items():
                extras.setdefault(key, {})[position] = value
        else:
            measured = entry.autotune_metadata
        own.append(row)
        metadata.append(astuple(measured))

    values_by_column = [*zip(*own, strict=True), *zip(*metadata, strict=True)] or [()] * (len(_OWN) + len(METADATA))
    columns = _with_derived(dict(zip([*_OWN, *METADATA], values_by_column, strict=True)))
    series = [pl.Series(name, columns[name], dtype) for name, dtype in (_OWN | METADATA | _DERIVED).items()]
    for name, values in list(extras.items())[:_MAX_EXTRA_COLUMNS]:
        series.append(_extra_column(name, [values.get(position) for position in range(len(entries))]))
    return pl.DataFrame(series)


def _with_derived(columns: dict[str, Sequence[Any]]) -> dict[str, Sequence[Any]]:
    names, measured = columns["engine_name"], columns["measured_engine_name"]
    ids = list(map(engine_id, names))
    if measured.count(None) < len(measured):
        measured = [name if name and engine_id(name) != own else None for name, own in zip(measured, ids, strict=True)]
    return columns | {
        "engine": list(map(engine_label, names)),
        "engine_id": ids,
        "measured_engine_name": measured,
        # Older tuners called it auto.
        "mode": ["standard" if mode == "auto" else mode for mode in columns["mode"]],
        "knobs": list(map(_knobs_text, map(bytes, columns["knobs"]))),
    }


@lru_cache(maxsize=4096)
def _template(op: str, criteria: tuple[tuple[str, int], ...], shape: tuple[Any, ...]) -> str | None:
    """The text of an exact entry with `%d` for each number, if its tensors are sound and in the op's order.

    `shape` has each tensor's id, rank and number of strides in turn.
    """
    ids, ranks = shape[::3], shape[1::3]
    template, order = text_template(op, criteria, ids)
    if key_flaws(op, criteria, ids) or len(set(ids)) < len(ids) or ranks != shape[2::3] or not all(ranks):
        return None
    slots = ("x".join(["%d"] * rank) for rank in ranks)
    return template.format(*(f"{dims}/{dims}" for dims in slots)) if list(order) == sorted(order) else None


def _usual_row(entry: _Entry) -> tuple[Any, ...] | None:
    """None if something is wrong with the entry."""
    op, criteria = entry.op, tuple(sorted(entry.criteria.items())) if entry.criteria else ()
    shape: tuple[Any, ...] = ()
    numbers: tuple[int, ...] = ()
    for tensor in entry.tensors:
        dim, stride = tensor.dim, tensor.stride
        shape += (tensor.tensor_id, len(dim), len(stride))
        numbers += dim + stride
    if (template := _template(op, criteria, shape)) and -1 not in numbers:
        return template % numbers, op, entry.engine_name, None, None, None, False
    problem = Problem(op, criteria, tuple(Tensor(t.tensor_id, t.dim, t.stride) for t in entry.tensors))
    if flaws(problem) or len(set(shape[::3])) < len(entry.tensors):
        return None
    return problem.text, op, entry.engine_name, None, mask_of(problem).text if problem.is_general else None, None, False


def _any_row(text: EntryText, version: int) -> tuple[tuple[Any, ...], _Metadata, dict[str, Any]]:
    rule = read_rule(dialect.loads(text), version)
    problem, fault = rule.problem, "; ".join(rule.faults[:5]) or None
    key = match_key(problem, version)
    mask = mask_of(key).text if key.is_general and not fault else None
    row = (problem.text, problem.op, rule.engine_name, key.text, mask, fault, not fault and bool(flaws(problem)))

    # Older tuners wrote the knobs on the entry itself.
    older = {"knobs": rule.value["knobs"]} if isinstance(rule.value, dict) and "knobs" in rule.value else {}
    measured = _Metadata()
    for name, value in (older | rule.metadata).items():
        if name in _METADATA_TYPES:
            setattr(measured, name, msgspec.json.encode(value) if name == "knobs" else _converted(name, value))
    unknown = {k: v for k, v in rule.metadata.items() if k not in _RESERVED and k.isidentifier() and k[0] != "_"}
    return row, measured, unknown


def _converted(name: str, value: Any) -> Any:
    """hipDNN never reads the metadata, so a value of the wrong type is no fault: it is just not shown."""
    try:
        return msgspec.convert(
            int(value) if isinstance(value, float) and METADATA[name] == pl.Int64 else value, _METADATA_TYPES[name]
        )
    except msgspec.ValidationError:
        return None


@lru_cache(maxsize=4096)
def _knobs_text(text: bytes) -> str | None:
    value = dialect.loads(text)
    listed = [knob for knob in value if isinstance(knob, dict)] if isinstance(value, list) else []
    pairs = value.items() if isinstance(value, dict) else [(knob.get("knob_id"), knob.get("value")) for knob in listed]
    return " ".join(f"{name}={setting}" for name, setting in pairs) or None


def _extra_column(name: str, values: list[Any]) -> pl.Series:
    if all(value is None or type(value) in (int, float) for value in values):
        return pl.Series(name, [None if value is None else float(value) for value in values], pl.Float64)
    return pl.Series(name, [v if v is None or isinstance(v, str) else json.dumps(v) for v in values], pl.String)
