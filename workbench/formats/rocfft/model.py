"""The parts of a map. Fields have the file's names and the writer's order, and unknown keys are kept."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal, NamedTuple, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from typing_extensions import Self

from workbench.formats.rocfft import schemes

CURRENT_VERSION = 3
#: The arch of an entry that serves every GPU.
ANY = "any"
NodeType = Literal["SOL_DUMMY", "SOL_BUILTIN_KERNEL", "SOL_KERNEL_ONLY", "SOL_LEAF_NODE", "SOL_INTERNAL_NODE"]
Precision = Literal["single", "double", "half"]
Transpose = Literal["NONE", "DIAGONAL", "TILE_ALIGNED", "TILE_UNALIGNED"]
ArrayType = Literal["CI", "CP", "R", "HI", "HP", "NA"]

NODE_TYPES: tuple[NodeType, ...] = get_args(NodeType)
DUMMY, BUILTIN, KERNEL, LEAF, INTERNAL = NODE_TYPES
SWITCHES = ("use_3steps", "half_lds", "dir_reg", "buffer_inst")
TUNABLE = (*SWITCHES, "tpb", "wgs", "tpt", "factors")


def _to_whole_number(value: object) -> object:
    """Read `"6"` and `6.9` as 6, as rocFFT does."""
    if isinstance(value, bool):
        raise ValueError("it should be a number")
    if isinstance(value, float | str) and (match := re.fullmatch(r"(-?[0-9]{1,18})\.[0-9]*", str(value))):
        return int(match[1])
    return value


def _check_scheme(name: str) -> str:
    if name not in schemes.SCHEMES:
        raise ValueError("rocFFT has no such scheme")
    return name


Count = Annotated[int, Field(ge=0, lt=1 << 32), BeforeValidator(_to_whole_number)]
SchemeName = Annotated[str, AfterValidator(_check_scheme)]
# A length bound also makes pydantic refuse half of a surrogate pair, which no table could hold.
Name = Annotated[str, Field(max_length=10_000)]


class Key(NamedTuple):
    arch: str
    token: str

    @property
    def top(self) -> "Ref":
        """The address of option 0, which is the slot of a root."""
        return Ref(self.arch, self.token, 0)

    def __str__(self) -> str:
        return f"{self.arch} {self.token}"


class Ref(NamedTuple):
    """The address of a node."""

    arch: str
    token: str
    option: int

    @property
    def key(self) -> Key:
        return Key(self.arch, self.token)

    def __str__(self) -> str:
        return f"{self.arch} {self.token}, option {self.option}"


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="allow")

    def list_members(self) -> Iterator[tuple[str, Any]]:
        """List the keys that rocFFT writes and expects, with their values."""
        return ((name, value) for name, value in self.__dict__.items() if value is not None)


class Config(Part):
    use_3steps: bool = False
    half_lds: bool = False
    dir_reg: bool = False
    buffer_inst: bool = False
    tpb: Count = 0
    wgs: Count = 0
    tpt: tuple[Count, Count] = (0, 0)
    factors: Annotated[tuple[Count, ...], Field(max_length=256)] = (0,)
    ebtype: Literal["NONE", "R2C_POST", "C2R_PRE"] = "NONE"
    direction: Annotated[int, Field(gt=-(1 << 31), lt=1 << 31), BeforeValidator(_to_whole_number)] = -1
    static_dim: Count = 0
    placement: Literal["IP", "OP", "NA"] = "NA"
    iAryType: ArrayType = "CI"  # noqa: N815
    oAryType: ArrayType = "CI"  # noqa: N815


class Kernel(Part):
    lengths: tuple[Count, Count]
    precision: Precision
    scheme: SchemeName
    sbrc_trans: Transpose = "NONE"
    kernelConfig: Config  # noqa: N815
    gcn_arch_name: Name | None = None

    @property
    def config(self) -> Config:
        return self.kernelConfig

    @property
    def shape(self) -> tuple[int, ...]:
        """The `lengths` without the zero that pads a 1D kernel's."""
        return self.lengths if self.lengths[1] else self.lengths[:1]

    def list_fields(self) -> dict[str, Any]:
        """Give every field by name, those of the config among them."""
        return {
            name: value for name, value in (*self.list_members(), *self.config.list_members()) if name != "kernelConfig"
        }

    def identify(self) -> tuple[Any, ...]:
        """Give what makes two kernels the same to rocFFT, as a key that sorts."""
        return (
            self.lengths,
            get_args(Precision).index(self.precision),
            schemes.POSITION[self.scheme],
            get_args(Transpose).index(self.sbrc_trans),
            *(getattr(self.config, name) for name in TUNABLE),
            self.gcn_arch_name or "",
        )


class Pointer(Part):
    child_token: Name
    child_option: Count

    def to_ref(self, arch: str) -> Ref:
        return Ref(arch, self.child_token, self.child_option)

    def to(self, option: int) -> Self:
        return self if option == self.child_option else self.model_copy(update={"child_option": option})


class Node(Part):
    sol_node_type: NodeType
    kernel_key: Kernel | None = None
    using_scheme: SchemeName = schemes.NONE
    solution_childnodes: tuple[Pointer, ...] = ()

    @model_validator(mode="after")
    def _fits_its_type(self) -> Self:
        if (self.type == KERNEL) != (self.kernel_key is not None):
            raise ValueError(f"a kernel_key belongs in every {KERNEL}, and in no other node")
        if self.is_kernel and (self.solution_childnodes or self.using_scheme != schemes.NONE):
            raise ValueError("a kernel has neither using_scheme nor solution_childnodes")
        if self.type in (LEAF, INTERNAL) and "using_scheme" not in self.model_fields_set:
            raise ValueError("using_scheme is missing")
        return self

    @property
    def type(self) -> NodeType:
        return self.sol_node_type

    @property
    def scheme(self) -> str:
        return self.kernel_key.scheme if self.kernel_key else self.using_scheme

    @property
    def is_kernel(self) -> bool:
        return self.type in (KERNEL, BUILTIN)

    @property
    def solves_problem(self) -> bool:
        return not self.is_kernel and schemes.SCHEMES[self.using_scheme].is_problem

    @property
    def is_root_at_top(self) -> bool:
        """Whether this node answers a user's FFT when it is option 0."""
        return self.type == INTERNAL or (self.type == LEAF and self.solves_problem)

    def list_members(self) -> Iterator[tuple[str, Any]]:
        skipped = ("using_scheme", "solution_childnodes") if self.is_kernel else ()
        return (member for member in super().list_members() if member[0] not in skipped)

    def replace_pointers(self, pointers: tuple[Pointer, ...]) -> Self:
        same = pointers == self.solution_childnodes
        return self if same else self.model_copy(update={"solution_childnodes": pointers})


class ProblemKey(Part):
    arch: Name
    token: Name


class Record(Part):
    """One element of the file's list."""

    Problem: ProblemKey
    Solutions: tuple[Node, ...]


PLACEHOLDER = Node(sol_node_type=DUMMY)
