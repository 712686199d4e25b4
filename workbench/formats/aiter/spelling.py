"""How AITER spells the text in a key. It compares that text letter by letter, so no other spelling is ever found."""

import re

_FLOATS = "bfloat16|float(?:16|32|64)|float8_(?:e4m3fn|e4m3fnuz|e5m2|e5m2fnuz|e8m0fnu)|float[46]_e[0-9]m[0-9]fn\\w*"
TYPES = ("dtype", "outdtype", "q_dtype_a", "q_dtype_w")
#: Each column has its prefix, what may follow it, and an example of that.
_FORMS = {
    "gfx": ("", "gfx[0-9a-f]+", "gfx950"),
    **dict.fromkeys(TYPES, ("torch.", f"{_FLOATS}|u?int(?:[1-8]|16|32|64)", "bfloat16")),
    "act_type": ("ActivationType.", "[A-Z][a-z0-9]+", "Silu"),
    "q_type": ("QuantType.", "No|per_(?:Tensor|Token|[0-9]+x[0-9]+)", "per_1x128"),
    "gate_mode": ("GateMode.", "[A-Z_]+", "SEPARATED"),
}
#: What a whole cell must match, in Python and in polars alike.
PATTERNS = {name: f"^{re.escape(prefix)}(?:{rest})$" for name, (prefix, rest, _) in _FORMS.items()}
_SHORT_TYPES = {"bf16": "bfloat16", "fp16": "float16", "half": "float16", "fp32": "float32", "float": "float32"}
_SHORT_TYPES |= {"i8": "int8", "fp4x2": "float4_e2m1fn_x2"}
_QUANTISATIONS = {"no": "No", "unquantised": "No", "per_tensor": "per_Tensor", "per_token": "per_Token"}


def spell_briefly(name: str, typed: str) -> str:
    """Write a value as a problem spells it, however it was typed. That is AITER's own spelling, without the prefix."""
    if name not in _FORMS:
        return typed
    word = typed.lower().removeprefix(_FORMS[name][0].lower())
    if name in TYPES:
        word = word.removeprefix("dtypes.")
        return _SHORT_TYPES.get(word, re.sub("^fp([468]_)", r"float\1", word))
    cased = {"act_type": word.capitalize(), "gate_mode": word.upper(), "q_type": _QUANTISATIONS.get(word, word)}
    return cased.get(name, word)


def spell_cell(name: str, typed: str) -> str | None:
    """Write the cell that AITER would match, or None if this is nothing that it knows."""
    if name not in _FORMS:
        return typed
    cell = _FORMS[name][0] + spell_briefly(name, typed)
    return cell if re.match(PATTERNS[name], cell) else None


def give_example(name: str) -> str:
    prefix, _, example = _FORMS[name]
    return prefix + example
