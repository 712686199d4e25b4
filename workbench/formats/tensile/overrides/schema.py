"""The rows of newer hipBLASLt releases, which have a `schema_version` and describe the whole problem."""

import re
from collections.abc import Mapping

SCHEMA = "schema_version"
NAME_COLUMNS = ("kernel_name", "solution_name")
LAYOUT = ("lda", "ldb", "ldc", "ldd", "stride_a", "stride_b", "stride_c", "stride_d", "lde", "stride_e")
_CODES = (
    *("compute_input_type_a", "compute_input_type_b", "batch_mode", "epilogue", "bias_type", "bias_stride"),
    *("aux_type", "scaleA_format", "scaleB_format", "streamk_tile_scheduling", "sm_count_target", "CUs"),
)
_FLAGS = (
    *("gradient", "bias_vector", "scaleA", "scaleB", "scaleC", "scaleD", "scaleE", "scaleAlphaVec", "amaxD"),
    *("swizzle_a", "swizzle_b", "uniform_summation_order"),
)
#: What the key has beyond the ten columns of older rows.
WIDER_KEY = ("d_type", *LAYOUT, *_FLAGS, *_CODES, "gcnArchName")

_COUNT, _CODE, _FLAG, _TEXT = map(re.compile, (r"[0-9]+", r"-?[0-9]+", "[01]", ".+"))
_FIRST = {
    **dict.fromkeys(("transA", "transB"), re.compile("[NTC]")),
    **dict.fromkeys(("a_type", "b_type", "c_type", "d_type", "compute_type", "gcnArchName"), _TEXT),
    **dict.fromkeys(("m", "n", "k", "solution_index", "required_workspace", *LAYOUT), _COUNT),
    **{"batch_count": re.compile("[1-9][0-9]*"), **dict.fromkeys(_CODES, _CODE), **dict.fromkeys(_FLAGS, _FLAG)},
}
_SEARCH = ("budget_ms", "search_workspace", "search_max_candidates", "cold_iters", "hot_iters", "rotating_mb")
#: Each version lists the cells that a row must have, and their form.
_NEEDED = {
    "1": _FIRST,
    "2": _FIRST
    | dict.fromkeys(_SEARCH, _COUNT)
    | dict.fromkeys(("complete", "search_all_kernels", "flush_icache"), _FLAG),
}
COLUMNS = (SCHEMA, *_NEEDED["2"])


def explain_rejection(cells: Mapping[str, str]) -> str | None:
    """Say why hipBLASLt would pass over this row."""
    if (needed := _NEEDED.get(cells[SCHEMA])) is None:
        return f"its {SCHEMA} is {cells[SCHEMA]!r}, and the releases known here read 1 and 2"
    for name, form in needed.items():
        if not form.fullmatch(cells.get(name, "")):
            return f"its {name} cannot be {cells[name]!r}" if cells.get(name) else f"it has no {name}"
    if cells[SCHEMA] == "2" and cells.get("tuning_mode", "tune") not in ("tune", "online"):
        return f"its tuning_mode cannot be {cells['tuning_mode']!r}"
    return None if any(map(cells.get, NAME_COLUMNS)) else "it has no kernel_name"
