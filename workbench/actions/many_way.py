"""The merge of files with no common base: ours gains what it lacks, and each disputed problem is one conflict."""

from collections.abc import Sequence

import polars as pl

from workbench.actions.contest import Contest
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
    contest = Contest(pairings, gained, settler)
    judged, settled = contest.judged(), []
    challengers = contest.challengers(judged)
    for number, ((ours, theirs, _), rows, name) in enumerate(zip(pairings, judged, names, strict=True), 1):
        leading = challengers.filter(file=number).drop("file")
        disputes = rows.drop("chosen", "reason").join(leading, on="before_id", maintain_order="left")
        settled.append(settler.settle(disputes, ours, theirs, name))
    settler.show_paces(
        [own_name, *names], contest.paces, is_gpu_known=all(side.scopes for pair in pairings for side in pair[:2])
    )
    _show_sides(settler, judged, settled, gained, own_name, names)

    for number, ((ours, theirs, _), rows, disputes) in enumerate(zip(pairings, judged, settled, strict=True)):
        won = rows.filter(_ADDED | pl.col("id").is_in(disputes.filter(chosen="theirs")["id"].implode()))
        if won.height or number == len(others) - 1:
            draft = taking(choices(draft) if number else ours, theirs, won)
    return draft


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
        own_rows = rows.filter(~pl.col("before_id").is_in(gained))
        settler.show_side(own_rows, "before", own, pl.col("chosen") == "ours")
    for number, (rows, name) in enumerate(zip(judged, names, strict=True)):
        holding = rows.drop_nulls("after_id").join(outcomes, on="before_id")
        provided = (pl.col("outcome") == "ours") & pl.col("before_id").is_in(gained) & ~_CHANGED
        settler.show_side(
            holding, "after", name, provided | ((pl.col("outcome") == "theirs") & (pl.col("leader") == number))
        )
