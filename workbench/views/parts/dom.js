// Small helpers for building and finding elements.

/**
 * Adds a new element to the end of `parent`.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Element} parent
 * @param {Record<string, string | number | boolean>} [attributes]
 */
export function make(tag, className, parent, attributes = {}) {
  const element = parent.appendChild(document.createElement(tag));
  element.className = className;
  setAttributes(element, attributes);
  return element;
}

/**
 * @param {Element} element
 * @param {Record<string, string | number | boolean>} attributes
 */
export function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
}

export function makeId() {
  return `wb-${Math.random().toString(36).slice(2)}`;
}

/**
 * Hands `use` the ancestor that matches. A view is rendered before it is attached, so this waits for that.
 * @param {Element} element
 * @param {string} selector
 * @param {AbortSignal} signal
 * @param {(ancestor: HTMLElement) => void} use
 */
export function whenInside(element, selector, signal, use) {
  const ancestor = element.closest(selector);
  if (ancestor instanceof HTMLElement) use(ancestor);
  else if (!signal.aborted) setTimeout(() => whenInside(element, selector, signal, use), 30);
}
