"""Few kernels that keep every problem near its best, so that the others can be dropped."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import NDArray

from workbench.analysis.contests import list_contests
from workbench.core.errors import WorkbenchError
from workbench.core.summary import Summary, build_count_figure
from workbench.core.units import count, is_number, make_printable
from workbench.model.result import Result
from workbench.model.timed import Timed

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from workbench.plots.chart import Chart
    from workbench.plots.theme import Palette

_SCHEMA = {"group": pl.String, "kernel": pl.String, "share_within": pl.Float64, "worst_ratio": pl.Float64}
# A time that is exactly at the margin must not miss it by a rounding error.
_ROUNDING = 1e-12


class Portfolio(Result):
    """A row per group and kernel, in the order chosen.

    `share_within` is the share of the group's problems that the kernels up to this one serve. `worst_ratio` is the
    largest slowdown that they leave, and is null while some problem has no time for any of them.
    """

    def __init__(
        self, document: Timed, within: float, problems: pl.Series | None = None, most: int | None = None
    ) -> None:
        """`most` keeps only so many kernels of each group, even if some problems are then not served."""
        if not (is_number(within) and within >= 0):
            raise WorkbenchError(f"within is a fraction of 0 or more (0.05 is 5%), not {within!r}.")
        self.document, self.within, self._problems = document, float(within), problems
        self._most = most
        self._contests = list_contests(document, problems)
        if self._contests.is_empty() and problems is None:
            raise WorkbenchError(f"No candidate of {document.name} has a time that can be true, so none can be chosen.")

    @property
    def table_names(self) -> tuple[str, ...]:
        return ("kernels",)

    @property
    def kernels(self) -> list[str]:
        """The distinct kernels of all groups, in the order chosen."""
        return self.table()["kernel"].unique(maintain_order=True).to_list()

    def to_text(self) -> str:
        """Write the kernels as their tuner takes them: for Triton's cache as `triton.Config`, and else one to a line.

        Examples:
            >>> wb.portfolio("sample_configs/triton/h200_run1").to_text().splitlines()[2]
            'LINEAR_CONFIGS = ['
        """
        return self.build_list()[1]

    def build_list(self) -> tuple[str, str]:
        groups = self.table().group_by("group", maintain_order=True).agg("kernel")
        return self.document.write_kernel_list(dict(groups.rows()))

    @cached_property
    def dropped(self) -> list[str]:
        """The file's other kernels."""
        return sorted(set(self.document.table("candidates")["kernel"].drop_nulls().unique()) - set(self.kernels))

    def summary(self) -> Summary:
        kept, problems = len(self.kernels), self._contests["number"].n_unique()
        sizes = self._contests.group_by("group").agg(size=pl.col("number").n_unique()).cast({"group": pl.String})
        reached = self.table().unique("group", keep="last").join(sizes, on="group")
        served = round((reached["share_within"] * reached["size"]).sum())
        some = f"{served:,} of " if served < problems else ""
        sentence = (
            f"{kept:,} of {count(kept + len(self.dropped), 'kernel')} {'keeps' if kept == 1 else 'keep'} "
            f"{some}{count(problems, self.document.terms.problem)} within {self.within * 100:g}% of the best."
        )
        figures = (build_count_figure("kept", kept), build_count_figure("dropped", len(self.dropped)))
        return Summary(sentence, figures, notes=tuple(self._list_notes(problems)))

    def list_charts(self, palette: "Palette") -> Sequence["Chart"]:
        from workbench.plots.explore.kernels import offer_portfolio

        return [offer_portfolio(self.draw)]

    def draw(self, name_group: Callable[[str], str] = str) -> "go.Figure":
        from workbench.plots.explore.kernels import plot_portfolio

        summary = self.summary()
        return plot_portfolio(self.table(), name_group, self.within, " ".join([summary.sentence, *summary.notes]))

    def _list_notes(self, timed: int) -> Iterator[str]:
        if self.table()["group"].n_unique() > 1:
            group = self.document.group_columns[0]
            tried = self.document.table("candidates").group_by(group=group).agg(tried=pl.col("kernel").n_unique())
            kept = (
                self.table()
                .group_by("group", maintain_order=True)
                .len()
                .join(tried.cast({"group": pl.String}), "group", maintain_order="left")
            )
            shares = ", ".join(f"{name} keeps {own:,} of {total:,}" for name, own, total in kept.head(4).rows())
            yield f"Kernels compete only within one {group}: {shares}{', and so on' * (kept.height > 4)}."
        asked = self.document.table("candidates")["problem"]
        asked = asked if self._problems is None else asked.filter(asked.is_in(self._problems.implode()))
        if untimed := len(asked.rle()) - timed:
            yield f"Leaves out {count(untimed, 'problem')} with no time for any kernel."

    def _build_table(self, name: str) -> pl.DataFrame:
        groups = self._contests.select("group", "number", "kernel", "slowdown").partition_by("group")
        rows = [
            (str(contests["group"][0]), *step)
            for contests in groups
            for step in islice(_choose_kernels(contests, self.within), self._most)
        ]
        return pl.DataFrame(rows, _SCHEMA, orient="row").select(pl.int_range(pl.len()).alias("id"), pl.all())

    def __repr__(self) -> str:
        return make_printable(f"<Portfolio: {self.summary().sentence}>")


def _choose_kernels(contests: pl.DataFrame, within: float) -> Iterator[tuple[str, float, float | None]]:
    """Choose the kernels of one group, and give each with the share served so far and the worst slowdown left.

    The smallest set is too costly to find. This takes the kernel that serves most of the remaining problems until none
    remains, and then drops any that the later ones have made needless.
    """
    names = contests["kernel"].unique().sort().to_list()
    kernels = contests["kernel"].cast(pl.Enum(names)).to_physical().to_numpy()
    problems, slowdowns = contests["number"].rle_id().to_numpy(), contests["slowdown"].to_numpy()
    is_near, total = slowdowns <= 1 + within + _ROUNDING, int(problems[-1]) + 1
    near = (kernels[is_near], problems[is_near], slowdowns[is_near])
    chosen = _cover_greedily(*near, total)
    serving = np.bincount(near[1][np.isin(near[0], chosen)], minlength=total)
    for kernel in reversed(chosen.copy()):
        if serving[own := near[1][near[0] == kernel]].min() > 1:
            serving[own] -= 1
            chosen.remove(kernel)
    is_kept, best = np.isin(near[0], chosen), np.full(total, np.inf)
    for kernel in _cover_greedily(near[0][is_kept], near[1][is_kept], near[2][is_kept], total):
        own = np.flatnonzero(kernels == kernel)
        best[problems[own]] = np.minimum(best[problems[own]], slowdowns[own])
        worst = float(best.max())
        yield names[kernel], float((best <= 1 + within + _ROUNDING).mean()), worst if worst < math.inf else None


def _cover_greedily(
    kernels: NDArray[np.int64], problems: NDArray[np.int64], slowdowns: NDArray[np.float64], total: int
) -> list[int]:
    """Cover all problems with these pairs. Of kernels that serve equally many, the faster on them is taken."""
    chosen, is_served = [], np.zeros(total, dtype=bool)
    while len(kernels):
        counts = np.bincount(kernels)
        chosen.append(int(np.where(counts == counts.max(), np.bincount(kernels, slowdowns), np.inf).argmin()))
        is_served[problems[kernels == chosen[-1]]] = True
        remain = ~is_served[problems]
        kernels, problems, slowdowns = kernels[remain], problems[remain], slowdowns[remain]
    return chosen
