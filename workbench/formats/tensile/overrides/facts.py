"""What a row says of its GEMM, in the words in which a question is asked."""

import re
from typing import Any

from workbench.formats.tensile.overrides.model import Row
from workbench.formats.tensile.overrides.schema import LAYOUT
from workbench.problems.datatypes import find_type_name
from workbench.problems.gemm import DIMENSIONS

_SCALED_TYPES = re.compile(r"Float4_[^_]+_x2|(?:Float8_)?[^_]+")
_LEADING = re.compile(r"_ld_(\d+)_(\d+)_(\d+)")
_SCALED_BIAS = re.compile(r"_bias_([^_]+)")
_SCALING = {"0": "", "1": "Scalar", "2": "Vector"}
_CODED_TYPES = ("bias_type", "aux_type")
#: These columns hold a hipDataType's number.
_HIP_TYPES = {"0": "Float", "1": "Double", "2": "Half", "3": "Int8", "10": "Int32", "14": "BFloat16"}
#: hipBLASLt's epilogue is a set of bits. What is left without these is the activation.
_NO_ACTIVATION, _AUX = 0b11_0001_0101, 0b1000_0000
_ACTIVATIONS = {0: False, 2: "Relu", 32: "Gelu", 64: "Gelu"}


def list_key_facts(row: Row) -> dict[str, Any]:
    """List the parts of a row's key. Reduced precision is always `Float` with `xf32`."""
    facts = _read_size(row) | {"op": row.meaning.op}
    if row.dialect == "tunableop":
        facts |= _read_tunableop_types(row)
        if leading := _LEADING.search(row.cells["parameters"]):
            facts |= dict(zip(("lda", "ldb", "ldc"), leading.groups(), strict=True))
        if bias := _SCALED_BIAS.search(row.cells["parameters"]):
            facts |= {"bias": bias[1] != "None", "bias_type": _read_type(bias[1])}
        facts.setdefault("dtype_b", facts["dtype"])
        return normalise_facts({"xf32": False, "c_type": facts.setdefault("dtype_out", facts["dtype"])} | facts)
    facts |= _read_tuning_types(row.cells) | {"c_type": _read_type(row.cells["c_type"])}
    if row.is_versioned:
        facts |= {name: row.cells.get(name) for name in LAYOUT} | _read_features(row)
        facts |= {name: known for name in _CODED_TYPES if (known := _HIP_TYPES.get(row.cells.get(name, "")))}
    else:
        del facts["dtype_out"]
    return normalise_facts({"xf32": False, "compute_input": None} | facts)


def normalise_facts(facts: dict[str, Any]) -> dict[str, Any]:
    reduced = {name: "Float" for name, value in facts.items() if value == "XFloat32"}
    return facts | reduced | ({"xf32": True} if reduced else {})


def list_gemm_keywords(row: Row) -> dict[str, Any]:
    """List a row's keywords for `make_gemm`, which refuses them if the row is of a form unknown here."""
    if row.dialect == "tunableop":
        return _read_size(row) | _read_tunableop_types(row)
    cells = row.cells
    if row.is_versioned:
        features = _read_features(row) | {"arch": None}
    else:
        named = {"bias": "bias_vector", "activation": "activation_type", "grouped": "grouped_gemm", "cu_count": "CUs"}
        features = {name: cells.get(column) or None for name, column in named.items()}
    return _read_size(row) | _read_tuning_types(cells) | features


def _read_size(row: Row) -> dict[str, Any]:
    trans_a, trans_b = list(row.meaning.transposes or "??")
    return {name: getattr(row.meaning, name) for name in DIMENSIONS} | {"trans_a": trans_a, "trans_b": trans_b}


def _read_type(spelling: str) -> str:
    return find_type_name(spelling.removeprefix("c_")) or spelling


def _read_tuning_types(cells: dict[str, str]) -> dict[str, Any]:
    columns = {"dtype": "a_type", "dtype_b": "b_type", "dtype_out": "c_type", "compute_type": "compute_type"}
    types = {name: _read_type(cells[column]) for name, column in columns.items()}
    if fast := re.fullmatch(r"(?:c_)?f32_(?:fast_)?(\w+_r)", cells["compute_type"]):
        types |= {"compute_type": "Float", "compute_input": _read_type(fast[1])}
    return types


def _read_features(row: Row) -> dict[str, Any]:
    """Read the features of a row with a schema."""
    cells = row.cells
    flags = {"bias": "bias_vector", "gradient": "gradient", "amax_d": "amaxD", "scale_alpha_vec": "scaleAlphaVec"}
    flags |= {name: name for name in ("swizzle_a", "swizzle_b")}
    epilogue, cus = (int(cells[name]) if cells.get(name, "").isdecimal() else 0 for name in ("epilogue", "CUs"))
    scaling = max(cells.get("scaleA_format", "0"), cells.get("scaleB_format", "0"))
    if scaling == "0" and "1" in (cells.get("scaleA"), cells.get("scaleB")):
        scaling = "1"
    return {name: cells.get(column) == "1" for name, column in flags.items()} | {
        "dtype_out": _read_type(cells.get("d_type", "")),
        "activation": _ACTIVATIONS.get(epilogue & ~(_NO_ACTIVATION | _AUX), True),
        "aux": bool(epilogue & _AUX),
        "scale_ab": _SCALING.get(scaling, "Block"),
        "scale_cd": "1" in (cells.get("scaleC"), cells.get("scaleD")),
        "strided_batched": cells.get("batch_mode") == "0",
        "arch": row.arch,
        "cu_count": cus or None,
    }


def _read_tunableop_types(row: Row) -> dict[str, Any]:
    dtype = row.meaning.dtype or "?"
    if row.meaning.op != "ScaledGemm":
        return {"dtype": dtype, "bias": row.meaning.op == "GemmAndBias", "scale_ab": ""}
    types = dict(zip(("dtype", "dtype_b", "dtype_out"), map(_read_type, _SCALED_TYPES.findall(dtype)), strict=False))
    return {"dtype": dtype} | types | {"scale_ab": "Vector" if "_rw_1" in row.cells["parameters"] else "Scalar"}
