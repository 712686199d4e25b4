"""From text to a header, solutions and rows."""

import re
from itertools import islice
from typing import Any, NamedTuple

from workbench.core.errors import ReadError, build_truncation_error
from workbench.core.units import shorten
from workbench.formats.tensile.logic.model import SECTIONS, Header, Malformed, Row, Solution
from workbench.formats.tensile.yaml_text import parse_yaml, write_flow
from workbench.problems.gemm import LARGEST

_SHORTEST_LIST = 9
_RESTORE = "Correct it, or restore the file from git."


class Contents(NamedTuple):
    header: Header
    solutions: tuple[Solution, ...]
    rows: tuple[Row, ...]
    malformed: tuple[Malformed, ...] = ()


def parse(text: str, file: str) -> Contents:
    root = parse_yaml(text, file)
    sections = _read_sections(root, file)
    header = _read_header(sections, file, is_mapping=isinstance(root, dict))
    solutions = []
    for position, stored in enumerate(_read_part(sections, "Solutions", list, file)):
        solutions.append(Solution(_check_mapping(stored, f"solution {position}", file), header.defaults, position))
    table = _read_part(sections, "ExactLogic", list, file)
    length = header.size_length
    found = [_read_row(position, stored, length) for position, stored in enumerate(table)]
    rows = tuple([row for row in found if isinstance(row, Row)])
    malformed = tuple(row for row in found if isinstance(row, Malformed)) if len(rows) < len(found) else ()
    return Contents(header, tuple(solutions), rows, malformed)


def read_header_alone(text: str, file: str) -> Header:
    """Read the header without parsing the solutions. Its `rule`, which follows them, is then not to be trusted."""
    items = list(islice(re.finditer(r"^-[ \r\n]", text, re.MULTILINE), SECTIONS.index("Solutions") + 1))
    if len(items) <= SECTIONS.index("Solutions") or not text.startswith(("-", "#")):
        return parse(text, file).header
    root = parse_yaml(text[: items[-1].start()], file)
    if not isinstance(root, list):
        return parse(text, file).header
    return _read_header(dict(zip(SECTIONS, root, strict=False)), file, is_mapping=False)


def _read_sections(root: Any, file: str) -> dict[str, Any]:
    if isinstance(root, dict):
        if absent := [
            name
            for name in ("ProblemType", "Solutions", "LibraryType")
            if not root.get(name, "") and root.get(name) != []
        ]:
            raise ReadError(file, f"it has no {absent[0]}, so it is truncated or no logic file", _RESTORE)
        return _check_mapping(root, "the file", file)
    if not isinstance(root, list) or len(root) < _SHORTEST_LIST:
        raise build_truncation_error(file)
    sections = dict(zip(SECTIONS, root, strict=False))
    for item in root[len(SECTIONS) :]:
        if isinstance(item, dict):
            sections["DefaultSolution"] = item
        elif isinstance(item, str):
            # rocBLAS and early hipBLASLt keep the kind of table one place later, after a variant or null.
            sections["Variant"], sections["LibraryType"] = sections["LibraryType"], item
    if sections.get("LibraryType") in ("Fp16AltImpl", "Fp16AltImplRound"):
        sections["Variant"] = sections.pop("LibraryType")
    if isinstance(version := sections["MinimumRequiredVersion"], dict):
        sections["MinimumRequiredVersion"] = version.get("MinimumRequiredVersion")
    return sections


def _read_header(sections: dict[str, Any], file: str, *, is_mapping: bool) -> Header:
    arch, cu_count = sections.get("ArchitectureName"), sections.get("CUCount")
    if isinstance(gpu := arch, dict):
        arch, cu_count = gpu.get("Architecture"), gpu.get("CUCount")
    rule = str(sections.get("LibraryType") or "Euclidean")
    problem_type, defaults = (
        _check_mapping(_read_part(sections, name, dict, file), name, file)
        for name in ("ProblemType", "DefaultSolution")
    )
    settings = sections | {"ArchitectureName": arch, "CUCount": cu_count, "LibraryType": rule}
    apart = ("Solutions", "ExactLogic", "ProblemType", "DefaultSolution")
    settings = {name: value for name, value in settings.items() if name not in apart and value is not None}
    return Header(is_mapping, str(arch), cu_count or None, rule, problem_type, defaults, settings | problem_type)


def _read_part(sections: dict[str, Any], name: str, shape: type, file: str) -> Any:
    value = sections.get(name)
    if value is not None and not isinstance(value, shape):
        cause = f"{name} should be a {'list' if shape is list else 'mapping'}, not {_write_excerpt(value)}"
        raise ReadError(file, cause, _RESTORE)
    return value or shape()


def _check_mapping(value: Any, place: str, file: str) -> dict[str, Any]:
    if not isinstance(value, dict) or set(map(type, value)) - {str}:
        raise ReadError(
            file, f"{place} should be a mapping from names to values, not {_write_excerpt(value)}", _RESTORE
        )
    return value


def _read_row(position: int, stored: Any, length: int) -> Row | Malformed:
    try:
        key, (solution, perf) = stored
        if type(solution) is int and abs(solution) <= LARGEST and _is_key(key, length):
            return Row(position, tuple(key), solution, float(perf or 0))
    except (TypeError, ValueError, OverflowError):
        pass
    key = stored[0] if type(stored) is list and stored else ()
    return Malformed(position, tuple(key) if _is_key(key, length) else (), _write_excerpt(stored))


def _is_key(key: Any, length: int) -> bool:
    return type(key) is list and len(key) >= length and all(type(n) is int and abs(n) <= LARGEST for n in key)


def _write_excerpt(value: object) -> str:
    return shorten(write_flow(value), 80)
