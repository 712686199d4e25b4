"""The bytes of one input, wherever they came from, and their decoding into text."""

import codecs
import json
import re
import stat
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from workbench.core import compression
from workbench.core.errors import ReadError, truncated
from workbench.core.limits import enforce, limits

_HEAD_BYTES = 1 << 16
_CONFLICT = re.compile(r"^<{7}(?: .*)?\r?$", re.MULTILINE)
# The codecs that keep a byte order mark as U+FEFF, so that encoding again gives the same bytes.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)


@dataclass(frozen=True)
class Encoding:
    """How text was stored. `encode` is the exact inverse of reading."""

    codec: str = "utf-8"
    mark: bytes = b""

    @property
    def is_utf8(self) -> bool:
        return self.codec == "utf-8"

    @property
    def label(self) -> str:
        return "a legacy 8-bit encoding" if self.codec == "latin-1" else self.codec.upper()[:6]

    def encode(self, text: str) -> bytes:
        return self.mark + text.encode(self.codec, "replace")


@dataclass(frozen=True)
class Source:
    """An input. `path` is None for one that is not on disk: an upload, or a git revision.

    `data` is the content, and `packed` the bytes as stored, where they are compressed.
    """

    name: str
    data: bytes
    path: Path | None = None
    packed: bytes | None = None

    @classmethod
    def of(cls, name: str, stored: bytes, path: Path | None = None) -> "Source":
        enforce("max_file_bytes", len(stored), name)
        if form := compression.of_bytes(stored):
            return cls(name, form.decompress(stored, name), path, stored)
        return cls(name, stored, path)

    @classmethod
    def read(cls, path: Path) -> "Source":
        name = str(path)
        try:
            status = path.stat()
            enforce("max_file_bytes", status.st_size, name)
            regular = stat.S_ISREG(status.st_mode)
            with path.open("rb") as file:
                # A pipe or a device has no size to check beforehand.
                data = file.read() if regular else file.read(limits.max_file_bytes + 1)
        except FileNotFoundError:
            raise ReadError(name, "there is no such file", "Check the path.") from None
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise ReadError(name, f"cannot be read ({cause})", "Check the path and its permissions.") from None
        return cls.of(name, data, path.absolute() if regular else None)

    @cached_property
    def _declared(self) -> Encoding:
        for mark, codec in _MARKS:
            if self.data.startswith(mark):
                return Encoding(codec, mark)
        return Encoding(json.detect_encoding(self.data[:4]))

    @cached_property
    def encoding(self) -> Encoding:
        declared = self._declared
        if declared.is_utf8 and not self.data.isascii():
            try:
                self.data.decode()
            except UnicodeDecodeError:
                # Latin-1 maps every byte, so nothing is lost.
                return Encoding("latin-1", declared.mark)
        return declared

    @cached_property
    def head(self) -> str:
        """The start of the text, for recognising a format. Never fails, even on binary data."""
        return self.data[len(self._declared.mark) : _HEAD_BYTES].decode(self._declared.codec, "replace")

    def text(self) -> str:
        """The whole text, without a byte order mark and with its own line ends."""
        try:
            return self.data[len(self.encoding.mark) :].decode(self.encoding.codec)
        except UnicodeDecodeError as error:
            if error.end >= len(error.object):
                raise truncated(self.name) from None
            cause = f"byte {error.start} is not valid {self.encoding.label}"
            raise ReadError(self.name, cause, "Save the file as UTF-8.") from None

    def utf8(self) -> bytes:
        """`text()` as UTF-8. A plain UTF-8 file is not copied."""
        return self.data[len(self.encoding.mark) :] if self.encoding.is_utf8 else self.text().encode()

    def refuse_non_content(self) -> None:
        """Name what git and failed copies leave in place of a file."""
        if not self.head.strip("\0 \t\r\n") and not self.data[_HEAD_BYTES:].strip(b"\0 \t\r\n"):
            raise ReadError(self.name, "the file is empty", "Check that the run or copy that made it finished.")
        if self.head.startswith("version https://git-lfs"):
            raise ReadError(self.name, "this is a Git LFS pointer, not the file itself", "Run `git lfs pull`.")
        # Searching for one byte is ten times as fast, and most files have none.
        if b"<" in self.data and ("<" * 7).encode(self._declared.codec) in self.data:
            text = self.data.decode(self._declared.codec, "replace").removeprefix("\ufeff")
            if (marker := _CONFLICT.search(text)) and "\n=======" in text:
                raise ReadError(
                    self.name,
                    "the file holds git conflict markers",
                    "Settle the conflict, or merge the two sides: `workbench merge :2:FILE :3:FILE`.",
                    line_at(text, marker.start()),
                )


def line_at(text: str | bytes, offset: int) -> int:
    """The 1-based line that holds an offset."""
    return 1 + (text.count("\n", 0, offset) if isinstance(text, str) else text.count(b"\n", 0, offset))
