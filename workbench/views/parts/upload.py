"""A button that sends a file from the user's computer to the kernel."""

from collections.abc import Callable

import traitlets

from workbench.views.parts.base import Part, read_script_beside


class Upload(Part):
    """The file travels in pieces: Jupyter drops the connection on one message of over 10 MB."""

    _esm = read_script_beside(__file__)
    label = traitlets.Unicode("Upload…").tag(sync=True)

    def __init__(self, on_file: Callable[[str, bytes], None]) -> None:
        super().__init__()
        self._deliver = on_file
        self._pieces: list[bytes] = []

    def _on_piece(self, data: memoryview | bytes = b"", *, name: str, first: bool, last: bool) -> None:
        self._pieces = [*([] if first else self._pieces), bytes(data)]
        if last:
            pieces, self._pieces = self._pieces, []
            self._deliver(name, b"".join(pieces))
