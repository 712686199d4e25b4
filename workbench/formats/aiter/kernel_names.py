"""The parameters that AITER's code generators write into a kernel's name.

Each form follows the function that builds such names. What a form does not name stays in `template`, so that two
names that differ always differ in some parameter. A name of no known form has no parameters.
"""

import re
from collections.abc import Mapping
from functools import cache, lru_cache

import polars as pl

from workbench.core.columns import parse_names
from workbench.formats.aiter.rows import read_text

#: The parameters, the weightiest first. A shape such as a thread cluster's stays text, as in "8x32x1".
PARAMETERS: dict[str, type[pl.DataType]] = {
    **dict.fromkeys(("tile_m", "tile_n", "tile_k", "split_k"), pl.Int64),
    **dict.fromkeys(("template", "scheduler", "epilogue"), pl.String),
    **dict.fromkeys(("pipeline_version", "block_size", "stages", "blocks_per_cu", "waves_per_eu"), pl.Int64),
    **dict.fromkeys(("waves_m", "waves_n", "waves_k", "wave_tile_m", "wave_tile_n", "wave_tile_k"), pl.Int64),
    **dict.fromkeys(("wave_map_m", "wave_map_n", "cluster_m", "cluster_n", "a_k1", "b_k1"), pl.Int64),
    **dict.fromkeys(("xcd_swizzle", "k_batch", "k_wave", "b_nt", "sort_block_m"), pl.Int64),
    **dict.fromkeys(("persistent", "async_copy", "b_to_lds", "b_preshuffle", "c_to_lds"), pl.Boolean),
    **dict.fromkeys(("scale_block", "a_transfer", "b_transfer", "c_transfer", "c_vector", "c_shuffle"), pl.String),
    "switches": pl.String,
}
_VALUES = {pl.Int64: "[0-9]{1,9}", pl.Boolean: "True|False|[01]", pl.String: "[0-9]+(?:x[0-9]+)*"}
_WORDS = {"scheduler": "[a-z]+", "epilogue": "atomic|reduce"}
_LONGEST_NAME = 400
SECOND_STAGE = "stage2_"

_TILE = "{tile_m}x{tile_n}x{tile_k}"
_BLOCK = "{block_size}x" + _TILE
_WAVES = "{waves_m}x{waves_n}x{waves_k}"
_WAVE_TILE = "{wave_tile_m}x{wave_tile_n}x{wave_tile_k}"
_WAVE_MAP = "{wave_map_m}x{wave_map_n}"
_CK_END = "_{a_transfer}_{b_transfer}_{c_transfer}_{c_vector}_{c_shuffle}_{scheduler}_v{pipeline_version}"
_FORMS = (
    # Composable Kernel
    "(?:a8w8_(?:batched_)?rowwise|bf16_batched)_" + _BLOCK + "_{wave_tile_m}x{wave_tile_n}_" + _WAVE_MAP + _CK_END,
    "(?:a4w4_blockscale|a8w8_bpreshuffle|a8w8_blockscale(?:_bpreshuffle)?_{scale_block})_"
    + (_BLOCK + "_{a_k1}x{b_k1}_{wave_tile_m}x{wave_tile_n}(?:_" + _WAVE_MAP + ")?" + _CK_END),
    "moe_ck2stages_gemm[12]_" + _BLOCK + "_{waves_m}x{waves_n}_[A-Za-z0-9]+_v{pipeline_version}_.*",
    # CK-tile
    f"a8w8_blockscale_cktile_{_TILE}_{_WAVES}_{_WAVE_TILE}_" + "{scheduler}_{switches}_{blocks_per_cu}(?:_.*)?",
    "a8w8_bpreshuffle_cktile_{switches}x{blocks_per_cu}_" + f"{_TILE}_{_WAVES}_{_WAVE_TILE}_" + "{scheduler}",
    f"moe_cktile2stages_gemm[12]_{_BLOCK}_{_WAVE_MAP}_{_WAVE_TILE}_" + "{blocks_per_cu}perCU_.*",
    "cktile_a8w4_bm{tile_m}",
    # Assembly. A second pair of numbers is no tile.
    "(?:fmoe|(?:bf16|fp?[48]|[Ii]8)gemm)_.*?_{tile_m}x{tile_n}(?:_[a-z0-9_]+)?",
    # FlyDSL. Earlier releases wrote five numbers after the types, in another order.
    "flydsl_bpreshuflle_" + _TILE + "_[A-Z0-9_]+_"
    + "(?:{async_copy}x{waves_per_eu}x{xcd_swizzle}x(?=[12]_){stages}|{switches})_{scheduler}",
    "flydsl_bpreshuffle_8w_" + _TILE + "_[A-Z0-9_]+_{waves_per_eu}x{xcd_swizzle}",
    "flydsl_.*_wmma_t" + _TILE + "_mw{waves_m}_nw{waves_n}_nb{stages}_sk{split_k}_cm{cluster_m}_cn{cluster_n}",
    "flydsl_gemm{stages}_.*_t" + _TILE + "_split_k{split_k}_block_m_warp{waves_m}_block_n_warp{waves_n}"
    + "(?:_block_k_warp{waves_k})?_async_copy{async_copy}_b_to_lds{b_to_lds}_b_preshuffle{b_preshuffle}"
    + "_c_to_lds{c_to_lds}(?:_.*)?",
    "flydsl_(?:moe[12]_.*_t|mxmoe_g[12]_a4w4_)" + _TILE + "(?:_.*)?",
    # Opus
    "opus_(?:gemm|bmm)(?:_.*)?_" + _BLOCK + "_{waves_m}x{waves_n}_" + _WAVE_TILE + "_.*",
    "opus_moe[12]_.*_t{tile_m}x{tile_n}(?:x{tile_k})?(?:_.*)?",
)  # fmt: skip
#: The words that may stand anywhere in the names that start in a certain way.
_OPTIONS = {
    "flydsl_m": (
        "{epilogue}",
        "w{waves_per_eu}",
        "xcd{xcd_swizzle}",
        "kb{k_batch}",
        "kw{k_wave}",
        "bnt{b_nt}",
        "sbm{sort_block_m}",
    ),
    "fmoe_": ("{blocks_per_cu}tg",),
    "opus_": ("wgpcu{blocks_per_cu}", "sbm{sort_block_m}"),
}
#: The labels of parameters that are more than one word long.
_LABELS = "(?:split_k|block_[mnk]_warp|async_copy|[bc]_to_lds|b_preshuffle)(?=#)"
#: An assembly kernel goes by its mangled C++ name.
_MANGLED = re.compile("_ZN5aiter[0-9]+(.+)E")


@lru_cache(maxsize=1 << 14)
def parse_kernel_name(name: str) -> Mapping[str, object]:
    """Give the parameters in a name, with the rest of it as `template`. They are empty for an unknown form."""
    name = plain[1] if (plain := _MANGLED.fullmatch(name)) else name
    forms = _FORMS if len(name) < _LONGEST_NAME else ()
    match = next(filter(None, (_compile(form).fullmatch(name) for form in forms)), None)
    if match is None:
        return {}
    texts = {key: text for key, text in match.groupdict().items() if text is not None}
    options = [form for start, forms in _OPTIONS.items() if name.startswith(start) for form in forms]
    rest = []
    for word in _list_other_words(match):
        option = next(filter(None, (_compile(form).fullmatch(word) for form in options)), None)
        if option and texts.keys().isdisjoint(option.groupdict()):
            texts |= option.groupdict()
        else:
            rest.append(word)
    parameters = {key: _convert(key, text) for key, text in texts.items()}
    if name.startswith("flydsl_moe2"):
        parameters["persistent"] = "persist" in rest
        rest = [word for word in rest if word != "persist"]
    return parameters | {"template": "_".join(rest)}


def _list_other_words(match: re.Match[str]) -> list[str]:
    """List the words of a name that hold no parameter of its form, and are no part of a parameter's label."""
    letters = list(match.string)
    for key in match.groupdict():
        start, end = match.span(key)
        letters[start:end] = "#" * (end - start)
    return [word for word in re.sub(_LABELS, "", "".join(letters)).split("_") if word and "#" not in word]


def _convert(parameter: str, text: str) -> object:
    kind = PARAMETERS[parameter]
    return int(text) if kind is pl.Int64 else text in ("True", "1") if kind is pl.Boolean else text


@cache
def _compile(form: str) -> re.Pattern[str]:
    """Turn each `{parameter}` of a form into a group that matches its values."""
    return re.compile(
        re.sub(r"\{(\w+)\}", lambda slot: f"(?P<{slot[1]}>{_WORDS.get(slot[1]) or _VALUES[PARAMETERS[slot[1]]]})", form)
    )


def parse_stages(cells: pl.DataFrame) -> pl.DataFrame:
    """Give each row the parameters of its kernel, or of its first stage. Those of a second start with `stage2_`."""
    names = cells.select(
        first=pl.coalesce(read_text(cells, "kernelName"), read_text(cells, "kernelName1")),
        second=read_text(cells, "kernelName2"),
        row="id",
    )
    parsed = parse_names(names["first"], parse_kernel_name, PARAMETERS)
    if names["second"].count():
        second = parse_names(names["second"], parse_kernel_name, PARAMETERS)
        parsed = parsed.hstack(second.rename(lambda name: SECOND_STAGE + name))
    return parsed
