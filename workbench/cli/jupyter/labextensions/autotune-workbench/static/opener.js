// Opens a file in the workbench from the file browser: a tab with a kernel of its own, which shows `wb.show(file)`.
// It is written in the form that JupyterLab's bundler would emit, so it needs no build.

(() => {
  const NAME = "autotune-workbench";
  const FACTORY = "Autotune Workbench";
  // A double click goes by the names that the libraries give their files. Any other file has Open With.
  const OWN_NAMES = [
    /\.u?fdb\.txt/,
    /^TensileLibrary.*\.dat(\.zlib)?/,
    /_Cijk_A\w+_B\w+\.yaml/,
    /rocfft_solution_map\.dat/,
    /^tunableop_results\d*\.csv/,
    /(^|_)tuned_(batched_)?(gemm|fh?moe)[\w.-]*\.csv/,
    /\.timings\.parquet/,
  ];
  const PATTERN = `(${OWN_NAMES.map((name) => name.source).join("|")})(\\.(gz|bz2|xz))?$`;

  let shared;
  const imported = async (name) => (await Object.values(shared[name]).at(-1).get())();

  /** JupyterLab never has the file's content, so a save or a checkpoint of its own could only do harm. */
  function neverWrite(context) {
    context.save = context.saveAs = context.createCheckpoint = async () => {};
    context.listCheckpoints = async () => [];
    Object.defineProperty(context, "canSave", { value: false });
  }

  async function run(context, area, OutputArea) {
    const session = context.sessionContext;
    const widgets = (await _JUPYTERLAB["@jupyter-widgets/jupyterlab-manager"].get("./index"))();
    await session.ready;
    const registration = widgets.registerWidgetManager(context, area.rendermime, []);
    area.disposed.connect(() => registration.dispose());
    // The kernel starts in the file's folder, from which nothing may be imported. A JSON string is a Python string too.
    const file = JSON.stringify(`./${context.localPath.split("/").at(-1)}`);
    const code = `import sys\nsys.path[:] = filter(None, sys.path)\nimport workbench as wb\nwb.show(${file})`;
    await OutputArea.execute(code, area, session);
    delete area.node.dataset.waiting;
  }

  async function plugin() {
    const packages = ["docregistry", "outputarea", "rendermime", "apputils", "application"];
    const modules = await Promise.all(packages.map((name) => imported(`@jupyterlab/${name}`)));
    const { ABCWidgetFactory, DocumentWidget, TextModelFactory, OutputArea, OutputAreaModel, ...rest } = Object.assign({}, ...modules);

    class WithoutContent extends TextModelFactory {
      get name() { return NAME; }
      get fileFormat() { return null; }
      preferredLanguage() { return "python"; }
      // The widget manager asks a notebook for saved widgets.
      createNew(options) { return Object.assign(super.createNew(options), { getMetadata: () => undefined }); }
    }

    function activate(app, rendermime, restorer) {
      const tracker = new rest.WidgetTracker({ namespace: NAME });

      class Opener extends ABCWidgetFactory {
        createNewWidget(context) {
          neverWrite(context);
          const content = new OutputArea({ model: new OutputAreaModel({ trusted: true }), rendermime: rendermime.clone() });
          content.addClass("wb-document");
          content.node.dataset.waiting = "Starting the workbench…";
          run(context, content, OutputArea).catch((error) => (content.node.dataset.waiting = `The workbench did not start: ${error}`));
          const widget = new DocumentWidget({ context, content });
          widget.toolbar.hide();
          context.pathChanged.connect(() => tracker.save(widget));
          tracker.add(widget);
          return widget;
        }
      }

      const { docRegistry } = app;
      const icon = docRegistry.getFileType("csv")?.icon;
      docRegistry.addModelFactory(new WithoutContent());
      docRegistry.addFileType({ name: NAME, displayName: "Tuning file", pattern: PATTERN, extensions: [], icon });
      const kernel = { preferKernel: true, canStartKernel: true, autoStartDefault: true, shutdownOnClose: true };
      docRegistry.addWidgetFactory(new Opener({ name: FACTORY, modelName: NAME, fileTypes: [NAME, "*"], defaultFor: [NAME], ...kernel }));
      restorer?.restore(tracker, {
        command: "docmanager:open",
        args: ({ context }) => ({ path: context.path, factory: FACTORY }),
        name: ({ context }) => context.path,
      });
      document.head.appendChild(document.createElement("style")).textContent = `
        .wb-document[data-waiting]::before { content: attr(data-waiting); padding: 24px; color: var(--jp-ui-font-color2); }
        .wb-document .jp-OutputArea-prompt { display: none; }
        .wb-document:has(.wb-app) :is(.jp-OutputArea-child, .jp-OutputArea-output) { display: block; height: 100%; }
        .wb-document.wb-document .wb-app { height: 100%; border: 0; border-radius: 0; }`;
    }

    return { id: `${NAME}:opener`, autoStart: true, requires: [rest.IRenderMimeRegistry], optional: [rest.ILayoutRestorer], activate };
  }

  (globalThis._JUPYTERLAB ??= {})[NAME] = {
    init: (scope) => void (shared = scope),
    async get() {
      // Voila loads every extension, but has no documents.
      const module = { __esModule: true, default: "voila" in document.body.dataset ? [] : await plugin() };
      return () => module;
    },
  };
})();
