"""How hipDNN configs plug into the workbench."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from workbench.core.diff import Diff
from workbench.core.document import Document
from workbench.core.lookup import Lookup
from workbench.formats import Format
from workbench.formats.hipdnn.answers import ConfigAnswers
from workbench.formats.hipdnn.choices import ConfigChoices
from workbench.formats.hipdnn.diff import ConfigDiff
from workbench.formats.hipdnn.document import Config
from workbench.formats.hipdnn.engine_times import EngineTimes

if TYPE_CHECKING:
    from workbench.plots.chart import Chart
    from workbench.plots.theme import Palette
    from workbench.views.base import Screen


class Hipdnn(Format[Config]):
    document = Config
    choices = ConfigChoices
    diff = ConfigDiff

    notation = ConfigAnswers.notation

    def lookup(self, document: Config, /) -> Lookup:
        return ConfigAnswers(ConfigChoices(document))

    def with_sidecar(self, document: Config, timings: Document | str) -> Config:
        if isinstance(timings, str):
            return replace(document, times_error=timings)
        return replace(document, times=EngineTimes.of(timings.table(), {}))

    def charts(self, subject: Config | Diff[Config], palette: "Palette") -> Sequence["Chart"]:
        from workbench.formats.hipdnn.plots.charts import diff_charts, document_charts

        return diff_charts(subject, palette) if isinstance(subject, Diff) else document_charts(subject, palette)

    def screen(self) -> "Screen":
        from workbench.formats.hipdnn.views.screens import SCREEN

        return SCREEN
