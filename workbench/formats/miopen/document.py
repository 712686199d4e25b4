"""A find-db as a document."""

import re
import shlex
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl
from typing_extensions import Self

from workbench.core.edits import Edit
from workbench.core.errors import EditError, SaveRefused, WorkbenchError
from workbench.core.findings import Finding, warn
from workbench.core.gpus import Gpu
from workbench.core.lines import Lines
from workbench.core.origin import Origin
from workbench.core.source import Encoding, Source
from workbench.core.summary import Summary, build_count_figure
from workbench.core.units import count, format_change, format_duration
from workbench.documents.line_document import LineDocument
from workbench.formats.miopen import check, edit, naming, tables
from workbench.formats.miopen.content import Content
from workbench.formats.miopen.diff import explain_layers
from workbench.formats.miopen.facets import parse_facet_value
from workbench.formats.miopen.log_syntax import DriverSyntax, get_convolution
from workbench.formats.miopen.question import list_keys_tried, read_problem
from workbench.formats.miopen.recognition import is_find_db, refuse_others
from workbench.formats.miopen.resolve import STAND_IN, answer_convolution, join_directions
from workbench.model.answer import Answer
from workbench.model.candidate_pairs import Names, list_names, pair_names, record_removal
from workbench.model.comparing import Comparison, DiffDetails
from workbench.model.entries import Terms
from workbench.model.kernel_choice import ChoosesKernel, KernelOffer
from workbench.model.log_syntax import strip_colours
from workbench.model.patch import Patch
from workbench.model.patching import EntryName, MergeSides
from workbench.model.query import Query
from workbench.problems.command import is_command
from workbench.problems.convolution import TF32, Convolution
from workbench.problems.convolution_keys import FACETS, KEY_COLUMNS
from workbench.problems.convolution_layouts import pick_shared_layout
from workbench.problems.convolution_work import count_convolution_work
from workbench.problems.driver_command import read_command, write_command

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from workbench.plots.chart import Chart
    from workbench.plots.theme import Palette
    from workbench.views.base import Screen

_LIMIT = re.compile(r"(?<!\S)workspace_bytes=([0-9]{1,18})(?!\S)")
_BRIEF = {
    "entries": ("problem", "winner", "time_ms", "workspace_bytes", "margin_ratio"),
    "candidates": ("problem", "engine", "time_ms", "workspace_bytes", "slowdown"),
    "solvers": ("engine", "entries", "wins", "median_slowdown"),
}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FindDb(ChoosesKernel, LineDocument):
    """A MIOpen find-db. An entry is named by its `problem`, which is MIOpen's key, and a solver is an `engine`."""

    kind = "miopen-find-db"
    kernel_change_note = "MIOpen runs the fastest solver of an entry, so those that rank ahead are removed from it."
    title = "MIOpen find-db"
    table_names = tuple(_BRIEF)
    problem_columns = KEY_COLUMNS
    kernel_columns = ("algorithm",)
    size_columns = ("n",)
    group_columns = FACETS
    # A solver's name says all, since its algorithm follows from it.
    compared_columns = ()
    terms = Terms(kernel="winner", problem="convolution", near=STAND_IN, near_words="that of full precision")
    log_syntax = DriverSyntax()

    content: Content

    @classmethod
    def recognise(cls, source: Source) -> bool:
        return is_find_db(source)

    @classmethod
    def parse(cls, source: Source) -> Self:
        refuse_others(source)
        lines = Lines.read(source, splits_at_cr=False)
        return cls(origin=Origin(source), lines=lines, content=Content.from_bytes(lines.to_utf8()))

    @classmethod
    def still_reads(cls, old_path: str, new_path: str) -> bool:
        return naming.find_reader(old_path) in (None, naming.find_reader(new_path))

    @property
    def gpu(self) -> str | None:
        """The GPU that the file's name gives, such as "gfx942 (304 CUs)"."""
        return naming.name_gpu(self.origin.file_name)

    @property
    def is_user(self) -> bool:
        """Whether the name is that of a user db, whose records replace the system db's."""
        return naming.is_user_db(self.origin.file_name)

    @property
    def scopes(self) -> tuple[str, ...]:
        return tuple(filter(None, [self.gpu]))

    @property
    def sibling_key(self) -> Hashable | None:
        return self.gpu

    # Tables and charts

    def solvers(
        self, direction: str | None = None, dtype: str | None = None, layout: str | None = None
    ) -> pl.DataFrame:
        """Give the table `solvers` for only some of the entries.

        Args:
            direction: "F", "B" or "W", or a word such as "forward" or "wgrad".
            dtype: A type such as "FP16" or "half".
            layout: A layout such as "NHWC".

        Examples:
            >>> db = wb.load("sample_configs/miopen/gfx90a68_after.fdb.txt")
            >>> db.solvers(direction="forward").columns[:4]
            ['id', 'engine', 'entries', 'wins']
        """
        candidates = self.filter_candidates(direction=direction, dtype=dtype, layout=layout)
        return tables.build_solvers_table(candidates, self.content.solvers)

    def filter_candidates(self, **facets: str | None) -> pl.DataFrame:
        """Give the candidates of the entries that have these values, in the columns that the solvers' figures need."""
        entries = self.content.entries
        rows = self.content.candidates.select("line", "problem", "engine", "rank", "slowdown")
        chosen = [
            pl.col(name) == parse_facet_value(name, value, entries[name].drop_nulls().unique().to_list())
            for name, value in facets.items()
            if value
        ]
        if not chosen:
            return rows
        is_chosen = entries.select(pl.all_horizontal(chosen).fill_null(value=False)).to_series()
        return rows.filter(is_chosen[self.content.owners])

    def plot(self, problem: str) -> "go.Figure":
        """Draw time against workspace for the candidates of one entry.

        Args:
            problem: The entry's key.

        Examples:
            >>> db = wb.load("sample_configs/miopen/gfx90a68_after.fdb.txt")
            >>> figure = db.plot(db.table()["problem"][0])
        """
        from workbench.plots.theme import Palette

        key = self.find_entries(problem)["problem"][0]
        return self.list_own_charts(Palette())[0].draw_titled(key)

    def list_own_charts(self, palette: "Palette") -> Sequence["Chart"]:
        from workbench.formats.miopen.plots.charts import list_document_charts

        return list_document_charts(self, palette)

    def build_screen(self) -> "Screen":
        from workbench.formats.miopen.views.screens import SCREEN

        return SCREEN

    def summary(self) -> Summary:
        entries, whose = self.content.entries, "A user db" if self.is_user else "A find-db"
        sentence = f"{whose} of {count(entries.height, 'convolution')}{f' for {self.gpu}' if self.gpu else ''}."
        figures = (
            build_count_figure("candidates", self.content.candidates.height),
            build_count_figure("solvers", self.content.solver_count),
            build_count_figure("won by a time of 0", int((entries["time_ms"] == 0).sum()), "warn"),
        )
        note = "Each record replaces the system db's for its key. Compare the two to see what that hides."
        obstacles = [
            warn(first.code, f"MIOpen would misread {first.where}. {first.message}") for first in self._obstacles[:1]
        ]
        return Summary(sentence, figures, obstacles, (note,) if self.is_user else ())

    def _read_entries(self) -> pl.DataFrame:
        return self.content.entries.drop("digest").with_columns(kernel="winner", in_force=True)

    def count_work(self, rows: pl.DataFrame) -> pl.DataFrame:
        is_tf32 = pl.col("variant").str.contains(TF32.lstrip("_"), literal=True)
        types = rows.select(pl.when(is_tf32).then(pl.lit("tf32")).otherwise("dtype")).to_series()
        return count_convolution_work(rows, types)

    @property
    def timed_on(self) -> Gpu:
        return naming.read_gpu_from_name(self.origin.file_name)

    def locate_entry(self, row: Mapping[str, Any]) -> str:
        return check.locate_line(self.lines, row["id"], row["problem"])

    def _build_table(self, name: str) -> pl.DataFrame:
        if name == "candidates":
            return self._order_columns(tables.list_candidates(self.content))
        return self.solvers() if name == "solvers" else super()._build_table(name)

    def _pick_brief_columns(self, name: str) -> tuple[str, ...]:
        return _BRIEF[name]

    # Looking up

    def resolve(self, problem: str, workspace_bytes: int | None = None) -> Answer:
        """Say which solver MIOpen would run for a convolution.

        Args:
            problem: A key, a shape as the widget shows it, or an `MIOpenDriver` command.
            workspace_bytes: The most workspace that the caller has to give.

        Examples:
            >>> db = wb.load("sample_configs/miopen/gfx90a68_after.fdb.txt")
            >>> db.resolve("F FP16 16×64×56² → 128 3² p1 s2", workspace_bytes=0).workspace_bytes
            0
        """
        question, limit = strip_colours(problem), _cap_workspace(workspace_bytes)
        if stated := _LIMIT.search(question):
            if limit not in (None, int(stated[1])):
                raise WorkbenchError("The workspace limit is given twice. Leave it out of the question.")
            question, limit = question.replace(stated[0], "", 1), int(stated[1])
        if not is_command(question):
            return answer_convolution(
                self.lines, self.content, list_keys_tried(read_problem(question), any_output=False), limit
            )
        convolutions, notes, _ = read_command(question)
        tried = (list_keys_tried(pick_shared_layout(one), any_output=True) for one in convolutions)
        return join_directions([answer_convolution(self.lines, self.content, keys, limit) for keys in tried], notes)

    def find_answer(self, query: Query, gpu: Gpu) -> Answer:
        logged = get_convolution(query)
        keyed = logged if logged.key == query.problem else Convolution.from_key(query.problem)
        return answer_convolution(self.lines, self.content, list_keys_tried(keyed, any_output=True), None)

    @property
    def only_arch(self) -> str | None:
        # MIOpen takes the db with the nearest CU count, so that need not be equal.
        return self.timed_on.arch

    @property
    def answer_links(self) -> Mapping[str, tuple[str, str]]:
        return {**super().answer_links, "candidates": ("problem", "entry")}

    def driver_command(self, problem: str) -> str:
        """Write the `MIOpenDriver` command that measures a convolution again.

        Args:
            problem: The convolution's key.

        Examples:
            >>> db = wb.load("sample_configs/miopen/gfx90a68_after.fdb.txt")
            >>> db.driver_command(db.table()["problem"][0]).split()[0]
            'MIOpenDriver'
        """
        return write_command(Convolution.from_key(problem))

    # Editing

    def what_if(self, max_workspace_bytes: int | None = None, banned: Names = ()) -> pl.DataFrame:
        """List the entries that would get another solver: first those for which none is left, then the costliest.

        Args:
            max_workspace_bytes: The most workspace that a solver may need.
            banned: One solver or many that may not run.

        Examples:
            >>> db = wb.load("sample_configs/miopen/gfx90a68_after.fdb.txt")
            >>> db.what_if(max_workspace_bytes=0)["new_workspace_bytes"].max()
            0
        """
        solvers = list_names(banned)
        if unknown := set(solvers) - set(self.content.solvers):
            raise EditError(f"{self.name} has no solver {min(unknown)!r}. Its table 'solvers' lists them.")
        return tables.list_moves(self.content, _cap_workspace(max_workspace_bytes), solvers)

    def repick(self, max_workspace_bytes: int | None = None, banned: Names = ()) -> Self:
        """Make the moves of `what_if`, by removing the candidates that rank ahead of each new winner.

        Args:
            max_workspace_bytes: The most workspace that a solver may need.
            banned: One solver or many that may not run.

        Examples:
            >>> db = wb.load("sample_configs/miopen/gfx90a68_after.fdb.txt")
            >>> db.repick(max_workspace_bytes=2**20).edits[0].description
            'Pick another solver for 37 entries'
        """
        solvers = list_names(banned)
        moved = self.what_if(max_workspace_bytes, solvers).drop_nulls("new_engine").select("new_rank", line="id")
        ahead = self.content.candidates.join(moved, on="line").filter(pl.col("rank") < pl.col("new_rank"))
        label = f"Pick another solver for {count(moved.height, 'entry')}"
        record = Edit.call(label, "repick", max_workspace_bytes=_cap_workspace(max_workspace_bytes), banned=solvers)
        return self.apply(edit.plan_solver_removal(self.lines, self.content, ahead), record)

    def remove_entry(self, problem: EntryName | Iterable[EntryName]) -> Self:
        """Remove one entry or many, with any later lines that repeat their keys.

        Args:
            problem: A key or an `id`, or many of them.

        Examples:
            >>> db = wb.load("sample_configs/miopen/gfx90a68_after.fdb.txt")
            >>> db.table().height - db.remove_entry(db.table()["problem"][0]).table().height
            1
        """
        return super().remove_entry(problem)

    def remove_candidate(self, problem: Names, engine: Names) -> Self:
        """Remove solvers from entries. An entry goes with its last candidate.

        Args:
            problem: One key or many.
            engine: One solver or many. Two lists are read in pairs.

        Examples:
            >>> db = wb.load("sample_configs/miopen/gfx90a68_after.fdb.txt")
            >>> zero = db.table("candidates").filter(time_ms=0)
            >>> db.remove_candidate(zero["problem"], zero["engine"]).table("candidates").filter(time_ms=0).height
            0
        """
        asked = pair_names(problem, engine, "engine").rename({"kernel": "engine"})
        held = self.content.select_candidates(self.find_entries(asked["problem"])["id"])["line", "problem", "engine"]
        pairs = asked.join(held, asked.columns, "left", maintain_order="left")
        for key, solver, _ in pairs.filter(pl.col("line").is_null()).head(1).rows():
            raise EditError(f"The entry {key} has no candidate {solver!r}.")
        record = record_removal(pairs["problem"], pairs["engine"], "solver")
        return self.apply(edit.plan_solver_removal(self.lines, self.content, pairs), record)

    def read_kernel_parameters(self, ids: Sequence[int]) -> list[Mapping[str, object]]:
        return [{"solver": name} for name in self.entries.filter(pl.col("id").is_in(ids))["kernel"]]

    def list_kernel_offers(self, ids: Sequence[int]) -> list[KernelOffer]:
        """A solver must have been timed on every one of the entries."""
        ranked = self.content.select_candidates(pl.Series(ids))
        totals = ranked.group_by("engine", maintain_order=True).agg(pl.sum("time_ms"), lines=pl.n_unique("line"))
        present = float(ranked.unique("line", keep="first")["time_ms"].sum())
        offers = []
        for solver, time, _ in totals.filter(lines=len(ids)).sort("time_ms", maintain_order=True).rows():
            cost = f", {format_change(time / present)}" if 0 < present != time else ""
            evidence = f"{format_duration(time)} here{cost}" if time > 0 else "not timed"
            offers.append(KernelOffer(solver, evidence, {"solver": solver}))
        return offers

    def _write_kernel(self, ids: Sequence[int], like: int | None, parameters: Mapping[str, Any]) -> Self:
        solver = str(self._pick_sole_parameter("solver", like, parameters))
        ranked = self.content.select_candidates(pl.Series(ids))
        own = ranked.filter(engine=solver).select("line", own_rank="rank")
        for key in ranked.join(own, on="line", how="anti")["problem"].head(1):
            raise EditError(f"The entry {key} has no candidate {solver!r}. Choose a solver that was timed for it.")
        ahead = ranked.join(own, on="line").filter(pl.col("rank") < pl.col("own_rank"))
        return self.apply(edit.plan_solver_removal(self.lines, self.content, ahead))

    def repair(self) -> Self:
        patch, encoding = edit.plan_repair(self.lines, self.content), self.lines.encoding
        if not (patch or encoding.mark or encoding.is_wide):
            return self
        dropped = f", without {count(len(patch.remove), 'unusable line')}" if patch.remove else ""
        mended = self.apply(patch)
        mended = replace(mended, lines=replace(mended.lines, encoding=Encoding()))
        return self.record_edit(mended, Edit.call(f"Write the file as MIOpen does{dropped}", "repair"))

    def plan_removal(self, ids: pl.Series) -> Patch:
        return edit.plan_key_removal(
            self.content, self.content.entries.filter(pl.col("id").is_in(ids.implode()))["problem"]
        )

    def _apply(self, patch: Patch) -> Self:
        lines = self.lines.edit(patch.put, patch.remove)
        return replace(
            self, lines=lines, content=self.content.patch({n: lines[n] for n in (*patch.put, *patch.remove)})
        )

    # Comparing and merging. A merge moves whole lines, since a line is the result of one search.

    def select_diff_rows(self, after: Self, pairs: pl.DataFrame) -> pl.DataFrame:
        return pairs.drop_nulls(f"{user}_id") if (user := self._find_user_side(after)) else pairs

    def extend_diff_table(self, comparison: Comparison[Self]) -> pl.DataFrame:
        return comparison.table.with_columns(before_winner="before_kernel", after_winner="after_kernel")

    def explain_diff(self, comparison: Comparison[Self]) -> DiffDetails:
        if not (user := comparison.before._find_user_side(self)):
            return DiffDetails()
        candidates = (self if self.is_user else comparison.before).content.candidates
        return explain_layers(comparison.pairs, user, candidates, comparison.options.threshold)

    def _find_user_side(self, after: Self) -> str | None:
        """Say which side is the user db, if MIOpen would read the two together."""
        if self.is_user == after.is_user or self.lost_scopes(after):
            return None
        return "after" if after.is_user else "before"

    def prepare_merge(self, theirs: Self) -> tuple[Self, Self, list[str]]:
        unused = sum((theirs.list_leftovers(None) - self.list_leftovers(None)).values())
        notes = [f"Left out of {theirs.name}: {count(unused, 'line')} that MIOpen does not use."] if unused else []
        return self, theirs, notes

    def plan_copy(self, theirs: Self, pairs: pl.DataFrame) -> Patch:
        # An unusable line of ours would hide their line for its key.
        added = pairs.filter(pl.col("before_id").is_null())["problem"]
        return edit.plan_key_removal(self.content, added).then(super().plan_copy(theirs, pairs))

    def finish_merge(self, sides: MergeSides[Self]) -> Patch:
        if sides.base:
            return Patch()
        ours, theirs = (
            side.content.entries.select("problem", "winner", "digest") for side in (sides.ours, sides.theirs)
        )
        others = ours.join(theirs, on=["problem", "winner"]).filter(pl.col("digest") != pl.col("digest_right")).height
        remark = f"For {count(others, 'entry')}, {sides.theirs.name} has the same winner in another line. Ours stays."
        return Patch(notes=[remark] if others else [])

    def list_leftovers(self, base: Self | None) -> Counter[str]:
        return Counter(
            self.lines[line].strip() for line in edit.list_unused_lines(self.content).unique(maintain_order=True)
        )

    def _digest_entries(self) -> pl.Series:
        return self.content.entries["digest"]

    # Checking and saving

    def save_refusal(self) -> SaveRefused | None:
        for finding in self._obstacles:
            cause = f"{self.name}: MIOpen would misread {finding.where}. {finding.message}"
            return SaveRefused(f"{cause} Repair it first.", "repair")
        return None

    def _write_usage(self, path: Path) -> str:
        folder = shlex.quote(str(path.parent))
        comment = "# MIOpen looks for the file under its usual name, and a running process sees it after a restart."
        if self.is_user:
            return f"{comment}\nexport MIOPEN_USER_DB_PATH={folder}"
        return f"{comment}\n# Its other system dbs must be in this folder too.\nexport MIOPEN_SYSTEM_DB_PATH={folder}"

    @cached_property
    def _obstacles(self) -> list[Finding]:
        broken = self.content.flaws.filter(pl.col("code").is_in(["damaged-line", "merged-line"])).head(1)
        return [*check.list_misreadings(self.lines, self.content), *check.list_flaws(self.lines, self.content, broken)]

    def _check(self) -> Iterable[Finding]:
        yield from check.check(self.lines, self.content, is_user=self.is_user)
        yield from self.warn_of_no_time(self.entries.filter(pl.col("time_ms") <= 0).select("id", "problem"))


def _cap_workspace(amount: int | None) -> int | None:
    if amount is not None and not (isinstance(amount, Integral | float) and amount >= 0):
        raise WorkbenchError(f"A workspace limit is a number of bytes, 0 or more, not {amount!r}.")
    return None if amount is None else int(min(amount, 2**62))
