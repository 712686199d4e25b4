"""From bytes to entries."""

from pydantic import ValidationError

from workbench.core.errors import ReadError
from workbench.core.limits import enforce_shape, limits
from workbench.core.progress import track
from workbench.core.source import Source, find_line
from workbench.core.units import shorten
from workbench.core.validation import describe_fault
from workbench.formats.rocfft.content import Content, Entry
from workbench.formats.rocfft.model import CURRENT_VERSION, Record
from workbench.formats.rocfft.syntax import Element, scan_outline


def read_content(source: Source) -> Content:
    text = source.decode()
    found = scan_outline(source.name, text)
    version = _read_version(source.name, found.members.pop("Version", CURRENT_VERSION))
    if found.list_start is None:
        raise ReadError(source.name, "there is no list called Data", "Check that this is a whole solution map.")
    entries, end = [], found.list_start
    for element in track(found.elements, "Reading entries", len(found.elements)):
        record = _record(source.name, text, element)
        serials = tuple(range(len(record.Solutions)))
        entries.append(Entry(record, serials, text[end : element.start], text[element.start : element.end]))
        end = element.end
    newline = "\r\n" if "\r\n" in source.head else "\n"
    head, tail = text[: found.list_start], text[end:]
    return Content(version, tuple(entries), head, tail, newline, source.encoding, found.members)


def _read_version(file: str, value: object) -> int:
    for version in range(CURRENT_VERSION + 1):
        if str(value) in (f"{version}", f"{version}.0"):
            return version
    cause = f"its Version is {shorten(repr(value), 40)}, and only versions 0 to {CURRENT_VERSION} are known"
    raise ReadError(file, cause, "Correct the number, or use a workbench that is as new as the file.")


def _record(file: str, text: str, element: Element) -> Record:
    # Counting brackets is cheap, and spares most entries the walk.
    if sum(text.count(bracket, element.start, element.end) for bracket in "[{") > limits.max_nesting:
        enforce_shape(element.value, file)
    try:
        return Record.model_validate(element.value)
    except ValidationError as error:
        line = find_line(text, element.start)
        raise ReadError(
            file, f"in the entry that starts here, {describe_fault(error.errors()[0])}", "Correct it.", line
        ) from None
