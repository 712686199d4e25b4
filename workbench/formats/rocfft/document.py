"""A rocFFT solution map."""

import shlex
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import polars as pl
from typing_extensions import Self

from workbench.core.edits import Edit
from workbench.core.errors import EditError, SaveRefused, WorkbenchError
from workbench.core.findings import Finding, warn
from workbench.core.gpus import Gpu
from workbench.core.origin import Origin
from workbench.core.parallel import pause_collector
from workbench.core.source import Source
from workbench.core.summary import Summary, build_count_figure
from workbench.core.units import count
from workbench.core.validation import validate
from workbench.documents.document import Document
from workbench.formats.rocfft import check, differences, edit, leftovers, repairs, tables, write
from workbench.formats.rocfft.check_text import list_obstacles
from workbench.formats.rocfft.compare import Pair
from workbench.formats.rocfft.content import Content
from workbench.formats.rocfft.draft import plan_deletion
from workbench.formats.rocfft.graph import Graph, identify_by_all_fields, identify_by_effect
from workbench.formats.rocfft.kernels import retune
from workbench.formats.rocfft.log_syntax import FftSyntax
from workbench.formats.rocfft.lookup import ANY_BATCH, look_up
from workbench.formats.rocfft.model import ANY, CURRENT_VERSION, LEAF, TUNABLE, Key, Node
from workbench.formats.rocfft.plan import Step, build_plan, format_value
from workbench.formats.rocfft.read import read_content
from workbench.formats.rocfft.recognition import is_solution_map
from workbench.model.answer import Answer
from workbench.model.comparing import Comparison, DiffDetails, find_moved_scope
from workbench.model.diff import Diff
from workbench.model.entries import Terms
from workbench.model.patch import Patch
from workbench.model.patching import MergeSides
from workbench.model.query import Query

if TYPE_CHECKING:
    from workbench.plots.chart import Chart
    from workbench.plots.theme import Palette
    from workbench.views.base import Screen


M = TypeVar("M", bound="SolutionMap")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SolutionMap(Document):
    """A node's address is its `arch`, `token` and `option`. A root is known by the first two."""

    kind = "rocfft"
    title = "rocFFT solution map"
    entries_name = "roots"
    table_names = ("roots", "nodes", "kernels")
    measure = None
    entry_key = ("scope", "problem")
    problem_columns = tables.PROBLEM_COLUMNS
    terms = Terms("root", "plan", "FFT", near=ANY_BATCH, near_words="an entry for any batch")
    log_syntax = FftSyntax()

    content: Content

    @classmethod
    def recognise(cls, source: Source) -> bool:
        return is_solution_map(source)

    @classmethod
    def parse(cls, source: Source) -> Self:
        content = read_content(source)
        return cls(origin=Origin(source, content.version), content=content)

    @classmethod
    def still_reads(cls, old_path: str, new_path: str) -> bool:
        """Tell whether rocFFT still finds a renamed map.

        From a folder, rocFFT reads the map that is named for its GPU.
        """
        old, new = (path.rpartition("/")[2] for path in (old_path, new_path))
        return old == new or not old.endswith("_rocfft_solution_map.dat")

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.content.by_key, self.name)

    @property
    def version(self) -> int:
        return self.content.version

    def _pick_brief_columns(self, name: str) -> tuple[str, ...]:
        return (*(["arch"] if len(self.graph.archs) > 1 else []), *tables.BRIEF[name])

    @pause_collector()
    def summary(self) -> Summary:
        graph = self.graph
        kernels = [ref for ref, node in graph.nodes.items() if node.kernel_key]
        gpus = ", ".join(graph.archs) if len(graph.archs) < 5 else count(len(graph.archs), "GPU")
        figures = (
            build_count_figure("roots", len(graph.roots)),
            build_count_figure("kernels in use", sum(ref in graph.used for ref in kernels)),
            build_count_figure("nodes", len(graph.nodes)),
            build_count_figure("unreachable", len(graph.unreachable)),
        )
        sentence = f"{count(len(graph.roots), 'tuned FFT problem')} for {gpus}." if gpus else "The map is empty."
        warning = self._obstacle.message if self._obstacle else self._unfinished
        return Summary(sentence, figures, [warn("refused", warning)] if warning else [])

    def plan(self, arch: str, token: str) -> Step:
        """Give a root's tree of steps.

        Args:
            arch: The GPU of the entry, such as "gfx90a".
            token: The token of the entry.

        Examples:
            >>> fft = wb.load("sample_configs/rocfft/gfx90a_before.dat")
            >>> fft.plan("gfx90a", "64_100_96_sp_op_complex").title
            '3D: planes, then columns'
        """
        return build_plan(self.graph, edit.find_root(self.graph, arch, token))

    def resolve(self, problem: str | Mapping[str, Any], device: str | None = None) -> Answer:
        """Say which plan rocFFT takes for a problem, and why.

        Args:
            problem: A token, a problem in words, a `rocfft-bench` command, or a mapping of a problem's parts.
            device: A GPU's name. It may be left out for a map of one GPU, or lead the text.

        Examples:
            >>> fft = wb.load("sample_configs/rocfft/gfx90a_before.dat")
            >>> fft.resolve("64 single ip complex batch=10").token
            '64_sp_ip_complex'
        """
        return look_up(self.graph, problem, device)

    def kernels(self, *, used_only: bool = False) -> list[dict[str, Any]]:
        """List each kernel's `arch` and `kernel_key`.

        Args:
            used_only: Whether to list only the distinct kernels that rocFFT precompiles.

        Examples:
            >>> fft = wb.load("sample_configs/rocfft/gfx90a_before.dat")
            >>> list(fft.kernels(used_only=True)[0])
            ['arch', 'kernel_key']
        """
        listed = edit.list_kernels(self.graph, used_only=used_only)
        return [{"arch": arch, "kernel_key": k.model_dump(mode="json", exclude_none=True)} for arch, k in listed]

    def roots_using(self, arch: str, token: str, option: int) -> list[str]:
        """List the tokens of the roots whose plans hold a node.

        Args:
            arch: The GPU of the entry, such as "gfx90a".
            token: The token of the entry.
            option: The node's position in its entry.

        Examples:
            >>> fft = wb.load("sample_configs/rocfft/gfx90a_before.dat")
            >>> len(fft.roots_using("gfx90a", "kernel_len100_single_sbcc", 0))
            3
        """
        return [root.token for root in self.graph.list_roots_above(edit.find_node(self.graph, arch, token, option))]

    def set_kernel(self, arch: str, token: str, option: int, *, root: str | None = None, **settings: Any) -> Self:
        """Change a kernel's tunable settings.

        Args:
            arch: The GPU of the entry, such as "gfx90a".
            token: The token of the entry.
            option: The node's position in its entry.
            root: The token of the only plan to change. Without it, every plan that has the kernel changes.
            **settings: `factors`, `tpt`, `tpb`, `wgs`, `use_3steps`, `half_lds`, `dir_reg` or `buffer_inst`.

        Examples:
            >>> fft = wb.load("sample_configs/rocfft/gfx90a_before.dat")
            >>> edited = fft.set_kernel("gfx90a", "kernel_len100_single_sbcc", 0, tpb=6)
            >>> wb.diff(fft, edited).changes().height
            3
        """
        ref = edit.find_node(self.graph, arch, token, option)
        if (old := self.graph.nodes[ref].kernel_key) is None:
            raise EditError(f"{ref} is no tunable kernel. Those are in table('kernels').")
        new = retune(old, settings)
        top = None if root is None else edit.find_root(self.graph, arch, root)
        values = {name: v for name in TUNABLE if (v := getattr(new.config, name)) != getattr(old.config, name)}
        patch = edit.plan_kernel(self.content, self.graph, ref, new, top)
        words = ", ".join(f"{name} to {format_value(name, value)}" for name, value in values.items())
        description = f"Set {words} in {ref}" + (f", for {root} only" if root else "")
        keywords = ({"root": root} if root else {}) | values
        return self.apply(patch, Edit.call(description, "set_kernel", *ref, **keywords)) if values else self

    def add_node(
        self, arch: str, token: str, node: Mapping[str, Any], *, root: bool = False, dedupe: bool = True
    ) -> tuple[Self, int]:
        """Add a node, and give the new map and the node's option.

        Args:
            arch: The GPU of the entry, such as "gfx90a".
            token: The token of the entry.
            node: The node, spelt as in the file.
            root: Whether it becomes the root of its entry.
            dedupe: Whether an equal node that is there already is used instead.

        Examples:
            >>> fft = wb.load("sample_configs/rocfft/gfx90a_before.dat")
            >>> leaf = {"sol_node_type": "SOL_BUILTIN_KERNEL"}
            >>> fft.add_node("gfx90a", "builtin_kernel", leaf)[1]
            0
        """
        parsed = validate(Node, node, "The node")
        patch, option = edit.plan_node(self.content, self.graph, Key(arch, token), parsed, root, dedupe)
        plain = parsed.model_dump(mode="json", exclude_unset=True)
        call = Edit.call(f"Add a node to {arch} {token}", "add_node", arch, token, plain, root=root, dedupe=dedupe)
        return self.apply(patch, Edit(call.description, f"{call.python}[0]")), option

    def merge_roots(self, new: "SolutionMap", roots: Iterable[tuple[str, str]]) -> Self:
        """Copy plans from another map. They replace any that are here.

        Args:
            new: The map to copy from.
            roots: The (arch, token) of each root to copy.

        Examples:
            >>> fft = wb.load("sample_configs/rocfft/gfx90a_before.dat")
            >>> new = wb.load("sample_configs/rocfft/gfx90a_after.dat")
            >>> "400_sp_op_real_bwd" in fft.merge_roots(new, [("gfx90a", "400_sp_op_real_bwd")]).table()["problem"]
            True
        """
        source = prepare_source(self, new).graph
        keys = [(arch, token) for arch, token in roots]
        for key in keys:
            if new.graph.is_root(Key(*key).top) and not source.is_root(Key(*key).top):
                raise EditError(f"{Key(*key)} in {new.name} is built on an invalid half_lds kernel. Tune it again.")
        patch = edit.plan_roots(self.content, self.graph, source, keys)
        words = f"Copy {count(len(keys), 'root')} from {new.name}. {edit.warn_of_other_gpus(self.graph, keys)}"
        return self.apply(patch, Edit.call(words.rstrip(". "), "merge_roots", new, keys))

    def overlay(self, other: "SolutionMap") -> Self:
        """Give what rocFFT holds after loading this map and then another.

        Args:
            other: The second map, whose entries count only under new keys.

        Examples:
            >>> fft = wb.load("sample_configs/rocfft/gfx90a_before.dat")
            >>> fft.overlay(fft) is fft
            True
        """
        patch = edit.plan_overlay(self.content, prepare_source(self, other).content)
        return self.apply(patch, Edit.call(f"Load {other.name} on top", "overlay", other))

    def remove_root(self, arch: str, token: str) -> Self:
        """Stop answering a problem. Other plans are as they were, and `prune` deletes what is left over.

        Args:
            arch: The GPU of the entry, such as "gfx90a".
            token: The token of the entry.

        Examples:
            >>> fft = wb.load("sample_configs/rocfft/gfx90a_before.dat")
            >>> fft.remove_root("gfx90a", "64_sp_ip_complex").resolve("64_sp_ip_complex").found
            False
        """
        patch = edit.plan_root_removal(self.content, self.graph, [edit.find_root(self.graph, arch, token)])
        return self.apply(patch, Edit.call(f"Remove the root {arch} {token}", "remove_root", arch, token))

    def remove_tree(self, arch: str, token: str, option: int) -> Self:
        """Delete a node and everything that is built on it. What it points at stays.

        Args:
            arch: The GPU of the entry, such as "gfx90a".
            token: The token of the entry.
            option: The node's position in its entry.

        Examples:
            >>> fft = wb.load("sample_configs/rocfft/gfx90a_before.dat")
            >>> fft.table().height - fft.remove_tree("gfx90a", "kernel_len100_single_sbcc", 0).table().height
            3
        """
        ref = edit.find_node(self.graph, arch, token, option)
        patch = plan_deletion(self.content, self.graph.list_above([ref]))
        return self.apply(patch, Edit.call(f"Remove {ref}, and all that uses it", "remove_tree", *ref))

    def remove_node(self, arch: str, token: str, option: int) -> Self:
        """Delete a node and the pointers to it. Its parents stay.

        Args:
            arch: The GPU of the entry, such as "gfx90a".
            token: The token of the entry.
            option: The node's position in its entry.

        Examples:
            >>> fft = wb.load("sample_configs/rocfft/gfx90a_before.dat")
            >>> fewer = fft.remove_node("gfx90a", "kernel_len100_single_sbcc", 0)
            >>> fft.table("kernels").height - fewer.table("kernels").height
            1
        """
        ref = edit.find_node(self.graph, arch, token, option)
        return self.apply(plan_deletion(self.content, [ref]), Edit.call(f"Remove {ref}", "remove_node", *ref))

    def prune(self) -> Self:
        """Delete the nodes that no root reaches, and the entries that then hold nothing.

        Examples:
            >>> fft = wb.load("sample_configs/rocfft/gfx90a_before.dat")
            >>> fft.prune().table("kernels")["used"].all()
            True
        """
        description = f"Prune {count(len(self.graph.unreachable), 'unreachable node')}"
        return self.apply(edit.plan_pruning(self.content, self.graph), Edit.call(description, "prune"))

    def upgrade(self) -> Self:
        if self.version == CURRENT_VERSION:
            return self
        description = f"Upgrade from version {self.version} to {CURRENT_VERSION}"
        if lost := sum(map(self.graph.is_root, repairs.list_lost_in_upgrade(self.content, self.graph))):
            description += f", deleting {count(lost, 'root')} built on invalid half_lds kernels"
        return self.record_edit(
            replace(self, content=repairs.upgrade_content(self.content, self.graph)), Edit.call(description, "upgrade")
        )

    def repair(self) -> Self:
        """Rewrite the text that rocFFT would refuse or misread. An older version needs `upgrade` instead.

        Examples:
            >>> fft = wb.load("sample_configs/rocfft/gfx90a_before.dat")
            >>> fft.repair() is fft
            True
        """
        if self.version != CURRENT_VERSION:
            return self
        content = repairs.repair_content(self.content, self.graph)
        repaired = self if content is self.content else replace(self, content=content)
        return self.record_edit(repaired, Edit.call("Repair the text for rocFFT", "repair"))

    def to_bytes(self, *, canonical: bool = False) -> bytes:
        """Give the file's content.

        Args:
            canonical: Whether to give the bytes of rocFFT's own writer: version 3, sorted, and without unknown keys.

        Examples:
            >>> fft = wb.load("sample_configs/rocfft/gfx90a_before.dat")
            >>> fft.to_bytes(canonical=True)[:12]
            b'{"Version":3'
        """
        if canonical:
            return write.write_canonical_text(entry.record for entry in self.upgrade().graph.entries.values()).encode()
        return self.content.encoding.encode(self.content.to_text())

    def save_refusal(self) -> SaveRefused | None:
        if obstacle := self._obstacle:
            message = f"{self.name} cannot be saved as it is. {obstacle.message} It needs the {obstacle.fix} first."
            return SaveRefused(message, obstacle.fix)
        if cycles := [parent for parent, _ in self.graph.cycles if parent in self.graph.used]:
            return SaveRefused(f"{self.name} has a cycle, which rocFFT would follow for ever. Remove {cycles[0]}.")
        return (
            SaveRefused(f"{self._unfinished} Remove what uses it, or copy it in again.") if self._unfinished else None
        )

    def _write_usage(self, path: Path) -> str:
        return "\n".join(
            [
                "# A file never replaces a compiled-in entry, so turn those off.",
                "export ROCFFT_USE_EMPTY_SOL_MAP=1",
                f"export ROCFFT_READ_EXPLICIT_SOL_MAP_FILE={shlex.quote(str(path))}",
                "# To check: the log then has a [SolToken] line for each node that matched.",
                "export ROCFFT_LAYER=64",
            ]
        )

    @cached_property
    def _obstacle(self) -> Finding | None:
        return next(list_obstacles(self.content, self.graph), None)

    @cached_property
    def _unfinished(self) -> str | None:
        faults = self.graph.unfinished.items()
        return next((f"The plan of {ref.token} cannot run: {fault}." for ref, fault in faults), None)

    def _check(self) -> Iterable[Finding]:
        return check.list_findings(self.content, self.graph)

    def get_listing_limit(self, finding: Finding) -> int:
        """A formatter spoils every entry in the same way, which is one fault."""
        return 1 if finding.code in ("tight-bracket", "key-order") else super().get_listing_limit(finding)

    def _apply(self, patch: Patch) -> Self:
        return replace(self, content=self.content.apply(patch))

    # Tables and charts

    @property
    def kernel_columns(self) -> tuple[str, ...]:
        return ("scheme", "launches", *self.derived_columns.columns)

    @property
    def scopes(self) -> tuple[str, ...]:
        return tuple(sorted({root.arch for root in self.graph.roots} - {ANY}))

    def _read_entries(self) -> pl.DataFrame:
        return tables.build_roots_table(self.graph).with_columns(kernel="plan", in_force=True)

    def _derive_columns(self) -> pl.DataFrame:
        return tables.list_settings(self.graph)

    def _build_table(self, name: str) -> pl.DataFrame:
        others = {"nodes": tables.build_nodes_table, "kernels": tables.build_kernels_table}
        return others[name](self.graph) if name in others else super()._build_table(name)

    def list_kernel_names(self) -> pl.DataFrame:
        """Name each plan by the tokens of its leaves and of their kernels."""
        graph = self.graph
        below = ((root, ref, graph.nodes[ref]) for root in graph.roots for ref in graph.list_below([root]))
        named = [
            (tables.compute_root_id(root.key), ref.token)
            for root, ref, node in below
            if node.kernel_key or node.type == LEAF
        ]
        return pl.DataFrame(named, {"id": pl.Int64, "kernel": pl.String}, orient="row")

    def list_own_charts(self, palette: "Palette") -> Sequence["Chart"]:
        from workbench.formats.rocfft.plots.charts import list_document_charts

        return list_document_charts(self, palette)

    def list_diff_charts(self, diff: Diff[Self], palette: "Palette") -> Sequence["Chart"]:
        from workbench.formats.rocfft.plots.charts import list_diff_charts

        return list_diff_charts(diff, palette)

    def build_screen(self) -> "Screen":
        from workbench.formats.rocfft.views.screens import SCREEN

        return SCREEN

    # Looking up

    def list_gpus(self, queries: Sequence[Query]) -> Sequence[Gpu]:
        return [Gpu(arch) for arch in self.scopes]

    def find_answer(self, query: Query, gpu: Gpu) -> Answer:
        return look_up(self.graph, query.problem, gpu.arch)

    # Comparing

    def _list_pairing_columns(self) -> Mapping[str, str | pl.Series]:
        signatures = self.graph.compute_signatures(identify_by_effect)
        fingerprint = pl.Series([signatures[root] for root in self.graph.roots], dtype=pl.Binary)
        return {"fingerprint": fingerprint, "scope": "arch", "arch": "arch", "launches": "launches"}

    def align_plans(self, after: Self, old_arch: str | None, new_arch: str | None, problem: str) -> list[Pair]:
        return differences.align_steps(self.graph, after.graph, old_arch, new_arch, problem)

    def describe_changes(self, after: Self, suspects: pl.DataFrame) -> pl.DataFrame:
        # A plan is a tree, whose steps must be aligned before their settings can be compared.
        across_gpus = find_moved_scope(self, after) is not None
        words = (
            differences.describe_roots(self.graph, after.graph, suspects, across_gpus=across_gpus)
            if suspects.height
            else []
        )
        return pl.Series("what_changed", words, pl.String).to_frame()

    def extend_diff_table(self, comparison: Comparison[Self]) -> pl.DataFrame:
        table, pairs = comparison.table, comparison.pairs
        table = table.hstack(pairs.select("before_arch", "after_arch", "before_launches", "after_launches"))
        if find_moved_scope(comparison.before, self):
            return table
        old, new = (
            side.entry_digests["digest"].gather(pairs[f"{name}_position"])
            for name, side in (("before", comparison.before), ("after", self))
        )
        is_described = (pl.col("change") == "unchanged") & (old != new)
        words = pl.when(is_described).then(pl.lit("only fields that rocFFT does not run by")).otherwise("what_changed")
        return table.with_columns(what_changed=words)

    def explain_diff(self, comparison: Comparison[Self]) -> DiffDetails:
        has_several = comparison.table["arch"].n_unique() > 1 and not find_moved_scope(comparison.before, self)
        return DiffDetails(brief_columns=(*(["arch"] if has_several else []), "problem", "change", "what_changed"))

    def stable_text(self) -> pl.Series:
        digest = pl.col("fingerprint").bin.encode("hex").str.head(8)
        return self.active_entries.select(pl.format("{}, {} launches [{}]", "label", "launches", digest)).to_series()

    # Merging

    def prepare_merge(self, theirs: Self) -> tuple[Self, Self, list[str]]:
        source = prepare_source(self, theirs)
        lost = len(theirs.graph.roots) - len(source.graph.roots)
        remark = f"{count(lost, 'root')} of {source.name} built on invalid half_lds kernels stayed behind."
        return self, source, [remark] if lost else []

    def plan_copy(self, theirs: Self, pairs: pl.DataFrame) -> Patch:
        keys = pairs.select(self.entry_key).rows()
        notes = list(filter(None, [edit.warn_of_other_gpus(self.graph, keys)]))
        return replace(edit.plan_roots(self.content, self.graph, theirs.graph, keys), notes=notes)

    def plan_removal(self, ids: pl.Series) -> Patch:
        keys = self.entries.filter(pl.col("id").is_in(ids.implode())).select("arch", "problem").rows()
        return edit.plan_root_removal(self.content, self.graph, [Key(*key).top for key in keys])

    def finish_merge(self, sides: MergeSides[Self]) -> Patch:
        deleted = leftovers.find_deleted(self.graph, sides.base.graph, sides.theirs.graph) if sides.base else []
        return plan_deletion(self.content, deleted) if deleted else Patch()

    def describe_conflicts(self, theirs: Self, conflicts: pl.DataFrame) -> list[tuple[str, str]]:
        return [
            differences.describe_conflict(self.graph, theirs.graph, *key)
            for key in conflicts.select(self.entry_key).rows()
        ]

    def list_leftovers(self, base: Self | None) -> Counter[str]:
        return leftovers.list_unused(self.content, self.graph, base.graph if base else None)

    def _digest_entries(self) -> pl.Series:
        signatures = self.graph.compute_signatures(identify_by_all_fields)
        return pl.Series([signatures[root] for root in self.graph.roots], dtype=pl.Binary).hash()


def prepare_source(target: SolutionMap, source: M) -> M:
    """Upgrade `source` if it is older, so that nothing obsolete is copied into `target`."""
    if not isinstance(source, SolutionMap):
        raise WorkbenchError(f"Roots come from another solution map, not from {source!r}. Open one with wb.load.")
    return source.upgrade() if source.version < target.version else source
