"""Triton's autotune cache as a document."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count as count_from
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl
from typing_extensions import Self

from workbench.core.edits import Edit
from workbench.core.errors import EditError, SaveRefused, WorkbenchError
from workbench.core.findings import Finding, note, reject, warn
from workbench.core.origin import Origin
from workbench.core.source import Source
from workbench.core.summary import Summary, build_count_figure
from workbench.core.units import count, format_change, format_duration
from workbench.documents.document import Document
from workbench.formats.triton import parameters
from workbench.formats.triton.cache import check, tables
from workbench.formats.triton.cache.config_list import write_config_lists
from workbench.formats.triton.cache.file import CacheFile, has_run, is_near_tie, read_candidate, read_quantiles
from workbench.formats.triton.recognition import is_triton_cache, read_path
from workbench.model.candidate_pairs import Names, pair_names, record_removal
from workbench.model.comparing import Comparison, DiffDetails, list_percentile_columns
from workbench.model.entries import Terms
from workbench.model.gate import WORSE
from workbench.model.kernel_choice import ChoosesKernel, KernelOffer, refuse_unknown_parameters
from workbench.model.patch import Patch
from workbench.problems.work import GEMM_SIZES, count_gemm_work

if TYPE_CHECKING:
    from workbench.plots.chart import Chart
    from workbench.plots.theme import Palette
    from workbench.views.base import Screen


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TritonCache(ChoosesKernel, Document):
    """What Triton's autotuner measured. An entry is a function and a key, and its kernel is the fastest candidate."""

    kind = "triton-cache"
    title = "Triton autotune cache"
    terms = Terms(kernel="winner")
    can_look_up = False
    # Every time has its own percentiles, so a single one can be judged.
    judges_single_times = True
    kernel_change_note = "Triton runs the fastest candidate that the file lists, so the faster ones are removed."

    files: Mapping[int, CacheFile]
    next_id: int
    key_names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @classmethod
    def recognise(cls, source: Source) -> bool:
        return is_triton_cache(source)

    @classmethod
    def parse(cls, source: Source) -> Self:
        file = CacheFile.read("/".join(read_path(source).split("/")[-2:]), source.data, source.name)
        return cls(origin=Origin(source), files={0: file}, next_id=1)

    @classmethod
    def still_reads(cls, old_path: str, new_path: str) -> bool:
        old, new = (CacheFile(path, b"", (), {}).function for path in (old_path, new_path))
        return old in (None, new)

    def name_keys(self, function: str, *names: str) -> Self:
        """Give the columns `key_0`, `key_1` and so on of one function other names. No file changes.

        Args:
            function: The kernel's name, as in the column `function`.
            *names: The arguments in its `key=`, in order. With M, N and K it is a GEMM, and gets a roofline.

        Examples:
            >>> cache = wb.load("sample_configs/triton/h200_run1").name_keys("linear", "M", "N", "K")
            >>> cache.problem_columns
            ('function', 'M', 'N', 'K', 'key_0', 'key_1', 'dtypes')
        """
        keys = [tables.Key.read(file.key) for file in self.files.values() if file.function == function]
        if not keys:
            known = ", ".join(self.entries["function"].drop_nulls().unique(maintain_order=True)) or "none"
            raise EditError(f"{self.name} has no function {function!r}. It has: {known}.")
        if len(names) > (most := max(len(key.values) for key in keys)):
            raise EditError(
                f"The key of {function} has {count(most, 'argument')}, such as {keys[0]}. Give no more names."
            )
        for name in names:
            is_plain = isinstance(name, str) and name.isidentifier() and not name.startswith("key_")
            if not is_plain or name in tables.OWN_COLUMNS or names.count(name) > 1:
                raise EditError(f"{name!r} cannot name a key. Give distinct plain names that no column has, like M.")
        return replace(self, key_names={**self.key_names, function: names})

    def remove_candidate(self, problem: Names, kernel: Names) -> Self:
        """Remove candidates from entries. Triton then runs the fastest of the rest, and does not tune again.

        Args:
            problem: One `problem` or many, from `table("candidates")`.
            kernel: One `kernel` or many, from there too. Two lists are read in pairs.

        Examples:
            >>> cache = wb.load("sample_configs/triton/h200_run1")
            >>> first = cache.table().row(0, named=True)
            >>> cache.remove_candidate(first["problem"], first["kernel"]).table()["kernel"][0] == first["runner_up"]
            True
        """
        asked = pair_names(problem, kernel, "kernel")
        pairs = asked.join(self.find_entries(asked["problem"]), on="problem", maintain_order="left")
        put = {}
        for entry, own, kernels in pairs.group_by("id", "problem", maintain_order=True).agg("kernel").rows():
            file = self.files[entry]
            for lacking in set(kernels) - {read_candidate(config).name for config in file.timings}:
                raise EditError(f"The entry {own} has no candidate {lacking!r}.")
            put[entry] = file.remove_candidates(set(kernels))
            if not put[entry].timings or any(map(has_run, file.timings.values())) > any(
                map(has_run, put[entry].timings.values())
            ):
                raise EditError(
                    f"That would leave {own} no candidate that runs. To have it tuned again, delete its file."
                )
        return self.apply(Patch(put), record_removal(pairs["problem"], pairs["kernel"], "candidate")) if put else self

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("entries", "candidates")

    @cached_property
    def problem_columns(self) -> tuple[str, ...]:
        keys = (name for name in self.entries.columns if name not in tables.OWN_COLUMNS)
        return ("function", *keys, "dtypes", *(["hash"] if self.entries["hash"].count() else []))

    @property
    def kernel_columns(self) -> tuple[str, ...]:
        return tuple(self._kernels.drop("kernel", "tile").columns)

    @property
    def tile_columns(self) -> tuple[str, ...]:
        return parameters.find_tile_columns(self.kernel_columns)

    def summary(self) -> Summary:
        entries, refusal = self.entries, self.save_refusal()
        functions = entries["function"].drop_nulls().unique().sort()
        named = f" of {' and '.join(functions) if len(functions) < 3 else count(len(functions), 'function')}"
        candidates = count(int(entries["candidates"].sum()), "candidate")
        sentence = f"{count(entries.height, 'entry')}{named * bool(len(functions))}, with {candidates}."
        figures = (
            build_count_figure("winners", entries["kernel"].drop_nulls().n_unique()),
            build_count_figure("near ties", int(entries["near_tie"].sum())),
            build_count_figure("failed", int(entries["failed"].sum()), "warn"),
        )
        return Summary(
            sentence, figures, [*([warn("refused", str(refusal))] if refusal else []), *self._list_cautions()]
        )

    def to_bytes(self) -> bytes:
        return self.files[0].data

    def write_preview(self, stored: bytes) -> bytes:
        """A file is one long line, so this lists its candidates instead."""
        cache, lines = self.reread(Source(self.origin.name, stored)), list[str]()
        for problem, file in sorted(zip(cache.entries["problem"], cache.files.values(), strict=True)):
            times = ((read_candidate(config).name, read_quantiles(file.timings[config])[0]) for config in file.rank())
            lines += (
                f"{problem}: {parameters.abridge_kernel(name)}, {format_duration(time) or 'failed'}\n"
                for name, time in times
            )
        return "".join(lines).encode()

    def save_refusal(self) -> SaveRefused | None:
        for finding in (found for found in self._check_written_files() if found.code in check.FATAL):
            return SaveRefused(f"{finding.where}: {finding.message} {finding.remedy}", finding.fix)
        return None

    def repair(self) -> Self:
        put = {entry: mended for entry, file in self.files.items() if (mended := file.repair()) is not file}
        return self.apply(Patch(put), Edit.call("Write what Triton reads", "repair"))

    def _list_cautions(self) -> Sequence[Finding]:
        return ()

    def _check_written_files(self) -> Iterator[Finding]:
        return self._check_entries(self.entries)

    def _check_entries(self, rows: pl.DataFrame) -> Iterator[Finding]:
        for entry in rows.iter_rows(named=True):
            yield from check.check_entry(self.files[entry["id"]], entry, self.locate_entry(entry))

    def _check(self) -> Iterator[Finding]:
        yield from self._check_entries(self.entries)
        if self.entries["failed"].sum():
            failed = self.table("candidates").drop_nulls("error").group_by("function", "kernel", maintain_order=True)
            yield from (check.note_failures(*row) for row in failed.len().rows())

    def get_listing_limit(self, finding: Finding) -> int:
        return 10

    def _write_usage(self, path: Path) -> str:
        comment = "# The file must lie in the folder that Triton made for it, under its own name."
        return f"{comment}\n{write_exports(path.absolute().parent.parent)}"

    # Tables and charts

    def _read_entries(self) -> pl.DataFrame:
        return tables.build_entries(self.files, self.key_names)

    @cached_property
    def _kernels(self) -> pl.DataFrame:
        return tables.describe_kernels(self.files, (*tables.OWN_COLUMNS, *self.entries.columns))

    def _derive_columns(self) -> pl.DataFrame:
        return self.entries.select("kernel").join(self._kernels, "kernel", "left", maintain_order="left").drop("kernel")

    def _build_table(self, name: str) -> pl.DataFrame:
        if name != "candidates":
            return super()._build_table(name)
        problems = self.entries.select(*self.problem_columns, "problem", entry_id="id")
        rows = tables.build_candidates(self.files).join(problems, "entry_id", maintain_order="left")
        return self._order_columns(rows.join(self._kernels, "kernel", maintain_order="left"))

    def _pick_brief_columns(self, name: str) -> tuple[str, ...]:
        return ("problem", "kernel", "time_ms", "slowdown" if name == "candidates" else "margin_ratio")

    def _find_size(self, name: str) -> str | None:
        """Find the column of whole numbers that `name_keys` has given this name, in either letter case."""
        named = (own for own in self.problem_columns if own.lower() == name and self.entries[own].dtype.is_integer())
        return next(named, None)

    @property
    def size_columns(self) -> tuple[str, ...]:
        return tuple(filter(None, [self._find_size("m")]))

    def count_work(self, rows: pl.DataFrame) -> pl.DataFrame | None:
        *sizes, batch = (self._find_size(name) for name in GEMM_SIZES)
        if None in sizes:
            return None
        own = batch or self._find_size("b")
        types = pl.Series(
            [" ".join(tables.Key.read(self.files[entry].key).dtypes[:3]) for entry in rows["id"]], dtype=pl.String
        )
        columns = dict(zip(GEMM_SIZES, (*sizes, pl.col(own).fill_null(1) if own else pl.lit(1)), strict=True))
        return count_gemm_work(rows.select(**columns, types=types))

    def filter_entries(self, ids: pl.Series) -> Self:
        return self

    def write_kernel_list(self, kernels: Mapping[str, Sequence[str]]) -> tuple[str, str]:
        texts = {read_candidate(config).name: config for file in self.files.values() for config in file.timings}
        return "configs.py", write_config_lists(
            {group: [texts[name] for name in own] for group, own in kernels.items()}
        )

    def list_own_charts(self, palette: "Palette") -> Sequence["Chart"]:
        from workbench.formats.triton.plots.intervals import offer_intervals

        return offer_intervals(self.table("candidates"))

    def build_screen(self) -> "Screen":
        from workbench.formats.triton.views.cache import SCREEN

        return SCREEN

    # Comparing

    def _list_pairing_columns(self) -> Mapping[str, pl.Expr]:
        return {"fingerprint": pl.col("kernel").fill_null("none"), **list_percentile_columns(pl.lit(value=True))}

    def align_keys(self, after: Self, *, across_scopes: bool) -> pl.DataFrame:
        """Pair the entries that are in the same file, and a copy that has lost its name with the one it came from."""
        old, new = (
            side.entries.select(
                "id", "file", "problem", "function", key=pl.col("problem").str.extract(r"(\(.*?)(?: #[^ ]*)?$")
            )
            for side in (self, after)
        )
        is_nameless = old.height == new.height == 1 and None in (old["function"][0], new["function"][0])
        same = old.join(new, on=["key"] if is_nameless else ["file", "key"]).filter(
            pl.col("problem") != pl.col("problem_right")
        )
        renamed = dict(same.select("id", "problem_right").rows())
        rows = self.active_entries
        return (
            rows.with_columns(problem=pl.col("id").replace_strict(renamed, default=pl.col("problem")))
            if renamed
            else rows
        )

    def extend_diff_table(self, comparison: Comparison[Self]) -> pl.DataFrame:
        """Call a swap a near tie where the two winners are that in both runs."""
        table, threshold, ties = comparison.table, comparison.options.threshold, []
        for own, earlier, old, new in table.filter("retuned")[
            "id", "before_id", "before_kernel", "after_kernel"
        ].rows():
            files = comparison.before.files[earlier], self.files[own]
            ties += [own] * all(is_near_tie(file.find_times(old), file.find_times(new), threshold) for file in files)
        is_tie = pl.col("id").is_in(ties)
        words = pl.when(is_tie).then("a near tie: " + pl.col("what_changed")).otherwise("what_changed")
        return table.with_columns(what_changed=words, near_tie=is_tie)

    def explain_diff(self, comparison: Comparison[Self]) -> DiffDetails:
        table, findings, addendum = comparison.table, list[Finding](), ""
        if failing := table.filter(
            pl.col("before_ms").is_not_null(), pl.col("after_ms").is_null(), pl.col("id") >= 0
        ).height:
            findings.append(reject(WORSE, f"No candidate runs now for {count(failing, 'entry')}."))
        if ties := int(table["near_tie"].sum()):
            swaps = int(table["retuned"].sum())
            some = (
                f"{ties:,} of the {swaps:,} swaps"
                if ties < swaps
                else f"All {swaps:,} swaps"
                if swaps > 1
                else "The swap"
            )
            addendum = f"{some} {'is a near tie' if ties == 1 else 'are near ties'}."
            findings.append(note("near-tie", "In a near tie, neither run can tell the two winners apart."))
        return DiffDetails(findings, addendum=addendum)

    # Editing and merging

    def _apply(self, patch: Patch) -> Self:
        removed = set(patch.remove)
        files = {entry: file for entry, file in {**self.files, **patch.put}.items() if entry not in removed}
        return replace(self, files=files, next_id=max(self.next_id, max(files, default=-1) + 1))

    def plan_removal(self, ids: pl.Series) -> Patch:
        if ids.n_unique() == len(self.files):
            raise EditError("That would leave nothing. To have Triton tune everything here again, delete it.")
        return super().plan_removal(ids)

    @property
    def build_columns(self) -> Sequence[str]:
        return ("function",)

    def read_kernel_parameters(self, ids: Sequence[int]) -> list[Mapping[str, object]]:
        return [{} for _ in ids]

    def list_kernel_offers(self, ids: Sequence[int]) -> list[KernelOffer]:
        """A candidate must have run for every one of the entries."""
        rows = self.table("candidates").filter(pl.col("entry_id").is_in(ids)).drop_nulls("time_ms")
        shared = rows.group_by("kernel", maintain_order=True).agg(pl.max("slowdown"), pl.sum("time_ms"), pl.len())
        configs = {one.name: one.config for one in map(read_candidate, self.files[ids[0]].timings)}
        return [
            KernelOffer(
                parameters.abridge_config(configs[kernel]),
                f"at worst {format_change(slowdown)}"
                if ids[1:]
                else f"{format_duration(time)}, {format_change(slowdown)}",
                configs[kernel],
                name=kernel,
            )
            for kernel, slowdown, time, _ in shared.filter(pl.col("len") >= len(ids)).sort("slowdown").rows()
            if kernel in configs
        ]

    def _write_kernel(self, ids: Sequence[int], like: int | None, given: Mapping[str, Any]) -> Self:
        """Pin the fastest candidate that has these parameters."""
        donor = {} if like is None else next((read_candidate(one).config for one in self.files[like].rank()), {})
        wanted = {name: str(value).strip().lower() for name, value in {**donor, **given}.items()}
        put = dict[int, CacheFile]()
        for entry, problem in self.entries.filter(pl.col("id").is_in(ids))["id", "problem"].rows():
            file = self.files[entry]
            ranked = [read_candidate(config) for config in file.rank() if has_run(file.timings[config])]
            refuse_unknown_parameters(given, list(dict.fromkeys(name for one in ranked for name in one.config)))
            fits = (all(str(one.config.get(name)).lower() == text for name, text in wanted.items()) for one in ranked)
            if (place := next((place for place, is_fit in enumerate(fits) if is_fit), None)) is None:
                raise EditError(f"No candidate with these parameters ran for {problem}. Choose one of its candidates.")
            put |= {entry: file.remove_candidates({one.name for one in ranked[:place]})} if place else {}
        return self.apply(Patch(put))

    def prepare_merge(self, theirs: Self) -> tuple[Self, Self, list[str]]:
        if (
            theirs.entries.height > 1
            or self.align_keys(theirs, across_scopes=False)["problem"][0] != theirs.entries["problem"][0]
        ):
            raise WorkbenchError(
                f"{self.name} can hold only its own key, and {theirs.name} has another. Merge two folders."
            )
        return self, theirs, []

    def plan_copy(self, theirs: Self, pairs: pl.DataFrame) -> Patch:
        """Their file takes the place of ours, in our folder, since that is where this Triton looks."""
        new_ids, taken, put = count_from(self.next_id), {file.name for file in self.files.values()}, {}
        for own, their in pairs.select("before_id", "after_id").rows():
            file = theirs.files[their]
            if own is None and (file.name in taken or file.function is None):
                raise EditError(f"{file.name} has no place of its own in {self.name}. Merge a whole folder.")
            put[next(new_ids) if own is None else own] = (
                file if own is None else file._replace(name=self.files[own].name)
            )
        return Patch(put)

    def read_fields(self, ids: pl.Series) -> list[Mapping[str, object]]:
        files = (self.files[entry] for entry in ids)
        return [{read_candidate(config).name: tuple(times) for config, times in file.timings.items()} for file in files]

    def _digest_entries(self) -> pl.Series:
        return pl.Series([file.data for file in self.files.values()], dtype=pl.Binary).hash()


def write_exports(folder: Path) -> str:
    return f"export TRITON_CACHE_AUTOTUNING=1\nexport TRITON_CACHE_DIR={shlex.quote(str(folder))}"
