"""Whether a logic file is for a GEMM, and whether two files are for the same ones."""

from collections.abc import Iterator
from typing import Any

from workbench.formats.tensile.logic.model import Header
from workbench.formats.tensile.logic.problem_type import name_type
from workbench.formats.tensile.parameters import find_differences
from workbench.model.kernel_changes import Difference
from workbench.problems.gemm import Gemm, format_options, get_transposes

_TYPES = {"dtype": "DataTypeA", "dtype_b": "DataTypeB", "dtype_out": "DestDataType", "compute_type": "ComputeDataType"}
#: Features that a GEMM has if, and only if, the file does.
_REQUIRED = {
    **{"aux": "UseE", "gradient": "Gradient", "grouped": "GroupedGemm", "amax_d": "OutputAmaxD"},
    **{"swizzle_a": "SwizzleTensorA", "swizzle_b": "SwizzleTensorB", "strided_batched": "StridedBatched"},
    **{"activation_no_guard": "ActivationNoGuard", "stochastic_rounding": "StochasticRounding"},
}
#: Features that a GEMM may also do without.
_OFFERED = {
    **{"bias": "UseBias", "activation": "Activation", "scale_ab": "UseScaleAB", "scale_cd": "UseScaleCD"},
    **{"scale_alpha_vec": "UseScaleAlphaVec", "user_args": "SupportUserArgs"},
}
#: The keys that only add to what is served, each with the switch without which it means nothing.
_CAPABILITIES = {
    **{name: name for name in (*_OFFERED.values(), "UseScaleD", "UseScaleDVec")},
    **{"BiasSrc": "UseBias", "SupportUserArgs": "GroupedGemm"},
    **dict.fromkeys(("ActivationType", "ActivationComputeDataType"), "Activation"),
}


def fit_gemm(header: Header, asked: Gemm) -> tuple[Gemm, str]:
    """Take what a GEMM leaves unsaid from the file, and say why the file is not for it, if it is not."""
    own = _list_required(header)
    stated = {name: getattr(asked, name) for name in asked.model_fields_set}
    if reduced := [name for name in _TYPES if stated.get(name) == "XFloat32"]:
        stated |= dict.fromkeys(reduced, "Float") | {"xf32": True}
    if "dtype" in stated and stated["dtype"] != own["dtype"]:
        own_types = (*_TYPES, "compute_input", "xf32")
        gemm = asked.model_copy(update={name: own[name] for name in own if name not in own_types} | stated)
    else:
        gemm = asked.model_copy(update=own | stated)
    seen = stated | dict(zip(("trans_a", "trans_b"), get_transposes(gemm), strict=True))
    if "arch" in seen:
        seen["arch"] = seen["arch"].partition(":")[0].lower()
    # Integers are summed as integers, whichever type scales the result.
    if own["dtype"].startswith("Int8") and seen.get("compute_type") in ("Int32", "Float"):
        del seen["compute_type"]
    unmet = [name for name, value in own.items() if seen.get(name, value) != value]
    unmet += _list_not_offered(header, gemm)
    if not unmet:
        return gemm, ""
    wanted = ", ".join(format_options({name: stated[name]}) for name in unmet if not name.startswith("trans_"))
    transposes = gemm.trans_a + gemm.trans_b if unmet[0].startswith("trans_") else ""
    plain = asked.model_construct(**own).model_copy(update={"arch": None, "cu_count": None})
    return gemm, f"This file is for {plain.problem_type} on {header.gpu}, not for {f'{transposes} {wanted}'.strip()}."


def _list_required(header: Header) -> dict[str, Any]:
    keys = header.deciding
    own: dict[str, Any] = dict(zip(("trans_a", "trans_b"), header.transposes, strict=True))
    own |= {keyword: keys[name] for keyword, name in _TYPES.items()}
    if not header.problem_type.keys() & {"ComputeDataType", "HighPrecisionAccumulate"}:
        del own["compute_type"]
    own |= {"compute_input": keys["DataType"], "xf32": keys["F32XdlMathOp"] == "XFloat32"}
    own |= {keyword: name in keys for keyword, name in _REQUIRED.items()}
    own |= {"sparse": keys.get("Sparse", 0), "arch": header.arch}
    own |= {"aux_type": keys["DataTypeE"]} if own["aux"] else {}
    return own | ({"cu_count": header.cu_count} if header.cu_count else {})


def _list_not_offered(header: Header, gemm: Gemm) -> Iterator[str]:
    for keyword, name in _OFFERED.items():
        asked, offered = getattr(gemm, keyword), header.deciding.get(name, 0)
        if keyword == "activation":
            asked = bool(asked)
        if asked and asked != offered and not (isinstance(asked, int) and isinstance(offered, int) and asked & offered):
            yield keyword
    if gemm.bias and gemm.bias_type and gemm.bias_type not in (_list_bias_types(header) or [gemm.bias_type]):
        yield "bias_type"
    if gemm.bias and gemm.bias_source not in (None, header.deciding.get("BiasSrc")):
        yield "bias_source"


def _list_bias_types(header: Header) -> list[str]:
    listed = header.problem_type.get("BiasDataTypeList")
    return sorted(map(name_type, listed)) if isinstance(listed, list) and "UseBias" in header.deciding else []


def list_scope_changes(before: Header, after: Header) -> list[Difference]:
    """List the differences after which some GEMM no longer reaches the file."""
    harmless = _CAPABILITIES.keys() - {name for name, _ in list_capabilities(before) - list_capabilities(after)}
    old, new = (
        {name: value for name, value in _read_scope(side).items() if name not in harmless} for side in (before, after)
    )
    for name in old.keys() ^ new.keys():
        absent = False if (old | new)[name] is True else "none" if name in ("CUCount", "Variant") else "off"
        for side in (old, new):
            side.setdefault(name, absent)
    if _list_bias_types(after) and set(_list_bias_types(before)) - set(_list_bias_types(after)):
        old["BiasDataTypeList"], new["BiasDataTypeList"] = _list_bias_types(before), _list_bias_types(after)
    # An Equality table answers only the sizes that it lists.
    if after.rule == "Equality":
        old["LibraryType"], new["LibraryType"] = before.rule, after.rule
    found = [
        Difference(*(part.strip('"') for part in change))
        for change in find_differences(old, new)
        if change.parameter in before.settings or change.parameter in after.settings
    ]
    return sorted(found, key=lambda change: change.parameter.startswith("Activation"))


def read_problem_type(header: Header) -> dict[str, Any]:
    """Give the problem type with the GPU. The library consults all files that agree on it for a plain GEMM."""
    return {name: value for name, value in _read_scope(header).items() if name not in _CAPABILITIES}


def list_capabilities(header: Header) -> frozenset[tuple[str, object]]:
    """List what a file offers beyond a plain GEMM."""
    keys, found = _read_scope(header), set[tuple[str, object]]()
    for name, switch in _CAPABILITIES.items():
        if (value := keys.get(name)) and switch in keys:
            # A number has a bit for each direction.
            found |= {(name, bit) for bit in (1, 2) if value & bit} if isinstance(value, int) else {(name, str(value))}
    return frozenset(found)


def _read_scope(header: Header) -> dict[str, Any]:
    others = {"ArchitectureName": header.arch, "CUCount": header.cu_count, "Variant": header.settings.get("Variant")}
    others["PerfMetric"] = header.settings.get("PerfMetric", "DeviceEfficiency")
    # This leaves out only the activations that hipBLASLt cannot ask for.
    others["ActivationType"] = "all" if header.deciding.get("ActivationType") == "hipblaslt_all" else None
    return header.deciding | {name: value for name, value in others.items() if value}
