"""AITER's Triton tables as documents."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import polars as pl

from workbench.core.errors import WorkbenchError
from workbench.core.findings import Finding
from workbench.core.gpus import Gpu
from workbench.core.source import Source
from workbench.core.tree import OnDisk, Tree
from workbench.core.units import count
from workbench.formats.triton.aiter import lookup
from workbench.formats.triton.aiter.file import ANY, AiterFile
from workbench.formats.triton.aiter.layout import check_place, find_layout_path, find_top
from workbench.formats.triton.aiter.lookup import Question
from workbench.formats.triton.aiter.name import BACKENDS, SIZES, TableName, list_default_paths, spell_specialised
from workbench.formats.triton.config_folder import ConfigFolder
from workbench.formats.triton.config_table import ConfigTable
from workbench.formats.triton.recognition import is_aiter_table, locate
from workbench.model.answer import EXACT, MISS, Answer
from workbench.model.entries import Terms
from workbench.model.log_syntax import ColumnSyntax, LogSyntax
from workbench.model.query import Query

DEFAULT = "default"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AiterTriton(ConfigTable[AiterFile]):
    """One of AITER's Triton tables. An entry is the config under one key, which for a GEMM is a bucket of M."""

    kind = "aiter-triton"
    title = "Triton table of AITER"
    terms = Terms(kernel="config", near=DEFAULT, near_words="a default")
    file_class = AiterFile
    problem_schema: ClassVar = (
        dict.fromkeys(("arch", "family", "backend"), pl.String) | dict.fromkeys(SIZES, pl.Int64) | {"bucket": pl.String}
    )

    @classmethod
    def recognise(cls, source: Source) -> bool:
        return is_aiter_table(source)

    @classmethod
    def still_reads(cls, old_path: str, new_path: str) -> bool:
        """A table can move into the nested layout, and from a product's name to its gfx name."""
        old, new = TableName.parse(old_path), TableName.parse(new_path)
        if old is None or old.arch is None:
            return True
        if new is None or (old.arch, old.folder, old.sizes) != (new.arch, new.folder, new.sizes):
            return False
        keeps_folder = new.is_nested or "gemm" in new_path.split("/") or "gemm" not in old_path.split("/")
        is_same_kernel = old.backend in (None, new.backend) and (new.is_nested or old.backend == new.backend)
        return new.prefix in (old.prefix, new.arch) and keeps_folder and is_same_kernel

    @property
    def syntax(self) -> LogSyntax:
        return ColumnSyntax(("M",), ("arch", "family", "backend", *SIZES))

    @property
    def only_arch(self) -> str | None:
        return self.files[0].key.arch if self.files[0].key and not self.read_only else None

    def write_question(self, entry: Mapping[str, Any]) -> str:
        file, row = self.rows[entry["id"]] if entry["id"] in self.rows else (self.files[0], None)
        first, last, _ = file.served[row][0] if row in file.served else (1, 1, None)
        key = file.key if self.read_only else None
        if key is None:
            return f"M={last or first}"
        return str(Question(key.arch, key.family, key.backend, last or first, dict(key.sizes)))

    def read_question(self, text: str) -> Query:
        return Query(self.syntax.libraries[0], text, Question.parse(text))

    def accept_queries(self, queries: Sequence[Query]) -> list[Query | None]:
        return list(map(self._accept, queries))

    def _accept(self, query: Query) -> Query | None:
        """AITER logs nothing about these tables, so only a listed problem can be for them."""
        if query.library not in self.syntax.libraries:
            return None
        try:
            return query._replace(subject=Question.parse(query.problem))
        except WorkbenchError as error:
            return query._replace(unclear=str(error))

    def find_answer(self, query: Query, gpu: Gpu) -> Answer:
        assert isinstance(query.subject, Question)
        file, reason, question = self._find_file(query.subject, gpu)
        row = file.pick_row(question.size) if file else None
        reason = " ".join(filter(None, [reason, lookup.explain_bucket(file, row, question.size) if file else ""]))
        if file is None or row is None:
            return Answer(MISS, reason, question, file=file and file.name, bucket=None, config=None, is_tuned=False)
        is_tuned = bool(file.key and file.key.sizes) and row.bucket != ANY
        return self.build_answer(EXACT if is_tuned else DEFAULT, reason, question, file, row, is_tuned=is_tuned)

    def _find_file(self, question: Question, gpu: Gpu) -> tuple[AiterFile | None, str, Question]:
        return *lookup.match_file(self.files[0], question), question

    def _describe_extent(self) -> str:
        if (key := self.files[0].key) is None:
            return "of an unknown family"
        sizes = " ".join(f"{name}={size}" for name, size in key.sizes) or ("any N and K" if key.is_gemm else "")
        return f"of {key.family}{f' for {sizes}' if sizes else ''}{f' on {key.arch}' if key.arch else ''}"

    def _list_notes(self) -> Iterable[str]:
        return () if self.files[0].has_look_up else ["This table has no look-up here, and is compared by its keys."]

    def _check_with_neighbours(self) -> Iterable[Finding]:
        place, file = OnDisk(self.path) if self.path else self.origin.place, self.files[0]
        if place is None or not (path := find_layout_path(file.path)):
            return ()
        top = find_top(place, path)
        return check_place(path, lambda other: bool((top / other).read_stamp()))

    def _write_usage(self, path: Path) -> str:
        return "# Put it in aiter/ops/triton/configs/, where its family's files are, and restart the program."


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AiterTritonFolder(ConfigFolder[AiterFile], AiterTriton):
    """AITER's folder of Triton configs, or a part of it."""

    title = "folder of AITER's Triton tables"
    searched_folders = r"(configs/)?(gemm(/\w+)?|moe|conv|hstu_attn|gluon|gfx\w+(/(triton|gluon)(/\w+){0,2})?)|configs"

    @classmethod
    def is_table(cls, path: str) -> bool:
        return TableName.parse(path) is not None

    @classmethod
    def list_siblings(cls, place: Tree) -> Iterable[Tree]:
        if not (path := find_layout_path(locate(place))) or not (key := TableName.parse(path)) or not key.arch:
            return ()
        top, found = find_top(place, path), list[Tree]()
        defaults = {own for one in (None, *BACKENDS) for own in list_default_paths(key.arch, key.family, one)}
        for default in sorted(defaults):
            folder, stem = posixpath.split(spell_specialised(default, key.family, ()).removesuffix(".json"))
            names = (top / folder).list_names() or ()
            pattern = rf"{re.escape(stem)}(-\w+=\d+)+\.json|{re.escape(posixpath.basename(default))}"
            found += (top / f"{folder}/{name}" for name in names if re.fullmatch(pattern, name))
        return found

    def list_gpus(self, queries: Sequence[Query]) -> Sequence[Gpu]:
        """A question that names its own GPU is answered for that one."""
        if all(not isinstance(query.subject, Question) or query.subject.arch for query in queries):
            return ()
        return [Gpu(arch) for arch in sorted({file.key.arch for file in self.files if file.key and file.key.arch})]

    @cached_property
    def _by_layout_path(self) -> dict[str, AiterFile]:
        """The GEMM tables by their paths in AITER's layout. Loose ones count as if they lay in gemm/."""
        gemms = [file for file in self.files if file.key and file.key.is_gemm]
        loose = {f"gemm/{file.name}": file for file in gemms if "/" not in file.name}
        return loose | {path: file for file in gemms if (path := find_layout_path(file.path))}

    def _find_file(self, question: Question, gpu: Gpu) -> tuple[AiterFile | None, str, Question]:
        file, reason, question = lookup.find_in_folder(self._by_layout_path, question, gpu)
        if file and not file.has_look_up:
            raise lookup.build_no_look_up_error(file.name)
        return file, reason, question

    def _describe_extent(self) -> str:
        keys = [file.key for file in self.files if file.key]
        families, archs = {key.folder for key in keys}, sorted({key.arch for key in keys if key.arch})
        gpus = ", ".join(archs) if len(archs) < 4 else count(len(archs), "GPU")
        return (
            f"in {count(len(self.files), 'table')} of {count(len(families), 'family')}, for {gpus or 'an unnamed GPU'}"
        )

    def _check_in_folder(self, file: AiterFile) -> Iterator[Finding]:
        if self.origin.place and (path := find_layout_path(file.path)):
            top = find_top(self.origin.place / file.name, path)
            yield from check_place(
                path, lambda other: other in self._by_layout_path or bool((top / other).read_stamp())
            )
