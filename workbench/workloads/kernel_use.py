"""Was the tuning used? The kernels that a trace shows, against those that a file picks."""

from collections.abc import Sequence

import polars as pl

from workbench.core.units import make_printable
from workbench.model.kernel_changes import ABSENT, Difference, compare_parameters, describe_differences
from workbench.model.query import Query
from workbench.problems.kernel_names import is_same_kernel
from workbench.problems.tensile_names import parse_tensile_name

_SCHEMA = {"picked_kernel": pl.String, "ran_kernel": pl.String, "ran_as_tuned": pl.Boolean}


def compare_kernels(queries: Sequence[Query], picked: pl.Series) -> pl.DataFrame:
    """Give for each query whether its calls `ran_as_tuned`, which is null where the names cannot be compared."""
    rows = []
    for query, name in zip(queries, picked, strict=True):
        verdicts = {
            kernel: is_same_kernel(name, kernel) for kernel in sorted(query.ran, key=lambda own: -query.ran[own])
        }
        # One call that ran another kernel is worth knowing of, however many did not.
        ran = next((kernel for kernel, verdict in verdicts.items() if verdict is False), next(iter(verdicts), None))
        rows.append((name, ran and make_printable(ran), verdicts.get(ran) if ran else None))
    return pl.DataFrame(rows, _SCHEMA, orient="row")


def describe_other_kernel(picked: str, ran: str) -> str:
    """Say how the kernel that ran differs from the file's, by the parameters that both names state if there are any."""
    found = [one for one in compare_parameters(*map(parse_tensile_name, (picked, ran))) if ABSENT not in one]
    return f"file → ran: {describe_differences(found or [Difference('kernel', picked, ran)])}"


def describe_use(answered: pl.DataFrame) -> str:
    """Say for the traced problems that the file answers whether its kernels ran."""
    verdicts = answered["ran_as_tuned"]
    used, other, unknown = int(verdicts.sum()), int((~verdicts).sum()), verdicts.null_count()
    parts = (
        f"{used:,} ran the file's kernel" * bool(used),
        f"{other:,} ran another" + " kernel than the file's" * (not used) if other else "",
        f"for {unknown:,} the kernels' names cannot be compared" * bool(unknown),
    )
    return f"{', '.join(filter(None, parts)).capitalize()}." if len(verdicts) else ""
