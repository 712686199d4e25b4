"""The text of a problem that lists its tensors, as in `x=16x3x224x224/150528x1x672x3`: a shape, then strides."""

import re

STRIDES = r"/[-0-9*x]+"


def drop_strides(text: str) -> str:
    """Drop the strides where space is short. The text then no longer tells two layouts apart."""
    return re.sub(STRIDES, "", text)
