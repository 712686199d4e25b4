"""A logic file's choices, and bringing another's sizes in."""

from collections import Counter
from collections.abc import Hashable, Mapping
from contextlib import suppress

import polars as pl
from typing_extensions import Self

from workbench.core.choices import MergeableChoices, Sides
from workbench.core.errors import ReadError, WorkbenchError
from workbench.core.units import count
from workbench.formats.tensile.asserts import Assert
from workbench.formats.tensile.logic.adopt import Adoption, refuse_unlike
from workbench.formats.tensile.logic.document import Logic
from workbench.formats.tensile.logic.edit import new_key, renumbered
from workbench.formats.tensile.logic.model import NAMES, POOLS, Row
from workbench.formats.tensile.logic.read import Contents
from workbench.formats.tensile.logic.scope import capabilities, problem_type_of, scope_changes
from workbench.formats.tensile.logic.twins import Twins
from workbench.formats.tensile.logic.write_header import fields_of, with_fields
from workbench.formats.tensile.parameters import (
    Difference,
    Parameters,
    differences,
    fingerprint,
    in_brief,
    kernel_in_words,
)
from workbench.formats.tensile.size_choices import SizeChoices
from workbench.formats.tensile.sizes import rows_in_force, size_names
from workbench.formats.tensile.yaml_text import comments

#: The one size that a table holds before anything is tuned.
IS_PLACEHOLDER = (pl.col("m") == 1) & (pl.col("n") == 1) & (pl.col("k") == 1)


class LogicChoices(SizeChoices[Logic], MergeableChoices[Logic]):
    about, measure = ("batch",), "score"

    @property
    def key(self) -> tuple[str, ...]:
        ignored = "batch" if self.document.contents.header.ignores_batch else None
        return tuple(name for name in size_names(self.document.table()) if name != ignored)

    @property
    def scopes(self) -> tuple[str, ...]:
        return (self.document.contents.header.label,)

    @property
    def header(self) -> Mapping[str, object]:
        return fields_of(self.document.contents.header)

    @property
    def consulted_with(self) -> Hashable:
        return fingerprint(problem_type_of(self.document.contents.header))

    @property
    def is_placeholder(self) -> bool:
        return "m" in self.key and self.in_force.height == 1 and bool(self.in_force.filter(IS_PLACEHOLDER).height)

    @property
    def capabilities(self) -> frozenset[Hashable]:
        return capabilities(self.document.contents.header)

    def kernels(self) -> pl.DataFrame:
        """Under each of a solution's names. Those of a pool have no row."""
        header, solutions, *_ = self.document.contents
        names = [(n, str(s.stored[key])) for n, s in enumerate(solutions) for key in NAMES if s.stored.get(key)]
        named = pl.DataFrame(names, {"solution": pl.Int64, "kernel": pl.String}, orient="row")
        return named.join(self.rows, on="solution", how="left" if header.rule in POOLS else "inner").select(
            "id", "kernel"
        )

    def unserved(self, after: Self) -> str:
        found = scope_changes(self.document.contents.header, after.document.contents.header)
        return f"{self.scopes[0]} ({in_brief(found)})" if found else ""

    def parameters(self, solution: int) -> Parameters | None:
        solutions = self.document.contents.solutions
        return solutions[solution].parameters if 0 <= solution < len(solutions) else None

    def _rows(self) -> pl.DataFrame:
        table = self.document.table()
        used = rows_in_force(table, self.key, pl.lit(self.document.library_type), "perf")["id"]
        digests = {number: hash(solution.packed) for number, solution in enumerate(self.document.contents.solutions)}
        return table.select(
            *("id", *size_names(table), "solution"),
            choice=pl.col("solution").replace(digests),
            label="tile",
            score="perf",
            in_force=pl.col("id").is_in(used.implode()),
        )

    def _differing(self, after: Self, old: int, new: int) -> list[Difference] | None:
        was, now = self.parameters(old), after.parameters(new)
        return None if was is None or now is None else differences(was, now)

    def _asserts(self, after: Self, old: int, new: int) -> tuple[frozenset[Assert], frozenset[Assert]]:
        if self.parameters(old) is None or after.parameters(new) is None:
            return frozenset(), frozenset()
        return self.document.contents.solutions[old].asserts, after.document.contents.solutions[new].asserts

    def spelt_out(self) -> pl.Series:
        texts = [kernel_in_words(solution.parameters) for solution in self.document.contents.solutions]
        return pl.Series(
            [texts[n] if 0 <= n < len(texts) else None for n in self.in_force["solution"]], dtype=pl.String
        )

    def lines(self) -> list[str]:
        """A pool has no rows, so its solutions stand for them."""
        header, solutions, *_ = self.document.contents
        return sorted(kernel_in_words(s.parameters) for s in solutions) if header.rule in POOLS else super().lines()

    def with_header(self, fields: Mapping[str, object]) -> Logic:
        document = self.document
        with suppress(ReadError):
            document = document.with_text(with_fields(document.text, document.contents.header, fields))
        if fields_of(document.contents.header) != {k: v for k, v in {**self.header, **fields}.items() if v is not None}:
            raise WorkbenchError(
                f"The layout of {document.name} does not let {', '.join(fields)} be set. Do that by hand first."
            )
        return document

    def binds_rows(self, field: str, value: object) -> bool:
        old = self.header.get(field)
        is_gain = isinstance(old, list) and isinstance(value, list) and all(item in value for item in old)
        return field != "MinimumRequiredVersion" and not (field == "DeviceNames" and is_gain)

    def _entries(self) -> pl.Series:
        records = {number: hash(solution.record) for number, solution in enumerate(self.document.contents.solutions)}
        digests = {row.id: hash((row.key, row.perf, records.get(row.solution))) for row in self.document.contents.rows}
        return self.rows["id"].replace_strict(digests, return_dtype=pl.Int64)

    def leftovers(self, base: Self | None) -> Counter[str]:
        hidden = self.rows.filter(~pl.col("in_force")).join(self.entries, on="id")
        rows = hidden.select(pl.format("a further row for {} [{}]", self.problem(hidden), "entry")).to_series()
        return Counter([*comments(self.document.text), *rows])

    def ready(self, theirs: Self) -> tuple[Self, Self, list[str]]:
        refuse_unlike(self.document, theirs.document)
        return self, theirs, []

    def contrast(self, theirs: Self, conflicts: pl.DataFrame) -> list[tuple[str, str]]:
        labels = {
            f"{side}_label": pl.format(
                "solution {}, tile {}", f"{side}_solution", pl.col(f"{side}_label").fill_null("?")
            )
            for side in ("before", "after")
        }
        return super().contrast(theirs, conflicts.with_columns(**labels))

    def take(self, theirs: Self, pairs: pl.DataFrame) -> tuple[Logic, list[str]]:
        mine, other = self.document.contents, theirs.document.contents
        adoption = Adoption(self.document, theirs.document, verbatim="base_id" in pairs)
        own_rows, their_rows = ({row.id: row for row in side.rows} for side in (mine, other))
        identity, added = mine.header.identity, list[Row]()
        # By identity: a hidden row must follow too, or it could take over. None removes.
        targets: dict[tuple[int, ...], Row | None] = {}
        for own, their in pairs.select("before_id", "after_id").rows():
            target = their_rows.get(their)
            target = target and target._replace(solution=adoption.number_of(target.solution))
            if own is not None:
                targets[identity(own_rows[own].key)] = target
            elif target:
                key = target.key if "base_id" in pairs else new_key(mine, target.key[: mine.header.size_length])
                added.append(target._replace(id=self.document.next_id + len(added), key=key))
        rekeyed = set(pairs["before_id"]) if "base_id" in pairs else set()
        kept = ((row, targets.get(identity(row.key), row)) for row in mine.rows)
        rows = [new._replace(id=old.id, key=(new if old.id in rekeyed else old).key) for old, new in kept if new]
        merged = Contents(mine.header, tuple(adoption.solutions), (*rows, *added))
        return self.document.holding(merged), list(adoption.notes())

    def completed(self, sides: Sides[Self]) -> tuple[Logic, list[str]]:
        """Add their new solutions that no size uses, such as a pool's, and drop those that their branch removed."""
        contents, start, other = self.document.contents, sides.ours.document.contents, sides.theirs.document.contents
        adoption = Adoption(self.document, sides.theirs.document, verbatim=sides.base is not None)
        was = Twins(sides.base.document.contents.solutions if sides.base else (), verbatim=True)
        theirs_used, used = ({row.solution for row in side.rows} for side in (other, contents))
        for number, solution in enumerate(other.solutions if contents.header.rule in POOLS or sides.base else ()):
            if number not in theirs_used and was.find(solution) is None:
                adoption.number_of(number)
        now = Twins(other.solutions if sides.base else (), verbatim=True)
        kept = [
            number
            for number, solution in enumerate(adoption.solutions)
            if number in used or was.find(solution) is None or now.find(solution) is not None
        ]
        solutions, rows = tuple(adoption.solutions), contents.rows
        if len(kept) < len(solutions):
            numbers = {old: new for new, old in enumerate(kept)}
            solutions = tuple(renumbered(solutions[old], new) for old, new in numbers.items())
            rows = tuple(row._replace(solution=numbers[row.solution]) for row in rows)
        added, gained = sides.taken["before_id"].null_count(), len(adoption.solutions) - len(start.solutions)
        notes = [f"Added {count(added, 'size')} and {count(gained, 'solution')}."] if added or gained else []
        if idle := ({row.solution for row in start.rows} - used) & set(kept):
            notes.append(
                f"{count(len(idle), 'solution')} no longer used. Pruning renumbers the rest, so commit that apart."
            )
        return self.document.holding(contents._replace(solutions=solutions, rows=rows)), [*notes, *adoption.notes()]
