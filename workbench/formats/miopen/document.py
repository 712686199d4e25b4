"""A find-db as a document."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING

import polars as pl
from typing_extensions import Self

from workbench.core.document import Document
from workbench.core.edits import Edit
from workbench.core.errors import EditError, SaveRefused, WorkbenchError
from workbench.core.findings import Finding
from workbench.core.notation import uncoloured
from workbench.core.origin import Origin
from workbench.core.source import Encoding, Source
from workbench.core.summary import Summary, counted
from workbench.core.units import count
from workbench.formats.miopen import check, edit, naming, tables
from workbench.formats.miopen.content import Content
from workbench.formats.miopen.facets import facet_value
from workbench.formats.miopen.recognise import refuse_others
from workbench.formats.miopen.resolve import FindAnswer, resolve
from workbench.problems.convolution import Convolution
from workbench.problems.driver_command import write_command

if TYPE_CHECKING:
    import plotly.graph_objects as go

Names = str | Iterable[str]
_BRIEF = {
    "entries": ("problem", "winner", "time_ms", "workspace_bytes", "margin_ratio"),
    "candidates": ("problem", "engine", "time_ms", "workspace_bytes", "slowdown"),
    "solvers": ("engine", "entries", "wins", "median_slowdown"),
}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FindDb(Document):
    """An entry is named by its `problem`, which is MIOpen's key, and a solver is an `engine`."""

    kind = "miopen-find-db"
    title = "MIOpen find-db"
    _internal = ("content", "narrowed")

    content: Content
    _encoding: Encoding

    @property
    def gpu(self) -> str | None:
        """From the file's name, such as "gfx942 (304 CUs)"."""
        return naming.gpu_of(self.origin.file_name)

    @property
    def is_user(self) -> bool:
        """Whether the name is that of a user db, whose records replace the system db's."""
        return naming.is_user_db(self.origin.file_name)

    def resolve(self, problem: str, workspace_bytes: int | None = None) -> FindAnswer:
        """The solver for a key, a shown shape or an `MIOpenDriver` command, with this much workspace to give."""
        return resolve(self.content, uncoloured(problem), _limit(workspace_bytes))

    def driver_command(self, problem: str) -> str:
        """The command that measures a key's convolution again."""
        return write_command(Convolution.of_key(problem))

    def solvers(
        self, direction: str | None = None, dtype: str | None = None, layout: str | None = None
    ) -> pl.DataFrame:
        """The table `solvers`, of only the entries that have these values."""
        candidates = self.narrowed(direction=direction, dtype=dtype, layout=layout)
        return tables.solvers_table(candidates, self.content.solvers)

    def narrowed(self, **facets: str | None) -> pl.DataFrame:
        entries = self.content.entries
        rows = self.content.candidates.select("line", "problem", "engine", "rank", "slowdown", *facets)
        chosen = [
            pl.col(name) == facet_value(name, value, entries[name].drop_nulls().unique().to_list())
            for name, value in facets.items()
            if value
        ]
        return rows.filter(chosen) if chosen else rows

    def plot(self, problem: str) -> "go.Figure":
        """Time against workspace for the candidates of one entry."""
        from workbench.formats.miopen.plots.workspace import plot_workspace
        from workbench.plots.theme import Palette

        ranked = self.content.candidates_of(self._entries(problem)["id"][0])
        return plot_workspace(ranked, Palette().learn(ranked["engine"]))

    def what_if(self, max_workspace_bytes: int | None = None, banned: Names = ()) -> pl.DataFrame:
        """The entries that would get another solver: first those for which none is left, then the costliest."""
        solvers = _listed(banned)
        if unknown := set(solvers) - set(self.content.solvers):
            raise EditError(f"{self.name} has no solver {min(unknown)!r}. Its table 'solvers' lists them.")
        return tables.moves(self.content, _limit(max_workspace_bytes), solvers)

    def repick(self, max_workspace_bytes: int | None = None, banned: Names = ()) -> Self:
        """Make the moves of `what_if`, by removing the candidates that rank ahead of each new winner."""
        solvers = _listed(banned)
        moved = self.what_if(max_workspace_bytes, solvers).drop_nulls("new_engine").select("new_rank", line="id")
        ahead = self.content.candidates.join(moved, on="line").filter(pl.col("rank") < pl.col("new_rank"))
        label = f"Pick another solver for {count(moved.height, 'entry')}"
        record = Edit.call(label, "repick", max_workspace_bytes=_limit(max_workspace_bytes), banned=solvers)
        return self._patched(record, edit.without_solvers(self.content, ahead))

    def remove_entry(self, problem: Names) -> Self:
        """Remove one key or many, with any later lines that repeat them."""
        keys = self._entries(problem)["problem"]
        record = Edit.call(f"Remove {_told(keys, 'entry')}", "remove_entry", _literal(keys))
        return self._patched(record, edit.without_keys(self.content, keys))

    def remove_candidate(self, problem: Names, engine: Names) -> Self:
        """Either may be one or many; two lists are read in pairs. An entry goes with its last candidate."""
        keys, solvers = _listed(problem), _listed(engine)
        size = len(solvers) if len(keys) == 1 else len(keys)
        if len(solvers) not in (1, size):
            raise EditError(f"{count(len(keys), 'problem')} and {count(len(solvers), 'engine')} do not make pairs.")
        columns = [(names * size if len(names) == 1 else names) for names in (keys, solvers)]
        asked = pl.DataFrame(columns, {"problem": pl.String, "engine": pl.String}, orient="col")
        held = self.content.candidates_of(self._entries(keys)["id"]).select("line", "problem", "engine")
        pairs = asked.unique(maintain_order=True).join(held, asked.columns, "left", maintain_order="left")
        for key, solver, _ in pairs.filter(pl.col("line").is_null()).head(1).rows():
            raise EditError(f"The entry {key} has no candidate {solver!r}.")
        label = f"Remove {_told(pairs['engine'], 'solver')} from {_told(pairs['problem'], 'entry')}"
        record = Edit.call(label, "remove_candidate", _literal(pairs["problem"]), _literal(pairs["engine"]))
        return self._patched(record, edit.without_solvers(self.content, pairs))

    def repair(self) -> Self:
        """With bare line feeds, and without the lines and items that MIOpen skips or cannot use."""
        patch, plain = edit.mended(self.content), not (self._encoding.mark or self._encoding.is_wide)
        if plain and not patch:
            return self
        dropped = sum(not text for text in patch.values())
        label = "Write the file as MIOpen does" + (f", without {count(dropped, 'unusable line')}" if dropped else "")
        content = self.content.patched(patch) if patch else self.content
        return self._edited(Edit.call(label, "repair"), content=content, _encoding=Encoding())

    @property
    def table_names(self) -> tuple[str, ...]:
        return tuple(_BRIEF)

    def brief_columns(self, name: str | None = None) -> tuple[str, ...]:
        return _BRIEF[name or "entries"]

    def summary(self) -> Summary:
        entries, whose = self.content.entries, "A user db" if self.is_user else "A find-db"
        sentence = f"{whose} of {count(entries.height, 'convolution')}{f' for {self.gpu}' if self.gpu else ''}."
        figures = (
            counted("candidates", self.content.candidates.height),
            counted("solvers", self.content.solver_count),
            counted("won by a time of 0", int((entries["time_ms"] == 0).sum()), "warn"),
        )
        note = "Each record replaces the system db's for its key. Compare the two to see what that hides."
        obstacles = tuple(f"MIOpen would misread {first.where}. {first.message}" for first in self._obstacles[:1])
        return Summary(sentence, figures, obstacles, (note,) if self.is_user else ())

    def to_bytes(self) -> bytes:
        lines = self.content.lines
        data = lines.to_bytes() if lines.patches else lines.original.data
        return data if self._encoding == Encoding() else self._encoding.encode(data.decode())

    def save_refusal(self) -> SaveRefused | None:
        for finding in self._obstacles:
            cause = f"{self.name}: MIOpen would misread {finding.where}. {finding.message}"
            return SaveRefused(f"{cause} Repair it first.", "repair")
        return None

    def _usage(self) -> str:
        folder = shlex.quote(str(self._usable_path.parent))
        comment = "# MIOpen looks for the file under its usual name, and a running process sees it after a restart."
        if self.is_user:
            return f"{comment}\nexport MIOPEN_USER_DB_PATH={folder}"
        return f"{comment}\n# Its other system dbs must be in this folder too.\nexport MIOPEN_SYSTEM_DB_PATH={folder}"

    @cached_property
    def _obstacles(self) -> list[Finding]:
        broken = self.content.flaws.filter(pl.col("code").is_in(["damaged-line", "merged-line"])).head(1)
        return [*check.misreadings(self.content, self._encoding), *check.flaws(self.content, broken)]

    def _entries(self, problem: Names) -> pl.DataFrame:
        keys = pl.Series(_listed(problem), dtype=pl.String)
        found = self.content.entries.select("id", "problem").filter(pl.col("problem").is_in(keys.implode()))
        for key in keys.filter(~keys.is_in(found["problem"].implode())).head(1):
            raise EditError(f"{self.name} has no entry {key!r}. Name one by its key, the column 'problem'.")
        return found

    def _patched(self, record: Edit, patch: edit.Patch) -> Self:
        return self._edited(record, content=self.content.patched(patch)) if patch else self

    def _build_table(self, name: str) -> pl.DataFrame:
        if name == "solvers":
            return self.solvers()
        return self.content.entries.drop("digest") if name == "entries" else self.content.candidates.drop("line")

    def _check(self) -> Iterable[Finding]:
        return check.check(self.content, self._encoding, is_user=self.is_user)


def read(source: Source) -> FindDb:
    refuse_others(source)
    # Nearly every file is ASCII, which spares decoding it to find out. UTF-16 has a NUL at its start.
    is_plain = source.data.isascii() and b"\0" not in source.data[:4]
    data, encoding = (source.data, Encoding()) if is_plain else (source.utf8(), source.encoding)
    return FindDb(origin=Origin(source), content=Content.of(data), _encoding=encoding)


def _listed(names: Names) -> list[str]:
    listed = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    for name in listed:
        if not isinstance(name, str):
            raise EditError(f"Keys and solvers are given as text, not as {type(name).__name__}.")
    return listed


def _limit(amount: int | None) -> int | None:
    if amount is not None and not (isinstance(amount, Integral | float) and amount >= 0):
        raise WorkbenchError(f"A workspace limit is a number of bytes, 0 or more, not {amount!r}.")
    return None if amount is None else int(min(amount, 2**62))


def _told(names: pl.Series, noun: str) -> str:
    return str(names[0]) if names.n_unique() == 1 else count(names.n_unique(), noun)


def _literal(names: pl.Series) -> str | list[str]:
    return str(names[0]) if names.n_unique() == 1 else names.to_list()
