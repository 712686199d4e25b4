"""Two sets of timings, compared by each problem's best candidate."""

from collections.abc import Iterator

import polars as pl

from workbench.core.choices import Choices
from workbench.core.units import count
from workbench.formats.timings.document import Timings
from workbench.stats.choice_diff import ChoiceDiff


class BestCandidates(Choices[Timings]):
    """What a tuner would choose from these timings."""

    noun, measure = "problem", "time_ms"

    def _rows(self) -> pl.DataFrame:
        scatter = pl.when(pl.col("count") > 1).then(pl.col("stddev_ms") / pl.col("mean_ms"))
        choice = pl.col("winner").fill_null("none")
        return self.document.table("problems").select(
            "id", "problem", "time_ms", choice=choice, label="winner", scatter=scatter
        )

    def differences(self, after: "BestCandidates", suspects: pl.DataFrame) -> pl.Series:
        return suspects["before_choice"] + " → " + suspects["after_choice"]


class TimingsDiff(ChoiceDiff[Timings]):
    _chosen = "winner"

    def _shaped(self, rows: pl.DataFrame) -> pl.DataFrame:
        return super()._shaped(rows).rename({"before_label": "before_winner", "after_label": "after_winner"})

    def _regressions(self) -> Iterator[str]:
        yield from super()._regressions()
        if failing := self.table().filter(pl.col("after_winner").is_null(), change="changed").height:
            yield f"Every candidate now fails for {count(failing, 'problem')}."
