// The entry of the extension, in the form that JupyterLab's bundler would emit, so that it needs no build.
// The extension itself is in the modules beside this, which are handed JupyterLab's packages.
(() => {
  const PACKAGES = [
    "application",
    "apputils",
    "coreutils",
    "docmanager",
    "docregistry",
    "outputarea",
    "rendermime",
    "services",
  ];
  const address = new URL("plugin.js", /** @type {HTMLScriptElement} */ (document.currentScript).src).href;
  /** @type {SharedScope} */
  let shared;

  async function loadPlugin() {
    const loading = PACKAGES.map(async (name) =>
      (await Object.values(shared[`@jupyterlab/${name}`]).at(-1)?.get())?.(),
    );
    const { makePlugin } = await import(address);
    return makePlugin(Object.assign({}, ...(await Promise.all(loading))));
  }

  globalThis._JUPYTERLAB ??= {};
  globalThis._JUPYTERLAB["autotune-workbench"] = {
    init(scope) {
      shared = scope;
    },
    async get() {
      // Voila loads every extension, but has no documents.
      const module = { __esModule: true, default: "voila" in document.body.dataset ? [] : await loadPlugin() };
      return () => module;
    },
  };
})();
