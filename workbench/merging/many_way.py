"""The merge of files with no common base: ours gains what it lacks, and each disputed problem is one conflict."""

from collections.abc import Sequence

import polars as pl

from workbench.merging.conflicts import ConflictSettler
from workbench.merging.pick_winner import WinnerPicker
from workbench.merging.scopes import prepare_sides
from workbench.model.comparing import pair_entries
from workbench.model.named import name_documents
from workbench.model.patching import MergeSides, P

_ADDED, _CHANGED = (pl.col("change") == name for name in ("added", "changed"))


def merge_many(documents: Sequence[P], settler: ConflictSettler) -> P:
    (draft, *others), (own_name, *names) = documents, name_documents(documents)

    def pair_with(other: P) -> tuple[P, P, pl.DataFrame]:
        ours, theirs, notes = prepare_sides(draft, other)
        settler.notes += notes
        return ours, theirs, pair_entries(ours, theirs, across_scopes=False)

    def take_rows(ours: P, theirs: P, rows: pl.DataFrame) -> P:
        taken, notes = ours.take_entries(theirs, rows)
        finish = taken.finish_merge(MergeSides(None, ours, theirs, rows, settler.options.policy == "theirs"))
        settler.notes += [*notes, *finish.notes]
        return taken.apply(finish)

    # First every problem gets a row, so that all files are compared with the same one. The last file's can wait.
    gained: list[int] = []
    for other in others[:-1]:
        ours, theirs, rows = pair_with(other)
        draft = take_rows(ours, theirs, rows.filter(_ADDED))
        gained += set(draft.entries["id"]) - set(ours.entries["id"])
    pairings = [pair_with(other) for other in others]
    draft = pairings[0][0]
    contest = WinnerPicker(pairings, gained, settler)
    judged, settled = contest.judge_files(), []
    challengers = contest.find_challengers(judged)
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
            draft = take_rows(draft if number else ours, theirs, won)
    return draft


def _show_sides(
    settler: ConflictSettler,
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
