"""Whether the steps of a split add up to its transform."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from workbench.core.units import count
from workbench.formats.rocfft.model import INTERNAL, Node, Ref
from workbench.formats.rocfft.schemes import CALLBACK, NONE, SCHEMES
from workbench.formats.rocfft.tokens import format_lengths, parse_token


class _Needs(NamedTuple):
    """The `passes` of 1D FFTs in all, and the `helpers` that copy or transpose, or None where rocFFT may fuse those."""

    passes: int | None
    helpers: int | None


_NEEDS = {
    "CS_L1D_TRTRT": _Needs(2, 3),
    "CS_L1D_CC": _Needs(2, 0),
    "CS_L1D_CRT": _Needs(2, 1),
    "CS_2D_RTRT": _Needs(2, 2),
    "CS_2D_RC": _Needs(2, 0),
    "CS_3D_TRTRTR": _Needs(3, 3),
    "CS_3D_RTRT": _Needs(3, 2),
    "CS_3D_BLOCK_RC": _Needs(3, None),
    "CS_3D_BLOCK_CR": _Needs(3, 0),
    "CS_3D_RC": _Needs(3, 0),
    "CS_REAL_TRANSFORM_EVEN": _Needs(1, None),
    "CS_REAL_2D_EVEN": _Needs(2, None),
    "CS_REAL_3D_EVEN": _Needs(3, None),
    "CS_REAL_TRANSFORM_USING_CMPLX": _Needs(None, 2),
}


def describe_missing_steps(nodes: Mapping[Ref, Node], ref: Ref, children: list[Ref]) -> str | None:
    """Say what a node's steps lack, as part of a sentence. Absent and unknown children are faults of other names."""
    node = nodes[ref]
    if node.type != INTERNAL or node.scheme not in _NEEDS or not children:
        return None
    schemes = [nodes[child].scheme if child in nodes else NONE for child in children]
    is_fft = [bool(SCHEMES[scheme].is_problem or SCHEMES[scheme].abbreviation) for scheme in schemes]
    tokens = [parse_token(child.token) for child, fft in zip(children, is_fft, strict=True) if fft]
    if NONE in schemes or None in tokens or not (own := parse_token(ref.token)):
        return None
    lengths = tuple(length for token in tokens if token for length in token.lengths)
    needs, helpers = _NEEDS[node.scheme], is_fft.count(False) - schemes.count(CALLBACK)
    # A real transform works on halved or padded lengths, so only its number of passes is known.
    whole = "REAL" in node.scheme or math.prod(lengths) == math.prod(own.lengths)
    if len(lengths) != (needs.passes or len(own.lengths)) or not whole:
        done = format_lengths(lengths) or "nothing"
        return f"the steps transform {done}, which does not make {format_lengths(own.lengths)}"
    if needs.helpers not in (None, helpers):
        return f"the scheme needs {count(needs.helpers or 0, 'step')} to copy or transpose, and has {helpers}"
    return None
