"""Telling a report by its content."""

import re

from workbench.core.source import Source

_SIGNS = re.compile(
    r'"(?:routines_size|classification_size)"\s*:|"num_iterations"\s*:\s*"?\d+"?\s*\}\s*,\s*"results"'
    r'|\A\s*\{\s*"config"\s*:\s*\{\s*"date"\s*:\s*"[^"\n]*",\s*"command"'
)


def is_sparse_report(source: Source) -> bool:
    # The plain search spares other formats the pattern, which is a hundred times slower.
    return any(
        word in source.head for word in ("routines_size", "classification_size", "num_iterations", '"command"')
    ) and bool(_SIGNS.search(source.head))
