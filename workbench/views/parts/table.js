// An ARIA grid over the `window` trait. Cells are set as text, never as markup.
// Sends scroll {start}, sort {name}, and pick {row, mode, arrangement}.

import { make, makeId, setAttributes } from "./dom.js";
import { TableBar } from "./table_bar.js";
import { fitColumns, getText, isAfterNumber, measureColumn } from "./table_columns.js";

/** @import { Cell, Column } from "./table_columns.js" */

/**
 * @typedef {object} TableWindow
 * @property {Column[]} columns
 * @property {Cell[][]} cells By column, for the rows from `start` on.
 * @property {{heading: string, isLabelled: boolean, cell: Cell}[]} shared
 * @property {{name: string, word: string, heading: string, isShown: boolean, isFixed: boolean}[]} fields
 * @property {boolean[]} selected
 * @property {number} selectedCount
 * @property {number} start
 * @property {number} rows How many pass the filter.
 * @property {number} total
 * @property {number} arrangement It changes whenever the rows move.
 * @property {[count: number, row: number]} reveal
 * @property {string} query
 * @property {boolean} isQueryWrong
 * @property {[name: string, isDescending: boolean]} sort
 * @property {string} empty
 *
 * @typedef {{label: string, window: TableWindow}} TableTraits
 */

const LEAST_ROW_HEIGHT = 26;
const INDENT = 3;
// Browsers cap an element's height, so a longer table scrolls faster than it moves.
const MAX_HEIGHT = 8_000_000;

/**
 * @param {HTMLElement} element
 * @param {Cell} cell
 */
function fillCell(element, cell) {
  const { text, tone, colour, title } = typeof cell === "string" ? { text: cell } : cell;
  element.title = title ?? text;
  if (colour) make("span", "wb-swatch", element).style.background = colour;
  if (tone) make("span", `wb-pill wb-${tone}`, element).textContent = text;
  else element.append(text);
}

/**
 * Rows differ in height, and a long table has only those near the screen. So scrolling goes by shares: at 30% of the
 * way, the place 30% down the rows stands 30% down the screen. That needs no heights but those of the rows drawn.
 */
class Table {
  cursor = 0;
  revealed = 0;
  /** The start of the window that was asked for, until it comes. @type {number | null} */
  requested = null;
  /** @type {Map<number, {element: HTMLElement, signature: string}>} */
  rows = new Map();
  /** @type {Map<string, number>} */
  widths = new Map();
  layout = fitColumns([], [], 0);
  usualHeight = 0;
  prefix = `${makeId()}-`;

  /** @param {View<TableTraits>} view */
  constructor({ model, el }) {
    this.model = model;
    this.bar = new TableBar(model, el);
    const frame = make("div", "wb-table-frame", el);
    const attributes = { role: "grid", tabindex: 0, "aria-label": model.get("label"), "aria-multiselectable": true };
    this.grid = make("div", "wb-table-grid", frame, attributes);
    this.head = make("div", "wb-table-head", this.grid, { role: "row" });
    this.body = make("div", "wb-table-body", this.grid);
    this.drawn = make("div", "wb-table-drawn", this.body, { role: "rowgroup" });
    this.empty = make("p", "wb-table-empty", frame, { role: "status" });
    this.grid.onscroll = () => this.drawRows(true);
    this.grid.onkeydown = (event) => this.onKey(event);
  }

  get view() {
    return this.model.get("window");
  }

  get pageHeight() {
    return this.grid.clientHeight - this.head.offsetHeight;
  }

  get scrollRange() {
    return this.grid.scrollHeight - this.grid.clientHeight;
  }

  draw() {
    const { columns, rows, reveal } = this.view;
    if (!columns) return;
    const layout = fitColumns(columns, this.measure(), (this.grid.clientWidth || 600) - INDENT);
    if (`${layout.below}` !== `${this.layout.below}` || reveal[1] === 0) this.usualHeight = 0;
    this.layout = layout;
    this.bar.draw(layout.below.length > 0);
    this.empty.textContent = rows ? "" : this.view.empty;
    this.grid.setAttribute("aria-rowcount", String(rows + 1));
    this.grid.style.setProperty("--wb-tracks", layout.tracks);
    this.grid.classList.toggle("wb-lead-wraps", layout.wraps);
    this.drawHead();
    this.drawRows(false);
    if (reveal[0] !== this.revealed && this.grid.clientHeight) {
      [this.revealed, this.cursor] = reveal;
      this.scrollToCursor();
    }
  }

  /** A width only grows while the rows stay the same, so that scrolling does not shake the columns. */
  measure() {
    const { columns, cells } = this.view;
    const family = getComputedStyle(this.grid).fontFamily;
    return columns.map((column, position) => {
      const { least, easy } = measureColumn(column, cells[position], family);
      const key = `${family} ${this.view.total} ${column.name}`;
      const grown = Math.max(least, this.widths.get(key) ?? 0);
      if (this.grid.clientWidth) this.widths.set(key, grown);
      return { least: grown, easy: Math.max(easy, grown) };
    });
  }

  /** @param {number} position */
  alignColumn(position) {
    const { columns } = this.view;
    return columns[position].isNumeric ? "wb-number" : isAfterNumber(columns, position) ? "wb-after-number" : "";
  }

  drawHead() {
    const { columns, sort } = this.view;
    while (this.head.children.length > this.layout.inLine.length) this.head.lastChild?.remove();
    this.layout.inLine.forEach((position, place) => {
      const { name, heading } = columns[position];
      const cell = this.head.children[place] ?? make("div", "", this.head, { role: "columnheader" });
      const button = cell.querySelector("button") ?? make("button", "", cell);
      cell.className = this.alignColumn(position);
      cell.setAttribute("aria-sort", sort[0] !== name ? "none" : sort[1] ? "descending" : "ascending");
      button.textContent = heading;
      button.title = `Sort by ${name}`;
      button.onclick = () => this.model.send({ type: "sort", name });
    });
  }

  /** @param {boolean} isScrolled */
  drawRows(isScrolled) {
    const { rows, selected } = this.view;
    if (!selected) return;
    const isWhole = selected.length === rows;
    const share = this.scrollRange > 0 ? Math.min(1, Math.max(0, this.grid.scrollTop / this.scrollRange)) : 0;
    const [place, page] = [share * rows, Math.min(this.pageHeight / LEAST_ROW_HEIGHT, selected.length - 8)];
    const from = isWhole ? 0 : Math.max(0, Math.floor(place - share * page) - 2);
    const to = isWhole ? rows : Math.min(rows, Math.ceil(place + (1 - share) * page) + 2);
    for (const [row, { element }] of this.rows) {
      if (row >= from && row < to) continue;
      element.remove();
      this.rows.delete(row);
    }
    for (let row = to - 1; row >= from; row--) this.drawRow(row);
    this.grid.setAttribute("aria-activedescendant", this.prefix + this.cursor);
    if (isWhole) {
      this.body.style.height = this.drawn.style.top = "";
      this.requested = null;
    } else {
      this.placeRows(place, share);
      this.requestRows(from, to, isScrolled);
    }
  }

  /**
   * @param {number} place A row, with the fraction of it.
   * @param {number} share How far down the screen it goes.
   */
  placeRows(place, share) {
    const row = Math.min(Math.floor(place), this.view.rows - 1);
    const anchor = this.rows.get(row)?.element;
    if (!anchor?.offsetHeight) return;
    this.usualHeight ||= this.drawn.offsetHeight / this.rows.size;
    this.grid.style.setProperty("--wb-row", `${this.usualHeight}px`);
    this.body.style.height = `${Math.min(this.view.rows * this.usualHeight, MAX_HEIGHT)}px`;
    const within = anchor.offsetTop + (place - row) * anchor.offsetHeight;
    this.drawn.style.top = `${Math.round(share * (this.scrollRange + this.pageHeight) - within)}px`;
  }

  /**
   * There is one request at a time. Only a view that scrolled asks, or two views would take turns for ever.
   * @param {number} from
   * @param {number} to
   * @param {boolean} isScrolled
   */
  requestRows(from, to, isScrolled) {
    const { start, selected, rows } = this.view;
    const isMissing = from < start || to > start + selected.length;
    const isWaiting = this.requested !== null && isScrolled;
    const wanted = Math.max(0, Math.min(Math.floor((from + to - selected.length) / 2), rows - selected.length));
    if (isMissing && !isWaiting && (isScrolled || this.requested !== null) && wanted !== start) {
      this.requested = wanted;
      this.model.send({ type: "scroll", start: wanted });
    } else if (!isScrolled) this.requested = null;
  }

  /** @param {number} row */
  drawRow(row) {
    const { start, columns, cells, selected } = this.view;
    const known = this.rows.get(row) ?? this.addRow(row);
    const { element } = known;
    const isLoaded = row >= start && row < start + selected.length;
    element.classList.toggle("wb-loading", !isLoaded);
    element.classList.toggle("wb-cursor", row === this.cursor);
    setAttributes(element, { "aria-selected": isLoaded && selected[row - start] });
    const content = isLoaded ? cells.map((column) => column[row - start]) : [];
    // Unchanged cells are left alone, since replacing them would swallow a double click.
    const signature = JSON.stringify([content, this.layout.below.map((position) => columns[position].name)]);
    if (known.signature === signature) return;
    known.signature = signature;
    element.replaceChildren();
    if (isLoaded) this.fillRow(element, content);
  }

  /** @param {number} row */
  addRow(row) {
    const attributes = { role: "row", id: this.prefix + row, "aria-rowindex": row + 2 };
    const element = make("div", "wb-table-row", this.drawn, attributes);
    this.drawn.insertBefore(element, this.rows.get(row + 1)?.element ?? null);
    element.onclick = (event) =>
      this.pick(row, event.shiftKey ? "range" : event.ctrlKey || event.metaKey ? "toggle" : "one");
    element.ondblclick = () => this.pick(row, "activate");
    const known = { element, signature: "" };
    this.rows.set(row, known);
    return known;
  }

  /**
   * @param {HTMLElement} element
   * @param {Cell[]} content
   */
  fillRow(element, content) {
    const { columns } = this.view;
    for (const position of this.layout.inLine) {
      const classes = `${this.alignColumn(position)} ${columns[position].isProblem ? "wb-problem" : ""}`;
      fillCell(make("div", classes, element, { role: "gridcell" }), content[position]);
    }
    const below = this.layout.below.filter(
      (at) => getText(content[at]) && !(columns[at].isFlag && content[at] === "no"),
    );
    const line = below.length ? make("div", "wb-below", element) : element;
    for (const position of below) {
      const { heading, isLabelled, isFlag, isProblem } = columns[position];
      const chip = make("div", isProblem ? "wb-chip wb-problem" : "wb-chip", line, { role: "gridcell" });
      if (isLabelled && !isFlag) make("small", "", chip).textContent = `${heading} `;
      fillCell(chip, isFlag ? heading : content[position]);
    }
  }

  /**
   * @param {number} row
   * @param {"one" | "range" | "toggle" | "all" | "activate"} mode
   */
  pick(row, mode) {
    this.cursor = row;
    this.model.send({ type: "pick", row, mode, arrangement: this.view.arrangement });
  }

  scrollToCursor() {
    if (!this.rows.has(this.cursor)) {
      this.grid.scrollTop = (this.cursor / Math.max(1, this.view.rows - 1)) * this.scrollRange;
      this.drawRows(true);
    }
    // Scrolling moves rows that are unusually tall or short by another amount, so it can take a few tries.
    for (let tries = 0; tries < 6; tries++) {
      const row = this.rows.get(this.cursor)?.element.getBoundingClientRect();
      const top = this.head.getBoundingClientRect().bottom;
      const miss = row ? Math.min(row.top - top, Math.max(0, row.bottom - top - this.pageHeight)) : 0;
      if (Math.abs(miss) < 1) break;
      this.grid.scrollTop += miss / Math.max(1, (this.view.rows * this.usualHeight) / MAX_HEIGHT);
      this.drawRows(true);
    }
    this.drawRows(true);
  }

  /** Copies the problem under the cursor in the form that the filter and Look up take. */
  copyProblem() {
    const { columns, cells, shared, start } = this.view;
    const own = columns.map((column, at) => ({ ...column, cell: cells[at][this.cursor - start] ?? "" }));
    const parts = [...own.filter(({ isProblem, cell }) => isProblem && getText(cell)), ...shared];
    const words = parts.map(({ heading, isLabelled, cell }) => (isLabelled ? `${heading}=` : "") + getText(cell));
    // The space keeps a spreadsheet from taking the text for a formula.
    navigator.clipboard?.writeText(words.join(" ").replace(/^[-+=@]/, " $&"));
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const { rows } = this.view;
    if (event.target !== this.grid || !rows) return;
    const page = Math.max(1, Math.floor((this.pageHeight * this.rows.size) / this.drawn.offsetHeight));
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, Home: -rows, End: rows }[event.key];
    const hasControl = event.ctrlKey || event.metaKey;
    if (step) {
      const isFresh = !this.view.selectedCount && event.key === "ArrowDown" && this.cursor === 0 && !hasControl;
      this.cursor = isFresh ? 0 : Math.max(0, Math.min(rows - 1, this.cursor + step));
      this.scrollToCursor();
      // The notebook around the table may have to scroll too.
      this.rows.get(this.cursor)?.element.scrollIntoView({ block: "nearest" });
      if (!hasControl) this.pick(this.cursor, event.shiftKey ? "range" : "one");
    } else if (event.key === " ") this.pick(this.cursor, "toggle");
    else if (event.key === "Enter") this.pick(this.cursor, "activate");
    else if (event.key === "a" && hasControl) this.pick(this.cursor, "all");
    else if (event.key === "c" && hasControl) this.copyProblem();
    else return;
    event.preventDefault();
  }
}

/** @param {View<TableTraits>} view */
function render(view) {
  const table = new Table(view);
  view.model.on("change:window", () => table.draw());
  let frame = 0;
  // Drawing can change the grid's size again, which an observer may not do while it is being told.
  const schedule = () => {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(() => {
      table.draw();
      // Hiding a tab resets its scroll position without a scroll event.
      if (table.grid.clientHeight) table.drawRows(true);
    });
  };
  const resizing = new ResizeObserver(schedule);
  resizing.observe(table.grid);
  // While a theme loads, the page has another font, and so other columns fit.
  const theming = new MutationObserver(schedule);
  theming.observe(document.body, { attributeFilter: ["data-jp-theme-name"] });
  table.draw();
  return () => {
    resizing.disconnect();
    theming.disconnect();
  };
}

export default part({ render });
