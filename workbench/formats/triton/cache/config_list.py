"""Configs as the Python that `triton.autotune` takes."""

import re
from collections.abc import Mapping, Sequence

from workbench.formats.triton.cache.file import read_candidate

_OPTIONS = ("num_warps", "num_stages", "num_ctas", "maxnreg", "ir_override")


def write_config_lists(groups: Mapping[str, Sequence[bytes]]) -> str:
    """Write a list for each function. All text from a file goes through `repr`, or is cut down to a name."""
    lines = ["import triton"]
    for function, configs in groups.items():
        name = re.sub(r"\W", "_", function, flags=re.ASCII).lstrip("0123456789_").upper() if len(groups) > 1 else ""
        lines += ["", f"{name}{'_' * bool(name)}CONFIGS = [", *(f"    {_write_config(one)}," for one in configs), "]"]
    return "\n".join([*lines, ""])


def _write_config(text: bytes) -> str:
    config = read_candidate(text).config
    arguments = {name: value for name, value in config.items() if name not in _OPTIONS}
    options = (
        f", {name}={config[name]!r}" for name in _OPTIONS if name in config and (name, config[name]) != ("num_ctas", 1)
    )
    return f"triton.Config({arguments!r}{''.join(options)})"
