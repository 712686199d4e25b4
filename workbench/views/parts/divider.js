// The handle between two panes. Dragging it, or the arrow keys, set how much of the width the first pane gets.

import { setAttributes } from "./dom.js";

const [LEAST_PERCENT, MOST_PERCENT, STEP_PERCENT] = [25, 75, 5];

/** @param {View<object>} view */
function render({ el }) {
  setAttributes(el, {
    role: "separator",
    tabindex: 0,
    title: "Drag to resize. Double-click to reset.",
    "aria-label": "Resize the panes",
    "aria-orientation": "vertical",
  });

  /** @param {number} x */
  function findPercent(x) {
    const { left, width } = (el.parentElement ?? el).getBoundingClientRect();
    return ((x - el.offsetWidth / 2 - left) / width) * 100;
  }

  /** @param {number} percent */
  function resize(percent) {
    const share = Math.max(LEAST_PERCENT, Math.min(MOST_PERCENT, percent));
    el.parentElement?.style.setProperty("--wb-share", `${share}%`);
    el.setAttribute("aria-valuenow", share.toFixed());
  }

  const findOwnPercent = () => findPercent(el.getBoundingClientRect().left + el.offsetWidth / 2);
  el.onfocus = () => el.setAttribute("aria-valuenow", findOwnPercent().toFixed());
  el.onpointerdown = (event) => el.setPointerCapture(event.pointerId);
  el.onpointermove = (event) => el.hasPointerCapture(event.pointerId) && resize(findPercent(event.clientX));
  el.ondblclick = () => el.parentElement?.style.removeProperty("--wb-share");
  el.onkeydown = (event) => {
    const step = { ArrowLeft: -STEP_PERCENT, ArrowRight: STEP_PERCENT, Home: -100, End: 100 }[event.key];
    if (!step) return;
    event.preventDefault();
    resize(findOwnPercent() + step);
  };
}

export default part({ render });
