"""A map's roots, nodes and kernels as frames."""

import math
import operator
from typing import Any

import polars as pl

from workbench.formats.rocfft.graph import Graph
from workbench.formats.rocfft.model import SWITCHES, Key, Ref
from workbench.formats.rocfft.schemes import SCHEMES
from workbench.formats.rocfft.tokens import format_lengths, parse_token
from workbench.model.result import make_row_id

_NUMBERS, _NAMES = pl.List(pl.Int64), pl.List(pl.String)
_ROOTS: dict[str, Any] = {
    "id": pl.Int64,
    **dict.fromkeys(("arch", "problem", "size"), pl.String),
    "lengths": _NUMBERS,
    **dict.fromkeys(("dimensions", "points"), pl.Int64),
    **dict.fromkeys(("precision", "placement", "kind", "direction"), pl.String),
    "batch": pl.Int64,
    **dict.fromkeys(("istride", "ostride"), _NUMBERS),
    **dict.fromkeys(("idist", "odist", "ioffset", "ooffset"), pl.Int64),
    **dict.fromkeys(("other_token", "scheme", "plan"), pl.String),
    "launches": pl.Int64,
}
_ADDRESS: dict[str, Any] = {"id": pl.Int64, "arch": pl.String, "token": pl.String, "option": pl.Int64}
_USE: dict[str, Any] = {"used": pl.Boolean, "root_count": pl.Int64, "roots": _NAMES}
_NODES: dict[str, Any] = {**_ADDRESS, "type": pl.String, "scheme": pl.String, "children": _NAMES, **_USE}
_KERNELS: dict[str, Any] = {
    **_ADDRESS,
    "lengths": _NUMBERS,
    **dict.fromkeys(("precision", "scheme", "sbrc_trans"), pl.String),
    **dict.fromkeys(SWITCHES, pl.Boolean),
    **dict.fromkeys(("tpb", "wgs"), pl.Int64),
    **dict.fromkeys(("tpt", "factors"), _NUMBERS),
    "ebtype": pl.String,
    **dict.fromkeys(("direction", "static_dim"), pl.Int64),
    **dict.fromkeys(("placement", "iAryType", "oAryType", "gcn_arch_name"), pl.String),
    **_USE,
}
#: What tells two roots apart. `other_token` has a token of no known form.
PROBLEM_COLUMNS = (
    "arch",
    "size",
    "precision",
    "placement",
    "kind",
    "direction",
    "batch",
    "istride",
    "ostride",
    "idist",
    "odist",
    "ioffset",
    "ooffset",
    "other_token",
)
#: The settings of a plan's kernels. `tpt_1` is the second of a 2D kernel's two.
_SETTINGS = {
    "factors": pl.String,
    **dict.fromkeys(("tpt", "tpt_1", "tpb", "wgs"), pl.Int64),
    **dict.fromkeys(SWITCHES, pl.Boolean),
}
_MOST_KERNELS = 6
_get_switches = operator.attrgetter(*SWITCHES)
BRIEF = {
    "roots": ("problem", "plan", "launches"),
    "nodes": ("token", "option", "type", "used"),
    "kernels": ("token", "option", "factors", "wgs", "root_count"),
}


def compute_root_id(key: Key) -> int:
    return make_row_id(*key)


def build_roots_table(graph: Graph) -> pl.DataFrame:
    return _build_frame([_describe_root(graph, root) for root in graph.roots], _ROOTS)


def list_settings(graph: Graph) -> pl.DataFrame:
    """Give each root the settings of its first tuned kernel. Those of the next start with `kernel2_`, and so on."""
    rows: list[tuple[object, ...]] = []
    below: dict[Ref, tuple[int, ...]] = {}
    for ref in graph.bottom_up:
        if kernel := graph.nodes[ref].kernel_key:
            config, below[ref] = kernel.config, (len(rows),)
            numbers = (config.tpt[0], config.tpt[1] or None, config.tpb, config.wgs)
            rows.append(("x".join(map(str, config.factors)), *numbers, *_get_switches(config)))
        else:
            below[ref] = tuple(row for child in graph.children[ref] for row in below.get(child, ()))[:_MOST_KERNELS]
    settings, plans = pl.DataFrame(rows, _SETTINGS, orient="row"), [below[root] for root in graph.roots]
    columns: list[pl.Series] = []
    for step in range(max(map(len, plans), default=0) or 1):
        own = pl.Series([plan[step] if plan[step:] else None for plan in plans], dtype=pl.UInt32)
        columns += (
            column.gather(own).alias(f"kernel{step + 1}_{column.name}" if step else column.name) for column in settings
        )
    return pl.DataFrame(columns)


def build_nodes_table(graph: Graph) -> pl.DataFrame:
    rows = [
        _describe_address(graph, ref)
        | {"type": node.type, "scheme": node.scheme}
        | {"children": [f"{child.token}[{child.option}]" for child in graph.children[ref]]}
        for ref, node in graph.nodes.items()
    ]
    return _build_frame(rows, _NODES)


def build_kernels_table(graph: Graph) -> pl.DataFrame:
    rows = [
        _describe_address(graph, ref) | node.kernel_key.list_fields()
        for ref, node in graph.nodes.items()
        if node.kernel_key
    ]
    return _build_frame(rows, _KERNELS)


def _describe_root(graph: Graph, root: Ref) -> dict[str, Any]:
    scheme = graph.nodes[root].scheme
    row: dict[str, Any] = {"id": compute_root_id(root.key), "arch": root.arch, "problem": root.token, "scheme": scheme}
    row |= {"plan": SCHEMES[scheme].words, "launches": graph.extents[root].launches}
    if token := parse_token(root.token):
        points = math.prod(token.lengths)
        row |= token._asdict() | {"size": format_lengths(token.lengths), "dimensions": len(token.lengths)}
        row["points"] = points if points < 1 << 63 else None
    if not token or token.abbreviation:
        row["other_token"] = root.token
    return row


def _describe_address(graph: Graph, ref: Ref) -> dict[str, Any]:
    roots = graph.root_tokens.get(ref, [])
    identifier = make_row_id(*ref.key, graph.entries[ref.key].serials[ref.option])
    return {"id": identifier, **ref._asdict(), "used": bool(roots), "root_count": len(roots), "roots": roots}


def _build_frame(rows: list[dict[str, Any]], schema: dict[str, Any]) -> pl.DataFrame:
    # The frame is built from rows, or polars would build a series for each list in a column of lists.
    listed = [[list(v) if isinstance(v := row.get(name), tuple) else v for name in schema] for row in rows]
    return pl.DataFrame(listed, schema=schema, orient="row")
