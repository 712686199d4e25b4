"""A table's name, which is the key that vLLM and SGLang find it by."""

import re
from typing import NamedTuple

VLLM, SGLANG = "vLLM", "SGLang"
#: The types that each library writes into the name of a MoE table. For any other it writes none.
_MOE_TYPES = {
    VLLM: ("fp8_w8a8", "int8_w8a16", "int4_w4a16", "float32", "fp8_w8a16"),
    SGLANG: ("fp8_w8a8", "int8_w8a16", "int4_w4a16", "float32", "int8_w8a8"),
}
CHANNELWISE = "fp8_w8a8_channelwise"
_GEMM_TYPES = ("fp8_w8a8", "int8_w8a8")
_SIZE = r"([0-9]{1,18})"
#: This also takes the slips that people make, so that a finding can give the name that was meant.
_NAME = re.compile(
    rf"(?:E={_SIZE}, *N={_SIZE}|N={_SIZE}, *K={_SIZE}), *device_name=([^,=]+?)(?:, *dtype=(\w+?))?"
    rf"(?:, *block_shape=[\[(]{_SIZE}, *{_SIZE}[\])])?(, *per_channel_quant=True)?(_down)?(,\w+=[^/]*)?\.json",
    re.IGNORECASE,
)
VERSION_FOLDER = re.compile(r"triton_([0-9]{1,9}(?:_[0-9]{1,9})*)")


class TableName(NamedTuple):
    """What a table is for. A MoE table has `E`, and a GEMM table `K`."""

    E: int | None
    N: int
    K: int | None
    device_name: str
    dtype: str | None = None
    block_shape: tuple[int, int] | None = None
    per_channel_quant: bool = False
    down: bool = False
    #: Further fields, such as a back end, which mean that another loader reads the file.
    others: str = ""

    @classmethod
    def parse(cls, name: str) -> "TableName | None":
        if not (found := _NAME.fullmatch(name)):
            return None
        experts, moe_n, n, k, device, dtype, block_n, block_k, per_channel, down, others = found.groups()
        sizes = (int(experts) if experts else None, int(moe_n or n), int(k) if k else None)
        block = (int(block_n), int(block_k)) if block_n else None
        return cls(*sizes, device.replace(" ", "_"), dtype, block, bool(per_channel), bool(down), others or "")

    @property
    def is_moe(self) -> bool:
        return self.E is not None

    def spell(self, library: str | None) -> str:
        """Write the name that a library asks for. vLLM calls every H200 the same, but only for MoE."""
        is_renamed = library == VLLM and self.is_moe and "H200" in self.device_name.split("_")
        fields = self._replace(device_name="NVIDIA_H200" if is_renamed else self.device_name).list_fields()
        if library == SGLANG and self.block_shape:
            fields["block_shape"] = str(list(self.block_shape))
        text = ",".join(f"{name}={value}" for name, value in fields.items() if value is not None and name != "down")
        return f"{text}{'_down' * self.down}{self.others}.json"

    def list_fields(self) -> dict[str, object]:
        """Give each field as a name has it, or None where the name leaves it out."""
        flags = {"per_channel_quant": self.per_channel_quant or None, "down": self.down or None}
        block = self.block_shape and f"[{self.block_shape[0]},{self.block_shape[1]}]"
        sizes = {"E": self.E, "N": self.N, "K": self.K}
        return {**sizes, "device_name": self.device_name, "dtype": self.dtype, "block_shape": block, **flags}

    def explain_unasked(self, library: str) -> str:
        """Say why a library never asks for a table with these fields, or give "" if it does."""
        if library == VLLM and (self.per_channel_quant or self.down or self.dtype == CHANNELWISE):
            return "only SGLang has such tables"
        if self.is_moe:
            return "" if self.dtype in (None, *_MOE_TYPES[library]) else f"no MoE layer has dtype={self.dtype}"
        is_whole = self.dtype == CHANNELWISE or (self.dtype in _GEMM_TYPES and self.block_shape)
        return "" if is_whole else f"a GEMM's name has a block_shape, and a dtype of {' or '.join(_GEMM_TYPES)}"


def find_library(path: str) -> str | None:
    """Tell whose table this is, by the folders that it lies in, or else by what only one library writes in a name."""
    *folders, name = path.split("/")
    if folders and VERSION_FOLDER.fullmatch(folders[-1]):
        return SGLANG
    packages = {"vllm": VLLM, "sglang": SGLANG}
    # A folder of that name far above the file may be anyone's, so it counts only where it leads to the tables.
    near = folders if folders[-1:] == ["configs"] else folders[-2:]
    return next((packages[folder] for folder in reversed(near) if folder in packages), None) or find_speller(name)


def find_speller(name: str) -> str | None:
    if re.search(rf"\[\d+, \d+\]|per_channel_quant=|_down\.json|{CHANNELWISE}", name):
        return SGLANG
    return VLLM if re.search(r"\[\d+,\d+\]", name) else None


def find_version(path: str) -> str | None:
    """Give the version of Triton whose folder a file lies in."""
    found = VERSION_FOLDER.fullmatch(path.rpartition("/")[0].rpartition("/")[2])
    return found[1].replace("_", ".") if found else None


def explain_ignored(path: str) -> tuple[str, str] | None:
    """Say why no library asks for the file at this path and what to do, or give None if one does."""
    name, library = path.rpartition("/")[2], find_library(path)
    if (key := TableName.parse(name)) is None:
        return "Neither vLLM nor SGLang asks for a MoE or GEMM table of this name.", _RENAME
    libraries = [library] if library else [VLLM, SGLANG]
    reasons = [key.explain_unasked(one) for one in libraries]
    if key.others or any(not reason and key.spell(one) == name for one, reason in zip(libraries, reasons, strict=True)):
        return None
    lead = f"{library} never asks for" if library else "Neither vLLM nor SGLang asks for"
    if all(reasons):
        return f"{lead} this name, since {reasons[0]}.", "Rename it as the library's log has it, or remove it."
    return (
        f"{lead} this name. Names are compared letter by letter.",
        f"Rename it to {key.spell(libraries[reasons.index('')])}.",
    )


_RENAME = "Before you use it, name it as the library's log does, like E=8,N=14336,device_name=NVIDIA_H200.json."
