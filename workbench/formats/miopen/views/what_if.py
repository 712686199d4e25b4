"""What a workspace cap, or a solver's retirement, would cost."""

from collections.abc import Sequence

import polars as pl

from workbench.core.units import format_change
from workbench.formats.miopen.document import FindDb
from workbench.formats.miopen.views.candidates import render_solver
from workbench.views.parts import markup
from workbench.views.what_if import Rules, WhatIfView

_MAX_HEIRS = 4
_UNLISTED = "A solver that a line does not list may still be able to run, and cost less."


class FindWhatIf(WhatIfView):
    noun = "solver"
    when_stuck = "Such an entry stays as it is."

    def list_engines(self) -> Sequence[str]:
        return self.state.document.table("solvers")["engine"].to_list()

    def list_moves(self, rules: Rules) -> pl.DataFrame:
        return self.state.get_document(FindDb).what_if(rules.max_workspace_bytes, rules.banned)

    def apply_rules(self, rules: Rules) -> FindDb:
        return self.state.get_document(FindDb).repick(rules.max_workspace_bytes, rules.banned)

    def list_remarks(self, moves: pl.DataFrame) -> Sequence[object]:
        heirs = moves.drop_nulls("new_engine").group_by("new_engine").agg(pl.len(), pl.median("ratio"))
        chief = heirs.sort("len", "new_engine", descending=[True, False]).head(_MAX_HEIRS)
        rows = (
            (render_solver(name, self.state.palette), f"{n:,}", format_change(ratio)) for name, n, ratio in chief.rows()
        )
        title = "they move to" + (f" ({chief.height} of {heirs.height} solvers)" if chief.height < heirs.height else "")
        return (markup.grid([title, "entries", "median"], rows), markup.hint(_UNLISTED)) if heirs.height else ()
