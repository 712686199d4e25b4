"""Tensile's data types, and what other tools call them."""

#: A logic file stores a position in this list. 11 to 14 gained their suffix when 15 to 18 were added.
BY_CODE = (
    *("Float", "Double", "ComplexFloat", "ComplexDouble", "Half", "Int8x4", "Int32", "BFloat16", "Int8", "Int64"),
    *("XFloat32", "Float8_fnuz", "BFloat8_fnuz", "Float8BFloat8_fnuz", "BFloat8Float8_fnuz"),
    *("Float8", "BFloat8", "Float8BFloat8", "BFloat8Float8", "Float6", "BFloat6", "Float4", "E8", "E5M3"),
)
_ALIASES = {
    "Float": "f32 fp32 float32 single",
    "Double": "f64 fp64 float64",
    "ComplexFloat": "f32_c complex64 c10::complex<float>",
    "ComplexDouble": "f64_c complex128 c10::complex<double>",
    "Half": "f16 fp16 float16",
    "BFloat16": "bf16",
    "Int8": "i8",
    # Some releases of rocBLAS log the second.
    "Int32": "i32 i_r32",
    "XFloat32": "xf32 tf32",
    "Float8": "f8 fp8 float8_e4m3fn",
    "BFloat8": "bf8 float8_e5m2",
    "Float8_fnuz": "f8_fnuz float8_e4m3fnuz",
    "BFloat8_fnuz": "bf8_fnuz float8_e5m2fnuz",
    "Float6": "f6 fp6",
    "BFloat6": "bf6",
    "Float4": "f4 fp4",
}
_BY_SPELLING = {spelling: name for name in BY_CODE for spelling in (name.lower(), *_ALIASES.get(name, "").split())}
_OWN_ACCUMULATOR = ("Double", "ComplexFloat", "ComplexDouble", "Int32", "Int64")


def find_type_name(spelling: str) -> str | None:
    """Give Tensile's name for `f16_r`, `fp16`, `torch.float16` and the like."""
    return _BY_SPELLING.get(spelling.strip().lower().removeprefix("torch.").removesuffix("_r"))


def spell_for_bench(dtype: str) -> str:
    """Spell a type as a bench does, such as `f16_r` for Half."""
    short = _ALIASES.get(dtype, dtype.lower()).split()[0]
    return short if short.endswith("_c") else f"{short}_r"


def to_fnuz(dtype: str) -> str:
    """Give an 8-bit float in the FNUZ encoding. The logs write `f8_r` and `bf8_r` for both encodings."""
    return f"{dtype}_fnuz" if dtype.endswith("Float8") else dtype


def has_only_fnuz(arch: str | None) -> bool:
    return (arch or "").lower().startswith("gfx94")


def infer_compute_type(dtype: str) -> str:
    return dtype if dtype in _OWN_ACCUMULATOR else "Int32" if dtype.startswith("Int8") else "Float"


def infer_compute_input(a: str, b: str) -> str:
    """Give the type in which A and B are multiplied: the wider one, or a joint name for two 8-bit floats."""
    if a == b or "Float8" not in a:
        return a
    return a.removesuffix("_fnuz") + b if "Float8" in b else b
