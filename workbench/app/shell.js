// Sends {type: "shortcut", name}, {type: "view", view, shown} as a view comes and goes, and {type: "return"}.
// Receives {type: "download", name} with one buffer.

import { make, whenInside } from "../views/parts/dom.js";

/** @typedef {{activity: [text?: string, fraction?: number | null], unsaved: boolean}} ShellTraits */

/** @param {KeyboardEvent} event */
function nameShortcut(event) {
  if (event.key === "Escape") return "close";
  if (!(event.ctrlKey || event.metaKey)) return null;
  const key = event.key.toLowerCase();
  if (key === "s") return "save";
  // In a text box, undo belongs to the text.
  if (event.target instanceof Element && event.target.matches("input, textarea")) return null;
  if (key === "z") return event.shiftKey ? "redo" : "undo";
  return key === "y" ? "redo" : null;
}

/**
 * @param {HTMLElement} app
 * @param {Model<ShellTraits>} model
 * @param {AbortSignal} signal
 */
function handleKeys(app, model, signal) {
  // In a file's own tab, saving is JupyterLab's command like any other.
  const isFileTab = Boolean(app.closest(".wb-document"));
  // In a notebook, JupyterLab would take the keys: `b` would insert a cell. It looks at the focused element itself.
  const keepKeys = (/** @type {Event} */ { target }) =>
    target instanceof Element && target.setAttribute("data-lm-suppress-shortcuts", "true");
  if (!isFileTab) app.addEventListener("focusin", keepKeys, { signal });
  app.tabIndex = -1;
  const onKey = (/** @type {KeyboardEvent} */ event) => {
    const name = nameShortcut(event);
    if (!name || (name === "save" && isFileTab)) return;
    if (name === "save" && !model.get("unsaved") && app.closest(".jp-NotebookPanel")) {
      // With no edit to write, the key is meant for the notebook.
      if (event.target instanceof Element) event.target.removeAttribute("data-lm-suppress-shortcuts");
      setTimeout(() => keepKeys(event));
      return;
    }
    event.preventDefault();
    event.stopPropagation();
    if (name === "save") app.scrollIntoView({ block: "nearest" });
    const showsTabs = app.querySelector(".wb-tabs")?.checkVisibility();
    if (name === "close" && showsTabs && app.popover) setFullWindow(app, false);
    else model.send({ type: "shortcut", name });
  };
  app.addEventListener("keydown", onKey, { signal });
}

/**
 * Lifts the widget into the browser's top layer, which no notebook or panel can confine.
 * @param {HTMLElement} app
 * @param {boolean} isFull
 */
function setFullWindow(app, isFull) {
  if (Boolean(app.popover) === isFull) return;
  // The cell keeps its height, so that the notebook stays where it was.
  if (app.parentElement) app.parentElement.style.minHeight = isFull ? `${app.offsetHeight}px` : "";
  app.popover = isFull ? "manual" : null;
  if (isFull) app.showPopover();
  app.querySelector(".wb-full-window")?.setAttribute("aria-pressed", String(isFull));
}

/**
 * @param {HTMLElement} app
 * @param {AbortSignal} signal
 */
function offerFullWindow(app, signal) {
  const toggle = (/** @type {Event} */ { target }) =>
    target instanceof Element && target.closest(".wb-full-window") && setFullWindow(app, !app.popover);
  app.addEventListener("click", toggle, { signal });
  // A dialog of JupyterLab takes the focus, and would be hidden behind the widget.
  const giveWay = (/** @type {Event} */ { target }) =>
    target instanceof Element && !app.contains(target) && !target.contains(app) && setFullWindow(app, false);
  document.addEventListener("focusin", giveWay, { signal });
}

/**
 * @param {HTMLElement} app
 * @param {Model<ShellTraits>} model
 * @param {AbortSignal} signal
 */
function adopt(app, model, signal) {
  handleKeys(app, model, signal);
  offerFullWindow(app, signal);

  // Files and branches change in other windows, so the kernel looks again whenever the user comes back.
  const onReturn = () => model.send({ type: "return" });
  app.addEventListener("pointerenter", onReturn, { signal });
  window.addEventListener("focus", onReturn, { signal });

  app.addEventListener("wb-copy-view", () => model.send({ type: "shortcut", name: "copy" }), { signal });

  const once = (/** @type {MouseEvent} */ event) => {
    const isButton = event.target instanceof Element && event.target.closest(".wb-button:not(.wb-repeats)");
    if (event.detail > 1 && isButton) event.stopPropagation();
  };
  app.addEventListener("click", once, { signal, capture: true });

  // A focused control that is removed, hidden or disabled drops the focus; keep it inside the widget.
  /** @type {Element | null} */
  let focused = null;
  const remember = (/** @type {Event} */ { type, target }) => {
    focused = type === "focusin" && target instanceof Element ? target : null;
  };
  app.addEventListener("focusin", remember, { signal });
  document.addEventListener("pointerdown", remember, { signal, capture: true });
  const changes = new MutationObserver(() => {
    const isOurs = document.activeElement === focused || document.activeElement === document.body;
    if (focused && isOurs && (focused.matches(":disabled") || !focused.checkVisibility()))
      app.focus({ preventScroll: true });
  });
  changes.observe(app, { subtree: true, childList: true, attributeFilter: ["style", "disabled"] });
  signal.addEventListener("abort", () => changes.disconnect());
}

/** @param {{model: Model<ShellTraits>}} context */
function initialize({ model }) {
  model.on("msg:custom", async (message, [data]) => {
    if (message.type === "copy") {
      // Only the page that asked has the focus, and may write to the clipboard.
      if (!document.hasFocus()) return;
      const writing = navigator.clipboard?.writeText(message.text) ?? Promise.reject();
      model.send({
        type: "copied",
        text: message.text,
        worked: await writing.then(
          () => true,
          () => false,
        ),
      });
      return;
    }
    const href = URL.createObjectURL(new Blob(data ? [data] : [], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: message.name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}

/** @param {View<ShellTraits>} view */
function render({ model, el }) {
  const status = make("div", "wb-activity", el, { role: "status" });
  const text = make("span", "", status);
  const bar = make("progress", "", status);
  const draw = () => {
    const [label, fraction] = model.get("activity");
    status.classList.toggle("wb-busy", Boolean(label));
    text.textContent = label ?? "";
    if (fraction == null) bar.removeAttribute("value");
    else bar.value = fraction;
  };
  model.on("change:activity", draw);
  // The page of `workbench app` asks before it is left, since its kernel ends with it.
  const mark = () => el.toggleAttribute("data-wb-unsaved", model.get("unsaved"));
  model.on("change:unsaved", mark);
  mark();
  draw();

  const ending = new AbortController();
  whenInside(el, ".wb-app", ending.signal, (app) => adopt(app, model, ending.signal));

  // Another window may take over the drafts of one that no page shows.
  const view = String(Math.random());
  const report = (/** @type {boolean} */ shown) => model.send({ type: "view", view, shown });
  window.addEventListener("pagehide", () => report(false), { signal: ending.signal });
  window.addEventListener("pageshow", () => report(true), { signal: ending.signal });
  report(true);
  return () => {
    ending.abort();
    report(false);
  };
}

export default part({ initialize, render });
