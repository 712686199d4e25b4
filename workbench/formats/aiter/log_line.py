"""The lines in which AITER, today or in an earlier release, logs a look-up."""

import re
from typing import NamedTuple

from workbench.core.errors import WorkbenchError
from workbench.core.units import shorten
from workbench.formats.aiter import columns
from workbench.formats.aiter.families import FAMILIES, MXSCALE, find_family_name
from workbench.formats.aiter.question import WORD, parse_value
from workbench.model.log_syntax import build_cut_off_error

_GEMM, _SOLUTION = r"shape (?:is )?[BM]: ?\d", r"using \w+ solution:-?\d+ for [mM]="
_MOE = r"\[fused_moe\] (?:using |no tuned \w+ config for )|FHMoE path requires an exact "
_FALLBACK = r"\[gfx\w+\] gemm_a8w8_\w+ untuned M="
MARKER = "|".join([_GEMM, _SOLUTION, _MOE, _FALLBACK])
#: How a line ends.
WHOLE = r"!|\)\s*$|kernel name is|\.csv\s*$|'\.\s*$|(?:scaleAB|bpreshuffle)=(?:True|False)\s*$"

_MISS, _HIT = "not found|is not tuned", "found|is tuned|exact miss"
_IS_BF16 = "dtype is bf16"
_A4W4, _A8W8, _BF16, _ASM = "a4w4_blockscale_tuned_gemm", "a8w8_tuned_gemm", "bf16_tuned_gemm", "asm_a8w8_gemm"
_BLOCKSCALE, _SHUFFLED = "a8w8_blockscale_tuned_gemm", "a8w8_bpreshuffle_tuned_gemm"
_MOE_KEY = FAMILIES["tuned_fmoe"].key
_MOE_SIZES = _MOE_KEY[:5]
#: The number of values from the activation on tells the family. Bias and paddings, among 10, are no longer in the key.
_MOE_FAMILIES = {6: "tuned_fmoe", 7: "tuned_fmoe", 10: "tuned_fmoe", 11: "tuned_fhmoe"}


class LoggedLookup(NamedTuple):
    """A look-up in one of `families`, as the log tells it. `key` has the GPU's columns where the line names them.

    With `is_repeat`, AITER has logged the same look-up in the line before, at another level or in other words.
    """

    key: dict[str, str]
    families: tuple[str, ...]
    is_miss: bool = False
    is_repeat: bool = False
    unclear: str = ""


def read_line(line: str) -> LoggedLookup | None:
    """Read a line of the log, or give None for any other text."""
    if not (start := re.search(MARKER, line)):
        return None
    text = line[start.start() :]
    if re.match(_MOE, text):
        return _read_moe(text)
    if re.match(_FALLBACK, text):
        return _read_fallback(text)
    return _read_solution(text) if re.match(_SOLUTION, text) else _read_gemm(text)


def _read_key(words: str) -> tuple[dict[str, str], str]:
    """Read the key, and why it is unclear if it has more than we know."""
    names = {name.casefold(): name for name in columns.KEYS} | {"otype": "outdtype"}
    pairs = WORD.findall(words)
    key = {names[name.casefold()]: value for name, value in pairs if name.casefold() in names}
    if not {"M", "N", "K"} <= key.keys():
        raise build_cut_off_error()
    others = [f"{name}={value}" for name, value in pairs if name.casefold() not in names]
    others += WORD.sub("", words).replace(",", " ").split()
    unclear = f"The line has {shorten(' '.join(others), 80)}, whose effect on the look-up is not known here."
    return {name: parse_value(name, value) for name, value in key.items()}, unclear if others else ""


def _read_gemm(text: str) -> LoggedLookup:
    if not (outcome := re.search(f"{_MISS}|{_HIT}|!", text)):
        raise build_cut_off_error()
    words, rest = re.sub("^shape (is )?", "", text[: outcome.start()]), text[outcome.start() :]
    if re.search("shape (is )?[BM]:", words):
        raise build_cut_off_error()
    key, unclear = _read_key(words.replace(_IS_BF16, ""))
    families = _find_families(text, key)
    if families == (_BF16,) and "dtype" not in key:
        unclear = "This release of AITER logs a bf16 miss without its types and bias, which are part of the key."
    if families == (_ASM,):
        unclear = "The line does not say the bias and the output's type, which are part of this table's key."
    gpu = {name: parse_value(name, value) for name, value in re.findall(r"\b(cu_num|gfx) = (\w+)", rest)}
    return LoggedLookup(gpu | key, families, bool(re.match(_MISS, rest)), unclear=unclear)


def _find_families(text: str, key: dict[str, str]) -> tuple[str, ...]:
    """Narrow the families by the form of a line, and then by the name of its file, which a user can choose freely."""
    named = find_family_name(" ".join(re.findall(r"(?<![^\s/\\])[^\s/\\]+\.csv", text)))
    if "B" in key:
        is_scaled = re.search("tuned/padded|on gfx =", text) or named == MXSCALE
        return (MXSCALE if is_scaled else f"{'bf16' if _IS_BF16 in text else 'a8w8'}_tuned_batched_gemm",)
    if "dtype" in key:
        return (_BF16,)
    if "q_dtype_w" in key:
        return (named,) if named in (_A8W8, _SHUFFLED) else (_A8W8, _SHUFFLED)
    if "CKGEMM or asmGEMM" in text:
        return (_A4W4,)
    if "ASMGEMM" in text:
        return (_ASM,)
    if "CKGEMM" in text:
        # In its first weeks the a4w4 look-up logged a hit in the same words as the others.
        return (_A8W8, _SHUFFLED, _BLOCKSCALE, *([] if text.startswith("shape is") else [_A4W4]))
    if named:
        return (named,)
    return (_A4W4,) if "splitK is" in text else (_A4W4, _BLOCKSCALE, "a8w8_blockscale_bpreshuffle_tuned_gemm")


def _read_solution(text: str) -> LoggedLookup:
    """Read a line about a solution. One that has `bpreshuffle` only repeats the miss before it."""
    key, unclear = _read_key(text.partition(" for ")[2])
    if "scaleAB" not in key:
        raise build_cut_off_error()
    return LoggedLookup(key, (_BF16,), "for M=" in text, "bpreshuffle" in key, unclear)


def _read_fallback(text: str) -> LoggedLookup:
    start = re.match(r"\[(\w+)\] gemm_(\w+) untuned (.*?);", text)
    if not start:
        raise build_cut_off_error()
    (key, unclear), family = _read_key(start[3]), f"{start[2]}_tuned_gemm"
    # That routine takes only the GPU's own 8-bit float.
    types = {"q_dtype_w": "float8_e4m3fn"} if family == _SHUFFLED else {}
    return LoggedLookup({"gfx": start[1]} | key | types, (family,), True, True, unclear)


def _read_moe(text: str) -> LoggedLookup:
    """Read a MoE's line. Releases add to both ends of the key, so its values are counted from the activation."""
    if not (logged := re.search(r" for \(([^()]*)\)", text)):
        raise build_cut_off_error()
    values = [re.sub(r"^<|:.*>$", "", value.strip(" '\"")) for value in logged[1].split(",")]
    middle = next((n for n, value in enumerate(values) if n and not value.isdecimal()), 0)
    sizes, types = values[:middle], values[middle:]
    if len(sizes) < len(_MOE_SIZES) or len(types) < min(_MOE_FAMILIES):
        raise WorkbenchError(f"The key has {len(values)} values, where AITER logs {len(_MOE_KEY) + 2}.")
    family = _MOE_FAMILIES.get(len(types), "tuned_fmoe")
    key = dict(zip((*columns.GPU, *_MOE_SIZES)[::-1], sizes[::-1], strict=False))
    key |= zip(FAMILIES[family].key[len(_MOE_SIZES) :], types, strict=False)
    is_known = len(types) in _MOE_FAMILIES and len(sizes) <= len(_MOE_SIZES) + len(columns.GPU)
    return LoggedLookup(
        {name: parse_value(name, value) for name, value in key.items()},
        (family,),
        is_miss=" default for (" in text or text.startswith("FHMoE"),
        is_repeat="] no tuned " in text,
        unclear="" if is_known else f"The key has {len(values)} values, and not all of them are known here.",
    )
