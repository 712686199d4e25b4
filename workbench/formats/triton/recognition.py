"""Telling Triton's files apart, by their content and by the names that their libraries ask for."""

import os
import re
from pathlib import Path

from workbench.core.compression import strip_suffix
from workbench.core.source import Source
from workbench.core.tree import Tree

CACHE_SUFFIX = ".autotune.json"
TABLE_NAME = r"(?:E=\d+,N=\d+|N=\d+,K=\d+),device_name=.*\.json"
AITER_NAME = r"(?:gfx\w+|MI\d+X)-[A-Z][\w=-]*\.json|[A-Z_-]*GEMM-[\w-]+=[\w=-]+\.json"
_QUOTE = "[\"']?"
_PARAMETER = rf"{_QUOTE}\b(?:num_warps|BLOCK_[A-Z_]+){_QUOTE}\s*:"
_ROW = rf"\s*:\s*\{{[^{{}}]{{0,2000}}?{_PARAMETER}"
# These files start with a brace, unless someone put a comment or a fence of Markdown above it.
_START = re.compile(r"(?:[ \t]*(?:(?://|#|/\*|```)[^\n]*)?\r?\n){0,20}\s*\{")
_FIRST_ROW = re.compile(rf"(?<![\w=.-])([\w=,.-]{{1,200}}){_QUOTE}{_ROW}")
_NUMBERED_GROUP = re.compile(r'"\d+"\s*:\s*\{\s*"\d+"\s*:')


def read_path(source: Source) -> str:
    """Give the file's path with slashes, without a revision before it or a suffix of compression after it."""
    path = source.path.as_posix() if source.path else source.name.replace("\\", "/").rpartition(":")[2]
    return path.removesuffix(Path(path).suffix) if strip_suffix(Path(path)) != Path(path) else path


def locate(place: Tree) -> str:
    """Give a place's path with slashes, without a revision before it."""
    return Path(os.path.abspath(place.path)).as_posix() if place.path else str(place).rpartition(":")[2].rstrip("/")  # noqa: PTH100


def read_file_name(source: Source) -> str:
    return read_path(source).rpartition("/")[2]


def is_triton_cache(source: Source) -> bool:
    has_timings = "configs_timings" in source.head and bool(_START.match(source.head))
    return has_timings or read_file_name(source).endswith(CACHE_SUFFIX)


def is_triton_table(source: Source) -> bool:
    return _find_first_key(source).isdecimal() or bool(re.fullmatch(TABLE_NAME, read_file_name(source)))


def is_aiter_table(source: Source) -> bool:
    if _find_first_key(source):
        return True
    path = read_path(source)
    is_named = re.fullmatch(AITER_NAME, path.rpartition("/")[2]) or re.search(r"/gemm/\w+/DEFAULT\.json$", path)
    return bool(is_named and ("GEMM" in path.upper() or _START.match(source.head)))


def _find_first_key(source: Source) -> str:
    """Find the key of the first object that holds Triton's parameters. Tables of several numbers are another kind."""
    head = source.head
    if not ("num_warps" in head or "BLOCK_" in head) or not _START.match(head) or _NUMBERED_GROUP.search(head):
        return ""
    found = _FIRST_ROW.search(head)
    return found[1] if found and "[" not in re.sub(r'"[^"]*"', "", head[: found.start()]) else ""
