"""Which plan rocFFT takes for a problem."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple

from pydantic import ValidationError

from workbench.core.errors import WorkbenchError
from workbench.core.units import count
from workbench.core.validation import describe_fault
from workbench.formats.rocfft import schemes
from workbench.formats.rocfft.check import describe_wrong_ebtype
from workbench.formats.rocfft.graph import Graph
from workbench.formats.rocfft.model import ANY, DUMMY, KERNEL, LEAF, Key, Ref
from workbench.formats.rocfft.plan import build_plan
from workbench.formats.rocfft.question import HOW, Question, read_question
from workbench.formats.rocfft.real_length import list_real_lengths
from workbench.formats.rocfft.tables import compute_root_id
from workbench.formats.rocfft.tokens import Problem, Token, is_contiguous, parse_token
from workbench.model.answer import EXACT, MISS, Answer
from workbench.model.log_syntax import strip_colours

#: The GPUs that rocFFT told apart in October 2024, in the order in which it looks for them in a device's name.
_ARCHS = [f"gfx{n}" for n in "803 900 906 908 90a 940 941 942 1030 1100 1101 1102 1200 1201".split()]  # noqa: SIM905
STRIDED = "The data is not contiguous, so a newer rocFFT may discard this plan and use its defaults."
ANY_BATCH = "wildcard"
_NO_ENTRY = "no such entry"


class Attempt(NamedTuple):
    """One key that rocFFT tries, and what came of it."""

    arch: str
    form: Literal["full", "minimal"]
    token: str
    outcome: str


class _Fatal(Exception):
    """A fault after which rocFFT does not go on to the next key."""


def look_up(graph: Graph, problem: str | Mapping[str, Any], device: str | None) -> Answer:
    words = strip_colours(problem).split() if isinstance(problem, str) else []
    named = [word for word in words if word == ANY or word.lower().startswith("gfx")]
    if len({_find_arch(graph, name) for name in filter(None, [device, *named])}) > 1:
        raise WorkbenchError(f"The problem names several GPUs: {', '.join(filter(None, [device, *named]))}. Give one.")
    arch = _find_arch(graph, device or (named[0] if named else None))
    full, minimal = _build_tokens(graph, [word for word in words if word not in named] if words else problem)
    return _match(graph, arch, full, minimal)


def _match(graph: Graph, arch: str, full: str | None, minimal: str) -> Answer:
    asked = parse_token(full or minimal)
    question = asked.describe() if asked else minimal
    forms: list[tuple[Literal["full", "minimal"], str | None]] = [("full", full), ("minimal", minimal)]
    attempts: list[Attempt] = []
    for key, form in ((Key(a, token), form) for a in dict.fromkeys([arch, ANY]) for form, token in forms if token):
        try:
            failure = _find_failure(graph, key)
        except _Fatal as fatal:
            attempts.append(Attempt(key.arch, form, key.token, str(fatal)))
            return _build_miss(f"rocFFT fails to make a plan: under {key}, {fatal}.", question, attempts)
        attempts.append(Attempt(key.arch, form, key.token, failure or "matches"))
        if not failure:
            outcome = EXACT if key.token == (full or minimal) else ANY_BATCH
            caveats = tuple(filter(None, [full and _note_strides(full)]))
            reason = " ".join([f"The {form} token matches for {key.arch}: {key.token}.", *caveats])
            explain = partial(_explain, graph, key, caveats if full else None)
            return Answer(
                outcome,
                reason,
                question,
                compute_root_id(key),
                caveats=caveats,
                explain=explain,
                **_describe(attempts, key),
            )
    return _build_miss(_explain_miss(graph, arch, minimal, attempts), question, attempts)


def _build_miss(reason: str, question: str, attempts: Sequence[Attempt]) -> Answer:
    return Answer(MISS, reason, question, plan=None, kernels=[], notes=(), **_describe(attempts, None))


def _describe(attempts: Sequence[Attempt], key: Key | None) -> dict[str, Any]:
    steps = tuple(f"{one.arch}, {one.form} token {one.token}: {one.outcome}" for one in attempts)
    return {"attempts": tuple(attempts), "steps": steps, "arch": key and key.arch, "token": key and key.token}


def _explain(graph: Graph, key: Key, of_layout: Sequence[str] | None) -> dict[str, object]:
    """Give the plan, and the kernel of each launch, which is None for a built-in one."""
    plan = build_plan(graph, key.top)
    notes = (
        describe_wrong_ebtype(graph, key.top),
        *([_note_other_layouts(graph, key)] if of_layout is None else of_layout),
    )
    return {
        "plan": plan,
        "kernels": [step.kernel for _, step in plan.walk() if step.is_leaf],
        "notes": tuple(filter(None, notes)),
    }


def _find_arch(graph: Graph, device: str | None) -> str:
    if device is not None:
        # A map for a GPU that is newer than the list comes from a rocFFT that knows it.
        newer = device.lower().partition(":")[0]
        return next((arch for arch in _ARCHS if arch in device.lower()), newer if newer in graph.archs else ANY)
    own = [arch for arch in graph.archs if arch != ANY]
    if len(own) > 1:
        raise WorkbenchError(f"This map is for several GPUs. Name one before the problem: {', '.join(own[:10])}.")
    return own[0] if own else ANY


def _build_tokens(graph: Graph, problem: list[str] | str | Mapping[str, Any]) -> tuple[str | None, str]:
    """Build the full token, where the problem tells enough for one, and the minimal token."""
    word = problem[0] if isinstance(problem, list) and len(problem) == 1 else ""
    if word and not parse_token(word) and any(graph.is_root(Ref(arch, word, 0)) for arch in graph.archs):
        return None, word
    token, unclear = build_token(problem)
    if unclear:
        raise WorkbenchError(f"{unclear} {HOW}")
    return token.full, token.minimal


def build_token(problem: list[str] | str | Mapping[str, Any]) -> tuple[Token, str]:
    """Build the token of a problem's words or of a mapping of its parts, and say why it may be another FFT."""
    if isinstance(problem, list) and len(problem) == 1 and (token := parse_token(problem[0])):
        if token.abbreviation:
            raise WorkbenchError(f"{problem[0]} names a step of a plan, which no program can ask for. {HOW}")
        return token, ""
    question = read_question(" ".join(problem)) if isinstance(problem, list) else Question({})
    try:
        token = Problem.model_validate(question.fields if isinstance(problem, list) else problem).to_token()
    except ValidationError as error:
        raise WorkbenchError(f"That is no FFT problem: {describe_fault(error.errors()[0])}. {HOW}") from None
    if question.unclear or not question.is_logged or (token.kind, token.direction) != ("real", "bwd"):
        return token, question.unclear
    lengths = list_real_lengths(token)
    doubt = (
        f"The real length is {' or '.join(map(str, lengths))}: for a real inverse FFT some releases of rocFFT log "
        "N/2+1, and these strides fit each."
    )
    return token._replace(lengths=(lengths[0], *token.lengths[1:])), doubt if lengths[1:] else ""


def _find_failure(graph: Graph, key: Key) -> str:
    """Say why rocFFT passes over a key, or nothing if it resolves. The first fault met decides."""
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
            if fault := _find_own_fault(graph, ref):
                return f"{ref.token}, option {ref.option}, {fault}"
            open_.add(ref)
            below = [] if graph.nodes[ref].type == LEAF else graph.children[ref]
            pending += [(ref, True), *((child, False) for child in reversed(below))]
    return ""


def _find_own_fault(graph: Graph, ref: Ref) -> str:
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


def _list_same_size(graph: Graph, key: Key) -> list[str]:
    token = parse_token(key.token)
    roots = graph.roots_by_size.get((key.arch, token.lengths, token.precision), []) if token else []
    return [root.token for root in roots]


def _note_other_layouts(graph: Graph, key: Key) -> str | None:
    """Note the layouts for which a full token would win, since a minimal token leaves the layout open."""
    own = [token for token in _list_same_size(graph, key) if token.startswith(f"{key.token}_")]
    return f"Some batch sizes and strides get another plan, under a full token such as {own[0]}." if own else None


def _note_strides(full: str) -> str | None:
    token = parse_token(full)
    return STRIDED if token and not is_contiguous(token) else None


def _explain_miss(graph: Graph, arch: str, minimal: str, attempts: list[Attempt]) -> str:
    reason = "No key resolves, so rocFFT plans by its defaults."
    if near := next((attempt for attempt in attempts if attempt.outcome != _NO_ENTRY), None):
        return f"{reason} {near.token} is there for {near.arch}, but: {near.outcome}."
    if graph.archs and not {arch, ANY} & set(graph.archs):
        return f"{reason} This map is for {', '.join(graph.archs[:10])}, and the device counts as {arch}."
    if tokens := _list_same_size(graph, Key(arch, minimal)) or _list_same_size(graph, Key(ANY, minimal)):
        return (
            f"{reason} The map has {count(len(tokens), 'other root')} of this size and precision, such as {tokens[0]}."
        )
    return f"{reason} Nothing of this size and precision is tuned."
