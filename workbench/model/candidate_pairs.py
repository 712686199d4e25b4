"""The arguments of `remove_candidate`: some problems and some kernels, read in pairs."""

from collections.abc import Iterable

import polars as pl

from workbench.core.edits import Edit
from workbench.core.errors import EditError
from workbench.core.units import count

Names = str | Iterable[str]


def list_names(names: Names) -> list[str]:
    listed = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    for name in listed:
        if not isinstance(name, str):
            raise EditError(f"Problems and kernels are given as text, not as {type(name).__name__}.")
    return listed


def pair_names(problem: Names, kernel: Names, noun: str) -> pl.DataFrame:
    """Give the distinct pairs of `problem` and `kernel`. A single name goes with each of the other's."""
    problems, kernels = list_names(problem), list_names(kernel)
    size = len(kernels) if len(problems) == 1 else len(problems)
    if len(kernels) not in (1, size):
        raise EditError(f"{count(len(problems), 'problem')} and {count(len(kernels), noun)} do not make pairs.")
    columns = [(names * size if len(names) == 1 else names) for names in (problems, kernels)]
    return pl.DataFrame(columns, {"problem": pl.String, "kernel": pl.String}, orient="col").unique(maintain_order=True)


def record_removal(problems: pl.Series, kernels: pl.Series, noun: str) -> Edit:
    def describe(names: pl.Series, plural: str) -> str:
        return str(names[0]) if names.n_unique() == 1 else count(names.n_unique(), plural)

    arguments = (str(names[0]) if names.n_unique() == 1 else names.to_list() for names in (problems, kernels))
    return Edit.call(
        f"Remove {describe(kernels, noun)} from {describe(problems, 'entry')}", "remove_candidate", *arguments
    )
