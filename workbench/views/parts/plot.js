// Sends {type: "pick", points: {column: values}} and {type: "library"}, which the kernel answers with
// plotly.js as a buffer.

/** Loads plotly.js once per page. Each widget asks until one is answered, since a kernel may be gone. */
function library(model) {
  const shared = (globalThis.workbenchPlotly ??= {});
  shared.ready ??= new Promise((resolve) => (shared.resolve = resolve));
  if (!shared.received) {
    model.on("msg:custom", async (message, [source]) => {
      if (shared.received) return;
      shared.received = true;
      // Voila's RequireJS would capture the library in place of the global.
      const url = URL.createObjectURL(new Blob(["var define;", source], { type: "text/javascript" }));
      await import(url);
      URL.revokeObjectURL(url);
      shared.resolve(globalThis.Plotly);
    });
    model.send({ type: "library" });
  }
  return shared.ready;
}

function themed(layout, el, selectable) {
  const style = getComputedStyle(el);
  const colour = (name) => style.getPropertyValue(name).trim() || "#808080";
  const [text, muted] = [colour("--jp-ui-font-color1"), colour("--jp-ui-font-color2")];
  return {
    dragmode: selectable ? "select" : false,
    ...layout,
    width: el.clientWidth,
    height: el.clientHeight,
    font: { ...layout.font, color: text, family: style.fontFamily },
    modebar: { bgcolor: "rgba(0,0,0,0)", color: muted, activecolor: text },
    newselection: { line: { color: text } },
  };
}

function picked(points) {
  const byColumn = {};
  for (const { data, customdata } of points) {
    const column = data.meta?.column;
    if (column && customdata?.[0] != null) (byColumn[column] ??= []).push(customdata[0]);
  }
  return byColumn;
}

function render({ model, el }) {
  const canvas = el.appendChild(document.createElement("div"));
  canvas.setAttribute("role", "figure");
  canvas.setAttribute("aria-label", model.get("label"));
  canvas.style.cssText = "position:absolute;inset:0";
  canvas.textContent = "Loading the plot…";
  canvas.className = "wb-plot wb-hint";
  el.style.position = "relative";
  const selectable = model.get("selectable");
  const config = {
    displaylogo: false,
    showSendToCloud: false,
    typesetMath: false,
    displayModeBar: selectable ? "hover" : false,
    modeBarButtonsToRemove: ["lasso2d", "zoomIn2d", "zoomOut2d", "autoScale2d"],
  };
  let Plotly, frame, drawn;

  const pick = (event) => event?.points?.length && model.send({ type: "pick", points: picked(event.points) });

  async function draw() {
    el.style.height = model.get("height") ? `${model.get("height")}px` : "";
    const json = model.get("figure_json");
    if (!Plotly || !json || !el.clientWidth || !el.clientHeight) return;
    const { data, layout } = JSON.parse(json);
    model.get("highlights").forEach((points, trace) => {
      if (!points || !data[trace]) return;
      const size = data[trace].marker?.size;
      const larger = points.length < 10 && typeof size === "number" ? { size: size + 5 } : {};
      const opacity = data[trace].type === "bar" ? 0.35 : 0.45;
      Object.assign(data[trace], {
        selectedpoints: points,
        selected: { marker: { opacity: 1, ...larger } },
        unselected: { marker: { opacity } },
      });
    });
    const first = drawn === undefined;
    if (first) canvas.replaceChildren();
    canvas.classList.remove("wb-hint");
    // A zoom outlives a change of selection or size, but not of figure.
    const zoom = json === drawn ? zoomOf(canvas.layout) : {};
    for (const [axis, range] of Object.entries(zoom)) layout[axis] = { ...layout[axis], range };
    drawn = json;
    await Plotly.react(canvas, data, themed(layout, el, selectable), config);
    if (first && selectable) {
      canvas.on("plotly_click", pick);
      canvas.on("plotly_selected", pick);
      canvas.on("plotly_doubleclick", () => model.send({ type: "pick", points: {} }));
    }
  }

  const schedule = () => {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(draw);
  };
  library(model).then((loaded) => {
    Plotly = loaded;
    schedule();
  });
  for (const trait of ["figure_json", "highlights", "height"]) model.on(`change:${trait}`, schedule);
  const resizing = new ResizeObserver(schedule);
  resizing.observe(el);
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

function zoomOf(layout = {}) {
  const axes = Object.entries(layout).filter(([key, axis]) => /^[xy]axis/.test(key) && axis.autorange === false);
  return Object.fromEntries(axes.map(([key, axis]) => [key, axis.range]));
}

export default part({ render });
