"""A direction, a type or a layout as people spell it, and as a key does."""

from collections.abc import Collection

from workbench.core.errors import WorkbenchError
from workbench.core.units import shorten

_SPELLINGS = {
    "direction": {
        "F": "forward fwd fprop",
        "B": "datagradient backward bwd backwarddata bwddata dgrad",
        "W": "weightgradient wrw backwardweight backwardweights bwdweight bwdweights wgrad",
    },
    "dtype": {
        "FP32": "f32 float float32 single",
        "FP16": "f16 half float16",
        "BF16": "bfp16 bfloat16",
        "INT8": "i8",
        "FP8": "f8",
        "BF8": "bfp8",
    },
    "layout": {"NCHW": "", "NHWC": "channelslast", "CHWN": "", "NCDHW": "", "NDHWC": "channelslast3d"},
}


def parse_facet_value(name: str, typed: object, stored: Collection[str]) -> str:
    """Read a direction, a type or a layout. `stored` are the db's values, which may be others than those known here."""
    known = dict.fromkeys(sorted(stored), "") | _SPELLINGS[name]
    word = _normalise(str(typed).removeprefix("torch."))
    for value, others in known.items():
        if word in (_normalise(value), *others.split()):
            return value
    raise WorkbenchError(f"{shorten(repr(typed), 40)} is no {name}. Use one of {', '.join(known)}.")


def _normalise(text: str) -> str:
    return "".join(filter(str.isalnum, text)).lower()
