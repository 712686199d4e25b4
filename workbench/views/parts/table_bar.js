// What stands above a table's rows: the filter with its suggestions, the menus, and what all rows share.
// Sends filter {query}, sort {name} and column {name, shown}.

import { make } from "./dom.js";
import { attachMenu, Popup } from "./popup.js";
import { getText } from "./table_columns.js";

/** @import { TableTraits } from "./table.js" */

const FILTER_HELP = "Every word must fit: conv, -naive, 8x7168x2048, M=8, time>1ms. Press ↓ for the columns.";
const TYPING_PAUSE_MS = 100;

export class TableBar {
  typing = 0;

  /**
   * @param {Model<TableTraits>} model
   * @param {HTMLElement} parent
   */
  constructor(model, parent) {
    this.model = model;
    const label = model.get("label");
    const bar = make("div", "wb-table-bar", parent);
    const attributes = { type: "search", placeholder: "Filter", title: FILTER_HELP, spellcheck: false };
    this.filter = make("input", "", bar, { ...attributes, "aria-label": `Filter ${label}`, autocomplete: "off" });
    this.count = make("span", "wb-table-count", bar, { role: "status" });
    this.sort = make("button", "wb-link", bar, { "aria-label": `Sort ${label}` });
    this.sort.textContent = "Sort";
    const columns = make("button", "wb-link", bar, { "aria-label": `Columns of ${label}` });
    columns.textContent = "Columns";
    this.shared = make("div", "wb-table-shared", parent);

    attachMenu(
      this.sort,
      bar,
      () => this.listSortKeys(),
      ({ value }) => model.send({ type: "sort", name: value }),
    );
    attachMenu(
      columns,
      bar,
      () => this.listOptionalColumns(),
      ({ value, isChosen }) => model.send({ type: "column", name: value, shown: !isChosen }),
    );
    this.suggestions = new Popup(this.filter, bar, ({ value }) => this.complete(value));
    this.filter.value = this.view.query ?? "";
    this.filter.oninput = () => {
      this.suggest(false);
      this.sendSoon();
    };
    this.filter.onblur = () => this.suggestions.hide();
    this.filter.onkeydown = (event) => {
      if (event.key === "ArrowDown" && !this.suggestions.isOpen) this.suggest(true);
      this.suggestions.handleKey(event);
    };
  }

  get view() {
    return this.model.get("window");
  }

  /** @param {boolean} hasColumnsBelow Those have no heading to click, so they need the menu to be sorted by. */
  draw(hasColumnsBelow) {
    const { rows, total, selectedCount, query, isQueryWrong, shared } = this.view;
    if (document.activeElement !== this.filter && !this.typing) this.filter.value = query;
    this.filter.setAttribute("aria-invalid", String(isQueryWrong));
    const shown = rows === total ? "" : `${rows.toLocaleString("en")} of `;
    const selected = selectedCount > 1 ? `, ${selectedCount.toLocaleString("en")} selected` : "";
    this.count.textContent = `${shown}${total.toLocaleString("en")} ${total === 1 ? "row" : "rows"}${selected}`;
    this.sort.hidden = !hasColumnsBelow;
    this.shared.hidden = !shared.length;
    this.shared.replaceChildren();
    make("small", "", this.shared).textContent = "All rows: ";
    for (const { heading, isLabelled, cell } of shared) {
      const chip = make("span", "wb-chip", this.shared);
      if (isLabelled && cell !== "yes") make("small", "", chip).textContent = `${heading} `;
      chip.append(cell === "yes" ? heading : getText(cell), " ");
    }
  }

  sendSoon() {
    clearTimeout(this.typing);
    this.typing = window.setTimeout(() => {
      this.typing = 0;
      this.model.send({ type: "filter", query: this.filter.value });
    }, TYPING_PAUSE_MS);
  }

  /** The start of the word that is being typed, without a minus before it. */
  get typedWord() {
    return /[^\s-]\S*$|$/.exec(this.filter.value.slice(0, this.filter.selectionStart ?? undefined))?.[0] ?? "";
  }

  /** @param {boolean} isAskedFor Then every column is offered even before anything is typed. */
  suggest(isAskedFor) {
    const typed = this.typedWord.toLowerCase();
    const fits = (/** @type {string} */ text) => `_${text.toLowerCase().replaceAll(" ", "_")}`.includes(`_${typed}`);
    const fields =
      typed || isAskedFor ? this.view.fields.filter(({ word, heading }) => fits(word) || fits(heading)) : [];
    const options = fields.map(({ name, word }) => {
      const example = this.view.columns.find((column) => column.name === name)?.longest ?? "";
      return { value: word, text: word, hint: example && example.length < 40 ? `such as ${example}` : "" };
    });
    if (options.length) this.suggestions.show(options, -1);
    else this.suggestions.hide();
  }

  /** @param {string} word */
  complete(word) {
    const end = this.filter.selectionStart ?? 0;
    this.filter.setRangeText(`${word}=`, end - this.typedWord.length, end, "end");
    // A sign that is typed next takes the place of this one.
    this.filter.onbeforeinput = (event) => {
      const at = this.filter.selectionStart ?? 0;
      if (/^[<>!=]/.test(event.data ?? "") && this.filter.value[at - 1] === "=")
        this.filter.setSelectionRange(at - 1, at);
      this.filter.onbeforeinput = null;
    };
    this.sendSoon();
  }

  listSortKeys() {
    const [sorted, isDescending] = this.view.sort;
    return this.view.columns.map(({ name, heading }) => ({
      value: name,
      text: name === sorted ? `${heading} ${isDescending ? "↓" : "↑"}` : heading,
      isChosen: name === sorted,
    }));
  }

  listOptionalColumns() {
    return this.view.fields
      .filter(({ isFixed }) => !isFixed)
      .map(({ name, heading, word, isShown }) => ({
        value: name,
        text: word === name ? name : heading,
        isChosen: isShown,
      }));
  }
}
