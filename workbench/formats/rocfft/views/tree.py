"""Plans as markup: one tree, or two side by side."""

from collections.abc import Collection, Sequence
from itertools import islice

from markupsafe import Markup

from workbench.core.errors import LimitExceeded
from workbench.formats.rocfft.compare import Pair
from workbench.formats.rocfft.document import SolutionMap
from workbench.formats.rocfft.graph import MAX_SHOWN_STEPS
from workbench.formats.rocfft.model import Ref
from workbench.formats.rocfft.plan import Step, build_plan, format_setting, list_notable_settings, write_remark
from workbench.formats.rocfft.tokens import parse_token
from workbench.views.parts import markup
from workbench.views.parts.look import TONES
from workbench.views.parts.markup import tag

_CUT = markup.hint(f"Only the first {MAX_SHOWN_STEPS} steps are drawn.")


def render_problem_heading(token: str) -> Markup:
    parsed = parse_token(token)
    return markup.join([markup.heading(parsed.describe() if parsed else "Root"), markup.hint(markup.mono(token))])


def render_node_tree(document: SolutionMap, top: Ref, chosen: Ref | None = None) -> Markup:
    try:
        return render_plan_tree(build_plan(document.graph, top), chosen)
    except LimitExceeded as error:
        return markup.callout("bad", error)


def render_plan_tree(plan: Step, chosen: Ref | None = None) -> Markup:
    """Render a plan. `chosen` is the address of a kernel to pick out."""
    steps = list(islice(plan.walk(), MAX_SHOWN_STEPS))
    tones = ["wb-fft-chosen" if chosen and step.kernel_address == chosen else "" for _, step in steps]
    guides = _draw_guides([depth for depth, _ in steps])
    rows = (_render_row(guide, step, tone) for guide, (_, step), tone in zip(guides, steps, tones, strict=True))
    return tag("div", "wb-fft-tree", *rows, _CUT if len(steps) == MAX_SHOWN_STEPS else "")


def render_paired_trees(pairs: Sequence[Pair], labels: tuple[str, str]) -> Markup:
    cells = [tag("div", "wb-fft-side", label) for label in labels]
    for guide, pair in zip(_draw_guides([pair.depth for pair in pairs]), pairs, strict=True):
        for step, other, word in ((pair.before, pair.after, "removed"), (pair.after, pair.before, "added")):
            tone = TONES["change"][word]
            if step is None:
                cells.append(tag("div", "wb-fft-step wb-fft-absent", guide, tag("div", "wb-fft-text", "no such step")))
            elif other is None:
                cells.append(_render_row(guide, step, f"wb-fft-differs wb-{tone}", note=markup.pill(word, tone)))
            else:
                cells.append(_render_row(guide, step, "wb-fft-differs wb-warn" if pair.fields else "", pair.fields))
    return markup.join([tag("div", "wb-fft-pair", *cells), _CUT if len(pairs) == MAX_SHOWN_STEPS else ""])


def _draw_guides(depths: list[int]) -> list[Markup]:
    """Draw for each row the lines that join it to its parent and carry on to later steps."""
    guides = []
    continuing: set[int] = set()
    for depth in reversed(depths):
        levels = [*("wb-fft-line" if level in continuing else "" for level in range(1, depth))]
        levels += [f"wb-fft-branch {'wb-fft-line' if depth in continuing else ''}"] if depth else []
        guides.append(markup.join(tag("span", f"wb-fft-guide {classes}") for classes in levels))
        continuing = {level for level in continuing if level < depth} | {depth}
    return guides[::-1]


def _render_row(guide: Markup, step: Step, classes: str, marked: Collection[str] = (), note: object = "") -> Markup:
    role = "fault" if step.fault else "tuned" if step.kernel else "builtin" if step.is_leaf else "split"
    title = tag("mark" if {"scheme", "kernel"} & {*marked} else "span", "wb-fft-title", step.title)
    aside = " ".join(filter(None, [step.size, "" if step.kernel else write_remark(step)]))
    text = tag(
        "div", "wb-fft-text", title, " ", tag("span", "wb-fft-aside", aside), " ", note, _render_settings(step, marked)
    )
    dot = tag("span", f"wb-fft-dot wb-fft-{role} {'wb-fft-parent' if step.children else ''}")
    return tag("div", f"wb-fft-step {classes}", guide, dot, text)


def _render_settings(step: Step, marked: Collection[str]) -> object:
    if step.kernel is None:
        return ""
    fields = step.kernel.list_fields()
    shown = list_notable_settings(step.kernel) | {name: fields.get(name) for name in marked if name != "scheme"}
    chips = (tag("mark" if name in marked else "span", "", format_setting(name, v)) for name, v in shown.items())
    return tag("div", "wb-fft-settings", *chips)
