"""The families of table that AITER has, and how it looks each one up."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Literal

from workbench.formats.aiter.columns import GPU, OFF_BY_DEFAULT


@dataclass(frozen=True)
class Family:
    """A family of tables. `name` is empty where a file's name does not tell it, and `key` leaves out the GPU."""

    name: str = ""
    #: The environment variable that names its files, after `AITER_CONFIG_`.
    variable: str = ""
    key: tuple[str, ...] = ()
    #: What is tried for the number of rows of the input. None where we do not know AITER's rule.
    tries: Literal["exact", "padded", "rounded"] | None = None
    #: Whether the first row of a key wins, whatever activation it or the call has.
    is_lenient: bool = False
    #: Whether, of two rows with one key, the quicker is used.
    takes_quickest: bool = False
    is_lower_case: bool = False

    def spell_column(self, name: str) -> str:
        return name.lower() if self.is_lower_case and len(name) == 1 else name


_MNK = ("M", "N", "K")
_BF16 = (*_MNK, "bias", "dtype", "outdtype", "scaleAB", "bpreshuffle")
_MOE = ("token", "model_dim", "inter_dim", "expert", "topk", "act_type", "dtype", "q_dtype_a", "q_dtype_w", "q_type")
_MOE_FLAGS = ("use_g1u1", "doweight_stage1")
_SHARED_EXPERT = ("shared_expert_id", "hidden_pad", "intermediate_pad", "gate_mode")
_MXSCALE = "batched_gemm_a8w8_blockscale_mxscale"
MXSCALE = f"{_MXSCALE}_tuned"
_FAMILIES = (
    Family("a4w4_blockscale_tuned_gemm", "GEMM_A4W4", _MNK, "padded"),
    Family("a8w8_blockscale_tuned_gemm", "GEMM_A8W8_BLOCKSCALE", _MNK, "padded"),
    Family("a8w8_blockscale_bpreshuffle_tuned_gemm", "GEMM_A8W8_BLOCKSCALE_BPRESHUFFLE", _MNK, "padded"),
    Family("a8w8_tuned_gemm", "GEMM_A8W8", (*_MNK, "q_dtype_w"), "padded"),
    Family("a8w8_bpreshuffle_tuned_gemm", "GEMM_A8W8_BPRESHUFFLE", (*_MNK, "q_dtype_w"), "padded"),
    Family("bf16_tuned_gemm", "GEMM_BF16", _BF16, "padded"),
    Family("a8w8_tuned_batched_gemm", "A8W8_BATCHED_GEMM", ("B", *_MNK), "exact"),
    Family("bf16_tuned_batched_gemm", "BF16_BATCHED_GEMM", ("B", *_MNK), "exact"),
    Family(MXSCALE, _MXSCALE.upper(), ("B", *_MNK), "padded", is_lower_case=True),
    Family("tuned_fmoe", "FMOE", (*_MOE, *_MOE_FLAGS), "rounded", is_lenient=True),
    Family("tuned_fhmoe", "FHMOE", (*_MOE, *_MOE_FLAGS, *_SHARED_EXPERT), "rounded"),
    Family("tuned_grouped_fmoe", "GROUPED_FMOE", takes_quickest=True),
    Family("chunk_gdn_h_opt_tuned", "GDN_K5_OPT"),
)
FAMILIES = {family.name: family for family in _FAMILIES}


def find_family_name(text: str, names: Iterable[str] = FAMILIES) -> str:
    """Find the longest of `names` in a file's name, or ""."""
    return max((name for name in names if name in text), key=len, default="")


def expand_name(typed: str, names: Iterable[str] = FAMILIES) -> str:
    """Find the one of `names` that a short form such as `a8w8_blockscale` stands for, or else the text as it is."""
    return next((name for name in names if name and _find_stem(name) == _find_stem(typed)), typed)


def _find_stem(name: str) -> str:
    return re.sub(r"(un)?tuned|gemm|\.csv$|_", "", name.lower())


def name_untuned(family: str) -> str:
    return "untuned".join(family.rsplit("tuned", 1))


def find_family(file_name: str, key: Collection[str], headings: Collection[str]) -> Family:
    """Find the family by the file's name, as AITER does. Failing that, make a nameless one that suits the key."""
    if name := find_family_name(file_name):
        return FAMILIES[name]
    is_lower_case, optional = "b" in headings and "cu_num" not in key, {*GPU, *OFF_BY_DEFAULT}
    for family in _FAMILIES:
        if set(family.key) - optional == set(key) - optional and family.is_lower_case == is_lower_case:
            return replace(family, name="", variable="")
    return Family()
