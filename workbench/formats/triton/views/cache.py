"""The tabs of a cache."""

import polars as pl

from workbench.core.units import format_change
from workbench.formats.triton.cache.document import TritonCache
from workbench.formats.triton.cache.tables import Key
from workbench.formats.triton.parameters import abridge_kernel
from workbench.formats.triton.plots.intervals import CAPTION, TITLE, plot_intervals
from workbench.views.base import Cards, Detail, Screen, Tab
from workbench.views.browse import BrowseView
from workbench.views.candidates import CandidateCard
from workbench.views.compare import make_compare_tab
from workbench.views.explore.view import EXPLORE
from workbench.views.notice import Notice
from workbench.views.parts import markup
from workbench.views.parts.field import Field
from workbench.views.parts.layout import add_classes, button, row
from workbench.views.parts.look import Look
from workbench.views.parts.plot import Plot
from workbench.views.state import State

_MOST_FAILURES = 10


def _pick_entry(cache: TritonCache, rows: pl.DataFrame) -> dict[str, object]:
    """Give the selected entry, or the first until one is selected."""
    return (rows if rows.height else cache.entries).row(0, named=True)


class CandidatesCard(Detail):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        add_classes(self, "wb-frameless")
        self.plot = Plot(TITLE)
        self.children = [self.plot, self.text]

    def show(self, rows: pl.DataFrame) -> None:
        cache = self.state.get_document(TritonCache)
        entry = _pick_entry(cache, rows)
        candidates = cache.table("candidates").filter(entry_id=entry["id"])
        margin = format_change(candidates["slowdown"][1]) if candidates.height > 1 else ""
        lead = margin and f" The runner-up is at {margin}{', a near tie' if entry['near_tie'] else ''}."
        self.plot.show(plot_intervals(candidates), title=str(entry["problem"]), caption=CAPTION + lead)
        failed = candidates.drop_nulls("error")["kernel"]
        more = f" and {len(failed) - _MOST_FAILURES} more" if len(failed) > _MOST_FAILURES else ""
        named = ", ".join(map(abridge_kernel, failed.head(_MOST_FAILURES)))
        self.text.show(markup.hint(markup.pill("failed", "bad"), f" {named}{more}") if named else "")


class KeyNamesCard(Detail):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._function = ""
        use = state.guard(self._name_keys)
        self.names = add_classes(Field("Names", use, placeholder="M N K"), "wb-whole-line")
        self.children = [self.text, self.names, row(button("Name them", use, classes="wb-primary"))]

    def show(self, rows: pl.DataFrame) -> None:
        cache = self.state.get_document(TritonCache)
        entry = _pick_entry(cache, rows)
        self._function, key = str(entry["function"] or ""), Key.read(cache.files[int(str(entry["id"]))].key)
        self.names.value = " ".join(cache.key_names.get(self._function, ()))
        self.text.show(
            markup.heading(f"The key of {self._function or 'this kernel'}"),
            markup.tag("div", "wb-mono", f"({', '.join(key.values)})"),
            markup.hint("The cache does not name these values. Type the names in the kernel's key=, in order."),
            markup.hint("With M, N and K it is a GEMM, and Explore gets a roofline. No file changes."),
        )

    def _name_keys(self) -> None:
        names = self.names.value.translate(str.maketrans(",\"'[]()", " " * 7)).split()
        self.state.edit(self.state.get_document(TritonCache).name_keys(self._function, *names))
        self.state.tell(Notice(f"The key of {self._function} is now {', '.join(names) or 'unnamed'}.", "good"))


def _look(state: State) -> Look:
    return Look(
        headings={"margin_ratio": "runner-up", "slowdown": "vs best", "kernel": "config"},
        texts=dict.fromkeys(("kernel", "runner_up", "before_kernel", "after_kernel"), abridge_kernel),
        missing={"time_ms": "failed"},
        swatches={"kernel": state.palette.learn(state.document.entries["kernel"])},
        minor=("dtypes",),
    )


_CARDS: dict[str, Cards] = {
    "entries": {"Candidates": CandidatesCard, "Keys": KeyNamesCard},
    "candidates": {"Details": CandidateCard},
}
SCREEN = Screen((Tab("Entries", lambda state: BrowseView(state, _CARDS)), make_compare_tab(), EXPLORE), _look)
