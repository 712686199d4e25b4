"""Deciding conflicts, by explicit choices and then by the policy."""

from collections.abc import Iterator

import polars as pl

from workbench.core.errors import WorkbenchError
from workbench.core.units import count, make_printable
from workbench.diffs.paired_times import UNMEASURED, pick_faster
from workbench.merging.merge import Conflict, MergeOptions, Side
from workbench.model.comparing import find_moved_scope
from workbench.model.patching import Patchable, describe_side
from workbench.stats.fleet import write_pace_notes

_SIDES = pl.Schema(
    {
        **dict.fromkeys(("problem", "file", "label"), pl.String()),
        **dict.fromkeys(("time_ms", "perf"), pl.Float64()),
        "taken": pl.Boolean(),
    }
)


class ConflictSettler:
    """The judge of conflicts, which gathers what a `Merge` reports."""

    def __init__(self, options: MergeOptions) -> None:
        self.options = options
        self.conflicts: list[Conflict] = []
        self.notes: list[str] = []
        self._sides = [_SIDES.to_frame()]
        self._paces: dict[str, float] = {}
        self._unused = set(options.choices)

    def apply_policy(self, rows: pl.DataFrame, ours: Patchable, theirs: Patchable) -> pl.DataFrame:
        """Add `chosen` and `reason`. `faster` needs every pair, since those that agree show the noise."""
        gpus = find_moved_scope(ours, theirs) if self.options.policy == "faster" else None
        if gpus and ours.lost_scopes(theirs) and rows.drop_nulls(["before_id", "after_id"]).height:
            raise WorkbenchError(
                f"{ours.name} is for {gpus[0]} and {theirs.name} for {gpus[1]}, so their times do "
                "not show which kernel is faster. Keep a file for each GPU, or choose another policy."
            )
        if self.options.policy == "faster":
            return rows.hstack(pick_faster(rows, ours, theirs, self.options.threshold))
        if self.options.policy == "majority":
            return rows.hstack(_break_ties(rows, ours.measure))
        chosen, reason = self._choose_by_policy()
        return rows.with_columns(chosen=pl.lit(chosen, pl.String), reason=pl.lit(reason))

    def settle(self, disputes: pl.DataFrame, ours: Patchable, theirs: Patchable, file: str) -> pl.DataFrame:
        """Record these rows of `apply_policy` as conflicts, and give them their final `chosen` and their `name`."""
        scoped = "scope" in ours.entry_key
        # A problem is named with its scope only where that is needed, but `choices` takes either spelling.
        in_full = pl.format("{} {}", "scope", "problem") if scoped else pl.col("problem")
        needs_scope = scoped and ours.active_entries["scope"].n_unique() > 1
        both = disputes.drop_nulls(["before_id", "after_id"])
        contrasts = dict(zip(both["id"], ours.describe_conflicts(theirs, both), strict=True))
        start = len(self.conflicts)
        for row in disputes.with_columns(in_full=in_full).iter_rows(named=True):
            chosen, reason = self._find_explicit_choice(row["problem"], row["in_full"]) or (
                row["chosen"],
                row["reason"],
            )
            own, other, base = (
                describe_side(row, s) if row.get(f"{s}_id") is not None else "" for s in ("before", "after", "base")
            )
            lacking = "removed" if base else "absent"
            sides = contrasts.get(row["id"], (own or lacking, other or lacking))
            base = base or ("absent" if "base_id" in row else "")
            name = row["in_full" if needs_scope else "problem"]
            self.conflicts.append(Conflict(name, *sides, chosen, reason, base, file, row["what_changed"] or ""))
        new = self.conflicts[start:]
        return disputes.with_columns(
            name=pl.Series([conflict.problem for conflict in new], dtype=pl.String),
            chosen=pl.Series([conflict.chosen for conflict in new], dtype=pl.String),
        )

    def settle_field(self, field: str, base: object, ours: object, theirs: object, file: str) -> Side | None:
        """Settle a field of the header."""
        sides = ("absent" if value is None else str(value) for value in (base, ours, theirs))
        return self.settle_whole(f"header {field}", *sides, file=file)

    def settle_whole(self, name: str, *sides: str, file: str) -> Side | None:
        """Settle a conflict over the file as a whole, which has no time. The `sides` are the base, ours and theirs."""
        chosen, reason = self._find_explicit_choice(name) or (
            ("ours", UNMEASURED) if self.options.policy in ("faster", "majority") else self._choose_by_policy()
        )
        base, ours, theirs = map(make_printable, sides)
        self.conflicts.append(Conflict(name, ours, theirs, chosen, reason, base, file))
        return chosen

    def show_side(self, rows: pl.DataFrame, side: str, file: str, taken: pl.Expr) -> None:
        """Record one file's part of `table("sides")`, from pairs that have a `name`."""
        columns = {"label": f"{side}_label", "time_ms": f"{side}_time_ms", "perf": f"{side}_perf"}
        own = {new: pl.col(old) if old in rows else pl.lit(None) for new, old in columns.items()}
        rows = rows.with_columns(
            problem="name", file=pl.lit(make_printable(file)), taken=taken.fill_null(value=False), **own
        )
        self._sides.append(rows.select(_SIDES.names()).cast(_SIDES))

    def show_paces(self, files: list[str], paces: list[float], *, is_gpu_known: bool) -> None:
        self._paces = dict(zip(map(make_printable, files), paces, strict=True))
        self.notes[:0] = write_pace_notes(files, paces, is_gpu_known=is_gpu_known)

    def tabulate_files(self) -> pl.DataFrame:
        """Say how each file fared. It has `won` the conflicts that ended in its kernel."""
        won = pl.col("label") == pl.col("label").filter("taken").first().over("problem")
        taken = pl.concat(self._sides).with_columns(won=won)
        taken = taken.group_by("file", maintain_order=True).agg(disputed=pl.len(), won=pl.sum("won"))
        names = pl.Series("file", list(dict.fromkeys([*self._paces, *taken["file"]])), pl.String).to_frame()
        return (
            names.with_columns(slowdown=self._pace)
            .join(taken, on="file", how="left", maintain_order="left")
            .fill_null(0)
        )

    @property
    def _pace(self) -> pl.Expr:
        return pl.col("file").replace_strict(self._paces, default=1.0, return_dtype=pl.Float64)

    def tabulate_sides(self) -> pl.DataFrame:
        order = {conflict.problem: place for place, conflict in enumerate(self.conflicts)}
        # Of several files that have what ours lacked, the first gave it.
        taken = pl.col("taken") & pl.struct("problem", "taken").is_first_distinct()
        table = pl.concat(self._sides).with_columns(taken, compared_ms=pl.col("time_ms") / self._pace)
        return table.sort(pl.col("problem").replace_strict(order), maintain_order=True) if table.height else table

    def list_closing_notes(self, measure: str | None) -> Iterator[str]:
        if self._unused:
            raise WorkbenchError(f"There is no conflict on {min(self._unused)!r}. Use a problem from .conflicts.")
        yield from dict.fromkeys(self.notes)
        if unmeasured := sum(conflict.reason == UNMEASURED for conflict in self.conflicts):
            yield f"For {count(unmeasured, 'conflict')} a side has no measurement, so ours stays. Check those."
        if measure == "perf" and self.options.policy == "faster" and self.conflicts:
            yield "Perf has no recorded unit. 'faster' is sound only if both files were tuned the same way."

    def _choose_by_policy(self) -> tuple[Side | None, str]:
        if self.options.policy == "refuse":
            return None, "not settled"
        return "ours" if self.options.policy == "ours" else "theirs", "by policy"

    def _find_explicit_choice(self, *names: str) -> tuple[Side, str] | None:
        self._unused -= set(names)
        return next(((self.options.choices[n], "chosen explicitly") for n in names if n in self.options.choices), None)


def _break_ties(rows: pl.DataFrame, measure: str | None) -> pl.DataFrame:
    """Apply `majority` to two sides."""
    old, new = (pl.col(f"{side}_{measure}") if measure else pl.lit(None, pl.Float64) for side in ("before", "after"))
    is_better = new > old if measure == "perf" else new < old
    chosen = pl.when(is_better).then(pl.lit("theirs")).otherwise(pl.lit("ours"))
    reason = pl.when(is_better.is_null()).then(pl.lit(UNMEASURED)).otherwise(pl.lit("a tie that went to the faster"))
    return rows.with_columns(chosen=chosen, reason=reason).select("chosen", "reason")
