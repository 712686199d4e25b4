"""What a diff of two configs says beyond its rows: whether a changed engine is the better one, and what is shadowed."""

from collections.abc import Iterator

import polars as pl

from workbench.core.findings import Finding, note, reject, warn
from workbench.core.units import GATE_THRESHOLDS, count, format_change, format_duration
from workbench.formats.hipdnn import comparability
from workbench.formats.hipdnn.check import explain_rejection
from workbench.formats.hipdnn.content import Content
from workbench.formats.hipdnn.engine_times import EngineTimes
from workbench.model.comparing import Comparison, DiffDetails
from workbench.model.entries import Entries
from workbench.model.gate import WORSE

_NO_GPU = "A config does not record its GPU or driver: check that the runs are comparable, and label them."
_ENGINE_DIFFERS = pl.col("before_fingerprint") != pl.col("after_fingerprint")


def list_diff_columns(pairs: pl.DataFrame, times: EngineTimes | None, threshold: float) -> pl.DataFrame:
    """Give each pair its engines and positions. A changed winner is judged by both engines' times in the new run."""
    old, new = (
        pl.lit(times.find_time(pairs, f"{side}_fingerprint")) if times else pl.lit(None, pl.Float64)
        for side in ("before", "after")
    )
    ratio, step = pl.when(_ENGINE_DIFFERS).then(old / new), 1 + threshold
    cases = {"better": ratio > step, "worse": ratio < 1 / step, "tie": ratio.is_not_null(), "unknown": _ENGINE_DIFFERS}
    return pairs.select(
        before_engine="before_kernel",
        after_engine="after_kernel",
        winner=pl.coalesce(pl.when(holds).then(pl.lit(word)) for word, holds in cases.items()),
        keep_ratio=ratio,
        keep_cost_ms=pl.when(_ENGINE_DIFFERS).then(old - new),
        note=_note_other_knobs(pairs),
        engine=pl.coalesce("after_kernel", "before_kernel"),
        before_index="before_position",
        after_index="after_position",
    )


def explain_change(
    comparison: Comparison[Entries], old: Content, new: Content, times: EngineTimes | None
) -> DiffDetails:
    table, pairs, shadowed = comparison.table, comparison.pairs, _count_newly_shadowed(comparison.pairs, old, new)
    findings = [
        warn("ignored", f"{label}: {explain_rejection(content)}")
        for label, content in zip(comparison.labels, (old, new), strict=True)
        if not content.loads
    ]
    if shadowed:
        findings.append(warn("shadowed", f"An added pattern now shadows {count(shadowed, 'entry')}. See Findings."))
    common = pairs.drop_nulls(["before_id", "after_id"]).height
    unlike = comparability.list_differences(comparison.before.entries, comparison.after.entries, common)
    findings += (warn("measured-differently", message) for message in unlike)
    if not new.loads:
        findings.append(reject(WORSE, explain_rejection(new)))
    if new.rows.is_empty() and not old.rows.is_empty():
        findings.append(reject(WORSE, "The new run is empty."))
    if worse := table.filter(pl.col("keep_ratio") < 1 / (1 + GATE_THRESHOLDS * comparison.options.threshold)).height:
        message = f"{count(worse, 'entry')} changed to an engine that is clearly slower in the new run's own timings."
        findings.append(reject(WORSE, message))
    findings += _describe_winners(table, times.find_time(pairs, "after_fingerprint") if times else table["after_ms"])
    if not comparison.options.labels and table["ratio"].count():
        findings.append(note("no-gpu", _NO_GPU))
    return DiffDetails(findings, further_lost=shadowed)


def _describe_winners(table: pl.DataFrame, medians: pl.Series) -> Iterator[Finding]:
    better, tied, worse, unknown = (
        int((table["winner"] == word).sum()) for word in ("better", "tie", "worse", "unknown")
    )
    if better + tied + worse:
        # The cost is of medians, so the total that it is a share of must be too.
        cost, total = float(table["keep_cost_ms"].sum()), float(medians.fill_null(table["after_ms"]).sum())
        share = f" ({format_change(1 + cost / total)} in total)" if total else ""
        yield note(
            "changed-engines",
            f"Changed engines, timed within the new run: {better:,} better, {tied:,} tied, {worse:,} worse. "
            f"Keeping the old config would {'cost' if cost >= 0 else 'save'} {format_duration(abs(cost))}{share}.",
        )
    if unknown and table["ratio"].count():
        yield note(
            "untimed-engines",
            f"For {count(unknown, 'changed engine')} the new run has no time for both engines, "
            "so the difference cannot be credited to the engine.",
        )


def _count_newly_shadowed(pairs: pl.DataFrame, old: Content, new: Content) -> int:
    """Count the entries that were in use, and that a newly added pattern now takes every problem from."""
    added = pairs.filter(pl.col("before_id").is_null())["after_position"]
    if not new.rows["mask"].gather(added).count():
        return 0
    newcomers, engines = set(added), new.rows["engine_id"]
    victims = [n for n, first in new.shadowers.items() if first in newcomers and engines[first] != engines[n]]
    earlier = pairs.filter(pl.col("after_position").is_in(victims))["before_position"].drop_nulls()
    return sum(old.find_shadower(position) is None for position in earlier)


def _note_other_knobs(paired: pl.DataFrame) -> pl.Series:
    """Note where one engine was measured with other knobs. Their order is no difference."""
    old, new = (paired[f"{side}_knobs"].fill_null("none") for side in ("before", "after"))
    positions = ((paired["before_fingerprint"] == paired["after_fingerprint"]) & (old != new)).arg_true()
    notes = [
        f"Measured with other knobs, which hipDNN does not apply: {a} → {b}"
        if set(a.split()) != set(b.split())
        else None
        for a, b in zip(old.gather(positions), new.gather(positions), strict=True)
    ]
    return old.clear(paired.height).alias("note").scatter(positions, pl.Series(notes, dtype=pl.String))
