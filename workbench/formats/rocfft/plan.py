"""A root's plan: the tree of steps that its pointers stand for."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from workbench.core.limits import enforce
from workbench.core.units import make_printable
from workbench.formats.rocfft.graph import MAX_SHOWN_STEPS, Graph
from workbench.formats.rocfft.model import BUILTIN, KERNEL, LEAF, SWITCHES, Kernel, Ref
from workbench.formats.rocfft.schemes import SCHEMES
from workbench.formats.rocfft.tokens import format_lengths, parse_token


@dataclass(frozen=True, eq=False, repr=False)
class Step:
    """A step of a plan. `address` is the node's (arch, token, option). A leaf has `kernel`, unless that is built in.

    `fault` says why this is no step at all; `scheme` is then None.
    """

    address: Ref
    scheme: str | None
    children: tuple["Step", ...] = ()
    kernel: Kernel | None = None
    kernel_address: Ref | None = None
    is_leaf: bool = False
    fault: str = ""

    @property
    def title(self) -> str:
        return SCHEMES[self.scheme].words if self.scheme else f"{self.address.token}, option {self.address.option}"

    @property
    def size(self) -> str:
        """The lengths that this step transforms, where the map tells."""
        if self.kernel:
            return format_lengths(self.kernel.shape)
        token = parse_token(self.address.token)
        return format_lengths(token.lengths) if token and self.scheme else ""

    def walk(self) -> Iterator[tuple[int, "Step"]]:
        """Give this step and all below it, in the order in which they run, each with its depth.

        Examples:
            >>> plan = wb.load("sample_configs/rocfft/gfx90a_before.dat").plan("gfx90a", "64_100_96_sp_op_complex")
            >>> [depth for depth, step in plan.walk()]
            [0, 1, 2, 2, 1]
        """
        pending = [(0, self)]
        while pending:
            depth, step = pending.pop()
            yield depth, step
            pending += [(depth + 1, child) for child in reversed(step.children)]

    def __repr__(self) -> str:
        lines = [make_printable(line) for line in islice(_draw_lines(self, "", ""), MAX_SHOWN_STEPS + 1)]
        return "\n".join([*lines[:MAX_SHOWN_STEPS], *["…"] * (len(lines) > MAX_SHOWN_STEPS)])


def _draw_lines(step: Step, branch: str, indent: str) -> Iterator[str]:
    yield branch + "  ".join(filter(None, [step.title, step.size and f"[{step.size}]", write_remark(step)]))
    for position, child in enumerate(step.children, 1):
        last = position == len(step.children)
        yield from _draw_lines(child, indent + ("└─ " if last else "├─ "), indent + ("   " if last else "│  "))


def write_remark(step: Step) -> str:
    """Write what stands after a step's title."""
    if step.kernel:
        return ", ".join(format_setting(name, value) for name, value in list_notable_settings(step.kernel).items())
    return step.fault or ("built in" if step.is_leaf else "")


def list_notable_settings(kernel: Kernel) -> dict[str, object]:
    """List the numbers, the switches that are on, and any fused step."""
    config = kernel.config
    numbers = {name: getattr(config, name) for name in ("factors", "tpt", "tpb", "wgs")}
    fused = {} if config.ebtype == "NONE" else {"ebtype": config.ebtype}
    return numbers | {name: True for name in SWITCHES if getattr(config, name)} | fused


def format_setting(name: str, value: object) -> str:
    return name if value is True else f"{name} {format_value(name, value)}"


def format_value(name: str, value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, tuple):
        return "·".join(map(str, value)) if name == "factors" else format_lengths(value if value[1] else value[:1])
    return "none" if value is None else str(value)


def build_plan(graph: Graph, top: Ref) -> Step:
    """Build a root's plan. Shared nodes become shared steps, so this takes time by the map's size, not the tree's."""
    enforce("max_nesting", graph.extents[top].depth, graph.file)
    enforce("max_expanded_nodes", graph.extents[top].nodes, graph.file)
    steps: dict[Ref, Step] = {}
    for ref in graph.list_below([top]):
        node, children = graph.nodes[ref], graph.children[ref]
        only = graph.nodes.get(children[0]) if len(children) == 1 else None
        if node.is_kernel:
            steps[ref] = Step(ref, node.scheme, (), node.kernel_key, ref if node.kernel_key else None, is_leaf=True)
        elif node.type == LEAF and only and only.type in (KERNEL, BUILTIN):
            address = children[0] if only.kernel_key else None
            steps[ref] = Step(ref, node.scheme, (), only.kernel_key, address, is_leaf=True)
        else:
            below = tuple(steps.get(child) or _build_broken_step(graph, child) for child in children)
            steps[ref] = Step(ref, node.scheme, below, fault="" if below else "has no children")
    return steps[top]


def _build_broken_step(graph: Graph, ref: Ref) -> Step:
    return Step(ref, None, fault="closes a cycle" if ref in graph.nodes else "is missing")
