"""A library file is msgpack, msgpack in a zlib stream, or YAML. All three become msgpack here."""

import re
import zlib
from typing import TypeVar

import msgspec

from workbench.core.errors import ReadError, build_truncation_error
from workbench.core.limits import build_limit_error, enforce, limits
from workbench.core.source import Source

T = TypeVar("T")

_LIBRARY_KEYS = re.compile(rb"\xa9solutions|\xa7library|\xafsolutions_index|\xaeformat_version")
_MAPPING_START = re.compile(rb"(?s)(?:[\x81-\x8f]|\xde..).{2,8}TensileLibrary_")
_YAML_KEYS = re.compile(r"^(?:solutions:\s*[-\[]|library:\s+\{?(?:rows|type|map|distance|properties):)", re.MULTILINE)
_INFLATE_STEP_BYTES = 16 << 20
MOST_SOLUTIONS = 1 << 22
REINSTALL = "Reinstall or rebuild the library."


def is_library(source: Source) -> bool:
    start = _start(source.data)
    if _is_map(start):
        return bool(_LIBRARY_KEYS.search(start)) or is_mapping(source)
    return bool(_YAML_KEYS.search(source.head))


def is_mapping(source: Source) -> bool:
    return bool(_MAPPING_START.match(_start(source.data)))


def is_yaml(source: Source) -> bool:
    return not _is_zlib(source.data) and not _is_map(source.data)


def read_as_msgpack(source: Source) -> bytes:
    if _is_zlib(source.data):
        return _inflate(source)
    if _is_map(source.data):
        return source.data
    from workbench.formats.tensile.yaml_text import parse_yaml

    source.refuse_non_content()
    tree = parse_yaml(source.decode(), source.name)
    try:
        return msgspec.msgpack.encode(tree)
    except OverflowError:
        raise build_damage_error(source.name, "a number does not fit in 64 bits") from None


def decode(data: bytes | memoryview | msgspec.Raw, shape: type[T], file: str) -> T:
    try:
        return msgspec.msgpack.decode(data, type=shape)
    except RecursionError:
        raise build_limit_error("max_nesting", file) from None
    except (msgspec.DecodeError, ValueError, TypeError, OverflowError) as error:
        claims_more = "truncated" in str(error) or str(error).endswith(f"<= {MOST_SOLUTIONS} - at `$.solutions`")
        raise (build_truncation_error(file) if claims_more else build_damage_error(file, str(error))) from None


def build_damage_error(file: str, cause: str) -> ReadError:
    return ReadError(file, f"this is not a sound Tensile library file ({cause})", REINSTALL)


def _is_map(data: bytes) -> bool:
    return bool(data) and (0x80 <= data[0] <= 0x8F or data[0] in (0xDE, 0xDF))


def _is_zlib(data: bytes) -> bool:
    return len(data) > 1 and data[0] == 0x78 and int.from_bytes(data[:2], "big") % 31 == 0


def _start(data: bytes) -> bytes:
    if not _is_zlib(data):
        return data[:4096]
    try:
        return zlib.decompressobj().decompress(data[:4096], 256)
    except zlib.error:
        return b""


def _inflate(source: Source) -> bytes:
    """Measure a large stream before keeping it, so that refusing one takes no memory."""
    stream, rest, total, first = zlib.decompressobj(), source.data, 0, b""
    try:
        while not stream.eof:
            piece = stream.decompress(rest, min(_INFLATE_STEP_BYTES, limits.max_decompressed_bytes + 1))
            if not piece and not stream.eof:
                raise build_truncation_error(source.name)
            rest, total, first = stream.unconsumed_tail, total + len(piece), first or piece
            enforce("max_decompressed_bytes", total, source.name)
        return first if total == len(first) else zlib.decompress(source.data, bufsize=total)
    except zlib.error as error:
        raise build_damage_error(source.name, f"its zlib stream is corrupt: {error}") from None
