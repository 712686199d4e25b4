"""The roofline, beside what is most worth tuning."""

from collections.abc import Sequence

import polars as pl

from workbench.analysis.headroom import DEFAULT_TOP, Headroom
from workbench.core.errors import WorkbenchError
from workbench.core.gpus import Gpu
from workbench.core.peaks import PEAKS, list_fitting_peaks
from workbench.model.speed_limits import Hardware
from workbench.plots.explore import roofline
from workbench.plots.explore.scatter import MARKS, Scatter
from workbench.views.explore.mode import Mode, Stage
from workbench.views.notice import Notice
from workbench.views.parts.choice import Choice
from workbench.views.parts.field import Field
from workbench.views.parts.layout import add_classes, button, set_visible

_OWN = "own peaks"


def _read_rate(field: Field) -> float | None:
    try:
        return float(field.value) if field.value.strip() else None
    except ValueError:
        raise WorkbenchError(f"{field.label} is a number such as 5.3, not {field.value!r}.") from None


def write_roofline_settings(room: Headroom) -> dict[str, str]:
    """Give the settings under which Explore shows this headroom."""
    own = room.hardware
    rates = {"TFLOPS": own.peak_tflops, "TB/s": own.bandwidth_tb_s}
    given = {label: str(rate) for label, rate in rates.items() if rate}
    products = [fitting[0].product for fitting in room.list_peaks().values() if fitting and own.arch]
    gpu = {"GPU": _OWN, **given} if given else {"GPU": products[0]} if products else {}
    return {"View": "Roofline", **gpu}


class HeadroomMode(Mode):
    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        guard, refresh = self.state.guard, self.state.guard(lambda *_: stage.refresh())
        self._gpu = Choice("GPU", refresh, look="menu")
        self._rates = [add_classes(Field(label, refresh, is_setting=True), "wb-rate") for label in ("TFLOPS", "TB/s")]
        self._only = Choice(
            "Why", guard(lambda flag: stage.table.apply_setting("Filter", flag and f"{flag}=yes")), look="actions"
        )
        self._download = button("Tuner's list", guard(self._download_list))
        self._download.tooltip = f"Download the selected rows, or else the first {DEFAULT_TOP}, for the library's tuner"
        self.controls = [self._gpu, *self._rates, self._only, self._download]
        self._room: Headroom | None = None

    @property
    def room(self) -> Headroom:
        state = self.state
        rates = [_read_rate(field) if self._gpu.value == _OWN else None for field in self._rates]
        self.stage.hardware = hardware = Hardware(self._gpu.value if self._gpu.value in PEAKS else None, *rates)
        if not (room := self._room) or (room.document, room.hardware, room.coverage) != (
            state.document,
            hardware,
            state.coverage,
        ):
            self._room = room = Headroom(state.document, hardware, state.coverage)
        return room

    def list_rows(self) -> tuple[pl.DataFrame, Sequence[str]]:
        document = self.state.document
        gpus = [Gpu(*row) for row in document.name_gpus(document.entries).unique(maintain_order=True).rows()]
        products = [
            peaks.product for gpu in gpus for peaks in (list_fitting_peaks(gpu) if gpu.arch else PEAKS.values())
        ]
        self._gpu.offer({"": "the file's", **{name: name for name in products}, _OWN: "my own peaks"})
        for field in self._rates:
            set_visible(field, self._gpu.value == _OWN)
        self.table_name, rows = str(document.entries_name), self.room.table()
        found = {flag: f"{words} ({amount:,})" for flag, (words, *_) in MARKS.items() if (amount := rows[flag].sum())}
        self._only.offer({"": "all rows", **found})
        set_visible(self._only, found)
        set_visible(self._gpu, rows["bytes"].count())
        set_visible(self._download, document.can_look_up or document.can_list_to_tune)
        return rows, [name for name in self.room.brief_columns() if name not in ("gap_ms", "proven_gain_ms")]

    def draw(self) -> None:
        room, stage = self.room, self.stage
        rows, narrowed = stage.keep_shown(room.table())
        peaks = list(room.describe_peaks())
        peaks = ["Where a GPU could be two products, the faster is taken."] if peaks[2:] else peaks
        told = " ".join(filter(None, [room.describe_shares(), *peaks, narrowed]))
        if room.table()["intensity"].count():
            chart = roofline.Roofline(rows, stage.words)
            scatter, title, figure = chart.scatter, roofline.TITLE, chart.draw(self.state.palette, told)
        else:
            entries = stage.list_entries().join(rows, on="id", how="semi")
            scatter = Scatter(entries, stage.explore().suggest_axes(entries), stage.words)
            title, figure = scatter.title, scatter.draw(self.state.palette, note=told)
        self.plot.show(figure, scatter.links, stage.table.selection, title=title)

    def _download_list(self) -> None:
        table = self.stage.table
        ranked = self.stage.keep_shown(self.room.table())[0]["id"]
        ids = ranked.filter(ranked.is_in(table.selection)) if table.selection else ranked.head(DEFAULT_TOP)
        if ids.is_empty():
            raise WorkbenchError("No row passes the filter, so there is nothing to list.")
        files = self.room.build_tuner_files("", ids)
        for name, text in files.texts.items():
            self.state.download(name, text.encode())
        hint = " These are the first rows. Select others to list them." * (
            len(ids) < len(ranked) and not table.selection
        )
        self.state.tell(Notice(files.summary + hint, "good"))
