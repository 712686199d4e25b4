"""The merge of files with no common base: ours gains what it lacks, and each disputed problem is one conflict."""

from collections.abc import Sequence

import polars as pl

from workbench.actions.settling import Mergeable, Settler
from workbench.core.choices import Sides, paired
from workbench.core.document import Document
from workbench.core.named import names_of

_ADDED, _CHANGED = (pl.col("change") == name for name in ("added", "changed"))


def merge_many(choices: type[Mergeable], documents: Sequence[Document], settler: Settler) -> Document:
    (draft, *others), (own_name, *names) = documents, names_of(documents)

    def pairing(other: Document) -> tuple[Mergeable, Mergeable, pl.DataFrame]:
        ours, theirs, notes = choices(draft).ready(choices(other))
        settler.notes += notes
        return ours, theirs, paired(ours, theirs, across_scopes=False)

    def taking(ours: Mergeable, theirs: Mergeable, rows: pl.DataFrame) -> Document:
        taken, notes = ours.take(theirs, rows)
        done, more = choices(taken).completed(Sides(None, ours, theirs, rows, settler.options.policy == "theirs"))
        settler.notes += [*notes, *more]
        return done

    # First every problem gets a row, so that all files are compared with the same one. The last file's can wait.
    gained: list[int] = []
    for other in others[:-1]:
        ours, theirs, rows = pairing(other)
        draft = taking(ours, theirs, rows.filter(_ADDED))
        gained += set(choices(draft).rows["id"]) - set(ours.rows["id"])
    pairings = [pairing(other) for other in others]
    draft = pairings[0][0].document
    judged = _judged(pairings, settler)
    challengers = _challengers(judged, choices.measure, settler.options.policy)
    settled = []
    for number, ((ours, theirs, _), rows, name) in enumerate(zip(pairings, judged, names, strict=True)):
        leading = challengers.filter(number=number).select("before_id", "chosen")
        disputes = rows.drop("chosen").join(leading, on="before_id", maintain_order="left")
        settled.append(settler.settle(disputes, ours, theirs, name))
    _show_sides(settler, judged, settled, gained, own_name, names)

    for number, ((ours, theirs, _), rows, disputes) in enumerate(zip(pairings, judged, settled, strict=True)):
        won = rows.filter(_ADDED | pl.col("id").is_in(disputes.filter(chosen="theirs")["id"].implode()))
        if won.height or number == len(others) - 1:
            draft = taking(choices(draft) if number else ours, theirs, won)
    return draft


def _judged(pairings: list[tuple[Mergeable, Mergeable, pl.DataFrame]], settler: Settler) -> list[pl.DataFrame]:
    """Our kernel counts with the best time that any file has for it, so that the order of the files does not matter."""
    measure, tables = pairings[0][0].measure, [rows for *_, rows in pairings]
    if measure and settler.options.policy == "faster" and tables[1:]:
        own, other = f"before_{measure}", f"after_{measure}"
        agreeing = pl.concat(rows.filter(change="unchanged").select("before_id", other) for rows in tables)
        better, best = (pl.max_horizontal, pl.max) if measure == "score" else (pl.min_horizontal, pl.min)
        bests = agreeing.group_by("before_id").agg(best=best(other))
        tables = [
            rows.join(bests, on="before_id", how="left", maintain_order="left").with_columns(
                pl.when(_CHANGED).then(better(own, "best")).otherwise(own).alias(own), own_measure=own
            )
            for rows in tables
        ]
    return [settler.by_policy(rows, ours, theirs) for (ours, theirs, _), rows in zip(pairings, tables, strict=True)]


def _challengers(judged: list[pl.DataFrame], measure: str | None, policy: str) -> pl.DataFrame:
    """For each disputed row of ours, the `number` of the file that stands for theirs: the fastest, or else the last."""
    merit = pl.lit(0.0)
    if measure and policy == "faster":
        merit = pl.col(f"after_{measure}") * (1 if measure == "score" else -1)
    held = pl.concat(
        rows.drop_nulls(["before_id", "after_id"]).select(
            "before_id", "change", "chosen", number=pl.lit(number), merit=merit
        )
        for number, rows in enumerate(judged)
    )
    # With the policy `theirs` the last file decides, also where it agrees with us.
    overruled = (pl.col("number") < pl.max("number").over("before_id")) & (policy == "theirs")
    held = held.with_columns(chosen=pl.when(overruled).then(pl.lit("ours")).otherwise("chosen")).filter(_CHANGED)
    ranked = held.sort(pl.col("chosen") == "theirs", "merit", "number", descending=True, nulls_last=True)
    return ranked.unique("before_id", keep="first")


def _show_sides(
    settler: Settler,
    judged: list[pl.DataFrame],
    settled: list[pl.DataFrame],
    gained: list[int],
    own: str,
    names: list[str],
) -> None:
    outcomes = pl.concat(
        rows.select("before_id", "name", outcome="chosen", leader=pl.lit(n)) for n, rows in enumerate(settled)
    )
    for rows in settled:
        measures = {
            name: "own_measure"
            for name in ("before_time_ms", "before_score")
            if {name, "own_measure"} <= {*rows.columns}
        }
        own_rows = rows.filter(~pl.col("before_id").is_in(gained)).with_columns(**measures)
        settler.show_side(own_rows, "before", own, pl.col("chosen") == "ours")
    for number, (rows, name) in enumerate(zip(judged, names, strict=True)):
        holding = rows.drop_nulls("after_id").join(outcomes, on="before_id")
        provided = (pl.col("outcome") == "ours") & pl.col("before_id").is_in(gained) & ~_CHANGED
        settler.show_side(
            holding, "after", name, provided | ((pl.col("outcome") == "theirs") & (pl.col("leader") == number))
        )
