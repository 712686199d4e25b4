"""Finding the folder, the file and the bucket for a GEMM, as AITER does."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from workbench.core.errors import WorkbenchError
from workbench.core.gpus import Gpu, require_gpu
from workbench.core.units import make_printable, shorten
from workbench.formats.triton.aiter.file import ANY, AiterFile
from workbench.formats.triton.aiter.name import (
    BACKENDS,
    SIZES,
    is_gemm_family,
    list_default_paths,
    name_folder,
    spell_specialised,
)
from workbench.formats.triton.questions import read_size, read_words
from workbench.formats.triton.rows import Row

EXAMPLE = "arch=gfx950 family=GEMM-A16W16 M=90 N=256 K=7168"
Sizes = tuple[tuple[str, int], ...]


class Question(NamedTuple):
    arch: str | None
    family: str | None
    backend: str | None
    size: int
    sizes: Mapping[str, int]

    @classmethod
    def parse(cls, text: str) -> "Question":
        words = read_words(text, ("arch", "family", "M", *SIZES, "backend"), EXAMPLE)
        if (family := words.get("family")) and not is_gemm_family(family):
            raise build_no_look_up_error(f"The family {shorten(family, 40)}")
        if (size := read_size(words, "M")) is None:
            raise WorkbenchError(f"Give M, as in {EXAMPLE}.")
        if (backend := words.get("backend", "").lower() or None) not in (None, *BACKENDS):
            raise WorkbenchError(f"backend is {' or '.join(BACKENDS)}, not {shorten(words['backend'], 40)!r}.")
        arch = require_gpu(words["arch"]).arch if "arch" in words else None
        return cls(arch, family, backend, size, {name: read_size(words, name) or 0 for name in SIZES if name in words})

    def list_suffixes(self) -> list[Sizes]:
        """List the sizes by which AITER looks for a specialised file, in order. Fused kernels have two of N."""
        given = self.sizes.keys()
        orders = [("N4", "N16", "K"), ("N8", "N16", "K")] if "N16" in given else [("B", "N", "K"), ("N", "K")]
        found = [tuple((name, self.sizes[name]) for name in order) for order in orders if given >= set(order)]
        if given and not found:
            raise WorkbenchError("Give N and K together. A fused kernel takes K, N16, and N4 or N8.")
        return found

    def __str__(self) -> str:
        words = {"arch": self.arch, "family": self.family, "M": self.size, **self.sizes, "backend": self.backend}
        return make_printable(" ".join(f"{name}={value}" for name, value in words.items() if value is not None))


def build_no_look_up_error(subject: str) -> WorkbenchError:
    return WorkbenchError(
        f"{subject} has no look-up here. Only today's GEMM tables have one, since the others each have a loader of "
        "their own. They open, diff and merge by their keys."
    )


def find_in_folder(
    files: Mapping[str, AiterFile], question: Question, gpu: Gpu
) -> tuple[AiterFile | None, str, Question]:
    """Find the file that answers, with the reason and the whole question. `files` are by their paths in the layout."""
    keys = [file.key for file in files.values() if file.key and file.key.is_gemm]
    archs, families = sorted({key.arch for key in keys if key.arch}), {key.folder: key.family for key in keys}
    arch = question.arch or gpu.arch or (archs[0] if len(archs) == 1 else None)
    family = question.family or (next(iter(families.values())) if len(families) == 1 else None)
    if not keys:
        raise build_no_look_up_error("This folder")
    if arch is None or family is None:
        lacking = f"arch= with one of {', '.join(archs)}" if arch is None else f"family=, as in {EXAMPLE}"
        raise WorkbenchError(f"This folder has tables for several. Add {lacking}.")
    family = families.get(name_folder(family), family)
    question = question._replace(arch=arch, family=family)
    paths = list_default_paths(arch, family, question.backend)
    if (default := next(filter(files.__contains__, paths), None)) is None:
        return None, f"There is no default file, so AITER raises. It looks for {', '.join(paths)}.", question
    wanted = [spell_specialised(default, family, sizes) for sizes in question.list_suffixes()]
    if special := next(filter(files.__contains__, wanted), None):
        return files[special], f"{files[special].name} is for these sizes, and replaces the default file.", question
    cause = "Its folder has no file for these sizes" if wanted else "With no N and K given"
    return files[default], f"{cause}, {'so ' * bool(wanted)}the default file {files[default].name} answers.", question


def match_file(file: AiterFile, question: Question) -> tuple[AiterFile | None, str]:
    """Tell whether a single file is one that AITER could answer from, with the reason."""
    if not file.has_look_up:
        raise build_no_look_up_error(file.name)
    if (key := file.key) is None:
        return file, ""
    is_other = (
        None not in (question.arch, key.arch) and question.arch != key.arch,
        question.family and name_folder(question.family) != key.folder,
        question.backend and key.backend and question.backend != key.backend,
        any(question.sizes.get(name, size) != size for name, size in key.sizes),
    )
    if any(is_other):
        return None, f"This file is only for {key}{f' with {key.backend}' if key.backend else ''}."
    if question.sizes and not key.sizes:
        return file, "This is a default file, and a file for these sizes would replace it. Open the folder to see."
    return file, ""


def explain_bucket(file: AiterFile, row: Row | None, size: int) -> str:
    if row is None:
        return f"No bucket holds M={size} and there is no {ANY}, so AITER raises a KeyError."
    if row.bucket == ANY:
        return f"No bound holds M={size}, so it gets {ANY}."
    passed = [
        other.bucket
        for other in file.rows
        if other not in file.reached and (bound := re.fullmatch(r"M_LEQ_([0-9]{1,18})", other.bucket))
        if not other.is_repeated and size <= int(bound[1]) and file.rank_row(other) < file.rank_row(row)
    ]
    which = "smallest M_LEQ" if "LEQ" in row.bucket else "largest M_GEQ"
    never = f" AITER never looks at {', '.join(passed[:5])} here." if passed else ""
    return f"{row.bucket} is the {which} that holds M={size}.{never}"
