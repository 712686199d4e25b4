"""Which plan rocFFT takes for a problem."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from pydantic import ValidationError

from workbench.core.document import Answer, understood
from workbench.core.errors import WorkbenchError
from workbench.core.notation import uncoloured
from workbench.core.units import count, printable
from workbench.core.validation import in_words
from workbench.formats.rocfft import schemes
from workbench.formats.rocfft.check import wrong_ebtype
from workbench.formats.rocfft.graph import Graph
from workbench.formats.rocfft.model import ANY, DUMMY, KERNEL, LEAF, Kernel, Key, Ref
from workbench.formats.rocfft.plan import Step, plan_of
from workbench.formats.rocfft.question import HOW, Question, read_question
from workbench.formats.rocfft.real_length import real_lengths
from workbench.formats.rocfft.tokens import Problem, Token, is_contiguous, parse_token

#: The GPUs that rocFFT told apart in October 2024, in the order in which it looks for them in a device's name.
_ARCHS = [f"gfx{n}" for n in "803 900 906 908 90a 940 941 942 1030 1100 1101 1102 1200 1201".split()]  # noqa: SIM905
STRIDED = "The data is not contiguous, so a newer rocFFT may discard this plan and use its defaults."
_NO_ENTRY = "no such entry"


class Attempt(NamedTuple):
    """One key that rocFFT tries, and what came of it."""

    arch: str
    form: Literal["full", "minimal"]
    token: str
    outcome: str


@dataclass(frozen=True, repr=False)
class Match(Answer):
    """`arch`, `token` and `plan` are None when rocFFT falls back on its own defaults."""

    attempts: tuple[Attempt, ...]
    arch: str | None = None
    token: str | None = None
    plan: Step | None = None
    notes: tuple[str, ...] = ()

    @property
    def steps(self) -> tuple[str, ...]:
        """The attempts in words."""
        return tuple(f"{a.arch}, {a.form} token {a.token}: {a.outcome}" for a in self.attempts)

    @property
    def found(self) -> bool:
        return self.plan is not None

    @property
    def kernels(self) -> list[Kernel | None]:
        """The kernel of each launch, in order. None is a built-in one."""
        return [step.kernel for _, step in self.plan.walk() if step.is_leaf] if self.plan else []

    def __repr__(self) -> str:
        return "\n".join([*map(printable, (self.reason, *self.notes)), *([repr(self.plan)] if self.plan else [])])


class _Fatal(Exception):
    """rocFFT does not go on to the next key."""


def look_up(graph: Graph, problem: str | Mapping[str, Any], device: str | None) -> Match:
    words = uncoloured(problem).split() if isinstance(problem, str) else []
    named = [word for word in words if word == ANY or word.lower().startswith("gfx")]
    if len({_arch_of(graph, name) for name in filter(None, [device, *named])}) > 1:
        raise WorkbenchError(f"The problem names several GPUs: {', '.join(filter(None, [device, *named]))}. Give one.")
    arch = _arch_of(graph, device or (named[0] if named else None))
    full, minimal = _tokens(graph, [word for word in words if word not in named] if words else problem)
    match, token = _match(graph, arch, full, minimal), parse_token(full or minimal)
    return replace(match, reason=understood(match.reason, token.in_words() if token else minimal))


def _match(graph: Graph, arch: str, full: str | None, minimal: str) -> Match:
    forms: list[tuple[Literal["full", "minimal"], str | None]] = [("full", full), ("minimal", minimal)]
    attempts: list[Attempt] = []
    for key, form in ((Key(a, token), form) for a in dict.fromkeys([arch, ANY]) for form, token in forms if token):
        try:
            failure = _failure(graph, key)
        except _Fatal as fatal:
            attempts.append(Attempt(key.arch, form, key.token, str(fatal)))
            return Match(f"rocFFT fails to make a plan: under {key}, {fatal}.", tuple(attempts))
        attempts.append(Attempt(key.arch, form, key.token, failure or "matches"))
        if not failure:
            reason = f"The {form} token matches for {key.arch}: {key.token}."
            notes = (wrong_ebtype(graph, key.top), _strided(full) if full else _layouts_of_their_own(graph, key))
            plan = plan_of(graph, key.top)
            return Match(reason, tuple(attempts), key.arch, key.token, plan, tuple(filter(None, notes)))
    return Match(_why_none(graph, arch, minimal, attempts), tuple(attempts))


def _arch_of(graph: Graph, device: str | None) -> str:
    if device is not None:
        # A map for a GPU that is newer than the list comes from a rocFFT that knows it.
        newer = device.lower().partition(":")[0]
        return next((arch for arch in _ARCHS if arch in device.lower()), newer if newer in graph.archs else ANY)
    own = [arch for arch in graph.archs if arch != ANY]
    if len(own) > 1:
        raise WorkbenchError(f"This map is for several GPUs. Name one before the problem: {', '.join(own[:10])}.")
    return own[0] if own else ANY


def _tokens(graph: Graph, problem: list[str] | str | Mapping[str, Any]) -> tuple[str | None, str]:
    """The full token, where the problem tells enough for one, and the minimal token."""
    word = problem[0] if isinstance(problem, list) and len(problem) == 1 else ""
    if word and not parse_token(word) and any(graph.is_root(Ref(arch, word, 0)) for arch in graph.archs):
        return None, word
    token, unclear = token_of(problem)
    if unclear:
        raise WorkbenchError(f"{unclear} {HOW}")
    return token.full, token.minimal


def token_of(problem: list[str] | str | Mapping[str, Any]) -> tuple[Token, str]:
    """Of a problem's words, or of a mapping of its parts; and why it may be another FFT, if it may."""
    if isinstance(problem, list) and len(problem) == 1 and (token := parse_token(problem[0])):
        if token.abbreviation:
            raise WorkbenchError(f"{problem[0]} names a step of a plan, which no program can ask for. {HOW}")
        return token, ""
    question = read_question(" ".join(problem)) if isinstance(problem, list) else Question({})
    try:
        token = Problem.model_validate(question.fields if isinstance(problem, list) else problem).token()
    except ValidationError as error:
        raise WorkbenchError(f"That is no FFT problem: {in_words(error.errors()[0])}. {HOW}") from None
    if question.unclear or not question.is_logged or (token.kind, token.direction) != ("real", "bwd"):
        return token, question.unclear
    lengths = real_lengths(token)
    doubt = (
        f"The real length is {' or '.join(map(str, lengths))}: for a real inverse FFT some releases of rocFFT log "
        "N/2+1, and these strides fit each."
    )
    return token._replace(lengths=(lengths[0], *token.lengths[1:])), doubt if lengths[1:] else ""


def _failure(graph: Graph, key: Key) -> str:
    """Why rocFFT passes over a key, or nothing if it resolves. The first fault met decides."""
    if key.top not in graph.nodes:
        return _NO_ENTRY
    if graph.nodes[key.top].type == DUMMY:
        return "tuned only as a step of larger problems"
    done: set[Ref] = set()
    open_: set[Ref] = set()
    pending = [(key.top, False)]
    while pending:
        ref, leaving = pending.pop()
        if leaving:
            done.add(ref)
        elif ref not in done:
            if ref in open_:
                raise _Fatal(f"the plan has a cycle through {ref.token}")
            if fault := _own_fault(graph, ref):
                return f"{ref.token}, option {ref.option}, {fault}"
            open_.add(ref)
            below = [] if graph.nodes[ref].type == LEAF else graph.children[ref]
            pending += [(ref, True), *((child, False) for child in reversed(below))]
    return ""


def _own_fault(graph: Graph, ref: Ref) -> str:
    if (node := graph.nodes.get(ref)) is None:
        return "is missing"
    if node.scheme == schemes.NONE or node.type == DUMMY:
        return "has no scheme"
    if node.type == KERNEL:
        raise _Fatal(f"the kernel {ref.token} stands where a step is due")
    children = graph.children[ref]
    if node.type == LEAF and (len(children) != 1 or children[0] not in graph.nodes):
        return "lacks its one kernel"
    if fault := graph.unfinished.get(ref):
        raise _Fatal(f"in {ref.token} {fault}")
    return "" if children else "has no children"


def _of_same_size(graph: Graph, key: Key) -> list[str]:
    token = parse_token(key.token)
    roots = graph.roots_by_size.get((key.arch, token.lengths, token.precision), []) if token else []
    return [root.token for root in roots]


def _layouts_of_their_own(graph: Graph, key: Key) -> str | None:
    """A minimal token leaves the layout open, and for some layouts a full token would win."""
    own = [token for token in _of_same_size(graph, key) if token.startswith(f"{key.token}_")]
    return f"Some batch sizes and strides get another plan, under a full token such as {own[0]}." if own else None


def _strided(full: str) -> str | None:
    token = parse_token(full)
    return STRIDED if token and not is_contiguous(token) else None


def _why_none(graph: Graph, arch: str, minimal: str, attempts: list[Attempt]) -> str:
    reason = "No key resolves, so rocFFT plans by its defaults."
    if near := next((attempt for attempt in attempts if attempt.outcome != _NO_ENTRY), None):
        return f"{reason} {near.token} is there for {near.arch}, but: {near.outcome}."
    if graph.archs and not {arch, ANY} & set(graph.archs):
        return f"{reason} This map is for {', '.join(graph.archs[:10])}, and the device counts as {arch}."
    if tokens := _of_same_size(graph, Key(arch, minimal)) or _of_same_size(graph, Key(ANY, minimal)):
        return (
            f"{reason} The map has {count(len(tokens), 'other root')} of this size and precision, such as {tokens[0]}."
        )
    return f"{reason} Nothing of this size and precision is tuned."
