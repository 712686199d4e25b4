"""A convolution of MIOpen's log, as hipDNN would be asked it."""

from workbench.core.errors import WorkbenchError
from workbench.formats.hipdnn.operations import OPERATIONS
from workbench.formats.hipdnn.problem import Problem, Tensor
from workbench.model.log_syntax import strip_colours
from workbench.problems.convolution import PLAIN_LAYOUT, Convolution, Extent
from workbench.problems.driver_command import read_command

_OPS = {"F": "conv_fprop", "B": "conv_dgrad", "W": "conv_wgrad"}


def convert_convolution(it: Convolution) -> Problem:
    """Turn a convolution into a problem, whose tensors are taken to be packed."""
    dims = ((it.n, it.c, *it.size), (it.k, it.c // it.groups, *it.filter), (it.n, it.k, *it.out))
    shapes = dict(zip(("x", "w", "dy"), zip(dims, it.layouts, strict=True), strict=True))
    op = _OPS[it.direction]
    named = ((name, *shapes[name.partition("_")[0]]) for name in OPERATIONS[op].required)
    return Problem(op, (), tuple(Tensor(name, dim, _compute_strides(dim, layout)) for name, dim, layout in named))


def _compute_strides(dim: Extent, layout: str) -> Extent:
    axes = PLAIN_LAYOUT[len(dim) - 2]
    if sorted(layout) != sorted(axes):
        raise WorkbenchError(f"The strides of the layout {layout} are not known here.")
    strides, step = {}, 1
    for axis in reversed(layout):
        strides[axis], step = step, step * dim[axes.index(axis)]
    return tuple(strides[axis] for axis in axes)


def parse_pasted_problem(command: str) -> Problem:
    first, *others = read_command(strip_colours(command)).convolutions
    if others:
        raise WorkbenchError("The command runs several directions. Give -F 1, -F 2 or -F 4.")
    return convert_convolution(first)
