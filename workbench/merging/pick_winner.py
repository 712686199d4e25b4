"""In a merge of many files: which file's row stands against ours, and whether it wins."""

from collections.abc import Sequence

import polars as pl

from workbench.merging.conflicts import ConflictSettler
from workbench.model.patching import Patchable
from workbench.stats.fleet import measure_paces

Pairing = tuple[Patchable, Patchable, pl.DataFrame]
_CHANGED = pl.col("change") == "changed"


class WinnerPicker:
    """The judge of a merge of many files, of which ours is file 0.

    `gained` are the rows of ours that came from another file, and so are no vote or time of its own.
    """

    def __init__(self, pairings: Sequence[Pairing], gained: list[int], settler: ConflictSettler) -> None:
        self._pairings, self._settler, self._policy = pairings, settler, settler.options.policy
        self._measure = pairings[0][0].measure
        held = self._list_rival_rows(gained)
        self.paces = [1.0] * (len(pairings) + 1)
        if self._measure == "time_ms":
            times = held.select("file", group=pl.struct("before_id", "rival"), time_ms="value")
            self.paces = measure_paces(times, len(self.paces), settler.options.threshold)
        fair = pl.col("value") / pl.lit(pl.Series(self.paces)).gather("file")
        self._votes = held.with_columns(merit=fair if self._measure == "perf" else -fair)

    def _list_rival_rows(self, gained: list[int]) -> pl.DataFrame:
        """Give each file's row for each of ours. `rival` is its kernel, or null where that is ours."""

        def read_value(side: str) -> pl.Expr:
            return (pl.col(f"{side}_{self._measure}") if self._measure else pl.lit(None)).cast(pl.Float64)

        own = self._pairings[0][2].drop_nulls("before_id").filter(~pl.col("before_id").is_in(gained))
        rival = pl.when(_CHANGED).then(pl.col("after_fingerprint").hash())
        parts = [own.select("before_id", file=0, rival=pl.lit(None, pl.UInt64), value=read_value("before"))]
        parts += [
            rows.drop_nulls(["before_id", "after_id"]).select(
                "before_id", file=file, rival=rival, value=read_value("after")
            )
            for file, (*_, rows) in enumerate(self._pairings, 1)
        ]
        return pl.concat(parts)

    def judge_files(self) -> list[pl.DataFrame]:
        """Give the pairs of each other file, with `chosen` and `reason`."""
        if self._policy != "faster":
            return [self._settler.apply_policy(rows, ours, theirs) for ours, theirs, rows in self._pairings]
        # Our kernel counts with the best time that any file has for it, so that the order of the files does not matter.
        bests = self._votes.filter(pl.col("rival").is_null()).group_by("before_id").agg(best=pl.max("merit").abs())
        old, new, found = f"before_{self._measure}", f"after_{self._measure}", []
        for pace, (ours, theirs, rows) in zip(self.paces[1:], self._pairings, strict=True):
            fair = rows.join(bests, on="before_id", how="left", maintain_order="left").with_columns(
                pl.when(_CHANGED).then("best").otherwise(pl.col(old) / self.paces[0]).alias(old), pl.col(new) / pace
            )
            found.append(rows.hstack(self._settler.apply_policy(fair, ours, theirs).select("chosen", "reason")))
        return found

    def find_challengers(self, judged: list[pl.DataFrame]) -> pl.DataFrame:
        """Find for each disputed row of ours the `file` that stands for theirs, with `chosen` and `reason`."""
        if self._policy == "majority":
            return self._pick_by_majority()
        verdicts = (rows.select("before_id", "chosen", "reason", file=file) for file, rows in enumerate(judged, 1))
        held = self._votes.join(pl.concat(verdicts), on=["before_id", "file"])
        # With the policy `theirs` the last file decides, also where it agrees with us.
        overruled = (pl.col("file") < pl.max("file").over("before_id")) & (self._policy == "theirs")
        held = held.with_columns(chosen=pl.when(overruled).then(pl.lit("ours")).otherwise("chosen")).drop_nulls("rival")
        order = ["merit", "file"] if self._policy == "faster" else ["file"]
        ranked = held.sort(pl.col("chosen") == "theirs", *order, descending=True, nulls_last=True)
        return ranked.unique("before_id", keep="first").select("before_id", "file", "chosen", "reason")

    def _pick_by_majority(self) -> pl.DataFrame:
        """Pick by majority. A tie goes to the better median time or, with no times, to ours or the earlier file."""
        best_file = pl.col("file").sort_by("merit", descending=True, nulls_last=True, maintain_order=True).first()
        camps = self._votes.group_by("before_id", "rival").agg(best_file, pl.median("merit"), votes=pl.len())
        is_ours, votes = pl.col("rival").is_null(), pl.col("votes")
        camps = camps.sort(votes, "merit", is_ours, -pl.col("file"), descending=True, nulls_last=True)
        is_tie, is_timed = (votes == votes.max()).sum() > 1, pl.col("merit").first().is_not_null()
        tie = (
            pl.when(is_tie & is_timed)
            .then(pl.lit(", a tie that went to the faster"))
            .when(is_tie)
            .then(pl.lit(", a tie"))
        )
        outcomes = camps.group_by("before_id").agg(
            pl.col("file").filter(~is_ours).first(),
            chosen=pl.when(is_ours.first()).then(pl.lit("ours")).otherwise(pl.lit("theirs")),
            reason=pl.concat_str(pl.format("{} of {} files", votes.first(), votes.sum()), tie, ignore_nulls=True),
        )
        return outcomes.drop_nulls("file")
