// JupyterLab cannot run a notebook on opening it. This runs the first code cell of the one notebook that
// `workbench lab` named, so that the user lands on the workbench and not on code.
// It is written in the form that JupyterLab's bundler would emit, so it needs no build.

/**
 * @import { JupyterFrontEnd } from "@jupyterlab/application"
 * @import { ICodeCellModel } from "@jupyterlab/cells"
 * @import { NotebookPanel } from "@jupyterlab/notebook"
 */
(() => {
  const pause = () => new Promise((resolve) => setTimeout(resolve, 100));

  /**
   * @template Found
   * @param {() => Found} find
   */
  async function waitFor(find) {
    for (let tries = 0; tries < 1200; tries++) {
      const found = find();
      if (found) return found;
      await pause();
    }
    return null;
  }

  /**
   * After a reload the kernel still has the widget, with its edits, but the page has lost the cell's output.
   * @param {ICodeCellModel} cell
   * @param {string} widgetId
   */
  function showAgain(cell, widgetId) {
    const view = { model_id: widgetId, version_major: 2, version_minor: 0 };
    cell.outputs.clear();
    // The cell now has no output but the one that its own kernel has just named.
    cell.trusted = true;
    cell.outputs.add({
      output_type: "display_data",
      data: { "application/vnd.jupyter.widget-view+json": view },
      metadata: {},
    });
  }

  /** @param {JupyterFrontEnd} app */
  async function launch(app) {
    const { workbenchNotebook } = JSON.parse(document.getElementById("jupyter-config-data")?.textContent ?? "{}");
    await app.restored;
    const panel = await waitFor(() => {
      const panels = /** @type {NotebookPanel[]} */ ([...app.shell.widgets("main")]);
      const found = panels.find((widget) => widget.context?.path === workbenchNotebook && widget.isVisible);
      return found?.sessionContext?.session?.kernel?.connectionStatus === "connected" ? found : null;
    });
    const kernel = panel?.sessionContext.session?.kernel;
    if (!panel || !kernel) return;
    await panel.context.ready;
    const cells = panel.content.widgets.map(({ model }) => model);
    const first = cells.findIndex(({ type }) => type === "code");
    const request = { code: "", silent: true, user_expressions: { widget: "app.model_id" } };
    const { content } = await kernel.requestExecute(request).done;
    if (first < 0 || content.status !== "ok") return;
    const widgetId = /[0-9a-f]{32}/.exec(JSON.stringify(Object(content.user_expressions.widget).data ?? ""))?.[0];
    if (!content.execution_count) {
      panel.content.activeCellIndex = first;
      await app.commands.execute("notebook:run-cell");
    } else if (widgetId && cells[first].sharedModel.getSource().trim().endsWith("\napp")) {
      showAgain(/** @type {ICodeCellModel} */ (cells[first]), widgetId);
    } else return;
    await waitFor(() => panel.node.querySelector(".wb-top"));
    panel.content.activeCellIndex = 0;
    panel.content.outerNode.scrollTop = 0;
  }

  const plugin = {
    id: "workbench-launcher:plugin",
    autoStart: true,
    activate: (/** @type {JupyterFrontEnd} */ app) => void launch(app),
  };
  globalThis._JUPYTERLAB ??= {};
  globalThis._JUPYTERLAB["workbench-launcher"] = {
    init() {},
    get: async () => () => ({ __esModule: true, default: plugin }),
  };
})();
