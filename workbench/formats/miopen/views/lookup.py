"""Which solver a convolution gets."""

from collections.abc import Iterator, Sequence

from workbench.formats.miopen.document import FindDb
from workbench.formats.miopen.views.candidates import describe_shape, render_command, render_ranking
from workbench.model.answer import Answer
from workbench.views.lookup import LookupView
from workbench.views.parts import markup
from workbench.views.parts.field import Field
from workbench.views.state import State
from workbench.views.what_if import parse_workspace_cap

_BLIND = "MIOpen passes over a solver that does not apply in its own release, which the file cannot tell."


class FindLookup(LookupView):
    help = "A key, or an MIOpenDriver command as MIOPEN_ENABLE_LOGGING_CMD=1 logs it."

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.limit = Field("Workspace (MiB)", state.guard(self.ask), placeholder="no limit")
        self.bar.children = [self.question, self.limit, *self.bar.children[1:]]

    def answer(self, question: str) -> Sequence[object]:
        answer = self.state.get_document(FindDb).resolve(question, parse_workspace_cap(self.limit.value))
        first = (answer.parts or (answer,))[0]
        if first.row_id is not None:
            self.link("Show the entry", "Entries", "entries", first.row_id)
        elif first.nearest:
            self.link("Show the nearest", "Entries", "entries", first.nearest[0].row_id)
        told = [part for one in answer.parts or (answer,) for part in self._render_answer(one)]
        return [*told, *map(markup.hint, answer.notes), markup.hint(_BLIND) if answer.found else ""]

    def _render_answer(self, answer: Answer) -> Iterator[object]:
        db = self.state.get_document(FindDb)
        yield markup.callout("good" if answer.found else "warn", answer.reason)
        if answer.row_id is not None:
            yield render_ranking(db.content.select_candidates(answer.row_id), self.state.palette, answer.engine)
        elif answer.nearest:
            winners = (db.content.select_candidates(near.row_id)["engine"][0] for near in answer.nearest)
            rows = ((describe_shape(near.problem), near.differences, next(winners)) for near in answer.nearest)
            yield markup.grid(["nearest entries", "what differs", "winner"], rows)
        yield render_command(db, answer.problem or "")
