// plotly neither wraps a label nor shrinks it, so one that is wider than its room is wrapped here, once drawn.

/**
 * @param {string} text It may have plotly's markup, in which no tag or entity holds a character to break after.
 * @param {number} share How much of its present width there is room for.
 */
function wrapText(text, share) {
  const count = (/** @type {string} */ part) => part.replace(/<[^>]*>/g, "").length;
  const lines = text.split("<br>");
  const limit = Math.max(...lines.map(count)) * share * 0.92;
  const wrapLine = (/** @type {string} */ line) => {
    const wrapped = [""];
    for (const word of line.match(/(?:<[^>]*>|[^ _<-])*[ _-]*/g) ?? []) {
      const last = wrapped.length - 1;
      if (count(wrapped[last]) && count(wrapped[last] + word.trimEnd()) > limit) wrapped.push(word);
      else wrapped[last] += word;
    }
    return wrapped;
  };
  return lines.flatMap(wrapLine).join("<br>");
}

/**
 * Gives the changes to a drawn figure's layout that keep its horizontal labels within it.
 * @param {HTMLElement} canvas
 */
export function wrapLabels(canvas) {
  const box = canvas.getBoundingClientRect();
  /** @type {Record<string, string>} */
  const changes = {};
  for (const text of canvas.querySelectorAll(".g-xtitle text, .annotation-text")) {
    const { left, right, width } = text.getBoundingClientRect();
    const overhang = Math.max(box.left - left, right - box.right);
    if (!width || overhang <= 0) continue;
    const annotation = text.closest(".annotation")?.getAttribute("data-index");
    // A title is centred, so it must lose as much on its other side.
    const room = width - overhang * (annotation ? 1 : 2);
    const place = annotation ? `annotations[${annotation}].text` : "xaxis.title.text";
    changes[place] = wrapText(text.getAttribute("data-unformatted") ?? "", room / width);
  }
  return changes;
}
