"""Which GEMMs a logic file is for: its ProblemType as Tensile's build completes it."""

from typing import Any

from workbench.formats.tensile.parameters import Parameters
from workbench.problems.datatypes import BY_CODE, find_type_name, infer_compute_type

#: Any other key that a file leaves out is off, or is one of `_FOLLOWS`.
_DEFAULTS = {
    **{"OperationType": "GEMM", "DataType": 0, "F32XdlMathOp": 0, "DataTypeMXSA": "E8", "DataTypeMXSB": "E8"},
    **{"BiasSrc": "D", "ActivationType": "none", "Int4EncodingA": "Signed"},
    **dict.fromkeys(("TransposeB", "UseBeta", "StridedBatched", "SupportUserArgs"), True),
}
#: A data type that is left out is that of another key.
_FOLLOWS = {
    **dict.fromkeys(("DataTypeA", "DataTypeB", "MacDataTypeA", "MacDataTypeB", "DestDataType"), "DataType"),
    **dict.fromkeys(("DataTypeE", "ComputeDataType"), "DestDataType"),
    **dict.fromkeys(("DataTypeAmaxD", "ActivationComputeDataType"), "ComputeDataType"),
}
#: The starts of keys that follow from the others, or that concern only how a kernel is named or built.
_DERIVED = (
    *("Index", "Indices", "NumIndices", "TotalIndices", "TLU", "Tensor", "Tile", "AssignedDerived", "BetaOnly"),
    *("Silent", "DataTypeMetadata", "isMixMode", "BiasDataTypeList", "GateResidualDataTypeList", "ActivationHPA"),
)
_LETTERS = {"s": 0, "d": 1, "c": 2, "z": 3, "h": 4, "i": 6, "b": 7, "x": 10}


def complete_problem_type(stated: Parameters) -> dict[str, Any]:
    """Give the keys that decide which GEMMs are served, with types by name and without the switches that are off."""
    keys = {name: value for name, value in {**_DEFAULTS, **stated}.items() if not name.startswith(_DERIVED)}
    for name in ("DataType", "F32XdlMathOp", "DataTypeMXSA", "DataTypeMXSB"):
        keys[name] = name_type(keys[name])
    for name, leader in _FOLLOWS.items():
        keys[name] = name_type(keys.get(name, keys[leader]))
        if name[-1] in "AB":
            keys[name] = _pick_side_type(keys[name], name[-1])
        elif name == "ComputeDataType" and keys.get("HighPrecisionAccumulate"):
            keys[name] = infer_compute_type(keys[name])
    if keys.get("UseScaleAB") == 1:
        keys["UseScaleAB"] = "Scalar"
    return {name: value for name, value in keys.items() if value}


def name_type(value: object) -> str:
    code = _LETTERS.get(value.lower(), value) if isinstance(value, str) else value
    if isinstance(code, int) and 0 <= code < len(BY_CODE):
        return BY_CODE[code]
    return find_type_name(str(code)) or str(code)


def _pick_side_type(name: str, side: str) -> str:
    """Give the type of A or of B, since a name such as `Float8BFloat8` has both."""
    if name.count("Float8") < 2:
        return name
    return ("BFloat8" if name.startswith("B") == (side == "A") else "Float8") + name.rpartition("8")[2]
