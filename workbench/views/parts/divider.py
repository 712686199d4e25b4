"""The handle between two panes."""

from workbench.views.parts.base import Part, read_script_beside


class Divider(Part):
    """The page does the resizing by itself, so it works while the kernel is busy."""

    _esm = read_script_beside(__file__)
