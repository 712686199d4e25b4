"""Telling a logic file by its content."""

import re

from workbench.core.source import Source

_START = re.compile(
    r"""^(?:[-\[][\s{]*|\{\s*)?["']?(?:MinimumRequiredVersion|ScheduleName|ArchitectureName)["']?\s*:""", re.MULTILINE
)


def is_logic(source: Source) -> bool:
    return bool(_START.search(source.head.replace("\r", "\n")))
