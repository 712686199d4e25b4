"""What if, for a config that has every engine's timings."""

from collections.abc import Sequence
from typing import ClassVar

import polars as pl

from workbench.formats.hipdnn.document import Config
from workbench.formats.hipdnn.views.tie import TieForm
from workbench.views.base import Invitation, View
from workbench.views.state import State
from workbench.views.what_if import Rules, WhatIfView


class ConfigWhatIf(WhatIfView):
    time, workspace = "median time", "workspace_size"
    rankings: ClassVar = {"median": "the median of all samples", "min": "the minimum of all samples"}

    def list_engines(self) -> Sequence[str]:
        return self.state.document.table("engines")["engine"].to_list()

    def list_moves(self, rules: Rules) -> pl.DataFrame:
        config = self.state.get_document(Config)
        assert config.times is not None
        return config.times.repick(config.table(), *rules)

    def apply_rules(self, rules: Rules) -> Config:
        config = self.state.get_document(Config)
        return config.repick(**rules._asdict()) if self.list_moves(rules)["new_engine"].count() else config


def ask_for_timings(state: State) -> View:
    advice = "Picking again takes the times of every engine."
    return Invitation(state, "Only the winners are timed", advice, TieForm(state))
