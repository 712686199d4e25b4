"""An entry's tensors, to reorder by dragging or with the arrow keys, and to give wildcards."""

from collections.abc import Callable, Sequence

import traitlets

from workbench.core.units import make_printable
from workbench.formats.hipdnn.problem import Tensor, name_tensor, spell_slots
from workbench.views.parts.base import Part, read_script_beside


class TensorList(Part):
    """An entry's tensors.

    `on_reorder` gets the old positions in their new order, and `on_wildcard` a tensor and an axis.
    """

    _esm = read_script_beside(__file__)
    tensors: traitlets.List[dict[str, object]] = traitlets.List().tag(sync=True)

    def __init__(self, on_reorder: Callable[[list[int]], None], on_wildcard: Callable[[int, int], None]) -> None:
        super().__init__()
        self._reorder, self._wildcard = on_reorder, on_wildcard

    def show(self, tensors: Sequence[Tensor]) -> None:
        self.tensors = [
            {
                "name": make_printable(name_tensor(t.tensor_id)),
                "dim": [spell_slots([n]) for n in t.dim],
                "stride": spell_slots(t.stride),
            }
            for t in tensors
        ]

    def _on_move(self, source: int, target: int) -> None:
        order = list(range(len(self.tensors)))
        if source in order and target in order:
            order.insert(target, order.pop(source))
            self._reorder(order)

    def _on_wildcard(self, tensor: int, axis: int) -> None:
        self._wildcard(tensor, axis)
