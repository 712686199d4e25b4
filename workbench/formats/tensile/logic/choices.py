"""A logic file's choices, and bringing another's sizes in."""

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
        adoption = Adoption(self.document, theirs.document)
        own_rows, their_rows = ({row.id: row for row in side.rows} for side in (mine, other))
        identity, added = mine.header.identity, list[Row]()
        # By identity: a hidden row must follow too, or it could take over. None removes.
        targets: dict[tuple[int, ...], tuple[int, float] | None] = {}
        for own, their in pairs.select("before_id", "after_id").rows():
            target = None if their is None else (adoption.number_of(their_rows[their].solution), their_rows[their].perf)
            if own is not None:
                targets[identity(own_rows[own].key)] = target
            elif target:
                key = new_key(mine, their_rows[their].key[: mine.header.size_length])
                added.append(Row(self.document.next_id + len(added), key, *target))
        kept = ((row, targets.get(identity(row.key), (row.solution, row.perf))) for row in mine.rows)
        rows = [*(Row(row.id, row.key, *target) for row, target in kept if target), *added]
        return self.document.holding(Contents(mine.header, tuple(adoption.solutions), tuple(rows))), list(
            adoption.notes()
        )

    def completed(self, sides: Sides[Self]) -> tuple[Logic, list[str]]:
        """With the solutions that no size uses: all of a pool's, and any that their branch added."""
        contents, start, other = self.document.contents, sides.ours.document.contents, sides.theirs.document.contents
        is_pool, adoption = contents.header.rule in POOLS, Adoption(self.document, sides.theirs.document)
        was = Twins(sides.base.document.contents.solutions if sides.base else ())
        used = {row.solution for row in other.rows}
        for number, solution in enumerate(other.solutions if is_pool or sides.base else ()):
            if number not in used and was.find(solution) is None:
                adoption.number_of(number)
        solutions, gained = adoption.solutions, len(adoption.solutions) - len(start.solutions)
        if is_pool and sides.base:
            now = Twins(other.solutions)
            kept = (solution for solution in solutions if was.find(solution) is None or now.find(solution) is not None)
            solutions = [renumbered(solution, number) for number, solution in enumerate(kept)]
        added = sides.taken["before_id"].null_count()
        notes = [f"Added {count(added, 'size')} and {count(gained, 'solution')}."] if added or gained else []
        if idle := {row.solution for row in start.rows} - {row.solution for row in contents.rows}:
            notes.append(
                f"{count(len(idle), 'solution')} no longer used. Pruning renumbers the rest, so commit that apart."
            )
        if sides.base and (
            lost := comments(sides.theirs.document.text)
            - comments(sides.base.document.text, sides.ours.document.text, *(s.text for s in solutions))
        ):
            notes.append(f"{count(len(lost), 'comment')} of theirs did not come along, first: {min(lost)}")
        return self.document.holding(contents._replace(solutions=tuple(solutions))), [*notes, *adoption.notes()]
