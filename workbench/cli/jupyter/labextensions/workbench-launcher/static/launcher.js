// JupyterLab cannot run a notebook on opening it. This runs the first code cell of the one notebook that
// `workbench lab` named, in a fresh kernel only, so that the user lands on the workbench and not on code.
// It is written in the form that JupyterLab's bundler would emit, so it needs no build.

(() => {
  const pause = () => new Promise((resolve) => setTimeout(resolve, 100));

  async function waitFor(find) {
    for (let tries = 0; tries < 1200; tries++) {
      const found = find();
      if (found) return found;
      await pause();
    }
    return null;
  }

  async function launch(app) {
    const { workbenchNotebook } = JSON.parse(document.getElementById("jupyter-config-data").textContent);
    await app.restored;
    const panel = await waitFor(() => {
      const widget = app.shell.currentWidget;
      const connected = widget?.sessionContext?.session?.kernel?.connectionStatus === "connected";
      return connected && widget.context?.path === workbenchNotebook && widget;
    });
    if (!panel) return;
    await panel.context.ready;
    const reply = await panel.sessionContext.session.kernel.requestExecute({ code: "", silent: true }).done;
    const first = panel.content.widgets.findIndex((cell) => cell.model.type === "code");
    if (reply.content.execution_count > 0 || first < 0) return;
    panel.content.activeCellIndex = first;
    await app.commands.execute("notebook:run-cell");
    (await waitFor(() => panel.node.querySelector(".wb-top")))?.closest(".wb-app").scrollIntoView({ block: "end" });
  }

  const plugin = { id: "workbench-launcher:plugin", autoStart: true, activate: (app) => void launch(app) };
  const container = { init() {}, get: async () => () => ({ __esModule: true, default: plugin }) };
  (globalThis._JUPYTERLAB ??= {})["workbench-launcher"] = container;
})();
