"""One table of vLLM or SGLang: which row answers each M, and what the library ignores or raises on."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise

from workbench.core.findings import Finding
from workbench.core.units import make_printable, shorten
from workbench.formats.triton.config_file import WHOLE_FILE, ConfigFile
from workbench.formats.triton.json_text import JsonObject
from workbench.formats.triton.rows import Keys, Range, Row, join_ranges, spell_range
from workbench.formats.triton.table.name import (
    CHANNELWISE,
    SGLANG,
    TableName,
    explain_ignored,
    find_library,
    find_version,
)

#: An M is far from its key beyond this factor. The tuners cover the sizes up to `_USUAL_M` by default.
FAR, _USUAL_M = 4, 4096
_VERSION = "triton_version"


def read_key(text: str) -> int | None:
    """Read a key as Python's `int` does. One that no tensor can have counts as none."""
    try:
        return key if abs(key := int(text)) < 1 << 62 else None
    except ValueError:
        return None


class TableFile(ConfigFile):
    @cached_property
    def key(self) -> TableName | None:
        return TableName.parse(make_printable(self.file_name))

    @property
    def file_name(self) -> str:
        return self.path.rpartition("/")[2]

    @cached_property
    def library(self) -> str | None:
        return find_library(self.path)

    @cached_property
    def version(self) -> str | None:
        return find_version(self.path)

    @property
    def scope(self) -> str:
        return make_printable(self.file_name.removesuffix(".json")) if self.key else ""

    @property
    def lacks_version_folder(self) -> bool:
        return bool(self.key and self.key.is_moe and self.library == SGLANG and not self.version)

    @cached_property
    def by_size(self) -> dict[int, Row]:
        """The rows by M, in the order that settles a tie. Of equal keys, the last row has the place of the first."""
        return {size: row for row in self.rows if (size := read_key(row.keys[0])) is not None}

    @cached_property
    def reached(self) -> frozenset[Row]:
        return frozenset(self.by_size.values())

    @cached_property
    def ties(self) -> dict[tuple[int, int], int]:
        """For neighbouring keys with a whole M midway between them, the key that gets that M."""
        places = {size: place for place, size in enumerate(self.by_size)}
        return {pair: min(pair, key=places.__getitem__) for pair in pairwise(sorted(places)) if sum(pair) % 2 == 0}

    @cached_property
    def ranges(self) -> Sequence[Range]:
        sizes = sorted(self.by_size)
        starts = ((low + high) // 2 + (self.ties.get((low, high)) != high) for low, high in pairwise(sizes))
        return join_ranges(
            (max(start, 1), self.by_size[size]) for start, size in zip([1, *starts], sizes, strict=False)
        )

    def is_row(self, keys: Keys, value: JsonObject | str) -> bool:
        return isinstance(value, JsonObject) or read_key(keys[0]) is not None

    def rank_row(self, row: Row) -> tuple[int]:
        return (read_key(row.keys[0]) or 0,)

    def spell_row(self, row: Row) -> str:
        size = read_key(row.keys[0])
        return f"M={row.bucket if size is None else size}"

    def describe_row(self, row: Row) -> Mapping[str, object]:
        return {**(self.key.list_fields() if self.key else {}), _VERSION: self.version, "M": read_key(row.keys[0])}

    def name_non_config(self, row: Row) -> str | None:
        allows_null = self.key is None or self.key.dtype == CHANNELWISE
        return "CUTLASS" if row.value is None and allows_null else None

    def check_for_library(self) -> Iterator[Finding]:
        yield from self._check_name()
        yield from self._check_keys()
        if not self.by_size:
            message = "The table has no row, so the library's built-in default runs."
            yield Finding("empty-table", "warning", message, WHOLE_FILE, "Tune it, or remove it.")
        if late := [sum(pair) // 2 for pair, winner in self.ties.items() if winner == pair[1]]:
            message = f"The keys are out of order, so a tie such as M={late[0]} goes to the larger one."
            yield Finding(
                "unsorted-keys", "info", message, WHOLE_FILE, "Do not sort it unless you mean to change that."
            )
        yield from self._find_far_sizes()

    def _check_name(self) -> Iterator[Finding]:
        if ignored := explain_ignored(make_printable(self.path)):
            yield Finding("ignored-name", "warning" if self.key else "info", ignored[0], "its name", ignored[1])
        elif self.key and self.key.others:
            message = f"With {self.key.others[1:]} in its name it has another loader, whose look-up is not known here."
            yield Finding("other-loader", "info", message, "its name", "Take this file's look-ups with care.")
        elif self.lacks_version_folder:
            message = "SGLang reads a MoE table only from the folder of a version of Triton."
            yield Finding(
                "no-version-folder", "warning", message, "its folder", "Put it in one like configs/triton_3_5_1."
            )

    def _check_keys(self) -> Iterator[Finding]:
        drops_version = self.library != SGLANG and (self.key is None or self.key.is_moe)
        for key in self.remarks:
            if key != _VERSION or not drops_version:
                only = " Only vLLM's MoE tables may have it." * (key == _VERSION)
                message = f"The key {shorten(key, 40)!r} is no number of tokens, so the library raises.{only}"
                remedy = "Repair it, which removes that key."
                yield Finding("bad-key", "error", message, WHOLE_FILE, remedy, fix="repair", subject=key)
        for row in self.rows:
            if (size := read_key(row.keys[0])) is None:
                message = f"The key {shorten(row.bucket, 40)!r} is no number of tokens, so the library raises."
                yield self.report(row, "bad-key", "error", message, "Correct the key, or remove the entry.")
            elif row not in self.reached and not row.is_repeated:
                message = f"The key {row.bucket!r} and a later one are both {size}, and only the last one counts."
                yield self.report(row, "repeated-key", "warning", message, "Remove one of the two.")

    def _find_far_sizes(self) -> Iterator[Finding]:
        for size, row in self.by_size.items():
            for first, last, _ in self.served.get(row, ()):
                below = (first, -(-size // FAR) - 1) if first * FAR < size else None
                above = (max(size * FAR + 1, first), last) if size * FAR < (last or _USUAL_M) else None
                if far := " and ".join(spell_range(*part) for part in (below, above) if part):
                    message = f"M = {far} gets the config for M={size}, which is off by a factor of over {FAR}."
                    yield self.report(row, "far-from-tuned", "warning", message, "Tune a size in that range.")
