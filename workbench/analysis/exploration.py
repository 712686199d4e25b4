"""A result's tables with the further columns that are worth plotting, and the view to open on."""

from functools import cached_property

import plotly.graph_objects as go
import polars as pl

from workbench.analysis.gains import measure_gains
from workbench.analysis.headroom import Headroom
from workbench.core.columns import spell_tile
from workbench.diffs.entry_diff import EntryDiff
from workbench.model.result import Result
from workbench.model.searching import Searchable
from workbench.model.speed_limits import Hardware
from workbench.model.timed import Timed
from workbench.plots.explore.scatter import Axes, Scatter
from workbench.plots.theme import Palette

#: A layer is worth a panel if the average one has this many sizes.
_SIZES_OF_A_CURVE = 5
#: With more layers than this, the few that get a panel say little about the file.
_MOST_LAYERS = 30
#: With fewer problems than this, their candidates say more than their winners do.
FEW_PROBLEMS = 8
#: What the entries get of `measure_gains`, where it has a value.
_GAINS = ("tflops", "flops", "bytes", "intensity", "limit_ms", "share_of_limit", "bound", "proven_ms")
_FLAGS = ("impossible", "larger_is_faster", "new_wave", "far_under_roof")


class Exploration:
    """Entries gain their work, limit and layer, candidates their speed, and a diff its new kernels' parameters."""

    def __init__(self, subject: Result, hardware: Hardware | None = None) -> None:
        self.subject, self.hardware = subject, hardware or Hardware()
        source = subject.after if isinstance(subject, EntryDiff) else subject
        self._document = source if isinstance(source, Timed) and source.entries_name else None
        self._tables: dict[str, pl.DataFrame] = {}

    @property
    def main_name(self) -> str:
        document = self._document
        return str(document.entries_name) if document and document is self.subject else self.subject.table_names[0]

    @property
    def size_column(self) -> str | None:
        """The size that varies from call to call. Where the entries have several names for it, that is `size`."""
        sizes = self._document.size_columns if self._document else ()
        return "size" if sizes[1:] else next(iter(sizes), None)

    def table(self, name: str | None = None) -> pl.DataFrame:
        name = self.main_name if name in (None, "entries") and self._document else name or self.main_name
        if name not in self._tables:
            table = self.subject.table(name)
            table = table.hstack([column for column in self._derive_columns(name, table) if column.name not in table])
            has_tile = "tile_m" in table and "tile" not in table and table["tile_m"].count()
            self._tables[name] = table.with_columns(tile=spell_tile(("tile_m", "tile_n"))) if has_tile else table
        return self._tables[name]

    def suggest_axes(self, rows: pl.DataFrame) -> Axes:
        """Choose a view of one of the tables that already says something."""
        document = self._document

        def pick(*names: str | None, least: int = 1) -> str | None:
            return next(
                (name for name in names if name and name in rows and rows[name].drop_nulls().n_unique() >= least), None
            )

        group = pick(*(document.group_columns[:1] if document else ()), least=2)
        kernel = pick("tile", "kernel", least=2)
        if document and (own := document.first_axes) and pick(own[0]) and pick(own[1]):
            return Axes(own[0], own[1], pick("change", least=2) or pick(*own[2:]))
        if pick("ratio") and pick("before_ms"):
            return Axes("before_ms", "ratio", "verdict" if "verdict" in rows else None, group)
        if pick("slowdown"):
            knobs = pick(*(document.kernel_columns if document else ()), least=2)
            if "problem" in rows and rows["problem"].n_unique() < FEW_PROBLEMS:
                return Axes("slowdown", "problem", knobs or "kernel")
            is_lone = rows["kernel"].n_unique() * 2 > rows.height
            return Axes(pick("flops", least=8) or "time_ms", "slowdown", knobs if is_lone else "kernel", group)
        if (
            pick("layer")
            and pick("tflops")
            and rows["layer"].n_unique() <= min(rows.height / _SIZES_OF_A_CURVE, _MOST_LAYERS)
            and not group
        ):
            return Axes(str(self.size_column), "tflops", kernel, pick("layer", least=2))
        if pick("flops") and pick("tflops"):
            return Axes("flops", "tflops", kernel, group)
        if pick("time_ms"):
            return Axes("time_ms", pick("margin_ratio", "kernel") or "time_ms", kernel, group)
        numbers = [name for name in (*(document.problem_columns if document else ()), *rows.columns) if name in rows]
        numbers = [
            name for name in dict.fromkeys(numbers) if rows.schema[name].is_numeric() and not name.endswith("id")
        ]
        x = pick("points", *numbers, least=2) or pick(*numbers) or rows.columns[0]
        others = [name for name in numbers if name != x and document and name in document.problem_columns]
        return Axes(x, pick(*others, least=3) or pick("kernel", *numbers) or x, pick("change") or kernel)

    @cached_property
    def peak_notes(self) -> list[str]:
        """The sentences that say whose peaks the limits use."""
        assert isinstance(self._document, Searchable)
        return list(Headroom(self._document, self.hardware).describe_peaks())

    def draw_layer(self, y: str, palette: Palette, layer: str, is_shown: pl.Expr | str = "in_force") -> go.Figure:
        """Draw the curve of one layer."""
        rows = self.table().filter(is_shown, layer=layer)
        return Scatter(rows, Axes(str(self.size_column), y, "tile" if "tile" in rows else "kernel")).draw(palette)

    @cached_property
    def _gains(self) -> pl.DataFrame:
        """The further columns of the entries."""
        document = self._document
        if document is None or document.measure != "time_ms":
            return pl.DataFrame()
        gains = measure_gains(document, self.hardware)
        columns = [column for column in gains.select(_GAINS) if column.count()]
        columns += [column for column in gains.select(_FLAGS) if column.any()]
        columns += [gains["reason"]] if columns else []
        columns += [document.name_layers()] if document.size_columns else []
        return pl.DataFrame([*columns, *([document.layers["size"]] if document.size_columns[1:] else [])])

    def _derive_columns(self, name: str, table: pl.DataFrame) -> pl.DataFrame:
        if (document := self._document) is None:
            return pl.DataFrame()
        if document is not self.subject and name == self.main_name:
            own = document.table("entries")[list(dict.fromkeys(("id", *document.kernel_columns)))]
            own = own.hstack(
                [column for column in self._gains if column.name in (*_GAINS, "layer") and column.name not in own]
            )
            return table.select("id").join(own, on="id", how="left", maintain_order="left")
        if name == "candidates" and "flops" in self._gains:
            known = [
                column for column in self._gains if column.name in ("flops", "bytes", "intensity", "limit_ms", "layer")
            ]
            work = document.entries.select("problem", *known).unique("problem")
            rows = table.select("problem", "time_ms").join(work, on="problem", how="left", maintain_order="left")
            return rows.with_columns(
                tflops=pl.when(pl.col("time_ms") > 0).then(pl.col("flops") / pl.col("time_ms") / 1e9)
            )
        return self._gains if name == document.entries_name else pl.DataFrame()
