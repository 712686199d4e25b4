"""What the columns of a table mean. Inside the workbench each has one name, however a family spells it."""

import re
from collections.abc import Sequence

from workbench.core.sheet import normalise_heading

GPU = ("gfx", "cu_num")
SIZES = ("B", "M", "N", "K", "token", "model_dim", "inter_dim", "expert", "topk")
#: The sizes that a question cannot leave out.
NEEDED = SIZES[:-2]
FLAGS = ("bias", "scaleAB", "bpreshuffle")
_SWITCHES = ("doweight_stage1", "hidden_pad", "intermediate_pad")
#: Key columns that are off where a table lacks them. A problem names them only when they are on.
OFF_BY_DEFAULT = (*FLAGS, *_SWITCHES)
OFF = {name: "False" if name in FLAGS else "0" for name in OFF_BY_DEFAULT}
WHOLE_NUMBERS = ("cu_num", *SIZES, "shared_expert_id", "use_g1u1", *_SWITCHES)
TYPES = ("act_type", "dtype", "outdtype", "q_dtype_a", "q_dtype_w", "q_type")
#: The key columns stand in the order of a problem's text.
KEYS = (*GPU, *SIZES, "shared_expert_id", *TYPES, "use_g1u1", *OFF_BY_DEFAULT, "gate_mode")

#: The key columns that a kernel is compiled for, so that it serves no row that differs in one of them.
BUILT_FOR = ("gfx", *TYPES, "use_g1u1", "doweight_stage1", "bpreshuffle", "gate_mode")
STAGES = ("kernelName1", "kernelName2")
KERNELS = ("kernelName", *STAGES)
ERRORS = ("errRatio", "err1", "err2")
MEASURES = ("us", "us1", "us2", "tflops", "bw", *ERRORS)
TAG, FALLBACK = "_tag", "flydsl_fallback"
SETTINGS = ("splitK", "block_m", "ksplit", "run_1stage", "xbf16", "flat", "max_m", "BV")
_CHOICE = ("libtype", "kernelId", *KERNELS, *SETTINGS)
KNOWN = (*KEYS, *_CHOICE, *MEASURES, TAG)
#: What pandas, which AITER reads with, takes for an empty cell.
BLANKS = ("", "nan", "NaN", "-nan", "None", "NULL", "null", "NA", "N/A", "n/a", "#N/A", "<NA>")

_SYNONYMS = {"solidx": "kernelId", "err_ratio": "errRatio", "soltimes": "us", "total_us": "us"}
_SYNONYMS |= {"tag": "kernelName", "err": "errRatio"}
_SPELLINGS = {name.replace("_", "").casefold(): name for name in (*_SYNONYMS, *KNOWN)}
_OURS = "id line width problem family file winner backend time_ms error_share in_force hidden_by clash kernel label"
_OURS += " answered_by misspelt fingerprint position"


def spell_heading(heading: str) -> str:
    """Write a heading that we know, in AITER's own letter case and spacing."""
    return heading if heading in _SYNONYMS else _SPELLINGS.get(normalise_heading(heading).replace("_", ""), heading)


def name_column(heading: str) -> str:
    """Give our name for a column, which is "" for one with no heading."""
    name = re.sub(r"\W+", "_", _SYNONYMS.get(spell_heading(heading), spell_heading(heading)))
    return f"{name}_" if name in (*_OURS.split(), "scope", "rank") else name


def find_key(names: Sequence[str]) -> tuple[str, ...]:
    """Find the known key columns wherever they stand, and any others that come before the choice."""
    end = next((n for n, name in enumerate(names) if name in (*_CHOICE, *MEASURES)), len(names))
    if not any(name and name not in (*KEYS, *MEASURES, TAG) for name in names[end:]):
        # Nothing after it can be the choice, so the last column before the time is.
        end = max(end - 1, 0)
    return order_key([*(name for name in names if name in KEYS), *(n for n in names[:end] if n and n not in KNOWN)])


def order_key(key: Sequence[str]) -> tuple[str, ...]:
    return (*(name for name in KEYS if name in key), *sorted(set(key) - set(KEYS)))


def _select_known(keys: Sequence[str]) -> set[str]:
    return {_SYNONYMS.get(name, name) for key in keys if (name := _SPELLINGS.get(key.replace("_", "")))}


def _is_sized(names: set[str]) -> bool:
    return "cu_num" in names or {"M", "N", "K"} <= names or {"token", "model_dim"} <= names


def is_tuned_header(keys: Sequence[str]) -> bool:
    """Tell whether a line's normalised headings are those of a tuned table."""
    names = _select_known(keys)
    chooses = {"kernelId", "block_m", "kernelName1"} & names
    is_timed = "us" in names and {"cu_num", "splitK", "libtype"} & names
    # hipblaslt-bench prints m, n, k, splitK and us too.
    return _is_sized(names) and bool(chooses or is_timed) and "transb" not in keys


def is_untuned_header(keys: Sequence[str]) -> bool:
    names = _select_known(keys)
    return _is_sized(names) and len(names & set(KEYS)) == len(keys)
