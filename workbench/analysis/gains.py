"""What each entry could gain: by its GPU's limit, and by what the file itself proves."""

import polars as pl

from workbench.core.units import format_change
from workbench.model.speed_limits import Hardware, compute_limits
from workbench.model.timed import IS_WELL_BEATEN, Timed

#: A problem is far under the roof below this share of its limit.
FAR_SHARE = 0.05
#: A problem that takes less than this is bound by its launch, whatever its work.
_LAUNCH_MS = 0.01
#: A step in time is a cliff where it exceeds the step in size by this factor.
_CLIFF = 1.2
#: A wave explains a cliff where the step in waves exceeds the step in size by this factor.
_WAVE_STEP = 1.05
_NO_WORK = dict.fromkeys(("flops", "bytes"), pl.Float64) | {"precision": pl.String}
_TIME, _SHARE = pl.col("time_ms"), pl.col("share_of_limit")
#: The columns of `measure_gains`, after `time_ms`.
COLUMNS = (
    *("flops", "bytes", "limit_ms", "share_of_limit", "bound", "proven_ms", "reason", "tflops", "intensity", "gpu"),
    *("precision", "peak_tflops", "bandwidth_tb_s", "impossible", "larger_is_faster", "new_wave", "far_under_roof"),
)


def measure_gains(document: Timed, hardware: Hardware) -> pl.DataFrame:
    """Give the `COLUMNS` of every entry, in the order of `entries`."""
    entries = document.entries
    limits = document.limits if hardware == Hardware() else document.find_limits(entries, hardware)
    if limits is None:
        unknown = pl.DataFrame(schema=_NO_WORK).clear(entries.height).hstack(document.name_gpus(entries))
        limits = compute_limits(unknown, hardware).with_columns(is_impossible=False)
    yardsticks = document.flag_yardsticks(limits)
    rows = limits.with_columns(time_ms=pl.when(entries["time_ms"] > 0).then(entries["time_ms"])).with_columns(
        impossible="is_impossible",
        share_of_limit=pl.when("has_share").then(pl.col("limit_ms") / _TIME),
        tflops=pl.col("flops") / _TIME / 1e9,
        intensity=pl.col("flops") / pl.col("bytes"),
    )
    beaten, waves = document.find_faster_sizes(yardsticks), _find_new_waves(document, limits, yardsticks)

    def spread(found: pl.DataFrame, values: pl.Expr) -> pl.Series:
        column = found.with_columns(value=values)["value"]
        return column.clear(entries.height).scatter(found["position"], column)

    beaten = beaten.with_columns(name=_name_sizes(document).gather(beaten["position"]))
    saved = ((1 - pl.col("proven_ms") / _TIME) * 100).round(1)
    rows = rows.with_columns(
        proven_ms=spread(beaten, pl.col("proven_ms")),
        larger_is_faster=spread(beaten, IS_WELL_BEATEN).fill_null(value=False),
        larger=spread(beaten, pl.format("a larger size is faster: {}={}, by {}%", "name", "proven_size", saved)),
        wave=spread(waves, pl.col("words")),
        far_under_roof=((_SHARE < FAR_SHARE) & (_TIME >= _LAUNCH_MS)).fill_null(value=False),
    )
    return rows.with_columns(new_wave=pl.col("wave").is_not_null(), reason=_word_reason()).select(COLUMNS)


def _name_sizes(document: Timed) -> pl.Series:
    """Give the name of each entry's size, such as M."""
    sizes = document.select_columns(document.size_columns) if document.size_columns else pl.DataFrame()
    names = (pl.when(pl.col(name).is_not_null()).then(pl.lit(name)) for name in sizes.columns)
    return sizes.select(pl.coalesce(*names, pl.lit(None, pl.String))).to_series()


def _word_reason() -> pl.Expr:
    found = (pl.col("wave"), pl.col("larger"), pl.when("far_under_roof").then(pl.lit("far under the roof")))
    # Choosing among few texts and then writing them is many times faster than choosing among strings.
    cases = {
        "the time is impossible, so it was not measured": pl.col("impossible"),
        "so short that its launch bounds it": _TIME < _LAUNCH_MS,
        "its work is not known": pl.col("bytes").is_null() | pl.col("flops").is_null(),
        "no limit is known for its GPU and type": pl.col("limit_ms").is_null(),
        "its GPU's peak is only estimated": _SHARE.is_null(),
        "near the roof": _SHARE >= 0.5,
        "under the compute roof": pl.col("peak_tflops") * pl.col("limit_ms") * 1e9 <= pl.col("flops") * 1.000001,
        "under the memory roof": pl.lit(value=True),
    }
    case = pl.coalesce(pl.when(test).then(pl.lit(n, pl.UInt32)) for n, test in enumerate(cases.values()))
    told = pl.concat_str(found, separator="; ", ignore_nulls=True).replace("", None)
    return pl.coalesce(pl.when(~pl.col("impossible")).then(told), pl.lit(pl.Series(list(cases))).gather(case))


def _find_new_waves(document: Timed, limits: pl.DataFrame, yardsticks: pl.Series) -> pl.DataFrame:
    """Find the cliffs at which the tile of the size before would need one more round over the GPU's CUs."""
    nothing = pl.DataFrame(schema={"position": pl.Int64, "words": pl.String})
    if (
        "m" not in limits
        or not document.size_columns
        or not set(tile := document.tile_columns) <= set(document.kernel_columns)
    ):
        return nothing
    tiles = document.select_columns(tile).select(tile_m=pl.nth(0), tile_n=pl.nth(1)).cast(pl.Float64, strict=False)
    rows = pl.concat([document.layers, limits.select("m", "n", "batch", "units"), tiles], how="horizontal")
    rows = rows.with_columns(document.entries["time_ms"], position=pl.int_range(pl.len()))

    def before(name: str) -> pl.Expr:
        return pl.col(name).shift()

    count = (pl.col("m") / before("tile_m")).ceil() * (pl.col("n") / before("tile_n")).ceil() * pl.col("batch")
    earlier = (before("m") / before("tile_m")).ceil() * (before("n") / before("tile_n")).ceil() * before("batch")
    steps = (
        rows.filter(yardsticks)
        .sort("layer", "size")
        .with_columns(
            is_next=pl.col("layer") == before("layer"),
            tiles=count,
            waves=(count / pl.col("units")).ceil(),
            earlier_waves=(earlier / pl.col("units")).ceil(),
            ratio=_TIME / before("time_ms"),
            growth=pl.col("size") / before("size"),
            earlier_size=before("size"),
        )
    )
    cliffs = steps.filter(
        "is_next",
        # Where the waves merely grow with the size, they explain no cliff.
        pl.col("waves") / pl.col("earlier_waves") > _WAVE_STEP * pl.col("growth"),
        pl.col("waves").is_finite(),
        pl.col("ratio") > _CLIFF * pl.col("growth"),
    )
    facts = cliffs.select(
        "ratio", _name_sizes(document).gather(cliffs["position"]), "earlier_size", "tiles", "units", "waves"
    )
    words = [
        f"a new wave of tiles starts here: {format_change(ratio)} from {name}={size}, "
        f"as {tiles:,.0f} tiles on {units} CUs need {waves:.0f} waves"
        for ratio, name, size, tiles, units, waves in facts.rows()
    ]
    return cliffs.select("position", words=pl.Series(words, dtype=pl.String))
