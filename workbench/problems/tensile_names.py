"""The parameters in the name of a Tensile kernel, such as `Cijk_Alik_Bljk_HHS_BH_MT128x64x32_MI16x16x1_GSU2_PGR2`."""

import re
from collections.abc import Mapping

import polars as pl

from workbench.core.columns import parse_names

#: The first five are named as in the tables of a library. The others keep the abbreviations that the name has.
PARAMETERS: dict[str, type[pl.DataType]] = {
    **dict.fromkeys(("tile_m", "tile_n", "depth_u", "split"), pl.Int64),
    **dict.fromkeys(("instruction", "WG", "MIWT", "TT"), pl.String),
    **dict.fromkeys(("SK", "WGM", "PGR", "PLR", "SU"), pl.Int64),
}
_TILE = re.compile(r"_MT([0-9]{1,9})x([0-9]{1,9})x([0-9]{1,9})(?=_|$)")
# A name with three numbers there has the instruction's blocks in place of its K.
_INSTRUCTION = re.compile(r"_MI([0-9]+x[0-9]+x[0-9]+)x[0-9]+(?=_|$)")
_NUMBER = re.compile(r"_(GSU|SK|WGM|PGR|PLR|SU)(n?[0-9]{1,9})(?=_[0-9]?[A-Z]|$)")
_SHAPE = re.compile(r"_(WG|MIWT|TT)([0-9]+(?:_[0-9]+){1,2})(?=_[0-9]?[A-Z]|$)")


def parse_tensile_name(name: str) -> Mapping[str, object]:
    """Give the parameters that a name states. They are empty for a name without Tensile's tile."""
    if "Cijk_" not in name or not (tile := _TILE.search(name)):
        return {}
    settings = name[tile.start() :]
    parameters: dict[str, object] = dict(zip(("tile_m", "tile_n", "depth_u"), map(int, tile.groups()), strict=True))
    parameters |= {
        "split" if key == "GSU" else key: int(text.replace("n", "-")) for key, text in _NUMBER.findall(settings)
    }
    parameters |= {key: text.replace("_", "x") for key, text in _SHAPE.findall(settings)}
    if instruction := _INSTRUCTION.search(settings):
        parameters["instruction"] = instruction[1]
    return parameters


def parse_tensile_names(names: pl.Series) -> pl.DataFrame:
    return parse_names(names, parse_tensile_name, PARAMETERS)
