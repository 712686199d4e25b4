// Sends {type: "choose", value}.

import { make, setAttributes } from "./dom.js";
import { attachMenu } from "./popup.js";

/**
 * @typedef {object} ChoiceTraits
 * @property {"tabs" | "segments" | "menu" | "bare-menu" | "actions"} look
 * @property {string} label
 * @property {string} value
 * @property {[value: string, text: string, hint: string][]} options
 * @property {Record<string, [text: string, tone: string]>} badges
 */

/** @param {View<ChoiceTraits>} view */
function renderMenu({ model, el }) {
  const isActions = model.get("look") === "actions";
  const field = make("div", "wb-field", el);
  const caption = make("span", "", field);
  const button = make("button", "wb-select", field);
  const listOptions = () =>
    model
      .get("options")
      .map(([value, text, hint]) => ({ value, text, hint, isChosen: !isActions && value === model.get("value") }));
  attachMenu(button, el, listOptions, ({ value }) => model.send({ type: "choose", value }));
  return () => {
    const chosen = listOptions().find((option) => option.isChosen);
    caption.textContent = model.get("look") === "menu" ? model.get("label") : "";
    button.textContent = isActions ? model.get("label") : (chosen?.text ?? "");
    button.title = chosen?.hint || chosen?.text || "";
    button.setAttribute("aria-label", model.get("label"));
  };
}

/** @param {View<ChoiceTraits>} view */
function renderButtons({ model, el }) {
  const isTabs = model.get("look") === "tabs";
  const group = make("div", isTabs ? "wb-tabs" : "wb-segments", el, {
    role: isTabs ? "tablist" : "radiogroup",
    "aria-label": model.get("label"),
  });
  /** @type {Map<string, HTMLButtonElement>} */
  const buttons = new Map();
  group.onkeydown = (event) => {
    const all = [...group.querySelectorAll("button")];
    const at = all.indexOf(/** @type {HTMLButtonElement} */ (event.target));
    const next = { ArrowRight: (at + 1) % all.length, ArrowLeft: at - 1, Home: 0, End: -1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    all.at(next)?.focus();
    all.at(next)?.click();
  };
  return () => {
    const options = model.get("options");
    // Each option keeps its button, so that the focus and a click under way survive a change of the others.
    for (const [value, button] of buttons) {
      if (options.some((option) => option[0] === value)) continue;
      button.remove();
      buttons.delete(value);
    }
    options.forEach(([value, text], position) => {
      const button = buttons.get(value) ?? make("button", "", group, { role: isTabs ? "tab" : "radio" });
      buttons.set(value, button);
      if (group.children[position] !== button) group.insertBefore(button, group.children[position]);
      const isChosen = value === model.get("value");
      button.textContent = text;
      setAttributes(button, { [isTabs ? "aria-selected" : "aria-checked"]: isChosen, tabindex: isChosen ? 0 : -1 });
      button.onclick = () => model.send({ type: "choose", value });
      const badge = model.get("badges")[value];
      if (Array.isArray(badge)) make("span", `wb-pill wb-${badge[1]}`, button).textContent = badge[0];
    });
  };
}

/** @param {View<ChoiceTraits>} view */
function render(view) {
  const draw = (["tabs", "segments"].includes(view.model.get("look")) ? renderButtons : renderMenu)(view);
  for (const trait of ["options", "value", "badges", "label"]) view.model.on(`change:${trait}`, draw);
  draw();
}

export default part({ render });
