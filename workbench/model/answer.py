"""What a look-up found for one problem, and why."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

from workbench.core.units import make_printable

EXACT, MISS = "exact", "miss"
#: The outcome of a problem that can be answered only if more is said of it.
UNCLEAR = "unclear"
#: The outcomes in which no entry answers. A built Tensile library calls a miss "unanswered".
NOT_FOUND = (MISS, "unanswered", UNCLEAR)


class Answer:
    """The answer of any format. The format's own fields, which its page lists, are attributes too.

    Attributes:
        outcome: "exact", "miss", "unclear", or the format's word for a hit by rounding or by a wildcard.
        question: The problem as it was understood.
        row_id: The `id` of the entry that answers.
        caveats: What a coverage says once about all the answers that share it.
    """

    def __init__(
        self,
        outcome: str,
        brief: str,
        question: object,
        row_id: int | None = None,
        *,
        caveats: Sequence[str] = (),
        explain: Callable[[], Mapping[str, Any]] = dict,
        **fields: Any,
    ) -> None:
        """`explain` gives the fields that are too costly for a look-up of many, such as a longer `explanation`."""
        self.outcome, self.question, self.row_id, self.caveats, self.fields = outcome, question, row_id, caveats, fields
        self.brief, self._explain = brief, explain

    @property
    def found(self) -> bool:
        """Whether the file has an answer."""
        return self.outcome not in NOT_FOUND

    @property
    def explanation(self) -> str:
        """Why this is the answer."""
        return str(self._details.get("explanation", self.brief))

    @property
    def reason(self) -> str:
        """The explanation, and then the problem as it was understood, so that a misreading shows."""
        return self.end_with_question(self.explanation)

    def end_with_question(self, explanation: str) -> str:
        return explanation if self.question is None else f"{explanation} Understood as {self.question}."

    def revise(self, brief: str, *caveats: str, **fields: Any) -> "Answer":
        """Give the same answer with another explanation, further caveats and other fields."""
        caveats, fields = (*self.caveats, *caveats), self.fields | fields
        return Answer(self.outcome, brief, self.question, self.row_id, caveats=caveats, explain=self._explain, **fields)

    def to_dict(self) -> dict[str, Any]:
        own = {name: value for name, value in (self.fields | self._details).items() if name != "explanation"}
        return {"found": self.found, "outcome": self.outcome, "reason": self.reason, "row_id": self.row_id} | own

    @cached_property
    def _details(self) -> dict[str, Any]:
        return dict(self._explain())

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_"):
            if name in self.fields:
                return self.fields[name]
            if name in self._details:
                return self._details[name]
        raise AttributeError(f"This answer has no {name!r}.")

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self.to_dict()})

    def __bool__(self) -> bool:
        return self.found

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_details": self._details, "_explain": dict}

    def __repr__(self) -> str:
        own = self.to_dict()
        lines = map(make_printable, (self.reason, *own.get("notes", ())))
        return "\n".join([*lines, *([repr(own["plan"])] if own.get("plan") else [])])
