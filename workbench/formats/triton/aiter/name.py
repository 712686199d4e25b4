"""What the path of one of AITER's tables says: the GPU, the family, the sizes and the back end."""

import re
from typing import NamedTuple

from workbench.core.gpus import find_gpu

BACKENDS = ("triton", "gluon")
DEFAULT = "DEFAULT.json"
#: The sizes that a specialised file can name, in the order in which it does.
SIZES = ("B", "N", "N4", "N8", "N16", "K", "C")
_SUFFIX = r"((?:-[A-Z][0-9]{0,2}=[0-9]{1,18})*)"
_FLAT = re.compile(rf"(?:.*/)?(gfx\w+|MI\d+X)-([A-Z][\w-]*?){_SUFFIX}\.(?i:json)")
# The first nested layout had no folder for each family.
_NESTED = re.compile(rf"(?:.*/)?(gfx\w+)/(triton|gluon)/(\w+)/(?:(\w+)/)?([A-Z][\w-]*?){_SUFFIX}\.(?i:json)")
_BARE = re.compile(rf"(?:.*/)?([A-Z_-]*GEMM-[\w-]*?){_SUFFIX}\.(?i:json)")


class TableName(NamedTuple):
    """`sizes` are empty for a default file. A file outside AITER's layout may not say its GPU."""

    prefix: str | None
    family: str
    sizes: tuple[tuple[str, int], ...]
    backend: str | None
    is_nested: bool

    @classmethod
    def parse(cls, path: str) -> "TableName | None":
        if found := _NESTED.fullmatch(path):
            arch, backend, _, folder, family, suffix = found.groups()
            return cls(
                arch,
                name_family(folder) if folder and family == "DEFAULT" else family,
                _read_sizes(suffix),
                backend,
                True,
            )
        if found := _FLAT.fullmatch(path):
            folder = path.rpartition("/")[0].rpartition("/")[2]
            return cls(found[1], found[2], _read_sizes(found[3]), folder if folder in BACKENDS else None, False)
        found = _BARE.fullmatch(path)
        return cls(None, found[1], _read_sizes(found[2]), None, True) if found else None

    @property
    def arch(self) -> str | None:
        """The GPU, which files once named by a product."""
        gpu = find_gpu(self.prefix) if self.prefix and self.prefix.startswith("MI") else None
        return gpu.arch if gpu else self.prefix

    @property
    def folder(self) -> str:
        return name_folder(self.family)

    @property
    def is_gemm(self) -> bool:
        return is_gemm_family(self.family)

    def __str__(self) -> str:
        return " ".join([*filter(None, [self.arch, self.family]), *(f"{name}={size}" for name, size in self.sizes)])


def is_gemm_family(family: str) -> bool:
    return bool(re.match(r"(?i)(?:BATCHED_|FUSED[-_])?GEMM[-_]|FF[-_]", family))


def name_folder(family: str) -> str:
    return family.lower().replace("-", "_")


def name_family(folder: str) -> str:
    """Give the family of a nested folder. Its name has lost the hyphens, so these follow AITER's habit."""
    if not is_gemm_family(folder):
        return folder
    family = re.sub(
        r"(?<=GEMM)_|(?<=^FF)_|(?<=^FUSED)_|_(?=A\d+W\d+$|ATOMIC|GATED|FUSED|MUL_ADD|A_PER)", "-", folder.upper()
    )
    return re.sub(r"(?<=-)(GATED|FUSED)$", lambda word: word[0].lower(), family)


def list_default_paths(arch: str, family: str, backend: str | None) -> list[str]:
    """List where AITER looks for a family's default file, in order, from its folder of configs."""
    nested = [f"{arch}/{one}/gemm/{name_folder(family)}/{DEFAULT}" for one in ([backend] if backend else BACKENDS)]
    return [*nested, *([f"gemm/{backend}/{arch}-{family}.json"] if backend else []), f"gemm/{arch}-{family}.json"]


def spell_specialised(default: str, family: str, sizes: tuple[tuple[str, int], ...]) -> str:
    """Give the path of the file for these sizes, beside a default file."""
    stem = default.removesuffix(DEFAULT) + family if default.endswith(DEFAULT) else default.removesuffix(".json")
    return f"{stem}{''.join(f'-{name}={size}' for name, size in sizes)}.json"


def _read_sizes(suffix: str) -> tuple[tuple[str, int], ...]:
    return tuple((name, int(size)) for name, size in re.findall(r"(\w+)=([0-9]+)", suffix))
