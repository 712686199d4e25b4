// An ARIA grid over the `window` trait. Cells are set as text, never as markup.
// Sends scroll {start}, filter {query}, sort {name}, columns, and pick {row, mode, arrangement}.

const HEAD = 26;
const LONG_TEXT = 165;
const KEPT_END = 14;
const MARGIN_ROWS = 20;
// Browsers cap an element's height, so a longer table scrolls faster than it moves.
const MAX_HEIGHT = 8_000_000;
const FILTER_HELP = "Words must all appear. -word excludes. column>5 and column=text compare.";

function make(tag, className, parent, attributes = {}) {
  const element = parent.appendChild(document.createElement(tag));
  element.className = className;
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

const ruler = document.createElement("canvas").getContext("2d");

/** Long text gives way when the table is narrow; names and numbers never do. */
function trackOf(width, _, widths) {
  const givesWay = width > (width === Math.max(...widths) ? LONG_TEXT : 1.6 * LONG_TEXT);
  return givesWay ? `minmax(130px, ${Math.min(width, 560)}fr)` : `minmax(${width}px, ${width / 8}fr)`;
}

function fillCell(element, cell, isName = false) {
  const { text, tone, colour, title } = typeof cell === "string" ? { text: cell } : cell;
  element.title = title ?? text;
  if (colour) make("span", "wb-swatch", element).style.background = colour;
  if (tone) make("span", `wb-pill wb-${tone}`, element).textContent = text;
  else if (isName && text.length > 2 * KEPT_END) {
    element.classList.add("wb-name");
    const end = text.includes(" ") ? text.lastIndexOf(" ") : -KEPT_END;
    const start = text.slice(0, end);
    make("span", start.length > KEPT_END ? "wb-gives-way" : "wb-kept", element).textContent = start;
    make("span", "", element).textContent = text.slice(end);
  } else element.append(text);
}

class Table {
  cursor = 0;
  revealed = 0;
  requested = null;
  rows = new Map();
  widths = {};

  constructor(model, el) {
    this.model = model;
    const label = model.get("label");
    const root = make("div", "wb-table", el);
    const bar = make("div", "wb-table-bar", root);
    this.filter = make("input", "", bar, {
      type: "search",
      placeholder: "Filter",
      title: FILTER_HELP,
      spellcheck: false,
      "aria-label": `Filter ${label}`,
    });
    this.count = make("span", "wb-table-count", bar);
    this.more = make("button", "wb-link", bar);
    this.grid = make("div", "wb-table-grid", root, {
      role: "grid",
      tabindex: 0,
      "aria-label": label,
      "aria-multiselectable": true,
    });
    this.head = make("div", "wb-table-head", this.grid, { role: "row" });
    this.body = make("div", "wb-table-body", this.grid, { role: "rowgroup" });
    this.empty = make("p", "wb-table-empty", root);
    this.prefix = `wb-row-${Math.random().toString(36).slice(2)}-`;

    this.filter.value = this.view.query ?? "";
    this.filter.oninput = () => {
      clearTimeout(this.typing);
      this.typing = setTimeout(() => model.send({ type: "filter", query: this.filter.value }), 100);
    };
    this.more.onclick = () => model.send({ type: "columns" });
    this.grid.onscroll = () => this.drawRows(true);
    this.grid.onkeydown = (event) => this.onKey(event);
  }

  get view() {
    return this.model.get("window");
  }

  get rowHeight() {
    return this.view.subtitles ? 42 : 26;
  }

  get pageRows() {
    return Math.max(1, (this.grid.clientHeight - HEAD) / this.rowHeight);
  }

  /** Rows passed per row's height scrolled. */
  get pace() {
    const { rows } = this.view;
    return rows * this.rowHeight > MAX_HEIGHT ? (rows - this.pageRows) / (MAX_HEIGHT / this.rowHeight - this.pageRows) : 1;
  }

  get firstRow() {
    return (this.grid.scrollTop / this.rowHeight) * this.pace;
  }

  draw() {
    const { columns, rows, total, selectedCount, reveal } = this.view;
    if (!columns) return;
    if (document.activeElement !== this.filter) this.filter.value = this.view.query;
    const shown = rows === total ? "" : `${rows.toLocaleString("en")} of `;
    const selected = selectedCount > 1 ? `, ${selectedCount.toLocaleString("en")} selected` : "";
    this.count.textContent = `${shown}${total.toLocaleString("en")} ${total === 1 ? "row" : "rows"}${selected}`;
    this.more.hidden = !this.view.moreColumns;
    this.more.textContent = this.view.allColumns ? "Fewer columns" : "All columns";
    this.empty.textContent = rows ? "" : this.view.empty;
    this.grid.setAttribute("aria-rowcount", rows + 1);
    this.grid.style.setProperty("--wb-tracks", this.measure().map(trackOf).join(" "));
    this.grid.style.setProperty("--wb-row", `${this.rowHeight}px`);
    this.body.style.height = `${Math.min(rows * this.rowHeight, MAX_HEIGHT)}px`;
    this.drawHead();
    if (reveal[0] !== this.revealed && this.grid.clientHeight) {
      [this.revealed, this.cursor] = reveal;
      this.scrollToCursor(this.pageRows / 3);
    }
    this.drawRows(false);
  }

  /** Each column's width. It only grows, so that scrolling does not shake the columns. */
  measure() {
    const { columns, cells } = this.view;
    const family = getComputedStyle(this.grid).fontFamily;
    const widthOf = (text, weight) => {
      ruler.font = `${weight} 12.5px ${family}`;
      // Figures are tabular, so each is as wide as a zero.
      return ruler.measureText(text.replace(/\d/g, "0")).width;
    };
    return columns.map(({ name, heading, longest, decorated }, position) => {
      const widths = [longest, ...cells[position]].map((cell) => widthOf(cell.text ?? cell, cell.tone ? 600 : 400));
      const content = Math.max(...widths) + (decorated ? 15 : 0);
      const width = Math.ceil(Math.max(content, widthOf(`${heading} ↑`, 600) - 4)) + 16;
      if (!this.grid.clientWidth) return width;
      return (this.widths[name] = Math.max(width, this.widths[name] ?? 0));
    });
  }

  drawHead() {
    const { columns, sort } = this.view;
    while (this.head.children.length > columns.length) this.head.lastChild.remove();
    columns.forEach(({ name, heading, numeric }, position) => {
      const cell = this.head.children[position] ?? make("div", "", this.head, { role: "columnheader" });
      const button = cell.firstChild ?? make("button", "", cell);
      cell.className = numeric ? "wb-number" : "";
      cell.setAttribute("aria-sort", sort[0] !== name ? "none" : sort[1] ? "descending" : "ascending");
      button.textContent = heading;
      button.title = `Sort by ${name}`;
      button.onclick = () => this.model.send({ type: "sort", name });
    });
  }

  drawRows(byScrolling) {
    const { start, rows, selected } = this.view;
    if (!selected) return;
    const first = this.firstRow;
    const [from, to] = [Math.floor(first), Math.min(rows, Math.ceil(first + this.pageRows) + 1)];
    for (const [row, element] of this.rows) {
      if (row < from || row >= to) {
        element.remove();
        this.rows.delete(row);
      }
    }
    for (let row = to - 1; row >= from; row--) {
      const element = this.rows.get(row) ?? this.addRow(row);
      element.style.top = `${this.grid.scrollTop + (row - first) * this.rowHeight}px`;
      this.fillRow(element, row);
    }
    this.grid.setAttribute("aria-activedescendant", this.prefix + this.cursor);

    // One request at a time. Only a view that scrolled asks, or two views would take turns for ever.
    const missing = from < start || to > start + selected.length;
    const waiting = this.requested !== null && byScrolling;
    const wanted = Math.max(0, from - Math.min(MARGIN_ROWS, Math.floor((78 - this.pageRows) / 2)));
    if (missing && !waiting && (byScrolling || this.requested !== null) && wanted !== start) {
      this.requested = wanted;
      this.model.send({ type: "scroll", start: wanted });
    } else if (!byScrolling) this.requested = null;
  }

  addRow(row) {
    const attributes = { role: "row", id: this.prefix + row, "aria-rowindex": row + 2 };
    const element = make("div", "wb-table-row", this.body, attributes);
    this.body.insertBefore(element, this.rows.get(row + 1) ?? null);
    element.onclick = (event) =>
      this.pick(row, event.shiftKey ? "range" : event.ctrlKey || event.metaKey ? "toggle" : "one");
    element.ondblclick = () => this.pick(row, "activate");
    this.rows.set(row, element);
    return element;
  }

  fillRow(element, row) {
    const { start, columns, cells, subtitles, selected } = this.view;
    const loaded = row >= start && row < start + selected.length;
    element.classList.toggle("wb-loading", !loaded);
    element.classList.toggle("wb-cursor", row === this.cursor);
    element.setAttribute("aria-selected", loaded && selected[row - start]);
    const content = loaded ? cells.map((column) => column[row - start]) : [];
    // Unchanged cells are left alone: replacing them would swallow a double click.
    const subtitle = (loaded && subtitles?.[row - start]) || [];
    const signature = JSON.stringify([content, subtitle]);
    if (element.signature === signature) return;
    element.signature = signature;
    element.replaceChildren();
    content.forEach((cell, position) => {
      const { numeric, isName } = columns[position];
      fillCell(make("div", numeric ? "wb-number" : "", element, { role: "gridcell" }), cell, isName);
    });
    if (subtitle.length) {
      const line = make("div", "wb-subtitle", element, { role: "gridcell" });
      for (const cell of subtitle) fillCell(make("span", "", line), cell);
    }
  }

  pick(row, mode) {
    this.cursor = row;
    this.model.send({ type: "pick", row, mode, arrangement: this.view.arrangement });
  }

  scrollToCursor(lead) {
    const first = this.firstRow;
    const scrollTo = (row) => (this.grid.scrollTop = (row / this.pace) * this.rowHeight);
    if (this.cursor < first) scrollTo(this.cursor - lead);
    else if (this.cursor + 1 > first + this.pageRows) scrollTo(this.cursor + 1 + lead - this.pageRows);
  }

  onKey(event) {
    const { rows } = this.view;
    if (event.target !== this.grid || !rows) return;
    const page = Math.floor(this.pageRows);
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, Home: -rows, End: rows }[event.key];
    const control = event.ctrlKey || event.metaKey;
    if (step) {
      const fresh = !this.view.selectedCount && event.key === "ArrowDown" && this.cursor === 0;
      this.cursor = fresh ? 0 : Math.max(0, Math.min(rows - 1, this.cursor + step));
      this.scrollToCursor(0);
      if (!control) this.pick(this.cursor, event.shiftKey ? "range" : "one");
      this.drawRows(true);
    } else if (event.key === " ") this.pick(this.cursor, "toggle");
    else if (event.key === "Enter") this.pick(this.cursor, "activate");
    else if (event.key === "a" && control) this.pick(this.cursor, "all");
    else return;
    event.preventDefault();
  }
}

function render({ model, el }) {
  const table = new Table(model, el);
  model.on("change:window", () => table.draw());
  const resizing = new ResizeObserver(() => {
    table.draw();
    // Hiding a tab resets its scroll position without a scroll event.
    if (table.grid.clientHeight) table.drawRows(true);
  });
  resizing.observe(table.grid);
  table.draw();
  return () => resizing.disconnect();
}

export default part({ render });
