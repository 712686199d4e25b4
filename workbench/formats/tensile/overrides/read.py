"""Reading an override file leniently, in its dialect."""

import io

from workbench.core.source import Source
from workbench.formats.tensile.overrides import read_hipblaslt, read_tunableop
from workbench.formats.tensile.overrides.model import Dialect
from workbench.formats.tensile.overrides.parsed_file import ParsedFile
from workbench.formats.tensile.overrides.recognition import TUNABLEOP


def parse(source: Source, dialect: Dialect | None = None) -> ParsedFile:
    text = source.decode()
    dialect = dialect or ("tunableop" if TUNABLEOP.search(source.head) else "hipblaslt")
    parsed = ParsedFile(dialect, list(io.StringIO(text, newline="")))
    if not source.encoding.is_utf8 or source.encoding.mark:
        form = "has a byte order mark" if source.encoding.is_utf8 else f"is saved as {source.encoding.label}"
        parsed.note("encoding", f"The file {form}, and the library reads plain bytes.")
    if "\r" in text:
        parsed.note("line-ends", "The lines end in CRLF. On Linux the library takes the CR for part of the version.")
    (read_tunableop if parsed.dialect == "tunableop" else read_hipblaslt).read(parsed, source.name)
    return parsed
