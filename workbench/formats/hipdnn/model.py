"""The config's schema as pydantic models. They validate what users give us, and make the JSON Schema."""

import difflib
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from typing_extensions import Self

from workbench.core.errors import EditError
from workbench.core.validation import validate
from workbench.formats.hipdnn.operations import CRITERIA, OPERATIONS, find_criterion_value
from workbench.formats.hipdnn.problem import Problem, Tensor

Int64 = Annotated[int, Field(ge=-(1 << 63), le=(1 << 63) - 1)]


_CRITERIA_HELP = " ".join(
    f"{name}: {', '.join(f'{value} {label}' for value, label in values.items())}." for name, values in CRITERIA.items()
)


class TensorModel(BaseModel):
    """An input tensor of the operation."""

    model_config = ConfigDict(title="Tensor", from_attributes=True)
    tensor_id: str = Field("", description="Such as x_tensor_uid. Version 2 needs it, unique within the entry.")
    dim: list[Int64] = Field(description="Sizes. -1 matches any size.")
    stride: list[Int64] = Field([], description="Strides in elements. -1 matches any; so does an empty list.")


class ProblemModel(BaseModel):
    op: str = Field(description="Case sensitive. An unknown op loads and never matches.", examples=list(OPERATIONS))
    criteria: dict[str, Int64] = Field({}, description=f"Must equal the problem's exactly. {_CRITERIA_HELP}")
    tensors: list[TensorModel]

    @model_validator(mode="before")
    @classmethod
    def _accept_enum_names(cls, data: Any) -> Any:
        if not isinstance(data, Mapping) or not isinstance(criteria := data.get("criteria") or {}, Mapping):
            return data
        numbers = {k: (find_criterion_value(k, v) or v) if isinstance(v, str) else v for k, v in criteria.items()}
        return {**data, "criteria": numbers}

    def to_problem(self) -> Problem:
        tensors = tuple(Tensor(t.tensor_id, tuple(t.dim), tuple(t.stride)) for t in self.tensors)
        return Problem(self.op, tuple(sorted(self.criteria.items())), tensors)

    @classmethod
    def from_problem(cls, problem: Problem) -> Self:
        fields = {"op": problem.op, "criteria": dict(problem.criteria), "tensors": problem.tensors}
        return validate(cls, fields, "The problem")

    def to_members(self) -> dict[str, Any]:
        """Give the members as the tuner writes them, without empty criteria or strides."""
        return self.model_dump(exclude_defaults=True)


class Knob(BaseModel):
    """A setting that the engine was measured with. hipDNN does not apply it when it reads the file."""

    model_config = ConfigDict(from_attributes=True)
    knob_id: str
    type: Literal["int", "double", "string"] | None = None
    value: int | float | str

    def to_members(self) -> dict[str, Any]:
        kind = self.type or {int: "int", float: "double", str: "string"}[type(self.value)]
        value = float(self.value) if kind == "double" and isinstance(self.value, int) else self.value
        return {"knob_id": self.knob_id, "type": kind, "value": value}


def _read_enum_name(value: object) -> str:
    """`TuneMode.STANDARD` from the Python binding, or plain text."""
    return str(getattr(value, "name", value)).rpartition(".")[2].lower()


class Result(BaseModel):
    """One candidate's measurement: a mapping, or an `AutotuneResult` of hipDNN's Python binding."""

    model_config = ConfigDict(from_attributes=True)
    engine_name: str = ""
    engine_id: int | None = None
    succeeded: bool = True
    rank: int = 0
    min_time_ms: float = 0.0
    avg_time_ms: float = 0.0
    stddev_ms: float = 0.0
    iterations_run: int = 0
    converged: bool = False
    workspace_size: int = 0
    mode: Annotated[str, BeforeValidator(_read_enum_name)] = Field(
        "standard", validation_alias=AliasChoices("mode", "mode_used")
    )
    strategy: Annotated[str, BeforeValidator(_read_enum_name)] = Field(
        "run_until_stable", validation_alias=AliasChoices("strategy", "strategy_used")
    )
    supports_exhaustive: bool = False
    ran_exhaustive: bool = False
    exhaustive_not_run_reason: str = ""
    knobs: list[Knob] = Field([], validation_alias=AliasChoices("knobs", "knob_settings"))


class Metadata(BaseModel):
    """How the winner was measured. hipDNN never reads this, and older tuners wrote fewer keys."""

    min_time_ms: float | None = Field(None, description="The fastest sample: what engines were ranked by.")
    avg_time_ms: float | None = None
    stddev_ms: float | None = None
    iterations_run: int | None = None
    strategy: str | None = Field(None, examples=["run_until_stable", "fixed_average"])
    converged: bool | None = None
    mode: str | None = Field(None, examples=["standard", "exhaustive"])
    supports_exhaustive: bool | None = None
    ran_exhaustive: bool | None = None
    exhaustive_not_run_reason: str | None = None
    rank: int | None = None
    workspace_size: int | None = Field(None, description="In bytes.")
    timestamp: str | None = None
    knobs: list[Knob] = []
    measured_engine_name: str | None = Field(
        None, description="Set by the workbench when engine_name was edited: the engine that these times are of."
    )


class Entry(ProblemModel):
    """For this operation on these shapes, try this engine first."""

    engine_name: str = Field(description="A name, or an id in decimal or hex written as a string.")
    autotune_metadata: Metadata | None = None


class ConfigFile(BaseModel):
    """A hipDNN autotune config. The first entry that matches a problem wins."""

    model_config = ConfigDict(title="hipDNN autotune config")
    version: int = Field(1, description="Version 1 matches tensors by position, version 2 by tensor_id.")
    engine_overrides: list[Entry]


def json_schema() -> dict[str, Any]:
    """Give the JSON Schema of a config, for editors.

    Examples:
        >>> "engine_overrides" in wb.hipdnn.json_schema()["properties"]
        True
    """
    entries = {"items": {"properties": {"tensors": {"items": {"required": ["tensor_id"]}}}}}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **ConfigFile.model_json_schema(),
        "if": {"required": ["version"], "properties": {"version": {"minimum": 2}}},
        "then": {"properties": {"engine_overrides": entries}},
    }


def validate_problem(problem: Mapping[str, Any]) -> Problem:
    parsed = validate(ProblemModel, problem, "The problem").to_problem()
    _refuse_misspelt(problem, ProblemModel)
    for tensor in problem["tensors"] if isinstance(problem, Mapping) else ():
        _refuse_misspelt(tensor, TensorModel)
    return parsed


def _refuse_misspelt(given: object, model: type[BaseModel]) -> None:
    """Refuse a key that is nearly a known one.

    Other keys may stand, as in a whole entry, but `strides` for `stride` would change the answer.
    """
    keys = set(given) if isinstance(given, Mapping) else set()
    for key in keys - model.model_fields.keys():
        if close := difflib.get_close_matches(str(key).lower(), model.model_fields.keys() - keys, 1, 0.8):
            raise EditError(f"The problem has no {key!r}. Did you mean {close[0]}?")
