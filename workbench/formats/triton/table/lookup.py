"""Finding a table by its name and a row by the nearest M, as vLLM and SGLang do."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from workbench.core.errors import WorkbenchError
from workbench.formats.triton.rows import Row
from workbench.formats.triton.table.file import FAR, TableFile
from workbench.formats.triton.table.log_syntax import Question, to_name
from workbench.formats.triton.table.name import SGLANG, VLLM, TableName

#: Of tables that differ in equally many fields, one that differs in a later one of these is nearer.
_WEIGHTS = ("E", "K", "N", "device_name", "dtype", "block_shape", "per_channel_quant", "down")


class FoundFile(NamedTuple):
    """The table that the library would read, and how it got there. A miss has the `nearest` table instead."""

    file: TableFile | None
    reason: str
    is_fallback: bool = False
    nearest: str | None = None


def find_file(files: Sequence[TableFile], question: Question, *, is_folder: bool) -> FoundFile:
    if not is_folder and (files[0].key is None or not question.fields):
        if question.fields:
            raise WorkbenchError(f"The name {files[0].name} does not say what the table is for. Ask with M alone.")
        return FoundFile(files[0], "")
    name = _complete_name(files, question, is_folder=is_folder)
    for wanted in dict.fromkeys((name, name._replace(down=False))):
        held = [file for file in files if _is_asked(file, wanted, question.library) and file.by_size]
        if usable := [file for file in held if not (is_folder and file.lacks_version_folder)]:
            file, reason = _pick_version(usable, question.version)
            lead = "There is no _down table, so the plain one serves. " * (wanted != name)
            is_fallback = wanted != name or bool(question.version and file.version not in (None, question.version))
            return FoundFile(file, lead + reason, is_fallback)
    missing = (
        f"There is no {name.spell(question.library)}" if is_folder else f"This is not {name.spell(question.library)}"
    )
    nearest = _find_nearest(files, name, question.library)
    return FoundFile(
        None, f"{missing}, so a built-in default runs.{f' {nearest}.' if nearest else ''}", nearest=nearest
    )


def find_row(file: TableFile, size: int) -> tuple[Row, str]:
    """Give the row for an M, and the reason."""
    key = min(file.by_size, key=lambda own: abs(own - size))
    if key == size:
        return file.by_size[key], f"M={size} was tuned."
    rival = 2 * size - key
    reason = (
        f"M={size} is as near to {rival} as to {key}, which comes first in the file." if rival in file.by_size else ""
    )
    is_far = max(size, key) > FAR * max(min(size, key), 1)
    far = f" That is off by a factor of over {FAR}, so it may suit this size badly." * is_far
    return file.by_size[key], (reason or f"The tuned size nearest to M={size} is {key}.") + far


def _complete_name(files: Sequence[TableFile], question: Question, *, is_folder: bool) -> TableName:
    """Fill in what a question leaves out and the files leave no doubt about. In a folder, no dtype means none."""
    fields, keys = dict(question.fields), {file.key for file in files if file.key}
    if len(keys) == 1 and not (is_folder and fields) and not {"E", "K"} & fields.keys():
        fields = {name: value for name, value in keys.pop()._asdict().items() if value is not None} | fields
    elif len(devices := {key.device_name for key in keys}) == 1:
        fields.setdefault("device_name", devices.pop())
    return to_name(fields)


def _is_asked(file: TableFile, name: TableName, library: str | None) -> bool:
    libraries = {VLLM, SGLANG} & {library or VLLM, library or SGLANG} & {file.library or VLLM, file.library or SGLANG}
    return any(name.spell(one) == file.file_name for one in libraries)


def _pick_version(files: Sequence[TableFile], version: str | None) -> tuple[TableFile, str]:
    """SGLang tries the folder of the installed Triton, and then all others, the newest first."""
    versions = [file.version for file in files]
    if files[1:] and (None in versions or len(set(versions)) < len(versions)):
        raise WorkbenchError(
            f"Both {files[0].name} and {files[1].name} fit. Add library=, or open one library's folder."
        )
    if version in versions or versions == [None]:
        file = files[versions.index(version) if version in versions else 0]
        return file, f"It is in the folder of Triton {version}. " * bool(file.version)
    file = max(files, key=lambda one: tuple(map(int, str(one.version).split("."))))
    if version:
        return file, f"Triton {version} has no such table, so the newest that has one serves: {file.version}. "
    return file, f"With no triton_version= given, the newest folder is taken: {file.version}. " * bool(files[1:])


def _find_nearest(files: Sequence[TableFile], name: TableName, library: str | None) -> str | None:
    """Name the table that is most like a missing one, and say in what it differs."""
    wanted = name.list_fields()

    def list_unlike(file: TableFile) -> list[str]:
        own = file.key.list_fields() if file.key else {}
        return [field for field in _WEIGHTS if own.get(field) != wanted[field]]

    def rank(file: TableFile) -> tuple[float, ...]:
        assert file.key
        unlike = list_unlike(file)
        apart = max(file.key.N, name.N) / max(min(file.key.N, name.N), 1)
        return len(unlike), *(field in unlike for field in _WEIGHTS), apart

    if not (alike := [file for file in files if file.key and file.key.is_moe == name.is_moe]):
        return None
    file = min(alike, key=rank)
    words = list(_word_differences(file, name, list_unlike(file))) or [_explain_twin(file, library)]
    return f"{file.name} {', and '.join(words)}"


def _word_differences(file: TableFile, name: TableName, fields: Sequence[str]) -> Iterator[str]:
    assert file.key
    own, wanted = file.key.list_fields(), name.list_fields()
    for field in fields:
        has, lacks = (f"no {field}" if side[field] is None else f"{field}={side[field]}" for side in (own, wanted))
        low, high = sorted((file.key.N, name.N))
        is_split = field == "N" and low and high / low in (2, 4, 8)
        yield f"has {has} in place of {lacks}{' (as for another tensor-parallel size)' if is_split else ''}"


def _explain_twin(file: TableFile, library: str | None) -> str:
    """Say why a table with the very fields that were asked for is not read."""
    if not file.by_size:
        return "is empty"
    if library and file.library not in (None, library):
        return f"is {file.library}'s, and only SGLang writes a space after the comma of block_shape"
    return "lies in no folder of a version of Triton" if file.lacks_version_folder else "is spelt in another way"
