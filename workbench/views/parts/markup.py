"""Small pieces of HTML. A plain string is always escaped; only `Markup` passes as it is."""

from collections.abc import Iterable

import ipywidgets
from markupsafe import Markup

from workbench.core.summary import Tone
from workbench.core.units import make_printable

_LONGEST_UNBROKEN = 14


def tag(name: str, classes: str, *content: object) -> Markup:
    """Make an element. `name` and `classes` are ours; `content` may come from a file."""
    return Markup(f'<{name} class="{classes}">{join(content)}</{name}>')


def join(parts: Iterable[object]) -> Markup:
    return Markup("").join(part if isinstance(part, Markup) else make_printable(str(part)) for part in parts)


def heading(text: object) -> Markup:
    return tag("h4", "wb-heading", text)


def hint(*content: object) -> Markup:
    return tag("p", "wb-hint", *content)


def mono(text: object) -> Markup:
    return tag("span", "wb-mono", text)


def pill(text: object, tone: Tone = "plain") -> Markup:
    return tag("span", f"wb-pill wb-{tone}", text)


def callout(tone: Tone, *content: object) -> Markup:
    return tag("div", f"wb-callout wb-{tone}", *content)


def swatch(colour: str) -> Markup:
    return Markup('<span class="wb-swatch" style="background:{}"></span>').format(colour)


def code(text: str) -> Markup:
    return tag("pre", "wb-code", Markup("\n").join(map(make_printable, text.split("\n"))))


def facts(pairs: Iterable[tuple[object, object]]) -> Markup:
    """Put names beside values. Pairs without a value are left out."""
    rows = (tag("dt", "", name) + tag("dd", "", value) for name, value in pairs if value not in (None, ""))
    return tag("dl", "wb-facts", *rows)


def grid(headings: Iterable[object], rows: Iterable[Iterable[object]]) -> Markup:
    """Make a short table. Long ones belong in a `DataTable`."""
    head = tag("tr", "", *(tag("th", "", text) for text in headings))
    return tag("table", "wb-grid", head, *(tag("tr", "", *map(_write_cell, row)) for row in rows))


def _write_cell(value: object) -> Markup:
    """A long name may break after an underscore, so that it does not push the next column out of sight."""
    is_long = type(value) is str and len(value) > _LONGEST_UNBROKEN
    return tag("td", "", Markup("_<wbr>").join(join([part]) for part in str(value).split("_")) if is_long else value)


def steps(items: Iterable[object]) -> Markup:
    return tag("ol", "wb-steps", *(tag("li", "", item) for item in items))


def empty_state(title: str, advice: str) -> Markup:
    """Say that there is nothing here, and what to do next."""
    return tag("div", "wb-empty", tag("strong", "", title), tag("p", "", advice))


class Html(ipywidgets.HTML):
    """A widget that shows markup, and takes no room while it has none."""

    def __init__(self, *content: object) -> None:
        super().__init__()
        self.add_class("wb-html")
        self.show(*content)

    def show(self, *content: object) -> None:
        self.value = str(join(content))
