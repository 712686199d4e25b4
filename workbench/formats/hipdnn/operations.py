"""The operations that hipDNN keys its rules on, and the values of their criteria."""

from typing import NamedTuple

ID_SUFFIX = "_tensor_uid"


class Operation(NamedTuple):
    """An operation. Its tensor ids are in the order that the tuner writes, which is how version 1 matches them."""

    required: tuple[str, ...]
    optional: tuple[str, ...]
    criteria: tuple[str, ...]

    @property
    def tensor_ids(self) -> tuple[str, ...]:
        return self.required + self.optional


def _define_operation(required: str, optional: str = "", criteria: str = "") -> Operation:
    ids = [tuple(name + ID_SUFFIX for name in names.split()) for names in (required, optional)]
    return Operation(ids[0], ids[1], tuple(criteria.split()))


_ATTENTION = "scale attn_mask seq_len_q seq_len_kv seed offset dropout_mask dropout_scale"
_PAGED_AND_SCALED = "page_table_k page_table_v block_mask sink_token descale_q descale_k descale_v descale_s"

UNKNOWN = _define_operation("")
OPERATIONS = {
    "conv_fprop": _define_operation("x w"),
    "conv_dgrad": _define_operation("dy w"),
    "conv_wgrad": _define_operation("x dy"),
    "sdpa_fwd": _define_operation("q k v", f"{_ATTENTION} {_PAGED_AND_SCALED} scale_s scale_o"),
    "sdpa_bwd": _define_operation("q k v o do stats", f"{_ATTENTION} dropout_scale_inv"),
    "matmul": _define_operation("a b"),
    "batchnorm_training": _define_operation("x scale bias epsilon", "prev_running_mean prev_running_variance momentum"),
    "batchnorm_inference": _define_operation("x mean inv_variance scale bias"),
    "batchnorm_inference_variance_ext": _define_operation("x mean variance scale bias epsilon"),
    "batchnorm_backward": _define_operation("dy x scale", "mean inv_variance"),
    "layernorm": _define_operation("x scale bias epsilon", criteria="norm_fwd_phase"),
    "rmsnorm": _define_operation("x scale epsilon", "bias", "norm_fwd_phase"),
    "rmsnorm_backward": _define_operation("dy x scale inv_rms"),
    "reduction": _define_operation("in", criteria="reduction_mode"),
    "resample_fwd": _define_operation("x", criteria="resample_mode padding_mode"),
    "pointwise": _define_operation("in_0", "in_1 in_2", "pointwise_mode"),
}

_POINTWISE_MODES = """
    ABS ADD ADD_SQUARE BINARY_SELECT CEIL CMP_EQ CMP_GE CMP_GT CMP_LE CMP_LT CMP_NEQ DIV ELU_BWD ELU_FWD ERF EXP
    FLOOR GELU_APPROX_TANH_BWD GELU_APPROX_TANH_FWD GELU_BWD GELU_FWD GEN_INDEX IDENTITY LOG LOGICAL_AND
    LOGICAL_NOT LOGICAL_OR MAX MIN MUL NEG RECIPROCAL RELU_BWD RELU_FWD RSQRT SIGMOID_BWD SIGMOID_FWD SIN
    SOFTPLUS_BWD SOFTPLUS_FWD SQRT SUB SWISH_BWD SWISH_FWD TAN TANH_BWD TANH_FWD
"""
#: Each criterion's names by value. Values start at 1; 0 means "not set".
CRITERIA: dict[str, dict[int, str]] = {
    criterion: dict(enumerate(names.split(), 1))
    for criterion, names in {
        "norm_fwd_phase": "INFERENCE TRAINING",
        "reduction_mode": "ADD MUL MIN MAX AMAX AVG NORM1 NORM2 MUL_NO_ZEROS",
        "resample_mode": "MAXPOOL AVGPOOL_EXCLUDE_PADDING AVGPOOL_INCLUDE_PADDING",
        "padding_mode": "NEG_INF_PAD ZERO_PAD",
        "pointwise_mode": _POINTWISE_MODES,
    }.items()
}


def find_criterion_value(criterion: str, name: str) -> int | None:
    return next((value for value, known in CRITERIA.get(criterion, {}).items() if known == name.upper()), None)


def infer_ids_by_position(op: str, written: tuple[str | None, ...]) -> tuple[tuple[str, ...], bool]:
    """Give the ids that version 1 positions stand for, and whether that is certain.

    Position fixes the required tensors. It cannot tell which optional ones are meant, unless all of them are there,
    they only come in order (pointwise), or the entry names them.
    """
    operation = OPERATIONS.get(op, UNKNOWN)
    extra = written[len(operation.required) :]
    if extra and extra == tuple(name for name in operation.optional if name in extra):
        return operation.required + tuple(map(str, extra)), True
    surplus = tuple(f"tensor{n}{ID_SUFFIX}" for n in range(len(operation.tensor_ids), len(written)))
    certain = op == "pointwise" or not 0 < len(extra) < len(operation.optional)
    return (operation.tensor_ids + surplus)[: len(written)], certain
