// JupyterLab's side of a file's tab: it keeps a kernel that shows the workbench, and follows whether that is dirty.

/**
 * @import { JupyterFrontEnd } from "@jupyterlab/application"
 * @import { DocumentRegistry, IDocumentWidget } from "@jupyterlab/docregistry"
 * @import { IRenderMimeRegistry } from "@jupyterlab/rendermime"
 * @import { Kernel } from "@jupyterlab/services"
 */

// The kernel starts in the file's folder, from which nothing may be imported.
const IMPORT = "import sys\nsys.path[:] = filter(None, sys.path)\nfrom workbench.app import file_tab\n";
const STOPPED =
  "The kernel stopped, and nothing was written. Your edits come back with the next one, so try again then.";
const PATIENCE_MS = 5000;

/** The views of one file share this, as they share their context. */
export class FileTab {
  /** @type {IDocumentWidget[]} */
  views = [];
  /** @type {TabStatus} */
  status = { hasFile: false, isUnsaved: false, window: "" };
  /** The link to the widget. It is pending while the kernel starts. @type {PromiseWithResolvers<TabLink>} */
  link = Promise.withResolvers();
  /** This rejects when the present kernel stops, so that nobody waits for its answer. */
  life = makeLife();
  /** @type {"waiting" | "showing" | "stopped"} */
  phase = "waiting";
  isStarting = false;
  kernelName = "";
  message = "Starting the workbench…";

  /**
   * @param {Lab} lab
   * @param {JupyterFrontEnd} app
   * @param {DocumentRegistry.Context} context
   * @param {IRenderMimeRegistry} rendermime
   */
  constructor(lab, app, context, rendermime) {
    this.lab = lab;
    this.app = app;
    this.context = context;
    this.rendermime = rendermime;
    this.outputs = new lab.OutputAreaModel({ trusted: true });
    /** This resolves once the tab is closed and its kernel is gone. @type {Promise<void>} */
    this.ended = new Promise((resolve) => context.disposed.connect(() => resolve(this.end().catch(console.warn))));
    context.pathChanged.connect(() => this.followRename());
    // JupyterLab takes any save for the end of all edits, though another may have come since.
    context.saveState.connect(() => this.markDirty());
    this.start().catch((error) => this.say(`The workbench did not start: ${error}`));
  }

  addView() {
    const content = new this.lab.OutputArea({ model: this.outputs, rendermime: this.rendermime });
    content.addClass("wb-document");
    content.node.addEventListener("wb-link", (event) => this.connect(/** @type {CustomEvent} */ (event).detail));
    const view = new this.lab.DocumentWidget({ context: this.context, content });
    view.toolbar.hide();
    view.node.insertAdjacentHTML("beforeend", '<div class="wb-document-message" role="status"></div>');
    view.disposed.connect(() => this.views.splice(this.views.indexOf(view), 1));
    this.views.push(view);
    this.say(this.message);
    return view;
  }

  /**
   * Asks the widget to do something, after starting a kernel if there is none.
   * @param {string} verb
   * @param {object} [fields]
   */
  async ask(verb, fields) {
    if (this.phase === "stopped") await this.startKernel();
    const asking = this.link.promise.then((link) => link.ask(verb, fields));
    await Promise.race([asking, this.life.promise]);
  }

  async reload() {
    if (this.status.hasFile) await this.ask("reload");
    else if (this.phase === "showing") this.show();
  }

  /**
   * Gives the kernel's path for one of the server's. The kernel's own folder may have been renamed since it started.
   * @param {string} path
   */
  locate(path) {
    const { PageConfig } = this.lab;
    // Notebook 7 knows its root only as the address that it gives to language servers.
    const root =
      PageConfig.getOption("serverRoot") || decodeURIComponent(new URL(PageConfig.getOption("rootUri")).pathname);
    return `${root}/${path}`;
  }

  async start() {
    const { sessionContext } = this.context;
    const widgets = /** @type {WidgetsExtension} */ (
      (await _JUPYTERLAB["@jupyter-widgets/jupyterlab-manager"].get("./index"))()
    );
    await sessionContext.ready;
    const registration = widgets.registerWidgetManager(this.context, this.rendermime, []);
    this.ended.then(() => registration.dispose());
    sessionContext.statusChanged.connect((_, status) => this.followKernel(status));
    sessionContext.sessionChanged.connect((_, { newValue }) => newValue || this.loseKernel("stopped"));
    sessionContext.kernelChanged.connect((_, { newValue }) => {
      this.loseKernel(newValue ? "waiting" : "stopped");
      if (newValue) this.show();
    });
    this.show();
  }

  show() {
    const { session } = this.context.sessionContext;
    if (!session?.kernel) return;
    this.kernelName = session.kernel.name;
    this.phase = "showing";
    this.outputs.clear();
    // A JSON string is a Python string too.
    const given = [this.locate(this.context.localPath), this.status.isUnsaved ? this.status.window : ""];
    const code = `${IMPORT}file_tab.show_tab(${given.map((text) => JSON.stringify(text)).join(", ")})`;
    const running = session.kernel.requestExecute({ code, store_history: false });
    running.onIOPub = (message) => {
      const { KernelMessage } = this.lab;
      if (KernelMessage.isDisplayDataMsg(message))
        this.outputs.add({ ...message.content, output_type: "display_data" });
      else if (KernelMessage.isErrorMsg(message)) {
        const cause = `The workbench did not start. ${message.content.ename}: ${message.content.evalue}`;
        this.say(cause);
        this.life.reject(new Error(cause));
      }
    };
    // A kernel that stops meanwhile is dealt with where its status changes.
    running.done.catch(() => {});
  }

  /** @param {TabLink} link */
  connect(link) {
    const { life } = this;
    // Whoever waits gets this link, and so does whoever asks later, even if there was an earlier one.
    this.link.resolve(link);
    this.link = Promise.withResolvers();
    this.link.resolve(link);
    link.onSaveAs(() => this.app.commands.execute("docmanager:save-as"));
    link.watch((status) => {
      if (life !== this.life) return;
      this.status = status;
      this.markDirty();
    });
    this.say("");
  }

  markDirty() {
    if (!this.context.isDisposed) this.context.model.dirty = this.status.isUnsaved;
  }

  followRename() {
    // A kernel that starts later is given the new path.
    if (this.phase === "showing" && this.status.hasFile) {
      this.ask("rename", { path: this.locate(this.context.localPath) }).catch(console.warn);
    }
  }

  /** @param {Kernel.Status} status */
  followKernel(status) {
    if (status === "restarting" || status === "autorestarting") this.loseKernel("waiting");
    else if (status === "dead") this.loseKernel("stopped");
    else if (status === "idle" && this.phase === "waiting") this.show();
  }

  /** @param {"waiting" | "stopped"} phase Whether another kernel is on its way. */
  loseKernel(phase) {
    if (this.context.isDisposed || this.isStarting) return;
    if (this.phase === "showing") {
      this.life.reject(new Error(STOPPED));
      this.life = makeLife();
      this.link = Promise.withResolvers();
      this.outputs.clear();
    }
    this.phase = phase;
    if (phase === "waiting") {
      this.say(`The kernel stopped. It is starting again${this.status.isUnsaved ? ", with your edits" : ""}…`);
    } else if (this.status.isUnsaved) this.startKernel();
    else this.say("The kernel was shut down. The file has no unsaved edits.", () => this.startKernel());
  }

  async startKernel() {
    this.loseKernel("waiting");
    this.isStarting = true;
    try {
      const { sessionContext } = this.context;
      // This drops a session that the server has ended, whose kernel could not be changed.
      await this.app.serviceManager.sessions.refreshRunning();
      await sessionContext.shutdown().catch(() => {});
      await sessionContext.changeKernel({ name: this.kernelName });
      if (!sessionContext.session?.kernel) throw new Error("the server gave none");
      if (this.phase !== "showing") this.show();
    } catch (error) {
      this.phase = "stopped";
      this.life.reject(new Error(STOPPED));
      this.life = makeLife();
      this.say(`No kernel could be started (${error}). Any edits are kept as a draft.`, () => this.startKernel());
    } finally {
      this.isStarting = false;
    }
  }

  /**
   * Shows a message in place of the widget, or with "" takes it away.
   * @param {string} message
   * @param {() => void} [retry]
   */
  say(message, retry) {
    this.message = message;
    for (const element of this.views.flatMap(({ node }) => [...node.querySelectorAll(".wb-document-message")])) {
      element.textContent = message;
      element.toggleAttribute("hidden", !message);
      const properties = { textContent: "Start it again", className: "jp-mod-styled jp-mod-accept", onclick: retry };
      if (retry) element.append(Object.assign(document.createElement("button"), properties));
    }
  }

  /** Ends the kernel of a closed tab. If that was still dirty, its user has chosen to discard the edits. */
  async end() {
    const { kernels, sessions } = this.app.serviceManager;
    await sessions.refreshRunning();
    const session = await sessions.findByPath(this.context.path);
    if (!session?.kernel) return;
    if (this.status.isUnsaved && this.phase === "showing") {
      const kernel = kernels.connectTo({ model: session.kernel, handleComms: false });
      const discarding = kernel.requestExecute({ code: `${IMPORT}file_tab.discard_tab()`, silent: true }).done;
      await Promise.race([discarding.catch(() => {}), new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]);
      kernel.dispose();
    }
    await sessions.shutdown(session.id);
  }
}

function makeLife() {
  const life = Promise.withResolvers();
  // Mostly nobody is waiting when a kernel stops.
  life.promise.catch(() => {});
  return life;
}
