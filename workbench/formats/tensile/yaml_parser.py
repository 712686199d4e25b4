"""YAML 1.1, as Tensile reads it. ryaml does so only from 0.6, which needs Python 3.11; before that PyYAML stands in."""

import re
import sys
from typing import Any

if sys.version_info >= (3, 11):
    import ryaml

    def loads(text: str) -> Any:
        return ryaml.loads(text)

else:
    import yaml

    # Its C code recurses with no check of its own.
    _TOO_DEEP = re.compile(r"(?:\A|[\r\n\x85\u2028\u2029])(?: |[-?:][ \t]){2000}")

    def loads(text: str) -> Any:
        if _TOO_DEEP.search(text):
            raise RecursionError
        try:
            return yaml.load(text, yaml.CSafeLoader)
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            place = f"line {mark.line + 1} column {mark.column + 1}: " if mark else ""
            raise ValueError(f"{place}{getattr(error, 'problem', error)}") from None
