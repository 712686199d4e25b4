// Sends {type: "pick", points: {column: values}} and {type: "library"}, which the kernel answers with
// plotly.js as a buffer.

import { make } from "./dom.js";
import { offerExport } from "./plot_export.js";
import { wrapLabels } from "./plot_text.js";

/**
 * @typedef {object} PlotTraits
 * @property {string} label
 * @property {string} title
 * @property {string} caption
 * @property {boolean} selectable
 * @property {string} figure_json
 * @property {(number[] | null)[]} highlights
 *
 * @typedef {{data: {meta?: {column?: string}}, customdata?: unknown[]}} Point
 * @typedef {Record<string, {autorange?: boolean, range?: number[]}>} Axes
 * @typedef {HTMLElement & {layout?: Axes, on(name: string, listener: (event?: {points?: Point[]}) => void): void}} Canvas
 * @typedef {{react(...parts: object[]): Promise<void>, relayout(...parts: object[]): Promise<void>, toImage(...parts: object[]): Promise<string>, purge(canvas: Canvas): void}} Plotly
 * @typedef {{ready: Promise<Plotly>, resolve(loaded: Plotly): void, received?: boolean}} Loading
 */

const page = /** @type {{workbenchPlotly?: Loading, Plotly: Plotly}} */ (/** @type {unknown} */ (globalThis));

/**
 * Loads plotly.js once per page. Each widget asks until one is answered, since a kernel may be gone.
 * @param {Model<PlotTraits>} model
 */
function loadLibrary(model) {
  if (!page.workbenchPlotly) {
    const { promise, resolve } = Promise.withResolvers();
    page.workbenchPlotly = { ready: promise, resolve };
  }
  const shared = page.workbenchPlotly;
  if (!shared.received) {
    model.on("msg:custom", async (_, [source]) => {
      if (shared.received) return;
      shared.received = true;
      // Voila's RequireJS would capture the library in place of the global.
      const url = URL.createObjectURL(new Blob(["var define;", source], { type: "text/javascript" }));
      await import(url);
      URL.revokeObjectURL(url);
      shared.resolve(page.Plotly);
    });
    model.send({ type: "library" });
  }
  return shared.ready;
}

/**
 * @param {{font?: object, margin?: object, meta?: {untitled_top: number}}} layout
 * @param {HTMLElement} el
 * @param {boolean} selectable
 */
function applyTheme(layout, el, selectable) {
  const style = getComputedStyle(el);
  const colour = (/** @type {string} */ name) => style.getPropertyValue(name).trim() || "#808080";
  const [text, muted] = [colour("--jp-ui-font-color1"), colour("--jp-ui-font-color2")];
  return {
    dragmode: selectable ? "select" : false,
    ...layout,
    title: undefined,
    margin: { ...layout.margin, t: layout.meta?.untitled_top },
    width: el.clientWidth,
    height: el.clientHeight,
    font: { ...layout.font, color: text, family: style.fontFamily },
    modebar: { bgcolor: "rgba(0,0,0,0)", color: muted, activecolor: text },
    newselection: { line: { color: text } },
  };
}

/** @param {Point[]} points */
function groupByColumn(points) {
  /** @type {Record<string, unknown[]>} */
  const byColumn = {};
  for (const { data, customdata } of points) {
    const column = data.meta?.column;
    if (!column || customdata?.[0] == null) continue;
    byColumn[column] ??= [];
    byColumn[column].push(customdata[0]);
  }
  return byColumn;
}

/** @param {View<PlotTraits>} view */
function render({ model, el }) {
  const heading = make("div", "wb-plot-title", el);
  offerExport(heading, () => model.get("title"), drawPicture);
  const [title, caption] = [make("strong", "", heading), make("span", "", heading)];
  const area = make("div", "wb-plot-area", el);
  const attributes = { role: "figure", "aria-label": model.get("label") };
  const canvas = /** @type {Canvas} */ (/** @type {HTMLElement} */ (make("div", "wb-plot wb-hint", area, attributes)));
  canvas.textContent = "Loading the plot…";
  const selectable = model.get("selectable");
  const config = {
    displaylogo: false,
    showSendToCloud: false,
    typesetMath: false,
    displayModeBar: selectable ? "hover" : false,
    modeBarButtonsToRemove: ["lasso2d", "zoomIn2d", "zoomOut2d", "autoScale2d", "toImage"],
  };
  /** @type {Plotly | undefined} */
  let Plotly;
  /** @type {string | undefined} */
  let drawn;
  let frame = 0;

  /** @param {{points?: Point[]}} [event] */
  const pick = (event) => event?.points?.length && model.send({ type: "pick", points: groupByColumn(event.points) });

  /** Gives the figure with its selection, and with the zoom that it has on the page. */
  function readFigure() {
    const json = model.get("figure_json");
    const { data, layout } = JSON.parse(json);
    const isFew = model.get("highlights").flatMap((points) => points ?? []).length < 10;
    model.get("highlights").forEach((points, trace) => {
      if (!points || !data[trace]) return;
      const size = data[trace].marker?.size;
      const larger = isFew && typeof size === "number" ? { size: size + 5 } : {};
      const opacity = data[trace].type === "bar" ? 0.4 : 0.55;
      Object.assign(data[trace], {
        selectedpoints: points,
        selected: { marker: { opacity: 1, ...larger } },
        unselected: { marker: { opacity } },
      });
    });
    // A zoom outlives a change of selection or size, but not of figure.
    const zoom = json === drawn ? readZoom(canvas.layout) : {};
    for (const [axis, range] of Object.entries(zoom)) layout[axis] = { ...layout[axis], range };
    return { data, layout };
  }

  /**
   * @param {object} paper
   * @param {object} options
   */
  function drawPicture(paper, options) {
    const { data, layout } = readFigure();
    return Plotly?.toImage({ data, layout: { ...layout, ...paper }, config }, options);
  }

  async function draw() {
    title.textContent = model.get("title");
    caption.textContent = model.get("caption") && `. ${model.get("caption")}`;
    const json = model.get("figure_json");
    if (!Plotly || !json || !area.clientWidth || !area.clientHeight) return;
    const { data, layout } = readFigure();
    const first = drawn === undefined;
    if (first) canvas.replaceChildren();
    canvas.classList.remove("wb-hint");
    drawn = json;
    await Plotly.react(canvas, data, applyTheme(layout, area, selectable), config);
    if (first && selectable) {
      canvas.on("plotly_click", pick);
      canvas.on("plotly_selected", pick);
      canvas.on("plotly_doubleclick", () => model.send({ type: "pick", points: {} }));
    }
    const wrapped = drawn === json ? wrapLabels(canvas) : {};
    if (Object.keys(wrapped).length) await Plotly.relayout(canvas, wrapped);
  }

  const schedule = () => {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(draw);
  };
  loadLibrary(model).then((loaded) => {
    Plotly = loaded;
    schedule();
  });
  for (const trait of ["figure_json", "highlights", "title", "caption"]) model.on(`change:${trait}`, schedule);
  const resizing = new ResizeObserver(schedule);
  resizing.observe(area);
  const theming = new MutationObserver(schedule);
  theming.observe(document.body, { attributeFilter: ["data-jp-theme-name"] });
  schedule();

  return () => {
    resizing.disconnect();
    theming.disconnect();
    cancelAnimationFrame(frame);
    Plotly?.purge(canvas);
  };
}

/** @param {Axes} [layout] */
function readZoom(layout = {}) {
  const axes = Object.entries(layout).filter(([key, axis]) => /^[xy]axis/.test(key) && axis.autorange === false);
  return Object.fromEntries(axes.map(([key, axis]) => [key, axis.range]));
}

export default part({ render });
