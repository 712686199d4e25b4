"""gzip, bzip2 and xz around a file of any format."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from workbench.core.errors import ReadError, build_truncation_error
from workbench.core.limits import enforce

_STEP_BYTES = 16 << 20
DAMAGE = (OSError, zlib.error, lzma.LZMAError)


class Compression(NamedTuple):
    suffix: str
    start: re.Pattern[bytes]
    open: Callable[[IO[bytes]], io.BufferedIOBase]
    compress: Callable[[bytes], bytes]

    def decompress(self, stored: bytes, file: str) -> bytes:
        content = io.BytesIO()
        try:
            with self.open(io.BytesIO(stored)) as stream:
                while content.write(stream.read(_STEP_BYTES)):
                    enforce("max_decompressed_bytes", content.tell(), file)
                    enforce("max_file_bytes", content.tell(), file)
        except EOFError:
            raise build_truncation_error(file) from None
        except DAMAGE as error:
            raise ReadError(file, f"its {self.suffix} stream is damaged ({error})", "Copy it again.") from None
        return content.getvalue()


_KNOWN = (
    # Without a time stamp, equal content gives equal bytes.
    Compression(".gz", re.compile(b"\x1f\x8b"), gzip.open, partial(gzip.compress, mtime=0)),
    Compression(".bz2", re.compile(b"BZh[1-9](1AY&SY|\x17rE8P)"), bz2.open, bz2.compress),
    Compression(".xz", re.compile(b"\xfd7zXZ\0"), lzma.open, lzma.compress),
)


def detect(stored: bytes) -> Compression | None:
    return next((known for known in _KNOWN if known.start.match(stored)), None)


def open_stream(stored: io.BufferedReader) -> io.BufferedIOBase:
    """Open the content for reading piece by piece."""
    return form.open(stored) if (form := detect(stored.peek(16))) else stored


def _find_by_suffix(path: Path) -> Compression | None:
    return next((known for known in _KNOWN if known.suffix == path.suffix.lower()), None)


def compress_as_named(path: Path, data: bytes) -> bytes:
    """Compress the data if the name says so."""
    return form.compress(data) if (form := _find_by_suffix(path)) else data


def strip_suffix(path: Path) -> Path:
    """Turn `run.json.gz` into `run.json`."""
    return path.with_suffix("") if _find_by_suffix(path) else path
