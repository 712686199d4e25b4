"""What a path through the tree says about the GEMMs that take it. File names are never parsed for this."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from workbench.formats.tensile.library.model import Predicate
from workbench.formats.tensile.yaml_text import write_flow
from workbench.problems.datatypes import infer_compute_input, infer_compute_type
from workbench.problems.gemm import Gemm, format_options, get_transposes

#: Predicates that hold when a keyword of the GEMM equals their value.
EQUAL = {
    "UseGradient": "gradient",
    "UseE": "aux",
    "GroupedGemm": "grouped",
    "Sparse": "sparse",
    "SwizzleTensorA": "swizzle_a",
    "SwizzleTensorB": "swizzle_b",
    "AmaxDCheck": "amax_d",
    "ActivationNoGuard": "activation_no_guard",
    "DeterministicMode": "deterministic",
    "StochasticRounding": "stochastic_rounding",
    "StridedBatched": "strided_batched",
}
#: Predicates that state what a kernel can do. A GEMM that does not ask for it passes too.
CAPABLE = {
    "UseBias": "bias",
    "UseScaleAB": "scale_ab",
    "UseScaleCD": "scale_cd",
    "UseScaleAlphaVec": "scale_alpha_vec",
    "SupportDeviceUserArguments": "user_args",
}
DEVICE = {"CUCount": "cu_count", "PciChipId": "chip_id"}
#: Predicates that only label the table below them.
LABELS = ("TruePred", *(f"{rule}Matching" for rule in ("Equality", "Range", "GridBased", "FreeSize", "Prediction")))

_KEYWORDS = EQUAL | CAPABLE | DEVICE
_DEFAULTS = {name: field.default for name, field in Gemm.model_fields.items()}
_READ_TOGETHER = ("OperationIdentifierEqual", "TypesEqual", "HighPrecisionAccumulate", "DataTypeE", "Activation")
_SILENT = {*LABELS, *_KEYWORDS, *_READ_TOGETHER, "F32XdlMathOp", "ActivationComputeType", "Processor"}
_OPERATION = re.compile(r"Contraction_l_A(ilk|lik)(C?)_B(ljk|jlk)(C?)_Cijk_Dijk")


def list_terms(predicates: Iterable[Any]) -> list[Predicate]:
    """List the predicates that must all hold, without the wrappers around them."""
    found: list[Predicate] = []
    for predicate in predicates:
        kind = predicate.get("type") if isinstance(predicate, dict) else None
        if kind in ("And", "AMDGPU"):
            value = predicate.get("value")
            found += list_terms(value if isinstance(value, list) else [value])
        elif isinstance(predicate, dict):
            found.append(predicate if isinstance(kind, str) else {**predicate, "type": str(kind)})
        else:
            found.append({"type": write_flow(predicate)})
    return found


def describe_predicates(*predicates: Predicate) -> str:
    """Word predicates, as in `SizeMultiple[3] 32`."""

    def describe_term(term: Predicate) -> str:
        place = f"[{term['index']}]" if "index" in term and term["type"].startswith(("Size", "Stride")) else ""
        return f"{term['type']}{place} {write_flow(term['value'])}" if "value" in term else term["type"]

    return ", ".join(map(describe_term, list_terms(predicates)))


def list_processors(path: Iterable[Predicate]) -> list[str]:
    return [str(term.get("value")) for term in list_terms(path) if term["type"] == "Processor"]


def name_operation(gemm: Gemm) -> str:
    a, b = {"N": "Ailk", "T": "Alik", "C": "AlikC"}, {"N": "Bljk", "T": "Bjlk", "C": "BjlkC"}
    trans_a, trans_b = get_transposes(gemm)
    return f"Contraction_l_{a[trans_a]}_{b[trans_b]}_Cijk_Dijk"


@dataclass(frozen=True)
class ProblemType:
    """What a path leads to.

    `options` are the keywords of a GEMM that uses all of it, and `others` further conditions.
    """

    options: dict[str, Any]
    others: tuple[str, ...]

    @classmethod
    def from_path(cls, path: Iterable[Predicate], *, with_arch: bool = False) -> "ProblemType":
        found = list_terms(path)
        values = {term["type"]: term.get("value") for term in found}
        options = _read_transposes(values.get("OperationIdentifierEqual")) | _read_types(values)
        if values.get("Activation") not in (None, "None"):
            options["activation"] = True
        for kind, keyword in _KEYWORDS.items():
            if kind in values and values[kind] != _DEFAULTS[keyword]:
                options[keyword] = values[kind]
        if options.get("aux") and values.get("DataTypeE") != options.get("dtype_out", options.get("dtype")):
            options["aux_type"] = values.get("DataTypeE")
        if with_arch and "Processor" in values:
            options["arch"] = values["Processor"]
        # A flag that is off says nothing, and newer releases add many.
        others = [
            describe_predicates(term) for term in found if term["type"] not in _SILENT and term.get("value", True)
        ]
        return cls({name: value for name, value in options.items() if value is not None}, tuple(others))

    def __str__(self) -> str:
        return " ".join(filter(None, [format_options(self.options), *self.others]))


def _read_transposes(operation: object) -> dict[str, Any]:
    if not (match := _OPERATION.fullmatch(str(operation))):
        return {} if operation is None else {"operation": operation}
    return {"trans_a": match[2] or "NT"[match[1] == "lik"], "trans_b": match[4] or "NT"[match[3] == "jlk"]}


def _read_types(values: dict[str, Any]) -> dict[str, Any]:
    types = values.get("TypesEqual")
    if not isinstance(types, list) or len(types) < 4:
        return {}
    a, b, _, out, *inputs = map(str, types)
    narrow = values.get("HighPrecisionAccumulate") is False and infer_compute_type(a) != a
    return {
        "dtype": a,
        "dtype_b": b if b != a else None,
        "dtype_out": out if out != a else None,
        "compute_input": inputs[0] if inputs and inputs[0] not in (a, infer_compute_input(a, b)) else None,
        "compute_type": a if narrow else None,
        "xf32": values.get("F32XdlMathOp") == "XFloat32" or None,
    }
