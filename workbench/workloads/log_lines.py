"""A log of any length as a stream, and its distinct lines with their counts."""

import codecs
import io
import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

import polars as pl

from workbench.core import compression
from workbench.core.gpus import IN_A_LOG
from workbench.core.source import Source
from workbench.model.log_syntax import COLOUR_CODE

_CHUNK_BYTES = 4 << 20
# `uniq -c` puts a space after its count, where `cat -n` puts a tab and a launcher a colon.
_COUNT, _DATE = r"^ *([1-9][0-9]{0,8}) ", r"^ *(?:19|20)[0-9]{6} +[0-9]{2}:"


class LogStream:
    """A log as chunks of whole lines in UTF-8.

    Afterwards `damage` says why it ended early, and `rest` has an unended line.
    """

    def __init__(self, stored: io.BufferedReader, chunk_bytes: int | None = None) -> None:
        self._chunk_bytes = chunk_bytes or _CHUNK_BYTES
        self._stored, self.damage, self.rest = stored, "", b""

    @property
    def chunks_expected(self) -> int:
        """The number of chunks to expect, for showing progress. A compressed file has more."""
        with suppress(OSError):
            return os.fstat(self._stored.fileno()).st_size // _CHUNK_BYTES + 1
        return 1

    def __iter__(self) -> Iterator[bytes]:
        for data in self.read_utf8():
            end = data.rfind(b"\n") + 1 or data.rfind(b"\r") + 1 or (len(data) if len(data) >= _CHUNK_BYTES else 0)
            lines = b"".join([self.rest, memoryview(data)[:end]]) if end else b""
            self.rest = data[end:] if end else self.rest + data
            yield lines

    def read_utf8(self) -> Iterator[bytes]:
        """Give the text in pieces that can end within a line."""
        chunks = self._read_chunks()
        first = next(chunks)
        encoding = Source("", first[: 1 << 16]).encoding
        decoder = codecs.getincrementaldecoder(encoding.codec)("replace")
        for data in chain([first[len(encoding.mark) :]], chunks):
            yield decoder.decode(data).replace("\xa0", " ").encode()

    def _read_chunks(self) -> Iterator[bytes]:
        stream, pieces, size = compression.open_stream(self._stored), list[bytes](), 0
        try:
            while piece := stream.read1(self._chunk_bytes):
                pieces.append(piece)
                if (size := size + len(piece)) >= self._chunk_bytes:
                    yield b"".join(pieces)
                    pieces, size = [], 0
        except EOFError:
            self.damage = "The compressed stream is cut off here. What came before was read."
        except compression.DAMAGE as error:
            self.damage = f"The stream is damaged here ({error}). What came before was read."
        yield b"".join(pieces)


class Chunk(NamedTuple):
    """A counted chunk.

    `bodies` has what follows a marker: its first `line`, its `lines`, and the `times` they stand for. `others` has the
    `line` and `text` of the rest, but for blank ones, and `gpus` the GPUs that those name. Lines count from 0.
    """

    bodies: list[tuple[str, int, int, int]]
    others: pl.DataFrame
    length: int
    gpus: list[str]


def count_lines(marker: str, data: bytes) -> Chunk:
    """Count equal lines in polars, whatever their prefixes, so that each is parsed once."""
    rows = pl.read_lines(data or b"\n", name="text", row_index_name="line")
    text, length = pl.col("text"), rows.height - (not data.endswith(b"\n"))
    lines = rows.lazy()
    if b"\x1b" in data:
        lines = lines.with_columns(text.str.replace_all(COLOUR_CODE, ""))
    if b"\r" in data:
        lines = lines.with_columns(text.str.split("\r")).explode("text")
    found = lines.with_columns(start=text.str.find(marker)).collect()
    marked = found.drop_nulls("start").with_columns(times=pl.lit(1, pl.Int64))
    if marked["text"].str.contains(_COUNT).any():
        count = pl.when(~text.str.contains(_DATE)).then(text.str.extract(_COUNT).cast(pl.Int64))
        marked = marked.with_columns(times=count.fill_null(1))
    # Slicing bytes is much faster, but right only where each character is one.
    tail = text.cast(pl.Binary).bin.slice(pl.col("start")) if data.isascii() else text.str.extract(f"(?:{marker}).*", 0)
    body = tail.alias("body")
    bodies = marked.group_by(body).agg(pl.min("line"), pl.len(), pl.sum("times")).sort("line", "body")
    others = found.filter(pl.col("start").is_null()).filter(text.str.contains(r"\S")).select("line", "text")
    gpus = others["text"].str.extract(IN_A_LOG, 0).drop_nulls().unique()
    return Chunk(bodies.cast({"body": pl.String}).rows(), others, length, gpus.to_list())
