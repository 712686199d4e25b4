"""Telling an override file and its dialect, and reading it leniently."""

import io
import re

from workbench.core.source import Source
from workbench.formats.tensile.overrides import read_hipblaslt, read_tunableop
from workbench.formats.tensile.overrides.model import Dialect
from workbench.formats.tensile.overrides.parsed import Parsed

_FLAGS = re.MULTILINE | re.IGNORECASE
_TUNABLEOP = re.compile(r'^[ "]*(?:Validator[" ]*[,;\t|]|\w+TunableOp_\w+[" ]*[,;\t|])', _FLAGS)
_HEADER = re.compile(r"^(?=.*\btrans.?a\b)(?=.*\ba.type\b)(?!\[\d).*\bsolution.index\b", _FLAGS)


def is_overrides(source: Source) -> bool:
    # Long lines are cut, since looking for a header takes time that grows with the square of their length.
    head = "\n".join(line[:1000] for line in source.head.splitlines()[:50])
    return any(pattern.search(head) for pattern in (_TUNABLEOP, read_hipblaslt.VERSION_LINE, _HEADER))


def parse(source: Source, dialect: Dialect | None = None) -> Parsed:
    text = source.text()
    dialect = dialect or ("tunableop" if _TUNABLEOP.search(source.head) else "hipblaslt")
    parsed = Parsed(dialect, list(io.StringIO(text, newline="")))
    if not source.encoding.is_utf8 or source.encoding.mark:
        form = "has a byte order mark" if source.encoding.is_utf8 else f"is saved as {source.encoding.label}"
        parsed.note("encoding", f"The file {form}, and the library reads plain bytes.")
    if "\r" in text:
        parsed.note("line-ends", "The lines end in CRLF. On Linux the library takes the CR for part of the version.")
    (read_tunableop if parsed.dialect == "tunableop" else read_hipblaslt).read(parsed, source.name)
    return parsed
