"""The rows in force, found by any part of their key without going through all of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import polars as pl

from workbench.formats.aiter.rows import shorten_column


class Entry(NamedTuple):
    """A row in force."""

    id: int
    file: str
    line: int
    winner: str | None
    backend: str | None
    time_ms: float | None


@dataclass(frozen=True)
class Layer:
    """The rows whose keys differ only in the batch size. `key` has the rest, as a problem spells it."""

    key: dict[str, str | None]
    #: The rows go by batch size, which is 0 where the key has none.
    rows: dict[int, Entry] = field(default_factory=dict)

    @cached_property
    def sizes(self) -> list[int]:
        return sorted(self.rows)


class LayerIndex:
    def __init__(self, rows: pl.DataFrame, key: Sequence[str], batch_size: str | None) -> None:
        names = [name for name in key if name != batch_size]
        keys = rows.select(map(shorten_column, names)).rows() if names else [()] * rows.height
        sizes = rows[batch_size].to_list() if batch_size else [0] * rows.height
        layers: dict[tuple[str | None, ...], Layer] = {}
        for values, size, rest in zip(keys, sizes, rows.select(Entry._fields).iter_rows(), strict=True):
            if values not in layers:
                layers[values] = Layer(dict(zip(names, values, strict=True)))
            layers[values].rows.setdefault(size, Entry(*rest))
        self._layers = list(layers.values())
        self._by_columns: dict[tuple[str, ...], dict[tuple[str, ...], list[Layer]]] = {}

    def find_layers(self, wanted: Mapping[str, str]) -> list[Layer]:
        """Find the layers with these values, in the order of the file. A row with no `gfx` fits any GPU."""
        names = tuple(name for name in wanted if name != "gfx")
        if names not in self._by_columns:
            groups: dict[tuple[str, ...], list[Layer]] = {}
            for layer in self._layers:
                groups.setdefault(tuple((layer.key[name] or "").lower() for name in names), []).append(layer)
            self._by_columns[names] = groups
        found = self._by_columns[names].get(tuple(wanted[name].lower() for name in names), [])
        return [layer for layer in found if layer.key["gfx"] in (None, wanted["gfx"])] if "gfx" in wanted else found
