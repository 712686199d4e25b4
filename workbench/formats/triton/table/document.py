"""The tables of vLLM and SGLang as documents."""

import posixpath
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import polars as pl
from typing_extensions import Self

from workbench.core.findings import Finding, warn
from workbench.core.gpus import Gpu
from workbench.core.source import Source
from workbench.core.tree import Tree
from workbench.core.units import count
from workbench.formats.triton.config_diff import compare_rows
from workbench.formats.triton.config_folder import ConfigFolder
from workbench.formats.triton.config_table import ConfigTable
from workbench.formats.triton.recognition import is_triton_table
from workbench.formats.triton.table import lookup
from workbench.formats.triton.table.file import TableFile
from workbench.formats.triton.table.log_syntax import EITHER, Question, TableSyntax
from workbench.formats.triton.table.name import (
    SGLANG,
    VERSION_FOLDER,
    TableName,
    explain_ignored,
    find_library,
    find_version,
)
from workbench.model.answer import EXACT, MISS, Answer
from workbench.model.entries import Terms
from workbench.model.query import Query

NEAREST = "nearest"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TritonTable(ConfigTable[TableFile]):
    """A table of vLLM or SGLang. Its name says what it is for, and an entry is the config for one M."""

    kind = "triton-table"
    title = "Triton table of vLLM or SGLang"
    terms = Terms(kernel="config", near=NEAREST, near_words="a near one")
    log_syntax = TableSyntax()
    file_class = TableFile
    problem_schema: ClassVar = (
        dict.fromkeys(("E", "N", "K"), pl.Int64)
        | dict.fromkeys(("device_name", "dtype", "block_shape"), pl.String)
        | dict.fromkeys(("per_channel_quant", "down"), pl.Boolean)
        | {"triton_version": pl.String, "M": pl.Int64}
    )

    @classmethod
    def recognise(cls, source: Source) -> bool:
        return is_triton_table(source)

    @classmethod
    def still_reads(cls, old_path: str, new_path: str) -> bool:
        """A table that nobody asked for loses nothing by any rename."""
        if explain_ignored(old_path):
            return True
        keeps_version = bool(find_version(new_path)) or not find_version(old_path)
        return posixpath.basename(old_path) == posixpath.basename(new_path) and keeps_version

    def lost_scopes(self, after: Self) -> str:
        """Name only the fields that differ, unless the two names differ in their spelling alone."""
        old, new = self.files[0].key, after.files[0].key
        if not (old and new and super().lost_scopes(after)) or explain_ignored(self.files[0].path):
            return ""
        was, now = old.list_fields(), new.list_fields()
        unlike = (f"{name}={value}" if value else f"no {name}" for name, value in was.items() if value != now[name])
        return " ".join(unlike) or self.scopes[0]

    @property
    def answer_links(self) -> Mapping[str, tuple[str, str]]:
        return {"entries": ("file", "file")}

    def write_question(self, entry: Mapping[str, Any]) -> str:
        return str(entry["problem"])

    def find_answer(self, query: Query, gpu: Gpu) -> Answer:
        question = query.subject
        assert isinstance(question, Question)
        file, reason, is_fallback, nearest = lookup.find_file(self.files, question, is_folder=self.read_only)
        if file is None or not file.by_size:
            reason = "The table has no row, so a built-in default runs." if file else reason
            return Answer(MISS, reason, question, file=None, bucket=None, config=None, nearest=nearest)
        reason = f"{file.name} answers. {reason}" if self.read_only else reason
        ignored = explain_ignored(file.path) if file.key else None
        if question.size is None:
            reason = f"{reason}It has {count(len(file.by_size), 'size')}. {ignored[0] if ignored else ''}".strip()
            outcome = NEAREST if is_fallback else EXACT
            return Answer(outcome, reason, question, file=file.name, entry=file.name, bucket=None, config=None)
        row, why = lookup.find_row(file, question.size)
        remarks = [why, "Its row is null, so CUTLASS runs." * bool(file.name_non_config(row))]
        remarks += ["SGLang takes BLOCK_SIZE_M from the plain table." * bool(file.key and file.key.down)]
        reason += " ".join(filter(None, [*remarks, ignored and ignored[0]]))
        is_exact = question.size in file.by_size and not is_fallback
        return self.build_answer(EXACT if is_exact else NEAREST, reason, question, file, row)

    def describe_reordering(self, after: Self, pairs: pl.DataFrame) -> Mapping[str, str]:
        words = {}
        for old, new in after.pair_files(self):
            for pair, winner in new.ties.items():
                loser = old.ties.get(pair, winner)
                if loser != winner and compare_rows(new, new.by_size[loser], new, new.by_size[winner]):
                    problem = after.spell_entry(new, new.by_size[winner])
                    words[problem] = f"now stands before {loser}, and so gets the tie at M={sum(pair) // 2}"
        return words

    def _describe_extent(self) -> str:
        file = self.files[0]
        sizes = f"for M from {min(file.by_size)} to {max(file.by_size)}" if file.by_size else "for no M"
        if file.key is None:
            return sizes
        return f"{sizes}, on the {file.key.device_name.replace('_', ' ')}"

    def _list_notes(self) -> Iterable[str]:
        key, library = self.files[0].key, self.files[0].library or EITHER
        return [f"It is a {'MoE' if key.is_moe else 'GEMM'} table of {library}."] if key else []

    def _list_cautions(self) -> Iterable[Finding]:
        ignored = (found for found in self.findings if found.code == "ignored-name" and found.severity == "warning")
        return [warn(found.code, f"{found.message} {found.remedy}") for found in ignored]

    def _write_usage(self, path: Path) -> str:
        key, library = TableName.parse(path.name), find_library(path.as_posix())
        if (ignored := explain_ignored(path.as_posix())) or key is None:
            return "\n".join(f"# {line}" for line in ignored or ())
        restart = "# Restart the server, which keeps a table once it has read it."
        if not key.is_moe:
            return (
                f"# Put it in configs/ beside the library's GEMM kernel. No variable names another folder.\n{restart}"
            )
        if library != SGLANG:
            return f"{restart}\nexport VLLM_TUNED_CONFIG_FOLDER={shlex.quote(str(path.parent))}"
        if not (find_version(path.as_posix()) and path.parent.parent.name == "configs"):
            return "# Put it in FOLDER/configs/triton_X_Y_Z/, and set SGLANG_MOE_CONFIG_DIR to FOLDER."
        folder = shlex.quote(str(path.parents[2]))
        return f"{restart}\n# This hides all of SGLang's own MoE tables.\nexport SGLANG_MOE_CONFIG_DIR={folder}"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TritonTableFolder(ConfigFolder[TableFile], TritonTable):
    """A folder of the tables of vLLM or SGLang, with SGLang's folders for each version of Triton."""

    title = "folder of Triton tables"
    searched_folders = r"configs|(configs/)?triton_[^/]*"

    @classmethod
    def is_table(cls, path: str) -> bool:
        return TableName.parse(posixpath.basename(path)) is not None

    @classmethod
    def list_siblings(cls, place: Tree) -> Iterable[Tree]:
        stem = place.name.removesuffix(".json").removesuffix("_down")
        folders = [place.parent]
        if VERSION_FOLDER.fullmatch(place.parent.name):
            top = place.parent.parent
            folders = [top / name for name in top.list_names() or () if VERSION_FOLDER.fullmatch(name)]
        return [folder / f"{stem}{ending}.json" for folder in folders for ending in ("", "_down")]

    def _describe_extent(self) -> str:
        devices = {file.key.device_name for file in self.files if file.key}
        named = (
            count(len(devices), "device") if len(devices) > 1 else f"the {min(devices, default='').replace('_', ' ')}"
        )
        return f"in {count(len(self.files), 'table')} for {named}"

    def _check(self) -> Iterator[Finding]:
        yield from super()._check()
        folders = {posixpath.dirname(file.name) for file in self.files}
        for folder in sorted(folders | set(self._list_top_folders())):
            name = posixpath.basename(folder)
            if name.startswith("triton_") and not VERSION_FOLDER.fullmatch(name):
                message = "SGLang reads this name as a version whenever it misses a table, and then raises."
                yield Finding("bad-version-folder", "error", message, folder, "Move the folder out of configs/.")

    def _list_top_folders(self) -> Sequence[str]:
        """List what stands beside the folders of versions, which counts even if it holds no table."""
        homes = {posixpath.dirname(posixpath.dirname(file.name)) for file in self.files if find_version(file.name)}
        place = self.origin.place
        return [
            posixpath.join(home, name)
            for home in homes
            for name in (place and (place / home if home else place).list_names()) or ()
        ]

    def _check_in_folder(self, file: TableFile) -> Iterator[Finding]:
        plain = (
            self._by_name.get(file.name.removesuffix("_down.json") + ".json") if file.key and file.key.down else None
        )
        for size, row in file.by_size.items() if plain and plain.by_size else ():
            assert plain
            own, used = (one.config.get("BLOCK_SIZE_M") for one in (row, lookup.find_row(plain, size)[0]))
            if own != used:
                message = f"M={size} has BLOCK_SIZE_M={own!r}, but SGLang runs it with the plain table's {used!r}."
                yield file.report(row, "overridden-tile", "info", message, "Tune it with that tile.")
