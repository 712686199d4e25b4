"""The bytes of one input, wherever they came from, and their decoding into text."""

import codecs
import io
import json
import logging
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from bs4.dammit import UnicodeDammit

from workbench.core import compression
from workbench.core.errors import Absent, ReadError
from workbench.core.limits import enforce
from workbench.core.tree import Tree

_HEAD_BYTES = 1 << 16
# The library logs an empty text as a failure to decode, which would reach the terminal.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)
_TRACE_SIGNS = ('"traceEvents"', '"deviceProperties"', '"cpu_op"')
_CONFLICT = re.compile(r"^<{7}(?: .*)?\r?$", re.MULTILINE)


@dataclass(frozen=True)
class Encoding:
    """How text was stored. `encode` is the exact inverse of reading."""

    codec: str = "utf-8"
    mark: bytes = b""

    @property
    def is_utf8(self) -> bool:
        return self.codec == "utf-8"

    @property
    def is_wide(self) -> bool:
        return self.codec.startswith(("utf-16", "utf-32"))

    @property
    def label(self) -> str:
        return self.codec.upper()[:6] if self.codec.startswith("utf") else "a legacy 8-bit encoding"

    def encode(self, text: str) -> bytes:
        return self.mark + text.encode(self.codec, "replace")

    def encode_utf8(self, text: bytes) -> bytes:
        """Store a text that is held as UTF-8. A plain UTF-8 file is not copied."""
        return self.mark + text if self.is_utf8 else self.encode(text.decode(errors="replace"))


def _decode(data: bytes) -> tuple[str, Encoding]:
    """Turn bytes into text. All of the workbench does it here.

    A byte order mark comes first, then the UTF that JSON's standard rule names, and then Latin-1, which takes any
    bytes and loses none. A statistical guess would be wrong for some short tables that hold a × or a µ.
    """
    found = UnicodeDammit(data, user_encodings=[json.detect_encoding(data), "latin-1"])
    codec = codecs.lookup(found.original_encoding or "utf-8").name
    return found.unicode_markup or "", Encoding(codec, data[: len(data) - len(found.markup)])


@dataclass(frozen=True)
class Source:
    """An input.

    `place` is None for an upload. `packed` is `data` as it is stored, where that is compressed.

    A profiler's trace can be larger than memory. Its `data` is only its start, and `open_stored` opens all of it.
    """

    name: str
    data: bytes
    place: Tree | None = None
    packed: bytes | None = None
    open_stored: Callable[[], io.BufferedReader] | None = None

    @classmethod
    def from_stored(cls, name: str, stored: bytes, place: Tree | None = None) -> "Source":
        enforce("max_file_bytes", len(stored), name)
        if compression.detect(stored) and (trace := cls.peek_trace(name, partial(open_bytes, stored), place)):
            return replace(trace, packed=stored)
        if form := compression.detect(stored):
            return cls(name, form.decompress(stored, name), place, stored)
        return cls(name, stored, place)

    @classmethod
    def read(cls, place: Tree) -> "Source":
        stamp = place.read_stamp()
        is_large = place.path and stamp and stamp.size_bytes > _HEAD_BYTES
        trace = cls.peek_trace(str(place), partial(Path.open, place.path, "rb"), place) if is_large else None
        return trace or cls.from_stored(str(place), place.read(), place if stamp else None)

    @classmethod
    def peek_trace(cls, name: str, open_stored: Callable[[], Any], place: Tree | None) -> "Source | None":
        """Read the start of a file, and give it if that is a trace's. Any fault shows when the file is read whole."""
        with suppress(EOFError, *compression.DAMAGE), open_stored() as stored:
            start = cls(name, compression.open_stream(stored).read(_HEAD_BYTES), place, None, open_stored)
            return start if start.is_trace else None
        return None

    @property
    def is_trace(self) -> bool:
        return self.head.lstrip().startswith(("{", "[")) and any(sign in self.head for sign in _TRACE_SIGNS)

    def open(self) -> io.BufferedReader:
        """Open the whole of it for reading piece by piece. That may still be compressed."""
        return self.open_stored() if self.open_stored else open_bytes(self.data)

    @property
    def path(self) -> Path | None:
        return self.place.path.absolute() if self.place and self.place.path else None

    @cached_property
    def encoding(self) -> Encoding:
        # More ASCII cannot change the answer, and a large file is spared a copy.
        return _decode(self.data[:_HEAD_BYTES] if self.data.isascii() else self.data)[1]

    @cached_property
    def head(self) -> str:
        """The start of the text, for recognising a format. Never fails, even on binary data."""
        return _decode(self.data[:_HEAD_BYTES])[0]

    def decode(self) -> str:
        """Give the whole text, without a byte order mark and with its own line ends."""
        return _decode(self.data)[0]

    def to_utf8(self) -> bytes:
        """Give the text as UTF-8. A plain UTF-8 file is not copied."""
        return self.data[len(self.encoding.mark) :] if self.encoding.is_utf8 else self.decode().encode()

    def refuse_non_content(self) -> None:
        """Name what git and failed copies leave in place of a file."""
        if not self.head.strip("\0 \t\r\n") and not self.data[_HEAD_BYTES:].strip(b"\0 \t\r\n"):
            raise ReadError(self.name, "the file is empty", "Check that the run or copy that made it finished.")
        if self.head.startswith("version https://git-lfs"):
            raise Absent(self.name, "this is a Git LFS pointer, not the file itself", "Run `git lfs pull`.")
        if self.conflict_line:
            remedy = "Open it with `workbench app FILE`, or run `workbench merge :2:FILE :3:FILE --base :1:FILE`."
            raise ReadError(self.name, "the file holds git conflict markers", remedy, self.conflict_line)

    @cached_property
    def conflict_line(self) -> int | None:
        # Searching for one byte is ten times as fast, and most files have none.
        may_have = b"<" in self.data and (b"\0" in self.data[:_HEAD_BYTES] or b"<<<<<<<" in self.data)
        text = self.decode() if may_have else ""
        return find_line(text, marker.start()) if "\n=======" in text and (marker := _CONFLICT.search(text)) else None


def open_bytes(data: bytes) -> io.BufferedReader:
    return io.BufferedReader(io.BytesIO(data))


def find_line(text: str | bytes, offset: int) -> int:
    """Find the 1-based line that holds an offset."""
    return 1 + (text.count("\n", 0, offset) if isinstance(text, str) else text.count(b"\n", 0, offset))
