"""The shell lines that make a library open an override file."""

import os
import re
from pathlib import Path
from shlex import quote

_EXPORT = "export PYTORCH_TUNABLEOP_ENABLED=1 PYTORCH_TUNABLEOP_TUNING=0 PYTORCH_TUNABLEOP_FILENAME="
_NUMBERED = re.compile(r"(.*?)(?<![0-9])([1-9]?[0-9])")


def write_hipblaslt_usage(file: Path, *, versioned: bool) -> str:
    if versioned:
        export = f"export HIPBLASLT_TUNING_MODE=cache HIPBLASLT_TUNING_CACHE_PATH={quote(str(file))}"
        return f"# A row counts only while its index still has the kernel that it names.\n{export}"
    return f"# The first line must name the installed build.\nexport HIPBLASLT_TUNING_OVERRIDE_FILE={quote(str(file))}"


def write_tunableop_usage(file: Path) -> str:
    """Write the shell lines. PyTorch always puts the GPU's number into the path, at the first %d or the last dot."""
    numbered = _NUMBERED.fullmatch(file.stem)
    stem, gpu = numbered.groups() if numbered else (file.stem, None)
    link = file.with_name(f"{stem}0{file.suffix}")
    taken = gpu is None and os.path.lexists(link) and os.path.realpath(link) != os.path.realpath(file)
    if taken or "%d" in str(file):
        return (
            "# PyTorch puts the GPU's number into the name, so GPU 0 needs a link to this file.\n"
            f'links=$(mktemp -d) && ln -s {quote(str(file.absolute()))} "$links/results0.csv"\n'
            f'{_EXPORT}"$links/results.csv"'
        )
    export = _EXPORT + quote(str(file.with_name(f"{stem}{'' if stem and file.suffix else '%d'}{file.suffix}")))
    if gpu is None:
        comment = "# PyTorch puts the GPU's number into the name, so each GPU needs a link. This is GPU 0's."
        return f"{comment}\nln -sf -- {quote(file.name)} {quote(str(link))}\n{export}"
    comment = f"# PyTorch puts the GPU's number into the name, so only GPU {gpu} opens this file."
    return f"{comment}\n# For another GPU, copy it to the name with that number.\n{export}"
