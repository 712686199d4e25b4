// Lists what makes the widget hard to read as it stands. It is evaluated on the widget's element.
(app) => {
  const LEAST_PLOT_HEIGHT = 300;
  const flaws = [];
  const find = (selector, parent = app) => [...parent.querySelectorAll(selector)].filter((el) => el.checkVisibility());
  const name = (el) => `${el.getAttribute("class") || el.tagName} "${el.textContent.slice(0, 60)}"`;

  for (const el of [app, ...find(":not(svg, svg *, input, textarea, .wb-plot *, .wb-slider *, .widget-hslider *)")]) {
    const isClipped = getComputedStyle(el).overflowX !== "visible" || el.matches("[role=gridcell], button");
    // A menu may abridge a long value, since it opens on the whole of it. The names of the open files must be whole.
    const mayAbridge = el.matches(".wb-select:not(.wb-top *), .wb-kind");
    if (isClipped && !mayAbridge && el.scrollWidth > el.clientWidth + 1) flaws.push(`Too wide: ${name(el)}`);
  }
  for (const el of find(".wb-problem, .wb-table-head button, .wb-plot-title")) {
    if (el.scrollHeight > el.clientHeight + 2) flaws.push(`Cut: ${name(el)}`);
  }

  for (const grid of find("[role=grid]")) {
    const label = grid.getAttribute("aria-label");
    // In these, every row is another problem, so that its problem alone must tell it apart.
    const byProblem = ["Entries", "Changes", "Roots", "Sizes", "Problems", "Conflicts"].includes(label);
    const texts = find(".wb-table-row:not(.wb-loading)", grid).map((row) => {
      const cells = find(byProblem ? ".wb-problem" : "[role=gridcell]", row);
      return cells.map((cell) => cell.textContent).join("|");
    });
    if (!grid.querySelector(".wb-problem")) continue;
    const twin = texts.find((text, position) => texts.indexOf(text) !== position);
    if (twin !== undefined) flaws.push(`Two rows of ${label} read alike: ${twin}`);
  }

  for (const plot of find(".wb-plot")) {
    const box = plot.getBoundingClientRect();
    const label = plot.getAttribute("aria-label");
    if (box.height < LEAST_PLOT_HEIGHT) flaws.push(`The plot ${label} is ${box.height} px high.`);
    if (!plot.closest(".wb-plot-host").querySelector(".wb-plot-title").textContent)
      flaws.push(`${label} has no title.`);
    for (const text of plot.querySelectorAll(
      ".g-xtitle text, .g-ytitle text, .xtick text, .ytick text, .annotation-text",
    )) {
      const own = text.getBoundingClientRect();
      const overhang = Math.max(box.left - own.left, own.right - box.right, box.top - own.top, own.bottom - box.bottom);
      if (own.width && overhang > 2) flaws.push(`The plot ${label} cuts "${text.textContent}".`);
    }
  }
  return flaws;
};
