"""Telling a solution map by its content."""

import re

from workbench.core.source import Source

_SIGNS = re.compile(
    r'\bsol_node_type\b|\bProblem"?\s*:\s*\{[\s"]*(?:arch|token)\b'
    r'|\{[\s"]*Version"?\s*:[\s"]*\d+[\s",;]*Data\b|\{[\s"]*Data"?\s*:\s*\[\s*\][\s",;]*Version\b'
)


def is_solution_map(source: Source) -> bool:
    return bool(_SIGNS.search(source.head))
