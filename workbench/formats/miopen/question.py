"""What a question asks for: a key, a shape as the tables show it, or a command of the driver."""

import re
from dataclasses import replace

from workbench.core.errors import WorkbenchError
from workbench.core.units import shorten
from workbench.problems.convolution import PLAIN_LAYOUT, TF32, Convolution, Extent, compute_output_size
from workbench.problems.driver_command import INT8_TYPES

SHOWN = r"[FBWfbw] \w+ \d+[×x]\d+[×x]"
_EXAMPLE = "F FP16 16×64×56² → 128 3² p1 s2"
_EXTENT = r"[0-9]{1,9}(?:[²³]|(?:×[0-9]{1,9}){0,2})"
_SHAPE = re.compile(
    rf"(?P<direction>[FBW]) (?P<dtype>\w+) (?P<n>[0-9]{{1,9}})×(?P<c>[0-9]{{1,9}})×(?P<size>{_EXTENT})"
    rf" ?→ ?(?P<k>[0-9]{{1,9}}) (?P<filter>{_EXTENT})"
    rf"(?: P(?P<pad>{_EXTENT}))?(?: S(?P<stride>{_EXTENT}))?(?: D(?P<dilation>{_EXTENT}))?"
    r"(?: G(?P<groups>[0-9]{1,9}))?(?: (?P<layouts>[NCDHW]{4,6}(?:(?:-[NCDHW]{4,6}){2})?))?(?P<ending>(?: C[IWOX]\w+)*)"
)
_TYPED = {r"(?<=\d) ?[X*] ?(?=\d)": "×", "->": "→", r"\^2": "²", r"\^3": "³"}


def read_problem(text: str) -> Convolution:
    """Read a key, alone or as a db's whole line, or a shown shape."""
    words = " ".join(text.split())
    return _read_shape(words) if re.match(SHOWN, words) else Convolution.from_key(words.partition("=")[0].strip())


def list_keys_tried(it: Convolution, *, any_output: bool) -> list[Convolution]:
    """List the keys in the order tried. Without a record of its own, TF32 is served by that of full precision.

    `any_output` is for `convint8`, which leaves the output's type open.
    """
    if any_output and it.dtype == "INT8":
        return [replace(it, dtype=name) for name in INT8_TYPES]
    return [it, replace(it, ending=it.ending.removesuffix(TF32))] if it.ending.endswith(TF32) else [it]


def _read_shape(text: str) -> Convolution:
    words = text.upper()
    for typed, shown in _TYPED.items():
        words = re.sub(typed, shown, words)
    refusal = WorkbenchError(f"{shorten(text, 90)!r} is no shape as the tables show it. One is {_EXAMPLE}.")
    if not (shape := _SHAPE.fullmatch(words)):
        raise refusal
    dimensions = 3 if "³" in shape["size"] or shape["size"].count("×") == 2 else 2
    usual = {"size": "", "filter": "", "pad": "0", "stride": "1", "dilation": "1"}
    extents = {name: _parse_extent(shape[name] or value, dimensions) for name, value in usual.items()}
    if {*map(len, extents.values())} != {dimensions} or 0 in extents["stride"]:
        raise refusal
    layouts = (shape["layouts"] or PLAIN_LAYOUT[dimensions]).split("-")
    it = Convolution(
        direction=shape["direction"],
        dtype=shape["dtype"],
        layouts=tuple(name[: dimensions + 2] + name[dimensions + 2 :].lower() for name in layouts * 3)[:3],
        n=int(shape["n"]),
        c=int(shape["c"]),
        k=int(shape["k"]),
        out=compute_output_size(*extents.values()),
        size=extents["size"],
        filter=extents["filter"],
        pad=extents["pad"],
        stride=extents["stride"],
        dilation=extents["dilation"],
        groups=int(shape["groups"] or 1),
        ending="".join(f"_{word[:2].lower()}{word[2:]}" for word in shape["ending"].split()),
    )
    # Going through the key admits only real layouts and types.
    return Convolution.from_key(it.key)


def _parse_extent(text: str, dimensions: int) -> Extent:
    numbers = tuple(map(int, text.rstrip("²³").split("×")))
    return numbers if numbers[1:] else numbers * dimensions
