// The menu that takes a plot elsewhere: as a picture for a slide, or as the cell that shows it again.

import { make } from "./dom.js";
import { attachMenu } from "./popup.js";

const SLIDE = { width: 800, height: 450 };
const EXPORTS = [
  { value: "png", text: "Save as PNG" },
  { value: "svg", text: "Save as SVG" },
  { value: "python", text: "Copy as Python" },
];

/**
 * @param {HTMLElement} parent
 * @param {() => string} getTitle
 * @param {(layout: object, options: object) => Promise<string> | undefined} drawPicture It gives the picture's address.
 */
export function offerExport(parent, getTitle, drawPicture) {
  const button = make("button", "wb-link wb-export", parent, { type: "button", "aria-label": "Export" });
  button.textContent = "Export";
  attachMenu(
    button,
    parent,
    () => EXPORTS,
    async ({ value: format }) => {
      if (format === "python") {
        parent.dispatchEvent(new CustomEvent("wb-copy-view", { bubbles: true }));
        return;
      }
      // A picture is dark on white whatever the theme, since it goes on a page that we cannot see.
      const paper = { paper_bgcolor: "#fff", font: { color: "#24292f", size: 12 } };
      const href = await drawPicture(paper, { format, ...SLIDE, scale: format === "png" ? 2.4 : 1 });
      const name =
        getTitle()
          .toLowerCase()
          .replaceAll("'", "")
          .match(/[a-z0-9]+/g)
          ?.slice(0, 8)
          .join("_") ?? "plot";
      if (href) Object.assign(document.createElement("a"), { href, download: `${name}.${format}` }).click();
    },
  );
}
