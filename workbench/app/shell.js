// Sends {type: "shortcut", name}, {type: "view", view, shown} as a view comes and goes, and {type: "return"}.
// Receives {type: "download", name} with one buffer.

function shortcutOf(event) {
  if (event.key === "Escape") return "close";
  if (!(event.ctrlKey || event.metaKey)) return null;
  const key = event.key.toLowerCase();
  if (key === "s") return "save";
  // In a text box, undo belongs to the text.
  if (event.target.matches("input, textarea")) return null;
  if (key === "z") return event.shiftKey ? "redo" : "undo";
  return key === "y" ? "redo" : null;
}

function adopt(app, model, signal) {
  // Otherwise JupyterLab takes the keys: `b` would insert a cell. It looks at the focused element itself.
  app.addEventListener("focusin", ({ target }) => (target.dataset.lmSuppressShortcuts = "true"), { signal });
  app.tabIndex = -1;
  const onKey = (event) => {
    const name = shortcutOf(event);
    if (!name) return;
    event.preventDefault();
    event.stopPropagation();
    model.send({ type: "shortcut", name });
  };
  app.addEventListener("keydown", onKey, { signal });

  // Files and branches change in other windows, so the kernel looks again whenever the user comes back.
  const onReturn = () => model.send({ type: "return" });
  app.addEventListener("pointerenter", onReturn, { signal });
  window.addEventListener("focus", onReturn, { signal });

  const once = (event) => event.detail > 1 && event.target.closest(".wb-button:not(.wb-repeats)") && event.stopPropagation();
  app.addEventListener("click", once, { signal, capture: true });

  // A focused control that is removed, hidden or disabled drops the focus; keep it inside the widget.
  let focused = null;
  app.addEventListener("focusin", ({ target }) => (focused = target), { signal });
  document.addEventListener("pointerdown", () => (focused = null), { signal, capture: true });
  const changes = new MutationObserver(() => {
    const ours = [focused, document.body].includes(document.activeElement);
    if (focused && ours && (focused.disabled || !focused.checkVisibility())) app.focus({ preventScroll: true });
  });
  changes.observe(app, { subtree: true, childList: true, attributeFilter: ["style", "disabled"] });
  signal.addEventListener("abort", () => changes.disconnect());
}

function initialize({ model }) {
  model.on("msg:custom", (message, [data]) => {
    const href = URL.createObjectURL(new Blob(data ? [data] : [], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: message.name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}

function render({ model, el }) {
  const status = Object.assign(document.createElement("div"), { className: "wb-activity" });
  status.setAttribute("role", "status");
  const text = status.appendChild(document.createElement("span"));
  const bar = status.appendChild(document.createElement("progress"));
  el.append(status);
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

  // The view is rendered before it is attached to its parent.
  const ending = new AbortController();
  const findApp = () => {
    const app = el.closest(".wb-app");
    if (app) adopt(app, model, ending.signal);
    else if (!ending.signal.aborted) setTimeout(findApp, 30);
  };
  findApp();

  // Another window may take over the drafts of one that no page shows.
  const view = String(Math.random());
  const report = (shown) => model.send({ type: "view", view, shown });
  window.addEventListener("pagehide", () => report(false), { signal: ending.signal });
  window.addEventListener("pageshow", () => report(true), { signal: ending.signal });
  report(true);
  return () => {
    ending.abort();
    report(false);
  };
}

export default part({ initialize, render });
