"""The entries and the samples of a trace as frames, and the work of its problems."""

from collections.abc import Mapping

import polars as pl

from workbench.core.units import make_printable
from workbench.formats.trace.read import TracedProblem
from workbench.problems.convolution import Convolution
from workbench.problems.convolution_keys import list_fields
from workbench.problems.convolution_work import count_convolution_work
from workbench.problems.gemm import Gemm
from workbench.problems.work import GEMM_SIZES, count_gemm_work

#: A GEMM's n and k are BLAS's. A convolution's are its images and its filters, as in a find-db.
PROBLEM_COLUMNS = pl.Schema(
    {"op": pl.String, "direction": pl.String, **dict.fromkeys(("m", "n", "k", "batch"), pl.Int64)}
    | dict.fromkeys(("transposes", "dtype", "options", "layout"), pl.String)
    | dict.fromkeys(("c", "d", "h", "w"), pl.Int64)
    | dict.fromkeys(("filter", "pad", "stride", "dilation"), pl.String)
    | dict.fromkeys(("groups", "out_d", "out_h", "out_w"), pl.Int64)
)
#: What the names of kernels that compute 32-bit floats with less precision hold.
_IN_TF32 = r"(?i)[tx]f32|s1688|_S_MX_"


def build_samples(problems: Mapping[str, TracedProblem]) -> pl.DataFrame:
    """Give a row for each call. `iteration` counts the calls of its problem in the order of time."""
    names = {kernel: kernel and make_printable(kernel) for own in problems.values() for kernel in set(own.kernels)}
    columns = {
        "entry_id": [entry for entry, own in enumerate(problems.values()) for _ in own.times_ms],
        "kernel": [names[kernel] for own in problems.values() for kernel in own.kernels],
        "time_ms": [time for own in problems.values() for time in own.times_ms],
    }
    samples = pl.DataFrame(columns, {"entry_id": pl.Int64, "kernel": pl.Categorical, "time_ms": pl.Float64})
    return samples.with_columns(id=pl.int_range(pl.len()), iteration=pl.int_range(pl.len()).over("entry_id"))


def build_entries(problems: Mapping[str, TracedProblem], samples: pl.DataFrame, gpu_ms: float) -> pl.DataFrame:
    time = pl.col("time_ms")
    figures = samples.group_by(id="entry_id", maintain_order=True).agg(
        time.median(),
        calls=pl.len().cast(pl.Int64),
        total_ms=time.sum(),
        time_share=time.sum() / gpu_ms,
        p20_ms=time.quantile(0.2, "linear"),
        p80_ms=time.quantile(0.8, "linear"),
        kernels=pl.col("kernel").drop_nulls().n_unique().cast(pl.Int64),
    )
    by_kernel = samples.drop_nulls("kernel").group_by("entry_id", "kernel", maintain_order=True).agg(time.sum())
    chief = by_kernel.sort("time_ms", descending=True, maintain_order=True).unique("entry_id", keep="first")
    entries = figures.join(
        chief.select(pl.col("kernel").cast(pl.String), id="entry_id"), "id", "left", maintain_order="left"
    )
    described = pl.DataFrame(list(map(_describe_problem, problems.values())), PROBLEM_COLUMNS)
    return entries.hstack(described).with_columns(problem=pl.Series(list(problems), dtype=pl.String), in_force=True)


def _describe_problem(traced: TracedProblem) -> dict[str, object]:
    first = traced.asked.problems[0]
    if isinstance(first, Convolution):
        ways = "+".join(one.direction for one in traced.asked.problems if isinstance(one, Convolution))
        out = dict(zip(("out_w", "out_h", "out_d"), reversed(first.out), strict=False))
        return {"op": traced.op, **list_fields(first), **out, "direction": ways}
    transposes, _, *options = str(first).split()[len(GEMM_SIZES) :]
    sizes = {name: getattr(first.gemm, name) for name in GEMM_SIZES}
    return {
        "op": traced.op,
        **sizes,
        "transposes": transposes,
        "dtype": first.gemm.dtype,
        "options": " ".join(options) or None,
    }


def count_work(rows: pl.DataFrame, gemms: Mapping[int, Gemm]) -> pl.DataFrame:
    """Count the work of GEMMs and convolutions together. `gemms` are by id. Two gradients are twice the work of one."""
    named = [gemms.get(entry) for entry in rows["id"]]
    types = pl.Series(
        [one and f"{one.dtype} {one.dtype_b or one.dtype} {one.dtype_out or one.dtype}" for one in named],
        dtype=pl.String,
    )
    is_tf32 = pl.col("dtype").is_in(["Float", "FP32"]) & pl.col("kernel").str.contains(_IN_TF32).fill_null(value=False)
    rows = rows.with_row_index("row").with_columns(
        types=pl.when(is_tf32).then(pl.lit("tf32")).otherwise(pl.coalesce(types, "dtype"))
    )
    products, convolutions = rows.filter(pl.col("direction").is_null()), rows.drop_nulls("direction")
    parts = [count_gemm_work(products.select(*GEMM_SIZES, "types")).hstack([products["row"]])]
    if convolutions.height:
        problems = convolutions["direction"].str.count_matches("[FBW]")
        work = count_convolution_work(convolutions, convolutions["types"])
        parts.append(work.with_columns(pl.col("flops", "bytes") * problems, convolutions["row"]))
    return pl.concat(parts, how="diagonal").sort("row").drop("row")
