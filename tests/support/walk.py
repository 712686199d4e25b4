"""A walk over every tab, table, card and chart that the widget offers."""

from pathlib import Path

from playwright.sync_api import expect

FIND_FLAWS = Path(__file__).with_name("readability.js").read_text().rstrip().removesuffix(";")
# The widget has settled once the kernel is idle, nothing is loading, and the page has stopped changing.
SETTLE = """async (app) => {
    const frames = async (count) => { while (count--) await new Promise(requestAnimationFrame); };
    const read = () => app.innerHTML.length + app.textContent;
    const { kernel } = jupyterapp.shell.currentWidget.sessionContext.session;
    const isBusy = () => kernel.status !== "idle" || app.querySelector(".wb-busy") || [...app.querySelectorAll(
        ".wb-plot.wb-hint, .wb-loading, .wb-table-host:empty, .wb-plot-host:empty, .wb-menu-host:empty"
    )].some((el) => el.parentElement.checkVisibility() && el.closest("[style*='display: none']") === null);
    for (let last = "", calm = 0, tries = 0; calm < 2 && tries < 600; tries++) {
        await kernel.requestKernelInfo();
        await frames(2);
        calm = read() === last && !isBusy() ? calm + 1 : 0;
        last = read();
    }
}"""


def settle(lab):
    lab.app.evaluate(SETTLE)


def walk(lab, tabs=None, skipped=()):
    """Go to each place in turn with a row selected, and give its name once it is drawn.

    `skipped` names the tables, cards and charts to pass over.
    """
    settle(lab)
    drawn = set()
    for tab in tabs or [text.rstrip("0123456789,") for text in lab.app.get_by_role("tab").all_text_contents()]:
        lab.tab(tab)
        settle(lab)
        for table in _choose_each(lab, ("Table", "Rows"), skipped):
            if (row := lab.app.locator(".wb-table-row:visible").first).count():
                row.click()
                settle(lab)
            # A card that stands beside several tables of a tab is the same beside each.
            seen, card = {*skipped, *(card for own, card in drawn if own == tab)}, None
            for card in _press_each(lab, seen):
                for chart in _choose_each(lab, ("Chart",), skipped):
                    yield " / ".join(filter(None, (tab, table, card, chart)))
                drawn.add((tab, card))
            if card is None:
                yield f"{tab} / {table}"
            elif tab == "Explore" and card:
                lab.segment("Columns")


def _choose_each(lab, names, skipped):
    menus = [name for name in names if lab.app.get_by_role("combobox", name=name, exact=True).count()]
    if not menus:
        yield ""
        return
    texts = lab.options(menus[0]).locator("span").all_text_contents()
    lab.page.keyboard.press("Escape")
    for position, text in enumerate(texts):
        if position and text in skipped:
            continue
        if lab.field(menus[0]).and_(lab.app.get_by_role("combobox")).text_content() != text:
            lab.options(menus[0]).nth(position).click()
            expect(lab.app.get_by_role("combobox", name=menus[0], exact=True)).to_have_text(text)
            settle(lab)
        yield text


def _press_each(lab, skipped):
    group = lab.app.get_by_role("radiogroup").and_(lab.app.locator(":not([aria-label=Policy])")).first
    for text in group.get_by_role("radio").all_text_contents() or [""]:
        if text and text in skipped:
            continue
        if text:
            lab.segment(text)
            settle(lab)
        yield text
