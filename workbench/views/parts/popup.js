// A list of options that drops from a control: a menu, or the suggestions of a text box.

import { make, makeId, setAttributes } from "./dom.js";

/** @typedef {{value: string, text: string, hint?: string, isChosen?: boolean}} Option */

// A longer list is narrowed by typing, and not by scrolling.
const MOST_LISTED = 200;
const LEAST_SEARCHED = 10;
const EDGE = 8;

/** The focus stays in a control, which passes its keys to `handleKey`. */
export class Popup {
  /** @type {Option[]} */
  options = [];
  active = -1;
  id = makeId();

  /**
   * @param {HTMLElement} anchor
   * @param {Element} parent
   * @param {(option: Option) => void} onPick
   */
  constructor(anchor, parent, onPick) {
    this.anchor = anchor;
    /** The control that has the focus. */
    this.control = anchor;
    this.onPick = onPick;
    // In the top layer, no pane cuts it off.
    this.element = make("div", "wb-popup", parent, { popover: "manual" });
    this.list = make("div", "wb-options", this.element, { role: "listbox", id: this.id, tabindex: -1 });
    this.note = make("p", "wb-hint", this.element);
    this.element.onmousedown = (event) => {
      if (!(event.target instanceof HTMLInputElement)) event.preventDefault();
    };
    setAttributes(anchor, { "aria-controls": this.id, "aria-expanded": false });
  }

  get isOpen() {
    return this.element.matches(":popover-open");
  }

  /**
   * @param {Option[]} options
   * @param {number} active The position to highlight, or -1.
   */
  show(options, active) {
    const start = active < MOST_LISTED ? 0 : active - MOST_LISTED / 2;
    this.options = options.slice(start, start + MOST_LISTED);
    this.list.replaceChildren();
    this.options.forEach((option, position) => {
      const attributes = { role: "option", id: `${this.id}-${position}`, "aria-selected": Boolean(option.isChosen) };
      const item = make("div", "wb-option", this.list, attributes);
      make("span", "", item).textContent = option.text;
      if (option.hint) make("small", "", item).textContent = option.hint;
      item.onclick = () => this.pick(option);
      item.onmousemove = () => this.highlight(position);
    });
    const more = options.length - this.options.length;
    this.note.textContent = more ? `Type to search the other ${more.toLocaleString("en")}.` : "Nothing matches.";
    this.note.hidden = options.length > 0 && !more;
    if (!this.isOpen) {
      this.element.showPopover();
      addEventListener("scroll", this.place, true);
    }
    this.anchor.setAttribute("aria-expanded", "true");
    this.place();
    this.highlight(active - start);
  }

  hide() {
    if (this.isOpen) this.element.hidePopover();
    removeEventListener("scroll", this.place, true);
    this.anchor.setAttribute("aria-expanded", "false");
    this.control.removeAttribute("aria-activedescendant");
  }

  /** Puts the list under its control, or above it where there is more room. */
  place = () => {
    const { left, top, bottom, width } = this.anchor.getBoundingClientRect();
    const [above, below] = [top - 2 * EDGE, innerHeight - bottom - 2 * EDGE];
    const dropsDown = below > 300 || below > above;
    const { style } = this.element;
    style.minWidth = `${Math.min(Math.max(width, 160), 400)}px`;
    style.maxHeight = `${Math.min(dropsDown ? below : above, 440)}px`;
    style.top = dropsDown ? `${bottom + 2}px` : "auto";
    style.bottom = dropsDown ? "auto" : `${innerHeight - top + 2}px`;
    style.left = `${Math.max(EDGE, Math.min(left, innerWidth - this.element.offsetWidth - EDGE))}px`;
  };

  /** @param {number} position */
  highlight(position) {
    this.list.children[this.active]?.classList.remove("wb-active");
    this.active = position;
    const item = this.list.children[position];
    item?.classList.add("wb-active");
    item?.scrollIntoView({ block: "nearest" });
    if (item) this.control.setAttribute("aria-activedescendant", item.id);
  }

  /** @param {Option} option */
  pick(option) {
    this.hide();
    this.anchor.focus();
    this.onPick(option);
  }

  /**
   * Moving through the list chooses nothing. Only Enter does.
   * @param {KeyboardEvent} event
   */
  handleKey(event) {
    if (!this.isOpen) return;
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 8, PageUp: -8 }[event.key];
    const option = this.options[this.active];
    if (step) this.highlight(Math.max(0, Math.min(this.options.length - 1, this.active + step)));
    else if (event.key === "Enter" && option) this.pick(option);
    else if (event.key === "Escape" || event.key === "Enter") {
      this.hide();
      this.anchor.focus();
    } else return;
    event.preventDefault();
    event.stopPropagation();
  }
}

/**
 * Makes a button open a menu. A long one has a box to search it.
 * @param {HTMLButtonElement} button
 * @param {Element} parent
 * @param {() => Option[]} listOptions
 * @param {(option: Option) => void} onPick
 */
export function attachMenu(button, parent, listOptions, onPick) {
  const popup = new Popup(button, parent, onPick);
  const attributes = { type: "search", placeholder: "Search", "aria-label": "Search the menu", spellcheck: false };
  const search = make("input", "", popup.element, { ...attributes, "aria-controls": popup.id });
  popup.element.prepend(search);
  setAttributes(button, { role: "combobox", "aria-haspopup": "listbox" });

  const simplify = (/** @type {string} */ text) => text.toLowerCase().replaceAll("×", "x");
  function list() {
    const words = simplify(search.value).split(/\s+/).filter(Boolean);
    const fits = (/** @type {string} */ text) => words.every((word) => simplify(text).includes(word));
    const all = listOptions();
    // A match in the text goes before one that needs the small print.
    const found = [
      ...new Set([
        ...all.filter(({ text }) => fits(text)),
        ...all.filter((one) => fits(`${one.text} ${one.hint ?? ""}`)),
      ]),
    ];
    popup.show(
      found,
      words.length
        ? 0
        : Math.max(
            0,
            found.findIndex((option) => option.isChosen),
          ),
    );
  }

  function open() {
    search.value = "";
    search.hidden = listOptions().length < LEAST_SEARCHED;
    popup.control = search.hidden ? button : search;
    list();
    popup.control.focus();
  }

  search.oninput = list;
  search.onkeydown = (event) => popup.handleKey(event);
  button.onclick = () => (popup.isOpen ? popup.hide() : open());
  button.onkeydown = (event) => {
    if (popup.isOpen) popup.handleKey(event);
    else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      open();
    }
  };
  for (const control of [button, search]) {
    control.onblur = ({ relatedTarget }) => {
      if (relatedTarget !== button && relatedTarget !== search) popup.hide();
    };
  }
}
