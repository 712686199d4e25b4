"""A table's choices: how its rows pair with another's, what differs, and taking them over."""

import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property

import polars as pl
from typing_extensions import Self

from workbench.core.choices import ANYWHERE, MergeableChoices, Sides, moved_scope
from workbench.core.errors import WorkbenchError
from workbench.core.units import count, duration
from workbench.formats.aiter import columns, edit, pairing
from workbench.formats.aiter.document import TunedTable
from workbench.formats.aiter.joined import BOOKKEEPING, Joined
from workbench.formats.aiter.rows import gpu_name, setting, text
from workbench.formats.aiter.table_file import TableFile
from workbench.formats.aiter.transplant import transplanted, with_columns

_SHORT_NAME = 40
_COLUMN = "column "
_INFERRED = ("gfx", "libtype")


class TunedChoices(MergeableChoices[TunedTable]):
    measure = "time_ms"
    timing_fields = frozenset(columns.MEASURES) - set(columns.ERRORS)

    def __init__(self, document: TunedTable) -> None:
        super().__init__(document)
        self.about = tuple(name for name in columns.KEYS if any(name in joined.key for joined in document.joins))

    def _rows(self) -> pl.DataFrame:
        return pl.concat(map(self._rows_of, self.document.joins), how="diagonal")

    def _rows_of(self, joined: Joined) -> pl.DataFrame:
        used = [pl.lit(f"{name}=") + setting(name).replace(["", "0"], None) for name in joined.settings]
        label = pl.concat_str(pl.lit(joined.rows["winner"]), *used, separator=" ", ignore_nulls=True)
        # Two families of a folder can have the same key.
        family = f"family={joined.family.name} " if len(self.document.joins) > 1 else ""
        return joined.rows.select(
            *("id", "in_force", "time_ms", "winner", "backend", *(name for name in self.about if name in joined.key)),
            problem=family + pl.col("problem"),
            scope=gpu_name(joined.key).fill_null(ANYWHERE),
            label=pl.lit(joined.cells.select(label).to_series()),
        ).with_columns(choice=pl.concat_str("backend", "label", separator=" ", ignore_nulls=True))

    @property
    def scopes(self) -> tuple[str, ...]:
        return self.document.gpus

    @property
    def consulted_with(self) -> Hashable | None:
        return self.document.family

    def unserved(self, after: Self) -> str:
        """A GPU that was known by its CU count alone is still served once its `gfx` is named, and the reverse."""
        lost = (old for old in self.scopes if not any(_is_one_gpu(old, new) for new in after.scopes))
        return ", ".join(lost) if after.scopes else ""

    def kernels(self) -> pl.DataFrame:
        return self.document.kernels

    def _entries(self) -> pl.Series:
        def digests(joined: Joined) -> pl.Series:
            names = sorted(set(joined.cells.columns) - set(BOOKKEEPING))
            cells = (pl.lit(f"{name}=") + pl.col(name) for name in names)
            return joined.cells.select(pl.concat_str(cells, separator=",", ignore_nulls=True).hash()).to_series()

        return pl.concat(map(digests, self.document.joins))

    @property
    def header(self) -> Mapping[str, object]:
        """Each column's heading. A folder has no one header."""
        file = self.document.joins[0].files[0]
        named = zip(file.names, file.headings, strict=True) if not self.document.read_only else ()
        return {_COLUMN + name: heading for name, heading in named if name}

    def with_header(self, fields: Mapping[str, object]) -> TunedTable:
        (joined,) = self.document.joins
        headings = {field.removeprefix(_COLUMN): str(heading or "") for field, heading in fields.items()}
        return self._holding(with_columns(joined, headings))

    def binds_rows(self, field: str, value: object) -> bool:
        """A row can gain a column, but it would lose what it has in one that goes."""
        return value is None

    def fields(self, ids: pl.Series) -> list[Mapping[str, object]]:
        cells = ids.alias("id").to_frame().join(self.document.joins[0].cells, on="id", maintain_order="left")
        stored = [name for name in cells.columns if name not in BOOKKEEPING]
        return [
            {name: cell for name, cell in row.items() if cell}
            for row in cells.select(map(setting, stored)).rows(named=True)
        ]

    def annotations(self, names: Collection[str]) -> set[str]:
        return set(names) - {*columns.KNOWN, *self.document.joins[0].settings} | set(names) & set(self.about)

    def with_annotations(self, changes: Mapping[int, Mapping[str, object]]) -> TunedTable:
        (file,) = self.document.joins[0].files
        rows = file.cells.filter(pl.col("id").is_in(list(changes))).rows(named=True)
        edited = (row | {name: str(cell or "") for name, cell in changes[row["id"]].items()} for row in rows)
        lines = file.written([row.get(name, "") for name in file.names] for row in edited)
        return self._holding(edit.patched(file, {row["id"]: line for row, line in zip(rows, lines, strict=True)}, {}))

    def leftovers(self, base: Self | None) -> Counter[str]:
        """A hidden row is not edited by gaining a column that holds what AITER assumed anyway."""
        (file,) = self.document.joins[0].files
        hidden = (sorted(row.items()) for row in self.fields(self.rows.filter(~pl.col("in_force"))["id"]))
        known = (base or self).document.joins[0].files[0].names
        rows = (
            " ".join(f"{n}={cell}" for n, cell in row if n in known or not (n in _INFERRED or cell in ("0", "False")))
            for row in hidden
        )
        strays = (file.lines[fault.line - 1].strip() for fault in file.faults if fault.code == "stray-line")
        return Counter([*strays, *rows])

    def _holding(self, file: TableFile) -> TunedTable:
        return replace(self.document, joins=(replace(self.document.joins[0], files=(file,)),))

    def facing(self, after: Self, *, across_scopes: bool) -> pl.DataFrame:
        """A row takes the text of its partner, where only the key's columns, or the file's one GPU, are others."""
        old, new = self.in_force, after.in_force
        unpaired = old.join(new, on="problem", how="anti")["id"], new.join(old, on="problem", how="anti")["id"]
        ignored = columns.GPU if across_scopes and moved_scope(self, after) else ()
        found: dict[int, int] = {}
        for ours, theirs in self._counterparts(after) if all(map(len, unpaired)) else ():
            key = pairing.shared_key(ours, theirs, ignored=ignored, strict=not across_scopes)
            found |= pairing.partners(ours, theirs, key, unpaired) if key else {}
        texts = dict(new.select("id", "problem").iter_rows()) if found else {}
        renamed = {own: texts[other] for own, other in found.items()}
        return old.with_columns(problem=pl.col("id").replace_strict(renamed, default="problem")) if found else old

    def _counterparts(self, after: Self) -> list[tuple[Joined, Joined]]:
        ours, theirs = self.document.joins, after.document.joins
        is_alone = len(ours) == len(theirs) == 1
        return [(old, new) for old in ours for new in theirs if is_alone or old.family.name == new.family.name]

    @cached_property
    def _runs(self) -> pl.DataFrame:
        """What each row runs, as text. Null where its file lacks the column, and for a GEMM's kernel with no name."""

        def runs(joined: Joined) -> pl.DataFrame:
            cells = joined.cells
            others = (name for name in ("libtype", *columns.STAGES, *joined.settings) if name in cells.columns)
            named = (text(cells, name).alias(name) for name in ("kernelName", "kernelId"))
            return cells.select("id", *named, *map(setting, others))

        return pl.concat(map(runs, self.document.joins), how="diagonal")

    def differences(self, after: Self, suspects: pl.DataFrame) -> pl.Series:
        names = [name for name in self._runs.columns if name in after._runs.columns and name != "id"]
        names.sort(key=lambda name: name != "libtype")
        old, new = (
            suspects.select(id=side).join(runs, on="id", maintain_order="left").select(names).rows(named=True)
            for side, runs in (("before_id", self._runs), ("after_id", after._runs))
        )
        return pl.Series(["; ".join(_changes(*pair)) for pair in zip(old, new, strict=True)], dtype=pl.String)

    def ready(self, theirs: Self) -> tuple[Self, Self, list[str]]:
        ours, other = self.document, theirs.document
        if folder := next((side for side in (ours, other) if side.read_only), None):
            raise WorkbenchError(f"{folder.name} is a folder. Merge one of its tables.")
        if ours.family and other.family and ours.family != other.family:
            raise WorkbenchError(
                f"{ours.name} is of the family {ours.family} and {other.name} of {other.family}, whose kernels are "
                "others. Only tables of one family can be merged."
            )
        if not pairing.shared_key(ours.joins[0], other.joins[0], ignored=(), strict=True):
            raise WorkbenchError(f"{ours.name} and {other.name} have different keys, so they are not of one family.")
        notes = [] if ours.family and other.family else ["A file's name tells no family. Check that both are of one."]
        notes += pairing.caution(ours.joins[0], other.joins[0])
        idle = theirs.frame().filter(~pl.col("in_force") & pl.lit(other.joins[0].rows["answered_by"].is_null()))
        if unused := idle.join(self.frame(), on="entry", how="anti").height:
            notes.append(f"Left out: {count(unused, 'row')} of {other.name} that AITER does not use.")
        if (repaired := ours.repair()) is not ours:
            return type(self)(repaired), theirs, [f"{ours.name} was repaired first.", *notes]
        return self, theirs, notes

    def contrast(self, theirs: Self, conflicts: pl.DataFrame) -> list[tuple[str, str]]:
        def described(old: str, new: str, old_ms: float | None, new_ms: float | None) -> tuple[str, str]:
            was, now = _apart(old or "", new or "")
            return f"{duration(old_ms) or 'no time'}, {was}", f"{duration(new_ms) or 'no time'}, {now}"

        sides = conflicts.select("before_choice", "after_choice", "before_time_ms", "after_time_ms")
        return [described(*pair) for pair in sides.iter_rows()]

    def completed(self, sides: Sides[Self]) -> tuple[TunedTable, list[str]]:
        """Without a base, add their rows for further activations, which are stored though they are not in force."""
        if sides.base:
            return self.document, []
        own, other = (side.document.joins[0].rows for side in (self, sides.theirs))
        lacking = other.drop_nulls("answered_by").join(own, on="problem", how="anti", maintain_order="left")
        return self.take(sides.theirs, lacking.select("problem", after_id="id", before_id=pl.lit(None, pl.Int64)))

    def take(self, theirs: Self, pairs: pl.DataFrame) -> tuple[TunedTable, list[str]]:
        ours = self.document
        if pairs.is_empty():
            return ours, []
        (joined,) = ours.joins
        # A row of ours that another activation's row hides is the place for their row of that key.
        waiting = joined.rows.drop_nulls("answered_by").select("problem", own="id")
        pairs = pairs.join(waiting, on="problem", how="left", maintain_order="left")
        pairs = pairs.with_columns(pl.coalesce("before_id", "own"))
        taken = pairs.filter(pl.col("after_id").is_not_null())
        lines, notes = transplanted(joined, theirs.document.joins[0], taken) if taken.height else ([], [])
        # A row that stayed hidden would come into force, or collide with the one that it repeated.
        gone = pairs.filter(pl.col("after_id").is_null())["before_id"]
        touched = pl.col("hidden_by").is_in(pairs["before_id"].drop_nulls().implode()) & (
            (pl.col("clash") != "hides") | pl.col("hidden_by").is_in(gone.implode())
        )
        repeats = joined.rows.filter(touched)["id"]
        changed: dict[int, str | None] = dict.fromkeys([*pairs["before_id"].drop_nulls(), *repeats])
        changed |= {own: line for own, line in zip(taken["before_id"], lines, strict=True) if own is not None}
        new = (line for own, line in zip(taken["before_id"], lines, strict=True) if own is None)
        added = dict(enumerate(new, ours.next_id))
        notes += [f"Removed {count(len(repeats), 'hidden row')} of the keys that changed."] if len(repeats) else []
        merged = self._holding(edit.patched(joined.files[0], changed, added))
        notes[:0] = [f"Added {count(len(added), 'row')}."] if added else []
        return replace(merged, next_id=ours.next_id + len(added)), notes


def _is_one_gpu(old: str, new: str) -> bool:
    return old == new or f"({old})" in new or f"({new})" in old


def _changes(old: dict[str, str | None], new: dict[str, str | None]) -> Iterator[str]:
    is_named = old["kernelName"] and new["kernelName"]
    for name, was in old.items():
        now = new[name]
        if was is None or now is None or was == now or (name == "kernelId" and is_named):
            continue
        was, now = _apart(was, now) if name in columns.KERNELS else (was, now)
        lead = {"libtype": "", "kernelName": "", "kernelName1": "stage 1 ", "kernelName2": "stage 2 "}
        yield f"{lead.get(name, f'{name} ')}{was or 'none'} → {now or 'none'}"


def _apart(old: str, new: str) -> tuple[str, str]:
    """Two long names, without the words that both start or end with."""
    if min(len(old), len(new)) <= _SHORT_NAME:
        return old, new
    sides = [re.findall(r"[^_ ]+[_ ]*|[_ ]+", name) for name in (old, new)]
    start = min(_alike_words(*sides), min(map(len, sides)) - 1)
    end = _alike_words(*(words[:start:-1] for words in sides))
    was, now = ("".join(words[start : len(words) - end]).strip("_ ") for words in sides)
    lead, tail = "…" * bool(start), "…" * bool(end)
    return lead + was + tail, lead + now + tail


def _alike_words(old: list[str], new: list[str]) -> int:
    return next((n for n, (was, now) in enumerate(zip(old, new, strict=False)) if was != now), min(len(old), len(new)))
