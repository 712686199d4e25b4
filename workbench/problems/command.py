"""A pasted command of a benchmark program, as options. Each reader must then account for every one."""

import re
from collections.abc import Sequence

from workbench.core.errors import WorkbenchError

_OPTION = re.compile(r"(?<!\S)--?([A-Za-z][\w-]*)(?:=|(?!\S))")


def is_command(text: str) -> bool:
    return bool(_OPTION.search(text))


def split_options(text: str, programs: Sequence[str]) -> list[tuple[str, list[str]]]:
    """Give each option's name with its values, in order. Words such as `index=5` come last, under the name "".

    What stands before the program's name, such as a prompt or a log's prefix, is no part of the command.
    """
    lead, *rest = _OPTION.split(re.sub(r"\\(\s|$)", " ", text))
    if lead.strip() and not re.search(f"({'|'.join(programs)})(.exe)?$", lead.strip()):
        raise WorkbenchError(f"{lead.split()[-1]!r} is not understood. Paste a command of {' or '.join(programs)}.")
    groups = [
        (name, [word.strip("'\"") for word in words.split()]) for name, words in zip(rest[::2], rest[1::2], strict=True)
    ]
    keywords = [word for _, words in groups for word in words if "=" in word]
    return [*((name, [word for word in words if "=" not in word]) for name, words in groups), ("", keywords)]
