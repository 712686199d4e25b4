"""The token by which rocFFT's benchmark, tests and log name an FFT. It is not the token of a map."""

import re

from workbench.core.errors import WorkbenchError
from workbench.core.units import shorten

START = r"(?:complex|real)_(?:forward|inverse)_len_"
_NUMBER = "_[0-9]{1,18}"
_HEAD = re.compile(
    rf"(complex|real)_(forward|inverse)_len((?:{_NUMBER})+)_(half|single|double)_(ip|op)_batch({_NUMBER})(?=_|$)"
)
_LAYOUT = re.compile(rf"_([io](?:stride|dist|offset))((?:{_NUMBER})+)(?:_(?:CI|CP|R|HI|HP|UN))?(?=_|$)")
#: Callbacks, a scale factor and who allocates the work buffer are no part of a map's token.
_WITHOUT_EFFECT = re.compile(r"_(?:CB|scale|autoallocation_(?:on|off))(?=_|$)")
SPREAD = "The FFT is spread over several devices, and rocFFT looks up the parts that it splits it into."


def read_token(token: str) -> tuple[list[tuple[str, list[str]]], str]:
    """Give the options of rocfft-bench that say the same, and why the FFT is unclear if the token has more."""
    if not (head := _HEAD.match(token)):
        raise WorkbenchError(f"The token {shorten(token, 60)} is cut off or garbled before its batch.")
    kind, direction, lengths, precision, placement, batch = head.groups()
    options = [("transformType", [f"{kind}_{direction}"]), ("precision", [precision])]
    options += [("notInPlace", [])] if placement == "op" else []
    tail = token[head.end() :]
    numeric = [("length", lengths), ("batchSize", batch), *_LAYOUT.findall(tail)]
    options += [(name, numbers.split("_")[1:]) for name, numbers in numeric]
    rest = _WITHOUT_EFFECT.sub("", _LAYOUT.sub("", tail))
    if re.search("_([io]field|multigpu)", rest):
        return options, SPREAD
    return options, rest and f"The token's {shorten(rest, 60)} is not understood."
