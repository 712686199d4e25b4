"""Entries as rows of a frame, on which all bulk work runs.

An entry as the tuner writes it is decoded straight into typed structs. Any other goes through
`entry.read_rule`, which is slower and knows every leniency.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice
from typing import Annotated, Any, NamedTuple

import msgspec
import polars as pl
from msgspec.structs import astuple

from workbench.core.progress import track
from workbench.formats.hipdnn import problem_columns
from workbench.formats.hipdnn.engines import engine_id, name_engine
from workbench.formats.hipdnn.entry import read_rule
from workbench.formats.hipdnn.flaws import find_flaws, find_key_flaws
from workbench.formats.hipdnn.matching import build_mask, build_match_key
from workbench.formats.hipdnn.problem import Problem, Tensor, build_text_template
from workbench.formats.hipdnn.text import dialect
from workbench.formats.hipdnn.text.layout import EntryText
from workbench.model.entries import LEADING_COLUMNS

_Int = Annotated[int, msgspec.Meta(ge=-(1 << 63), le=(1 << 63) - 1)]
_Size = Annotated[int, msgspec.Meta(ge=-1, le=(1 << 63) - 1)]
# This bounds the Python objects that are alive at once, and so the peak memory.
_BATCH = 4096
_MAX_EXTRA_COLUMNS = 32


class _Strict(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    """A struct that refuses unknown fields, which would go unchecked and may hold a number that hipDNN rejects."""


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
    # The knobs stay text, since few lists are distinct, and each of those is parsed once.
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


class _Unusual(NamedTuple):
    """What only a pattern has, or an entry that is not as the tuner writes it."""

    #: What hipDNN matches on.
    key: str | None = None
    #: The wildcards of a pattern.
    mask: str | None = None
    #: Why the file is dropped.
    fault: str | None = None
    #: Whether the entry can never match.
    flawed: bool = False
    #: The metadata that no known tuner writes.
    unknown: Mapping[str, Any] = {}


#: An entry's problem, op and engine, then its `_Unusual` or None, and then its metadata.
_Row = tuple[Any, ...]
_decode_entry = msgspec.json.Decoder(_Entry).decode
_decode_block = msgspec.json.Decoder(list[_Entry]).decode
_METADATA_TYPES = {field.name: field.type for field in msgspec.structs.fields(_Metadata)}
_DTYPES = [pl.Float64] * 3 + [pl.Int64, pl.Boolean] + [pl.Int64] * 2 + [pl.Boolean] * 2 + [pl.String] * 6
METADATA = pl.Schema(zip(_METADATA_TYPES, _DTYPES, strict=True))
_USUAL = pl.Schema(dict.fromkeys(("problem", "op", "engine_name"), pl.String) | METADATA)
_UNUSUAL = pl.Schema({"key": pl.String, "mask": pl.String, "fault": pl.String, "flawed": pl.Boolean})
INTERNAL = tuple(_UNUSUAL)
_RESERVED = {*_USUAL, *_UNUSUAL, "engine_id", "id", "index", "measured_time_ms", "margin_ratio", "runner_up", "scatter"}
_RESERVED |= {*problem_columns.NAMES, *LEADING_COLUMNS, "fingerprint", "position", "label", "engine"}


def build_rows(entries: Sequence[EntryText], ids: Sequence[int], version: int) -> pl.DataFrame:
    """Read entries that are valid JSON. A number that hipDNN rejects raises `msgspec.DecodeError`."""
    rows = _build_frame((_read_entry(text, version) for text in track(entries, "Reading", len(entries))), version)
    return rows.with_columns(pl.Series("id", ids, pl.Int64))


def build_rows_from_blocks(blocks: Iterable[bytes], version: int) -> pl.DataFrame:
    """Read JSON lists of entries, and number the entries from 0."""
    rows = _build_frame(chain.from_iterable(_read_block(block, version) for block in blocks), version)
    return rows.with_columns(id=pl.int_range(pl.len(), dtype=pl.Int64))


def stack(frames: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """Concatenate rows whose unknown metadata keys may differ."""
    return pl.concat(frames, how="diagonal_relaxed")


def _read_block(block: bytes, version: int) -> list[_Row]:
    with suppress(msgspec.ValidationError):
        if version >= 2 and all(rows := list(map(_read_usual_entry, _decode_block(block)))):
            return rows
    return [_read_entry(text, version) for text in msgspec.json.decode(block, type=list[msgspec.Raw])]


def _read_entry(text: EntryText, version: int) -> _Row:
    with suppress(msgspec.ValidationError):
        if version >= 2 and (row := _read_usual_entry(_decode_entry(text))):
            return row
    return _read_any_entry(text, version)


def _build_frame(rows: Iterator[_Row], version: int) -> pl.DataFrame:
    batches = iter(lambda: list(islice(rows, _BATCH)), [])
    frame = stack(list(map(_build_batch, batches)) or [_build_batch([])]).rechunk()
    names = frame["engine_name"].unique().to_list()
    measured = {name: engine_id(name) for name in frame["measured_engine_name"].drop_nulls().unique() if name}

    def look_up(column: str, values: Mapping[str, object], kind: type[pl.DataType]) -> pl.Expr:
        return pl.col(column).replace_strict(values, default=None, return_dtype=kind)

    own_id = look_up("engine_name", {name: engine_id(name) for name in names}, pl.Int64)
    return frame.with_columns(
        key="key" if version < 2 else "problem",
        engine=look_up("engine_name", {name: name_engine(name) for name in names}, pl.String),
        engine_id=own_id,
        measured_engine_name=pl.when(look_up("measured_engine_name", measured, pl.Int64) != own_id).then(
            "measured_engine_name"
        ),
        # Older tuners called it auto.
        mode=pl.col("mode").replace("auto", "standard"),
    )


def _build_batch(rows: Sequence[_Row]) -> pl.DataFrame:
    problems, ops, engines, unusual, *metadata, knobs = list(zip(*rows, strict=True)) or [()] * (4 + len(METADATA))
    values = (problems, ops, engines, *metadata, list(map(_write_knobs, map(bytes, knobs))))
    columns = [pl.Series(name, own, kind) for (name, kind), own in zip(_USUAL.items(), values, strict=True)]
    found = {position: one for position, one in enumerate(unusual) if one} if any(unusual) else {}
    for name, kind in _UNUSUAL.items():
        column = pl.Series(name, [getattr(_Unusual(), name)], kind).new_from_index(0, len(rows))
        columns.append(
            column.scatter(list(found), pl.Series([getattr(one, name) for one in found.values()], dtype=kind))
        )
    for name in islice(dict.fromkeys(name for one in found.values() for name in one.unknown), _MAX_EXTRA_COLUMNS):
        columns.append(_build_extra_column(name, [one and one.unknown.get(name) for one in unusual]))
    return pl.DataFrame(columns)


@lru_cache(maxsize=4096)
def _build_template(op: str, criteria: tuple[tuple[str, int], ...], shape: tuple[Any, ...]) -> str | None:
    """Write the text of an exact entry with `%d` for each number, if its tensors are sound and in the op's order.

    `shape` has each tensor's id, rank and number of strides in turn.
    """
    ids, ranks = shape[::3], shape[1::3]
    template, order = build_text_template(op, criteria, ids)
    if find_key_flaws(op, criteria, ids) or len(set(ids)) < len(ids) or ranks != shape[2::3] or not all(ranks):
        return None
    slots = ("x".join(["%d"] * rank) for rank in ranks)
    return template.format(*(f"{dims}/{dims}" for dims in slots)) if list(order) == sorted(order) else None


def _read_usual_entry(entry: _Entry) -> _Row:
    """Read an entry as the tuner writes it. The row is empty if something is wrong with the entry."""
    op, criteria = entry.op, tuple(sorted(entry.criteria.items())) if entry.criteria else ()
    shape: tuple[Any, ...] = ()
    numbers: tuple[int, ...] = ()
    for tensor in entry.tensors:
        dim, stride = tensor.dim, tensor.stride
        shape += (tensor.tensor_id, len(dim), len(stride))
        numbers += dim + stride
    if (template := _build_template(op, criteria, shape)) and "-" not in (text := template % numbers):
        return (text, op, entry.engine_name, None) + astuple(entry.autotune_metadata)  # noqa: RUF005
    problem = Problem(op, criteria, tuple(Tensor(t.tensor_id, t.dim, t.stride) for t in entry.tensors))
    if find_flaws(problem) or len(set(shape[::3])) < len(entry.tensors):
        return ()
    unusual = _Unusual(mask=build_mask(problem).text) if problem.is_general else None
    return problem.text, op, entry.engine_name, unusual, *astuple(entry.autotune_metadata)


def _read_any_entry(text: EntryText, version: int) -> _Row:
    rule = read_rule(dialect.parse_json(text), version)
    problem, fault = rule.problem, "; ".join(rule.faults[:5]) or None
    key = build_match_key(problem, version)
    mask = build_mask(key).text if key.is_general and not fault else None

    # Older tuners wrote the knobs on the entry itself.
    older = {"knobs": rule.value["knobs"]} if isinstance(rule.value, dict) and "knobs" in rule.value else {}
    measured = _Metadata()
    for name, value in (older | rule.metadata).items():
        if name in _METADATA_TYPES:
            setattr(measured, name, msgspec.json.encode(value) if name == "knobs" else _convert_metadata(name, value))
    unknown = {k: v for k, v in rule.metadata.items() if k not in _RESERVED and k.isidentifier() and k[0] != "_"}
    unusual = _Unusual(key.text, mask, fault, not fault and bool(find_flaws(problem)), unknown)
    return problem.text, problem.op, rule.engine_name, unusual, *astuple(measured)


def _convert_metadata(name: str, value: Any) -> Any:
    """Convert a value, or drop one of the wrong type. That is no fault, since hipDNN never reads the metadata."""
    try:
        return msgspec.convert(
            int(value) if isinstance(value, float) and METADATA[name] == pl.Int64 else value, _METADATA_TYPES[name]
        )
    except msgspec.ValidationError:
        return None


@lru_cache(maxsize=4096)
def _write_knobs(text: bytes) -> str | None:
    value = dialect.parse_json(text)
    listed = [knob for knob in value if isinstance(knob, dict)] if isinstance(value, list) else []
    pairs = value.items() if isinstance(value, dict) else [(knob.get("knob_id"), knob.get("value")) for knob in listed]
    return " ".join(f"{name}={setting}" for name, setting in pairs) or None


def _build_extra_column(name: str, values: list[Any]) -> pl.Series:
    if all(value is None or type(value) in (int, float) for value in values):
        return pl.Series(name, [None if value is None else float(value) for value in values], pl.Float64)
    return pl.Series(name, [v if v is None or isinstance(v, str) else json.dumps(v) for v in values], pl.String)
