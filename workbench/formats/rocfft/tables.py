"""A map's roots, nodes and kernels as frames."""

import math
from typing import Any

import polars as pl

from workbench.core.tabular import row_id
from workbench.formats.rocfft.graph import Graph
from workbench.formats.rocfft.model import SWITCHES, Key, Ref
from workbench.formats.rocfft.schemes import SCHEMES
from workbench.formats.rocfft.tokens import parse_token, size_text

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
    **dict.fromkeys(("scheme", "plan"), pl.String),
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
BRIEF = {
    "roots": ("problem", "plan", "launches"),
    "nodes": ("token", "option", "type", "used"),
    "kernels": ("token", "option", "factors", "wgs", "root_count"),
}


def root_id(key: Key) -> int:
    return row_id(*key)


def roots_table(graph: Graph) -> pl.DataFrame:
    return _frame([_root(graph, root) for root in graph.roots], _ROOTS)


def nodes_table(graph: Graph) -> pl.DataFrame:
    rows = [
        _addressed(graph, ref)
        | {"type": node.type, "scheme": node.scheme}
        | {"children": [f"{child.token}[{child.option}]" for child in graph.children[ref]]}
        for ref, node in graph.nodes.items()
    ]
    return _frame(rows, _NODES)


def kernels_table(graph: Graph) -> pl.DataFrame:
    rows = [_addressed(graph, ref) | node.kernel_key.fields() for ref, node in graph.nodes.items() if node.kernel_key]
    return _frame(rows, _KERNELS)


def _root(graph: Graph, root: Ref) -> dict[str, Any]:
    scheme = graph.nodes[root].scheme
    row: dict[str, Any] = {"id": root_id(root.key), "arch": root.arch, "problem": root.token, "scheme": scheme}
    row |= {"plan": SCHEMES[scheme].words, "launches": graph.extents[root].launches}
    if token := parse_token(root.token):
        points = math.prod(token.lengths)
        row |= token._asdict() | {"size": size_text(token.lengths), "dimensions": len(token.lengths)}
        row["points"] = points if points < 1 << 63 else None
    return row


def _addressed(graph: Graph, ref: Ref) -> dict[str, Any]:
    roots = graph.root_tokens.get(ref, [])
    identifier = row_id(*ref.key, graph.entries[ref.key].serials[ref.option])
    return {"id": identifier, **ref._asdict(), "used": bool(roots), "root_count": len(roots), "roots": roots}


def _frame(rows: list[dict[str, Any]], schema: dict[str, Any]) -> pl.DataFrame:
    # From rows: polars would build a series for each list in a column of lists.
    listed = [[list(v) if isinstance(v := row.get(name), tuple) else v for name in schema] for row in rows]
    return pl.DataFrame(listed, schema=schema, orient="row")
