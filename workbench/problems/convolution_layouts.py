"""The layout by which MIOpen keys a convolution, which need not be the one that it logs for each tensor."""

from dataclasses import replace

from workbench.problems.convolution import PLAIN_LAYOUT, Convolution, Extent

#: MIOpen tries the layouts in this order.
_SHARED = {2: ("NCHW", "NHWC", "CHWN"), 3: ("NCDHW", "NDHWC")}


def pick_shared_layout(it: Convolution) -> Convolution:
    """Pick a layout that all three tensors fit, as MIOpen does. An axis of length 1 lets a tensor fit several."""
    axes, options = PLAIN_LAYOUT[len(it.size)], _SHARED[len(it.size)]
    if it.layout in options or any(sorted(layout) != sorted(axes) for layout in it.layouts):
        return it
    dims = ((it.n, it.c, *it.size), (it.k, it.c // it.groups, *it.filter), (it.n, it.k, *it.out))
    tensors = list(zip(dims, it.layouts, strict=True))
    for is_strict in (True, False):
        for option in options:
            if all(_fits(dim, own, option, is_strict=is_strict) for dim, own in tensors):
                return replace(it, layouts=(option,) * 3)
    return it


def _fits(dim: Extent, own: str, layout: str, *, is_strict: bool) -> bool:
    """Tell whether the strides of a packed tensor never rise in the order of `layout`. Only a strict test counts 1s."""
    lengths = dict(zip(PLAIN_LAYOUT[len(dim) - 2], dim, strict=True))
    strides, step = {}, 1
    for axis in reversed(own):
        strides[axis], step = step, step * lengths[axis]
    ordered = [strides[axis] for axis in layout if is_strict or lengths[axis] > 1]
    return ordered == sorted(ordered, reverse=True)
