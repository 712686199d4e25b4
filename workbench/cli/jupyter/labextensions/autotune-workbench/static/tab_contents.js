// The content provider of our tabs. JupyterLab reads and saves their files through it, and it asks their kernels.

/**
 * @import { JupyterFrontEnd } from "@jupyterlab/application"
 * @import { Contents, IContentProvider } from "@jupyterlab/services"
 * @import { FileTab } from "./file_tab.js"
 */

/** @implements {IContentProvider} */
export class TabContents {
  /** @type {Set<FileTab>} */
  tabs = new Set();

  /**
   * @param {Lab} lab
   * @param {JupyterFrontEnd} app
   * @param {Contents.IDrive} drive
   * @param {(path: string) => unknown} open
   */
  constructor(lab, app, drive, open) {
    this.lab = lab;
    this.app = app;
    this.drive = drive;
    this.open = open;
  }

  /** @param {FileTab} tab */
  add(tab) {
    this.tabs.add(tab);
    tab.ended.then(() => this.tabs.delete(tab));
    return tab;
  }

  /** @param {string} path */
  findTab(path) {
    return [...this.tabs].find(({ context }) => !context.isDisposed && context.localPath === path);
  }

  /**
   * JupyterLab asks for a file's details on three occasions, and tells them apart only by what it asks for.
   * @param {string} path
   * @param {Contents.IFetchOptions} [options]
   * @returns {Promise<Contents.IModel>}
   */
  async get(path, options = {}) {
    const tab = this.findTab(path);
    if (options.type) {
      // It opens or reloads the file. A tab that was just closed must give up its kernel first.
      await Promise.all([...this.tabs].filter(({ context }) => context.isDisposed).map(({ ended }) => ended));
      if (tab?.context.isReady) await tab.reload();
      return this.describe(path);
    }
    if (options.hash && tab?.context.contentsModel) {
      // It checks for a conflict around a save. Our writer does that by the bytes, and can offer a merge.
      return { ...tab.context.contentsModel, content: null };
    }
    // It checks the target of Save As. It would then delete that and write past this provider, so we take over here.
    await this.saveAs(path).catch((error) => this.lab.showErrorMessage(`File Save Error for ${path}`, error));
    throw new Error("Cancelled");
  }

  /** @param {string} path */
  async save(path) {
    const tab = this.findTab(path);
    if (!tab) throw new Error(`No workbench has ${path} open.`);
    await tab.ask("save");
    return this.describe(path);
  }

  /** @param {string} path */
  describe(path) {
    return this.drive.get(path, { content: false });
  }

  /** @param {string} path */
  async saveAs(path) {
    const { Dialog, showDialog } = this.lab;
    const tab = [...this.tabs].find(({ views }) => views.some((view) => view === this.app.shell.currentWidget));
    if (!tab) throw new Error("Show the tab that you want to save, and try again.");
    const folder = await this.drive.get(this.lab.PathExt.dirname(path), { content: true });
    const replaces = folder.content.some(
      (/** @type {Contents.IModel} */ entry) => entry.path === this.lab.PathExt.normalize(path),
    );
    if (replaces) {
      const body = `"${path}" already exists. Do you want to replace it?`;
      const buttons = [Dialog.cancelButton(), Dialog.warnButton({ label: "Overwrite" })];
      if (!(await showDialog({ title: "File Overwrite?", body, buttons })).button.accept) return;
    }
    await tab.ask("save_as", { path: tab.locate(path), replaces });
    // As for any other file, the new one takes the place of the old.
    this.open(path);
    for (const view of [...tab.views]) view.dispose();
    if (this.app.commands.hasCommand("filebrowser:refresh")) this.app.commands.execute("filebrowser:refresh");
  }
}
