"""Every error that the workbench raises on purpose."""

from typing import Literal

Remedy = Literal["upgrade", "repair"]


class WorkbenchError(Exception):
    """The base of every deliberate error. Its message is written for the user."""


class ReadError(WorkbenchError):
    """A file cannot be opened. The message gives the file, the line, the cause and what to do."""

    def __init__(self, file: str, cause: str, remedy: str, line: int | None = None) -> None:
        super().__init__(file, cause, remedy, line)
        self.file, self.cause, self.remedy, self.line = file, cause, remedy, line

    def __str__(self) -> str:
        place = self.file if self.line is None else f"{self.file}, line {self.line}"
        return f"{place}: {self.advice}"

    @property
    def advice(self) -> str:
        """The cause and what to do, for where the place is shown already."""
        return f"{self.cause.rstrip('.')}. {self.remedy}"


class LimitExceeded(ReadError):
    """A file is larger, deeper or more expansive than `wb.limits` allows."""


class UnknownFormat(ReadError):
    """A file or folder is nothing that the workbench opens."""


class MisnamedFile(ReadError):
    """A library would read a file because of its name, and the file holds nothing that it can use."""


class Absent(ReadError):
    """A file's content is elsewhere: git has not fetched it."""


class ArchNeeded(ReadError):
    """A folder holds libraries for several GPUs, and none was asked for."""

    def __init__(self, file: str, archs: tuple[str, ...]) -> None:
        cause = f"it holds libraries for several GPUs: {', '.join(archs)}"
        super().__init__(file, cause, f"Pick one with arch={archs[0]!r}, or name its master file.")
        self.args, self.archs = (file, archs), archs


class EditError(WorkbenchError):
    """An edit is invalid. The document is as it was."""


class SaveRefused(WorkbenchError):
    """Nothing was written. `remedy` names the document method that lifts the refusal, if one does."""

    def __init__(self, message: str, remedy: Remedy | None = None) -> None:
        super().__init__(message)
        self.remedy = remedy


class SaveConflict(SaveRefused):
    """Another program changed or deleted the file since it was read. `cause` says which."""

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(cause)
        self.args, self.cause, self._advice = (cause, advice), cause, advice

    def __str__(self) -> str:
        return f"{self.cause}, so nothing was written. {self._advice}"


class WouldOverwrite(SaveRefused):
    """The target is another file that already exists."""


def build_truncation_error(file: str, line: int | None = None) -> ReadError:
    return ReadError(
        file,
        "the file is truncated: it ends in the middle of its content",
        "Copy it again, or restore it from a backup or from git.",
        line,
    )
