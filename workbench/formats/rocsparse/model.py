"""A report's parts: routines hold classes, one per combination of enum arguments, and classes hold tests."""

from collections.abc import Iterable
from typing import Annotated, Literal, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

Status = Literal[
    "execution_failed", "test_failed", "non_reproducible", "non_tested", "irrelevant", "reproducible", "non_executed"
]
#: The worst first. `non_executed` is last, so that it is the worst only where nothing ran.
STATUSES: tuple[Status, ...] = get_args(Status)
#: The statuses that a test can have.
TEST_STATUSES = STATUSES[:-1]

Count = Annotated[int, Field(ge=0, lt=1 << 40)]
# A length bound also makes pydantic refuse half of a surrogate pair, which no table could hold.
Text = Annotated[str, Field(max_length=1 << 24)]


def pick_worst(statuses: Iterable[Status]) -> Status:
    return min(statuses, key=STATUSES.index, default=STATUSES[-1])


def _to_pairs(value: object) -> object:
    return list(value.items()) if isinstance(value, dict) else value


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="allow")


class Test(Part):
    name: Text
    hash: Annotated[int, Field(ge=0, lt=1 << 64)]
    status: Status
    description: Text = ""


class Class(Part):
    """A class of tests. `input` is a list of pairs, since two arguments of one enum type have the same key."""

    input: Annotated[tuple[tuple[Text, Text], ...], BeforeValidator(_to_pairs)]
    status: Status
    num_tests: Count
    stats: dict[Status, Count]
    tests: tuple[Test, ...] | None = None

    @property
    def worst_status(self) -> Status:
        """The worst status of its tests. `status` is merely that of the first test that is not reproducible."""
        counted = [status for status, amount in self.stats.items() if amount]
        return pick_worst([*counted, *(test.status for test in self.tests or ()), self.status])

    @property
    def has_run(self) -> bool:
        return bool(self.tests or any(self.stats.values())) or self.status != "non_executed"


class Routine(Part):
    name: Text
    classification_size: Count
    coverage: Annotated[float, Field(allow_inf_nan=False)] | None = None
    classification: tuple[Class, ...]


class Results(Part):
    routines_size: Count
    routines: tuple[Routine, ...]


class Config(Part):
    """The settings of a run. `date` is the day on which the test program was compiled."""

    date: Text
    command: Text
    gpu: Text
    num_iterations: Count


class Content(Part):
    config: Config
    results: Results
