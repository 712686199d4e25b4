"""What the look-ups of a built library and of logic have in common."""

from collections.abc import Iterable, Iterator, Sequence

import polars as pl

from workbench.core.document import D
from workbench.core.gpus import Gpu
from workbench.core.lookup import Lookup
from workbench.core.progress import track
from workbench.core.workload import Asked
from workbench.formats.tensile.notation import GEMMS, call_in, gemms_among
from workbench.formats.tensile.parameters import tuned_first
from workbench.formats.tensile.size_choices import SizeChoices
from workbench.problems.gemm import Gemm


class SizeAnswers(Lookup):
    notation, noun, near, near_words = GEMMS, "GEMM", "grid", "a nearby size"

    def takes(self, asked: Sequence[Asked]) -> list[Asked | None]:
        return gemms_among(asked)

    def notes(self, table: pl.DataFrame) -> Iterable[str]:
        if (table["outcome"] == self.near).any():
            yield "A grid answer is the kernel of a nearby size, so those GEMMs may gain from tuning."

    def warnings(self) -> Iterable[str]:
        return self.document.summary().warnings


def by_problem_type(asked: Sequence[Asked], gpu: Gpu) -> Iterator[tuple[int, Gemm, bool]]:
    """Each GEMM after its position, and whether it is the first of its type. So a file is read once."""
    calls, last = list(map(call_in, asked)), None
    for position in track(sorted(range(len(calls)), key=lambda n: calls[n].kind), "Looking up GEMMs", len(calls)):
        gemm, kind = calls[position][:2]
        named = {name: value for name, value in gpu._asdict().items() if value and getattr(gemm, name) is None}
        yield position, gemm.model_copy(update=named) if named else gemm, kind != last
        last = kind


def kernel_change(before: SizeChoices[D], after: SizeChoices[D], old: int, new: int) -> str:
    return tuned_first(before.between(after, old, new))
