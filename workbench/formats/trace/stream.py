"""The events of a trace, piece by piece, so that memory does not follow the size of the file."""

import io
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from workbench.core import compression
from workbench.core.errors import ReadError, UnknownFormat, build_truncation_error
from workbench.core.limits import enforce
from workbench.core.progress import track
from workbench.core.source import Source
from workbench.workloads.log_lines import LogStream

_OPENING = re.compile(rb'\A\s*\[|"traceEvents"\s*:\s*\[')
_BETWEEN_OBJECTS = re.compile(rb"\}\s*,\s*(?=\{)")
_BYTE = re.compile(r" \(byte (\d+)\)")
#: No event is nearly this long, and neither is what stands before or after the events.
_MOST_PENDING_BYTES = 64 << 20
_CHUNK_BYTES, _SEARCHED_BYTES, _CUTS_TRIED = 1 << 19, 1 << 16, 8
_REMEDY = "Export the trace again, or copy it again."


class Event(msgspec.Struct, gc=False):
    """The fields of an event that are used. Its `args` stay text until they are needed."""

    cat: Any = None
    name: Any = None
    pid: Any = None
    tid: Any = None
    ts: Any = None
    dur: Any = None
    args: msgspec.Raw = msgspec.Raw(b"{}")


class _Ending(msgspec.Struct, rename="camel"):
    trace_events: list[Event]
    device_properties: Any = None


_EVENTS, _ENDING = msgspec.json.Decoder(list[Event]), msgspec.json.Decoder(_Ending)


class EventStream:
    """Batches of events. Afterwards `devices` has the properties of the GPUs, wherever in the file they stood."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.devices: Any = None
        #: The text up to the first event, and the line on which the text that is not yet decoded starts.
        self._start, self._line = b"", 1

    def __iter__(self) -> Iterator[list[Event]]:
        name, pending, total = self._source.name, b"", 0
        with self._source.open() as stored:
            enforce("max_trace_bytes", size := _measure_least_size(stored), name)
            stream = LogStream(stored, _CHUNK_BYTES)
            for chunk in track(stream.read_utf8(), f"Reading {name.rpartition('/')[2]}", size // _CHUNK_BYTES + 1):
                enforce("max_trace_bytes", total := total + len(chunk), name)
                events, pending = self._take_events(pending + chunk)
                yield events
                if len(pending) > _MOST_PENDING_BYTES:
                    raise ReadError(name, f"no event ends within {_MOST_PENDING_BYTES >> 20} MiB", _REMEDY, self._line)
        if stream.damage:
            damaged = ReadError(name, "its compressed stream is damaged", _REMEDY)
            raise build_truncation_error(name) if "cut off" in stream.damage else damaged
        yield self._take_ending(pending)

    def _take_events(self, text: bytes) -> tuple[list[Event], bytes]:
        """Decode as many whole events as a text starts with, and give the rest of it."""
        if not self._start:
            if not (opening := _OPENING.search(text)):
                return [], text
            self._start, text = text[: opening.end()], text[opening.end() :]
            self._line += self._start.count(b"\n")
        cuts = list(_BETWEEN_OBJECTS.finditer(text, max(len(text) - _SEARCHED_BYTES, 0)))
        # A cut is between two events if the text before it is valid. Otherwise it is within an event or a string.
        for cut in reversed(cuts[-_CUTS_TRIED:]):
            try:
                events = _EVENTS.decode(b"".join((b"[", memoryview(text)[: cut.start() + 1], b"]")))
            except msgspec.DecodeError as error:
                if "trailing characters" in str(error):
                    break
                if isinstance(error, msgspec.ValidationError) or _find_byte(error, cut.start()) < cut.start():
                    raise self._explain(error, b"[" + text, self._line) from None
            else:
                self._line += text.count(b"\n", 0, cut.end())
                return events, text[cut.end() :]
        return [], text

    def _take_ending(self, text: bytes) -> list[Event]:
        if not self._start:
            if not text.rstrip().endswith(b"}"):
                raise build_truncation_error(self._source.name)
            raise UnknownFormat(self._source.name, "it has no list traceEvents", "Give a trace of PyTorch's profiler.")
        whole = self._start + text
        try:
            if whole.lstrip().startswith(b"["):
                return _EVENTS.decode(whole)
            ending = _ENDING.decode(whole)
        except msgspec.DecodeError as error:
            raise self._explain(error, whole, self._line - self._start.count(b"\n")) from None
        self.devices = ending.device_properties
        return ending.trace_events

    def _explain(self, error: msgspec.DecodeError, text: bytes, first_line: int) -> ReadError:
        line = first_line + text.count(b"\n", 0, _find_byte(error, len(text)))
        if "truncated" in str(error):
            return build_truncation_error(self._source.name, line)
        if isinstance(error, msgspec.ValidationError):
            return ReadError(self._source.name, f"this is not laid out as a trace is ({error})", _REMEDY)
        return ReadError(self._source.name, _BYTE.sub("", str(error)), _REMEDY, line)


def _find_byte(error: Exception, default: int) -> int:
    found = _BYTE.search(str(error))
    return int(found[1]) if found else default


def _measure_least_size(stored: io.BufferedReader) -> int:
    """Give a size that the content has at least. A gzip file ends with it, less any multiple of 4 GiB."""
    if not stored.seekable():
        return 0
    form, size = compression.detect(stored.peek(16)), stored.seek(0, io.SEEK_END)
    stored.seek(max(size - 4, 0))
    stated = int.from_bytes(stored.read(4), "little") if form and form.suffix == ".gz" else 0
    stored.seek(0)
    # The end of a file that was cut short is no size, and nothing is packed by more than a thousand to one.
    return max(size, stated if stated < 1032 * size else 0)
