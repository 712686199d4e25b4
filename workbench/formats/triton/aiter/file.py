"""One of AITER's Triton tables: which bucket answers each M, and which are never reached."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property

from workbench.core.findings import Finding
from workbench.core.units import make_printable
from workbench.formats.triton.aiter.name import TableName
from workbench.formats.triton.config_file import WHOLE_FILE, ConfigFile
from workbench.formats.triton.json_text import JsonObject
from workbench.formats.triton.rows import Keys, Range, Row, join_ranges, spell_ranges

ANY = "any"
_BUCKET = re.compile(r"M_(LEQ|GEQ)_([1-9][0-9]{0,17})")
_POWERS = tuple(2**power for power in range(2, 14))
_STANDARD = (1, *_POWERS)
#: The only values of x for which AITER looks for M_LEQ_x and M_GEQ_x, where they are not the standard ones.
_BOUNDS = {
    "gemm_afp4wfp4_preshuffled": (*_POWERS, 31),
    "batched_gemm_afp4wfp4": (*_POWERS, 320),
    "gemm_a16w16_gated": (64, 128, 256, 512, 2048),
    "ff_a16w16_fused": (4, 8, 64, 4096),
}
#: One Gluon kernel has a loader of its own, which takes any bound and passes over the tiles that it lacks.
_OWN_LOADER, _OWN_TILES = ("gfx950", "gemm_a8w8_blockscale", "gluon"), ((64, 128), (128, 128), (128, 256))


class AiterFile(ConfigFile):
    @cached_property
    def key(self) -> TableName | None:
        return TableName.parse(make_printable(self.path))

    @property
    def scope(self) -> str:
        return str(self.key) if self.key and self.key.arch else ""

    @cached_property
    def has_look_up(self) -> bool:
        """Whether this is a GEMM table of today's kind. Where the name does not say, its keys must."""
        keys = [member.key for member in self.root.members]
        has_buckets = any(map(_BUCKET.fullmatch, keys))
        if self.key is None:
            return has_buckets and "shapes" not in keys
        return self.key.is_gemm and (has_buckets or not any(re.match("small|medium|large|xlarge", key) for key in keys))

    @property
    def has_own_loader(self) -> bool:
        return bool(self.key and (self.key.arch, self.key.folder, self.key.backend) == _OWN_LOADER)

    @property
    def bounds(self) -> Collection[int] | None:
        """The values of x that count. None stands for all, and for a file that does not say its family."""
        return None if self.key is None or self.has_own_loader else _BOUNDS.get(self.key.folder, _STANDARD)

    def pick_row(self, size: int) -> Row | None:
        """Pick the smallest M_LEQ_x that holds a size, or else the largest M_GEQ_x, or else `any`."""
        (below, above), rows = self._bounds_by_side, self._usable
        if (place := bisect_left(below, size)) < len(below):
            return rows[f"M_LEQ_{below[place]}"]
        return rows[f"M_GEQ_{above[place - 1]}"] if (place := bisect_right(above, size)) else rows.get(ANY)

    @cached_property
    def ranges(self) -> Sequence[Range]:
        below, above = self._bounds_by_side
        starts = sorted({1, *(bound + 1 for bound in below), *above}) if self.has_look_up else []
        return join_ranges((size, self.pick_row(size)) for size in starts)

    @cached_property
    def reached(self) -> frozenset[Row]:
        return frozenset(self.served if self.has_look_up else (row for row in self.rows if not row.is_repeated))

    def is_row(self, keys: Keys, value: JsonObject | str) -> bool:
        if keys[-1] == ANY or _BUCKET.fullmatch(keys[-1]):
            return True
        inner = [] if isinstance(value, str) else [member.value for member in value.members]
        return bool(inner) and not any(isinstance(one, JsonObject) for one in inner)

    def rank_row(self, row: Row) -> tuple[int, int, Keys]:
        found = _BUCKET.fullmatch(row.bucket)
        return (1 + (found[1] == "GEQ"), int(found[2]), ()) if found else (3 * (row.bucket == ANY), 0, row.keys)

    def spell_row(self, row: Row) -> str:
        return row.bucket

    def describe_row(self, row: Row) -> Mapping[str, object]:
        key = self.key
        named = {"arch": key.arch, "family": key.family, "backend": key.backend, **dict(key.sizes)} if key else {}
        return {**named, "bucket": row.bucket}

    def check_for_library(self) -> Iterator[Finding]:
        if self.key and (self.key.prefix != self.key.arch or (self.key.is_gemm and not self.has_look_up)):
            message = "This file has the name or the keys of an older AITER, and today's does not read it."
            remedy = "Start its name with the gfx name, and use keys such as M_LEQ_64 and any."
            yield Finding("old-scheme", "warning", message, WHOLE_FILE, remedy)
        if not self.has_look_up:
            return
        if self.key is None:
            message = "Its name does not say the family, so every bound is taken to count."
            yield Finding("unknown-family", "info", message, "its name", "Name it like gfx950-GEMM-A16W16.json.")
        for row in self.rows:
            if row not in self.reached and not row.is_repeated:
                message = f"AITER never reaches {row.bucket}: {self._explain_unreached(row)}."
                yield self.report(row, "unreached-bucket", "warning", message, "Give it another key, or remove it.")
        if gaps := spell_ranges(part for part in self.ranges if part.row is None):
            message = f"No bucket answers M = {gaps}, and AITER raises a KeyError there."
            yield Finding("no-bucket", "error", message, WHOLE_FILE, f"Add the bucket {ANY}.")

    @cached_property
    def _usable(self) -> dict[str, Row]:
        return {row.bucket: row for row in self.rows if not row.is_repeated and not self._explain_skipped(row)}

    @cached_property
    def _bounds_by_side(self) -> tuple[list[int], list[int]]:
        found = list(filter(None, map(_BUCKET.fullmatch, self._usable)))
        below, above = (sorted(int(one[2]) for one in found if one[1] == side) for side in ("LEQ", "GEQ"))
        return below, above

    def _explain_skipped(self, row: Row) -> str:
        """Say why AITER does not look at a row at all, or give "" if it does."""
        if not (found := _BUCKET.fullmatch(row.bucket)):
            return "" if row.bucket == ANY else f"it reads only the keys M_LEQ_x, M_GEQ_x and {ANY}"
        if self.bounds and int(found[2]) not in self.bounds:
            return f"this family's bounds are {', '.join(map(str, sorted(self.bounds)))}"
        tile = row.config.get("BLOCK_SIZE_M"), row.config.get("BLOCK_SIZE_N")
        if self.has_own_loader and (found[1] == "GEQ" or tile not in _OWN_TILES):
            return "this Gluon kernel takes only an M_LEQ_x whose tile is 64x128, 128x128 or 128x256"
        return ""

    def _explain_unreached(self, row: Row) -> str:
        return self._explain_skipped(row) or "other buckets answer all of its sizes first"
