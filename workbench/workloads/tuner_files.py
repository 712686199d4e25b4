"""Problems in the form that their library's tuner takes."""

from collections.abc import Iterable, Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from workbench.core.errors import WorkbenchError
from workbench.core.units import count
from workbench.model.log_syntax import LogSyntax
from workbench.model.output_files import write_outputs
from workbench.model.query import Query
from workbench.model.searching import Searchable


class TunerFiles(NamedTuple):
    """The lists to tune. `texts` are by the name of a file, and `summary` also names what no command can say."""

    texts: dict[str, str]
    summary: str
    #: That fewer padded sizes would do, if they would.
    offer: str = ""

    def save(self, path: Path, document: Searchable, logs: Iterable[str], *, overwrite: bool) -> list[Path]:
        """Write the lists at and beside `path`, but never over the document or the logs that they came from."""
        outputs = {path.with_name(name): text.encode() for name, text in self.texts.items()}
        return write_outputs(outputs, [*logs, str(document.path or "")], document.registry, overwrite=overwrite)


def build_tuner_files(
    name: str, problems: Sequence[Query], syntaxes: Sequence[LogSyntax], *, padded: bool = False
) -> TunerFiles:
    by_library = {library: syntax for syntax in syntaxes for library in syntax.libraries}
    files: dict[tuple[str, str], dict[str, None]] = {}
    refusals, fewer = [], set[tuple[object, ...]]()
    for asked in problems:
        syntax = by_library[asked.library]
        try:
            line, coarse = (syntax.write_line(one) for one in (asked, syntax.pad(asked)))
        except WorkbenchError as error:
            refusals.append(f"{asked.problem}: {error}")
        else:
            files.setdefault(syntax.write_header(asked), {})[coarse if padded else line] = None
            fewer.add((syntax.write_header(asked), coarse))
    texts: dict[str, str] = {}
    for (header, kind), lines in files.items():
        stem = PurePath(name).stem if name else ""
        own = name if name and not texts else "_".join(filter(None, [stem, kind or "to_tune.txt"]))
        own = f"{len(texts) + 1}_{own}" if own in texts else own
        texts[own] = "".join(f"{line}\n" for line in filter(None, (header, *lines)))
    summary = f"{count(len(problems) - len(refusals), 'problem')} to tune, in {', '.join(texts) or name or 'no file'}."
    summary += f" They are padded to {count(len(fewer), 'size')}." if padded else ""
    is_fewer = len(fewer) < sum(map(len, files.values()))
    offer = f"{count(len(fewer), 'padded size')} would answer them all." if is_fewer else ""
    summary += f" {len(refusals):,} cannot be written, such as {refusals[0]}" if refusals else ""
    return TunerFiles(texts or ({name: ""} if name else {}), summary, offer)
