"""Names: a file's, which alone tells the GPU and whose db it is, and a solver's."""

import re

from workbench.core.gpus import UNKNOWN_GPU, Gpu

# The count of CUs follows in hexadecimal, or up to 64 in decimal after an underscore.
_GPU = re.compile(r"(gfx(?:1\d|[6-9])\d[0-9a-f])(?:([4-9a-f][0-9a-f]|[1-9][0-9a-f]{2})|_(\d\d?))?(?![0-9a-z])")


def name_gpu(name: str) -> str | None:
    """Turn `gfx942130.HIP.fdb.txt` into `gfx942 (304 CUs)`."""
    arch, units = read_gpu_from_name(name)
    return f"{arch} ({units} CUs)" if units else arch


def read_gpu_from_name(name: str) -> Gpu:
    if not (match := _GPU.search(name)):
        return UNKNOWN_GPU
    return Gpu(match[1], int(match[2], 16) if match[2] else int(match[3] or 0) or None)


def find_reader(path: str) -> tuple[str | None, str] | None:
    """Give the GPU and back end for which MIOpen opens a file of this name, if it opens one.

    Its build unpacks `.bz2`.
    """
    name = path.rpartition("/")[2]
    if not (_GPU.fullmatch(name.partition(".")[0]) and re.search(r"\.u?fdb\.txt(\.bz2)?$", name)):
        return None
    return name_gpu(name), next((part for part in name.split(".") if part in ("HIP", "OpenCL")), "")


def is_user_db(name: str) -> bool:
    return "ufdb" in name.split(".")


def shorten_solver(solver: str) -> str:
    """Shorten a solver's name. The longest ones share their middle, and differ at the end."""
    return re.sub("ImplicitGemm(GTCDynamic)?", lambda match: "…GTC…" if match[1] else "…", solver)
