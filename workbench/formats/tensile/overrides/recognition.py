"""Telling an override file by its content."""

import re

from workbench.core.source import Source

_FLAGS = re.MULTILINE | re.IGNORECASE
TUNABLEOP = re.compile(r'^[ "]*(?:Validator[" ]*[,;\t|]|\w+TunableOp_[\w:<>]+[" ]*[,;\t|])', _FLAGS)
VERSION_LINE = re.compile(r'^[ "]*Git Version:([^\r\n]*)', _FLAGS)
_HEADER = re.compile(r"^(?=.*\btrans.?a\b)(?=.*\ba.type\b)(?!\[\d).*\bsolution.index\b", _FLAGS)


def is_overrides(source: Source) -> bool:
    # Long lines are cut, since looking for a header takes time that grows with the square of their length.
    head = "\n".join(line[:1000] for line in source.head.splitlines()[:50])
    return any(pattern.search(head) for pattern in (TUNABLEOP, VERSION_LINE, _HEADER))
