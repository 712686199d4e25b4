"""What vLLM and SGLang log about their tables, and the same as a person asks it."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from workbench.core.errors import WorkbenchError
from workbench.core.units import make_printable, shorten
from workbench.formats.triton.questions import name_words, read_size, read_words
from workbench.formats.triton.table.name import SGLANG, VLLM, TableName, find_speller, find_version
from workbench.model.log_syntax import NOTHING, LogSyntax, Record, build_cut_off_error
from workbench.model.query import Query

EITHER = "vLLM or SGLang"
EXAMPLE = "E=8 N=14336 device_name=AMD_Instinct_MI300X M=90"
FIELDS = ("E", "N", "K", "device_name", "dtype", "block_shape", "per_channel_quant", "down")
_WORDS = (*FIELDS, "M", "triton_version", "library", "family")
_PATH = re.compile(r"(?:[^\s'\"\[]*/)?((?:E=\d+,N=\d+|N=\d+,K=\d+),device_name=[^/]*?\.json)")
_ONCE = "vLLM and SGLang log a table once, not each call, so there a line counts as one call."


class Question(NamedTuple):
    """The `fields` of a table's name that are given. Without `size`, it asks only whether there is such a table."""

    fields: Mapping[str, object]
    size: int | None = None
    library: str | None = None
    version: str | None = None

    def __str__(self) -> str:
        known = {**self.fields, "triton_version": self.version, "M": self.size}
        if block := self.fields.get("block_shape"):
            known["block_shape"] = str(block).replace("(", "[").replace(")", "]").replace(" ", "")
        return make_printable(
            " ".join(
                f"{name}={value}" for name, value in known.items() if value not in (None, "") and value is not False
            )
        )


class TableSyntax(LogSyntax):
    libraries = (VLLM, SGLANG, EITHER)
    marker = (
        r"Using (?:default (?:MoE|W8A8)|configuration from |MoE kernel config from )|(?:Down MoE c|C)onfig file not"
    )
    whole, sign = r"\.json", r"device_name\s*="

    def read_logged(self, text: str) -> Sequence[Query]:
        if not (path := _PATH.search(text)):
            if re.search(r"^Using default|[/ ][EN]=\d", text):
                raise build_cut_off_error()
            return ()
        is_sglang = bool(re.search("MoE kernel config|Fallback to|Down MoE|INT8", text) or find_version(path[0]))
        library = SGLANG if is_sglang else find_speller(path[1]) or VLLM
        query = _build_query(_ask_for_file(path)._replace(library=library))
        return [query._replace(logged_miss=text.startswith("Using default"), remark=_ONCE)]

    def read_typed(self, given: str | Record, /, *, file: str = "", shared: Record = NOTHING) -> Sequence[Query]:
        if not isinstance(given, str):
            return [_build_query(_read_question(name_words(given, _WORDS)))]
        if pasted := self.read_pasted(given):
            return pasted
        if not (path := _PATH.search(given)):
            return [_build_query(_read_question(read_words(given, _WORDS, EXAMPLE)))]
        named, rest = _ask_for_file(path), (given[: path.start()] + given[path.end() :]).strip(" '\"")
        more = _read_question(read_words(rest, _WORDS, EXAMPLE)) if rest else Question({})
        fields = {**named.fields, **more.fields}
        return [_build_query(Question(fields, more.size, more.library or named.library, more.version or named.version))]

    def is_header(self, headings: Collection[str], file: str) -> bool:
        return "device_name" in map(str.lower, headings) and "n" in map(str.lower, headings)

    def reads_column(self, heading: str) -> bool:
        return heading.lower() in map(str.lower, _WORDS)

    def write_line(self, query: Query) -> str:
        """Write the name of the table to tune. The tuners take a model, which a log does not name."""
        assert isinstance(query.subject, Question)
        name = to_name(query.subject.fields).spell(query.subject.library)
        if not re.fullmatch(r"[\w=,.()\[\] -]+", name):
            raise WorkbenchError("Its name has characters that no device's has.")
        return name


def to_name(fields: Mapping[str, object]) -> TableName:
    if "N" not in fields or "device_name" not in fields or ("E" in fields) == ("K" in fields):
        raise WorkbenchError(f"Name the table: give N, device_name, and E for a MoE or K for a GEMM, as in {EXAMPLE}.")
    return TableName(**{"E": None, "K": None, **fields})  # type: ignore[arg-type]


def _ask_for_file(path: re.Match[str]) -> Question:
    if (name := TableName.parse(path[1])) is None:
        raise WorkbenchError(f"{shorten(path[1], 80)} is not the name of a table.")
    fields = {field: value for field, value in name._asdict().items() if field not in ("E", "K") or value is not None}
    return Question(fields, None, find_speller(path[1]), find_version(path[0]))


def _read_question(words: Mapping[str, str]) -> Question:
    fields: dict[str, object] = {name: read_size(words, name) for name in ("E", "N", "K") if name in words}
    fields |= {name: re.sub(r"[ /]", "_", words[name]) for name in ("device_name", "dtype") if name in words}
    if block := words.get("block_shape"):
        if not (sides := re.fullmatch(r"[\[(]?\s*([0-9]{1,9})\s*[,x]\s*([0-9]{1,9})\s*[\])]?", block)):
            raise WorkbenchError(f"block_shape is two sizes, as in [128,128], not {shorten(block, 40)!r}.")
        fields["block_shape"] = int(sides[1]), int(sides[2])
    for name in filter(words.__contains__, ("per_channel_quant", "down")):
        if (flag := words[name].lower()) not in ("true", "false", "1", "0"):
            raise WorkbenchError(f"{name} is true or false, not {shorten(flag, 40)!r}.")
        fields[name] = flag in ("true", "1")
    libraries = {"vllm": VLLM, "sglang": SGLANG, "": None}
    if (library := words.get("library", "").lower()) not in libraries:
        raise WorkbenchError(f"library is {VLLM} or {SGLANG}, not {shorten(library, 40)!r}.")
    version = words.get("triton_version", "").replace("_", ".") or None
    return Question(fields, read_size(words, "M"), libraries[library], version)


def _build_query(question: Question) -> Query:
    """A question about a whole table is written as the file that it asks for."""
    is_whole = (
        question.size is None
        and {"N", "device_name"} <= question.fields.keys()
        and len({"E", "K"} & question.fields.keys()) == 1
    )
    folder = f"triton_{question.version.replace('.', '_')}/" if question.version else ""
    text = folder + to_name(question.fields).spell(question.library) if is_whole else str(question)
    return Query(question.library or EITHER, make_printable(text), question)
