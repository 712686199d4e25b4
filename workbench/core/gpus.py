"""GPUs by the names that people, files and logs give them."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from workbench.core.errors import WorkbenchError
from workbench.core.units import shorten


class Gpu(NamedTuple):
    """A GPU, as far as it is known."""

    arch: str | None = None
    cu_count: int | None = None

    def fits(self, other: "Gpu") -> bool:
        return all(None in pair or pair[0] == pair[1] for pair in zip(self, other, strict=True))

    def fill_from(self, other: "Gpu") -> "Gpu":
        return Gpu(self.arch or other.arch, self.cu_count or other.cu_count)

    def __str__(self) -> str:
        return " with ".join(filter(None, [self.arch, f"{self.cu_count} CUs" if self.cu_count else ""])) or "any GPU"


UNKNOWN_GPU = Gpu()
#: The MI250 and the MI250X are given per die, which is how a program sees them.
PRODUCTS = {
    "MI100": Gpu("gfx908", 120),
    **dict.fromkeys(("MI210", "MI250"), Gpu("gfx90a", 104)),
    "MI250X": Gpu("gfx90a", 110),
    "MI300A": Gpu("gfx942", 228),
    **dict.fromkeys(("MI300X", "MI325X"), Gpu("gfx942", 304)),
    "MI308X": Gpu("gfx942", 80),
    **dict.fromkeys(("MI350", "MI350X", "MI355", "MI355X"), Gpu("gfx950", 256)),
    "A100": Gpu("sm80", 108),
    **dict.fromkeys(("H100", "H200"), Gpu("sm90", 132)),
}
_PRODUCT = re.compile(r"(?<![A-Z0-9])(?:MI[ -]?\d{3}[AX]?|[AH]\d00)(?![A-Z0-9])")
_GFX = re.compile(r"(gfx(?:1\d|[6-9])\d[0-9a-f]|sm\d{2,3})(?::\w+[+-])*(?:/([1-9]\d{0,3}))?")
#: Where a log names the GPU that it ran on. A bare gfx name is left out, since builds list all their targets.
IN_A_LOG = r"Instinct[ _]MI\d{3}[AX]?(?:[/_]MI\d{3}[AX]?)?|gfx[0-9a-f]{3,4}:sramecc"


def find_gpu(text: str) -> Gpu | None:
    """Find the GPU that a name such as `gfx942:sramecc+`, `gfx942/304` or `AMD Instinct MI300X` stands for."""
    if gfx := _GFX.fullmatch(re.sub(r":\w+$", "", text.strip().lower())):
        return Gpu(gfx[1], int(gfx[2] or 0) or None)
    found = set(map(PRODUCTS.get, find_product_names(text)))
    gpus = list(filter(None, found))
    # The MI250 and the MI250X report one name for both.
    return gpus[0]._replace(cu_count=None) if gpus[1:] and len({g.arch for g in gpus}) == 1 else _pick_only(found)


def find_product_names(text: str) -> list[str]:
    """Find names such as MI300X in a text, whether or not they are known."""
    return [re.sub("[ -]", "", name) for name in _PRODUCT.findall(text.upper())]


def _pick_only(found: set[Gpu | None]) -> Gpu | None:
    return next(iter(found)) if len(found) == 1 else None


def require_gpu(text: str, served: Sequence[Gpu] = ()) -> Gpu:
    """Do as `find_gpu`, or raise an error that lists the GPUs that are `served`."""
    if gpu := find_gpu(text):
        return gpu
    here = f" The GPUs here are {', '.join(map(str, served))}." if served else ""
    raise WorkbenchError(
        f"{shorten(text, 40)!r} is no GPU that the workbench knows. Write it like gfx942 or MI300X.{here}"
    )


def combine_gpus(gpus: Iterable[Gpu]) -> Gpu:
    """Give all that these say together, or nothing if they cannot be one GPU."""
    named, gpu = set(gpus), UNKNOWN_GPU
    for one in named if all(one.fits(other) for one in named for other in named) else ():
        gpu = gpu.fill_from(one)
    return gpu
