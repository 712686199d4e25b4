"""Reading logs and lists into one sum of problems."""

import io
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import chain
from pathlib import Path

import polars as pl

from workbench.core.errors import ReadError, WorkbenchError
from workbench.core.file_patterns import find_files
from workbench.core.gpus import Gpu, combine_gpus, find_gpu
from workbench.core.limits import enforce
from workbench.core.parallel import map_ahead
from workbench.core.progress import track
from workbench.core.source import Source
from workbench.core.tree import OnDisk
from workbench.core.units import count, make_printable, shorten
from workbench.model.log_syntax import build_cut_off_error
from workbench.model.query import Query, Unreadable
from workbench.model.stored_file import Registry
from workbench.workloads.log_lines import Chunk, LogStream, count_lines
from workbench.workloads.problem_lists import Item, ListReader
from workbench.workloads.workload import HasWorkload, Workload

#: What follows a marker maps to its first line, its lines, and the times that they stand for.
_Waiting = dict[str, tuple[int, int, int]]
_DIGITS = re.compile("[0-9]+")
_PASTED = "the text"
_MOST_UNREADABLE, _MOST_WAITING, _SAMPLE_LINES, _LONGEST_PROBLEM = 1000, 50_000, 50, 1 << 14
_ADDED = re.compile(r"(?P<body>[^#]*?)(?:\s+calls=(?P<calls>[0-9]{1,18}))?(?:\s+#(?P<name>.*))?")
_COUNTED = "A number in front of a line was read as its count, as uniq -c writes it."


def is_path(text: str) -> bool:
    return os.path.lexists(text) or bool(re.fullmatch(r"[^\s=]*[./*][^\s=]*", text))


def list_remarks(asked: Iterable[Query]) -> list[str]:
    return list(dict.fromkeys(one.remark for one in asked if one.remark))


def _add_up(known: Query, more: Query, times: int) -> Query:
    summed = known._replace(calls=known.calls + more.calls * times, logged_miss=known.logged_miss or more.logged_miss)
    if more.measured_ms is None:
        return summed
    ran = Counter(known.ran) + Counter(more.ran)
    return summed._replace(
        measured_ms=(known.measured_ms or 0) + more.measured_ms, ran=ran, remark=known.remark or more.remark
    )


class LogReader:
    """A sum of problems as they come, so that memory follows the distinct ones and not the length of a log."""

    def __init__(self, registry: Registry) -> None:
        self._registry, syntaxes = registry, registry.list_log_syntaxes()
        self._syntaxes = [(re.compile(n.marker), n) for n in syntaxes if n.marker]
        self._marker = "|".join(syntax.marker for _, syntax in self._syntaxes)
        self._lists = ListReader(syntaxes)
        self._summed: dict[tuple[str, ...], Query] = {}
        self._unreadable: list[Unreadable] = []
        self._gpus: set[Gpu] = set()
        self._mentioned: set[Gpu] = set()
        self._remarks: dict[str, None] = {}
        self._skipped, self._gpu_ms, self._replayed_ms = 0, 0.0, 0.0
        self.files: list[str] = []
        self.has_logs = False

    def build_workload(self) -> Workload:
        asked = sorted(self._summed.values(), key=lambda one: (-(one.measured_ms or 0), -one.calls))
        name = count(len(self.files), "file") if self.files[1:] else Path(*self.files).name or "the list"
        gpu, mentioned = combine_gpus(self._gpus), combine_gpus(self._mentioned)
        # What the libraries log with a problem counts for more than what the program says around them.
        gpu = gpu.fill_from(mentioned) if all(map(mentioned.fits, self._gpus)) else gpu
        remarks = [*self._lists.remarks, *self._remarks, *list_remarks(asked)]
        return Workload(
            make_printable(name),
            asked,
            self._skipped,
            self._unreadable,
            remarks,
            gpu,
            files=self.files,
            gpu_ms=self._gpu_ms,
            replayed_ms=self._replayed_ms,
        )

    def add(self, log: object) -> None:
        if isinstance(log, Source) and log.is_trace:
            self.add(self._registry.read(log))
        elif isinstance(log, HasWorkload):
            self.add(log.to_workload())
            self.has_logs = True
        elif isinstance(log, Workload):
            self._gpu_ms, self._replayed_ms = self._gpu_ms + log.gpu_ms, self._replayed_ms + log.replayed_ms
            self._take([*log.queries, *log.unreadable])
            self._skipped += log.skipped
            self._gpus.add(log.gpu)
            self.files += log.files
        elif isinstance(log, Source):
            self.files.append(log.name)
            self._read(log.name, log.open())
        elif isinstance(log, str) and not is_path(log):
            self._read_text(log)
        elif isinstance(log, str | os.PathLike):
            paths = find_files(log)
            for path in track(paths, "Reading logs", len(paths)):
                self._read_file(path)
        elif isinstance(log, pl.DataFrame | Mapping):
            self._take(self._lists.read_objects(log))
        elif isinstance(log, Iterable) and not isinstance(log, bytes):
            self._add_all(list(log))
        else:
            raise WorkbenchError(f"A {type(log).__name__} is no log. Give a path, a text, a list or a polars frame.")

    def _add_all(self, items: list[object]) -> None:
        lines = [item for item in items if isinstance(item, str) and not is_path(item)]
        self._take(self._lists.read_objects([item for item in items if isinstance(item, Mapping)]))
        self._read_text("".join(f"{line.rstrip()}\n" for line in lines))
        for item in items:
            if not isinstance(item, Mapping) and (not isinstance(item, str) or is_path(item)):
                self.add(item)

    def _read_text(self, text: str) -> None:
        skipped = self._skipped
        self._read(_PASTED, io.BufferedReader(io.BytesIO(f"{text}\n".encode(errors="replace"))))
        if text and "\n" not in text and self._skipped > skipped and not re.search(self._marker, text):
            raise ReadError(shorten(text, 80), "there is no such file, and the text is no problem", "Check the path.")

    def _read_file(self, path: Path) -> None:
        if path.is_file() and (trace := Source.peek_trace(str(path), partial(path.open, "rb"), OnDisk(path))):
            self.add(trace)
            return
        self.files.append(str(path))
        try:
            with path.open("rb") as stored:
                self._read(str(path), stored)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise ReadError(str(path), f"cannot be read ({cause})", "Check the path and its permissions.") from None

    def _read(self, file: str, stored: io.BufferedReader) -> None:
        stream = LogStream(stored)
        chunks = iter(stream)
        first = next(chunks)
        head = (first[: 1 << 16] or stream.rest[: 1 << 16]).decode(errors="replace")
        if Source(file, head.encode()).is_trace:
            raise ReadError(file, "a trace cannot be pasted or piped", "Give the path of its file.")
        header = self._lists.find_header(file, head)
        if header and ("problem" in map(str.lower, header[1]) or not re.search(self._marker, head)):
            self._read_sheet(file, chain([first], chunks), stream)
            return
        others = (line for line in head.splitlines() if line.partition("#")[0].strip())
        sample = [line for line in others if not re.search(self._marker, line)][:_SAMPLE_LINES]
        is_list = 2 * sum(map(self._lists.recognises, sample)) >= len(sample) > 0
        waiting, line = _Waiting(), 1
        parts = map_ahead(partial(count_lines, self._marker), chain([first], chunks))
        for chunk in track(parts, f"Reading {Path(file).name}", stream.chunks_expected):
            self._gather(file, chunk, line, waiting, is_list=is_list)
            line += chunk.length
            if len(waiting) > _MOST_WAITING:
                self._parse(file, waiting)
        last = _Waiting()
        self._gather(file, count_lines(self._marker, stream.rest), line, last, is_list=is_list)
        if last and (stream.damage or self._is_cut(next(reversed(last)).strip(), waiting)):
            cause = f"{build_cut_off_error()} If it is whole, end it with a line break."
            self._take([Unreadable(f"{file}, line {line}", cause, last.popitem()[0])])
        self._parse(file, waiting)
        self._parse(file, last)
        self._take([Unreadable(f"{file}, line {line}", stream.damage)] if stream.damage else [])

    def _read_sheet(self, file: str, chunks: Iterable[bytes], stream: LogStream) -> None:
        data = bytearray()
        for chunk in chunks:
            data += chunk
            enforce("max_decompressed_bytes", len(data), file)
        self._take(self._lists.read_text(file, (data + (b"" if stream.damage else stream.rest)).decode()))
        self._take([Unreadable(f"the end of {file}", stream.damage)] if stream.damage else [])

    def _gather(self, file: str, chunk: Chunk, first: int, waiting: _Waiting, *, is_list: bool) -> None:
        bodies, others, _, gpus = chunk
        self._mentioned.update(filter(None, map(find_gpu, gpus)))
        for body, line, lines, times in bodies:
            known = waiting.get(body, (first + line, 0, 0))
            waiting[body] = known[0], known[1] + lines, known[2] + times
            self._remarks |= {_COUNTED: None} if times != lines else {}
        self.has_logs |= bool(bodies)
        self._skipped += others.height
        for line, text in others.iter_rows() if is_list else ():
            items = list(self._lists.read_line(f"{file}, line {first + line}", text))
            if items and (self._lists.recognises(text) or isinstance(items[0], Query)):
                self._take(items)
                self._skipped -= 1

    def _is_cut(self, body: str, earlier: Iterable[str]) -> bool:
        """Tell whether a last line with no line end lacks what its library logs last, or stops short of one like it."""
        syntax = next((syntax for marker, syntax in self._syntaxes if marker.match(body)), None)
        if len(body) > _LONGEST_PROBLEM or (syntax and not re.search(syntax.whole, body)):
            return True
        form, forms = _DIGITS.sub("0", body), {_DIGITS.sub("0", other.strip()) for other in earlier}
        return form not in forms and any(other.startswith(form) for other in forms)

    def _parse(self, file: str, waiting: _Waiting) -> None:
        for body, (line, lines, times) in track(waiting.items(), "Reading problems", len(waiting)):
            items = list(self._read_logged(f"{file}, line {line}", body.strip()))
            self._take(items, times, lines)
            self._skipped += 0 if items else lines
        waiting.clear()

    def _read_logged(self, place: str, body: str) -> Iterator[Item]:
        added = _ADDED.fullmatch(body) if len(body) < 2000 and ("calls=" in body or " #" in body) else None
        text, calls, name = added.group("body", "calls", "name") if added else (body, None, None)
        syntax = next((syntax for marker, syntax in self._syntaxes if marker.match(text)), None)
        try:
            if syntax is None or len(body) > _LONGEST_PROBLEM:
                raise build_cut_off_error()
            found = syntax.read_logged(text)
        except WorkbenchError as error:
            yield Unreadable(place, str(error), body)
        else:
            yield from (one._replace(calls=one.calls * int(calls or 1), name=name and name.strip()) for one in found)

    def _take(self, items: Iterable[Item], times: int = 1, lines: int = 1) -> None:
        for item in items:
            if isinstance(item, Query):
                key = (item.library, item.problem, item.detail, item.unclear)
                known = self._summed.get(key)
                self._summed[key] = _add_up(known, item, times) if known else item._replace(calls=item.calls * times)
                self._gpus.add(item.gpu)
            elif len(self._unreadable) < _MOST_UNREADABLE:
                place, cause, text = (make_printable(shorten(part, 400)) for part in item[:3])
                self._unreadable.append(Unreadable(place, cause, text, item.lines * lines))
            else:
                self._unreadable[-1] = self._unreadable[-1]._replace(lines=self._unreadable[-1].lines + lines)
