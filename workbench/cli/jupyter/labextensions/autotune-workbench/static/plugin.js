// Makes a tuning file a document of JupyterLab, whose tab shows the workbench.

import { FileTab } from "./file_tab.js";
import { TabContents } from "./tab_contents.js";

/**
 * @import { ILayoutRestorer, JupyterFrontEnd } from "@jupyterlab/application"
 * @import { IDocumentManager } from "@jupyterlab/docmanager"
 * @import { DocumentRegistry, IDocumentWidget } from "@jupyterlab/docregistry"
 * @import { IRenderMimeRegistry } from "@jupyterlab/rendermime"
 * @import { Contents } from "@jupyterlab/services"
 */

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
  /\.autotune\.json/,
  /\.trace\.json/,
  /^(E=\d+,N=\d+|N=\d+,K=\d+),device_name=.*\.json/,
  /^((gfx\w+|MI\d+X)-[A-Z][\w=-]*|[A-Z_-]*GEMM-[\w=-]+|DEFAULT)\.json/,
];
const PATTERN = `(${OWN_NAMES.map((name) => name.source).join("|")})(\\.(gz|bz2|xz))?$`;
const STYLE = `
  .wb-document .jp-OutputArea-prompt { display: none; }
  .wb-document:has(.wb-app) :is(.jp-OutputArea-child, .jp-OutputArea-output) { display: block; height: 100%; }
  .wb-document.wb-document .wb-app { height: 100%; border: 0; border-radius: 0; }
  .wb-document-message { position: absolute; top: 0; z-index: 1; padding: 24px; color: var(--jp-ui-font-color1); }
  .wb-document-message button { margin-left: 12px; }`;

/**
 * The file's content stays in the kernel, so JupyterLab's model of it holds only whether it is dirty.
 * @param {Lab} lab
 * @returns {DocumentRegistry.ModelFactory}
 */
function makeModelFactory(lab) {
  class Model extends lab.DocumentModel {
    // The manager of widgets asks a notebook for its saved widgets.
    getMetadata() {}
    setMetadata() {}
  }
  return {
    name: NAME,
    contentType: "file",
    // With no format, the server refuses anything that JupyterLab might try to write by itself.
    fileFormat: null,
    isDisposed: false,
    dispose() {},
    preferredLanguage: () => "python",
    // JupyterLab neither autosaves such a model, nor writes a checkpoint on opening it. Drafts keep our edits.
    createNew: () => new Model({ collaborationEnabled: true }),
  };
}

/** @param {Lab} lab */
export function makePlugin(lab) {
  /**
   * @param {JupyterFrontEnd} app
   * @param {IRenderMimeRegistry} rendermime
   * @param {IDocumentManager} documents
   * @param {Contents.IDrive} drive
   * @param {ILayoutRestorer | null} restorer
   */
  function activate(app, rendermime, documents, drive, restorer) {
    /** @type {import("@jupyterlab/apputils").WidgetTracker<IDocumentWidget>} */
    const tracker = new lab.WidgetTracker({ namespace: NAME });
    const contents = new TabContents(lab, app, drive, (path) => documents.openOrReveal(path, FACTORY));
    drive.contentProviderRegistry?.register(NAME, contents);

    /** @type {typeof import("@jupyterlab/docregistry").ABCWidgetFactory<IDocumentWidget>} */
    const WidgetFactory = lab.ABCWidgetFactory;
    class TabFactory extends WidgetFactory {
      /** @param {DocumentRegistry.Context} context */
      createNewWidget(context) {
        const tab =
          contents.findTab(context.localPath) ?? contents.add(new FileTab(lab, app, context, rendermime.clone()));
        const widget = tab.addView();
        context.pathChanged.connect(() => tracker.save(widget), widget);
        tracker.add(widget);
        return widget;
      }
    }

    const { docRegistry } = app;
    const icon = docRegistry.getFileType("csv")?.icon;
    docRegistry.addModelFactory(makeModelFactory(lab));
    docRegistry.addFileType({ name: NAME, displayName: "Tuning file", pattern: PATTERN, extensions: [], icon });
    docRegistry.addWidgetFactory(
      new TabFactory({
        name: FACTORY,
        modelName: NAME,
        contentProviderId: NAME,
        fileTypes: [NAME, "*"],
        defaultFor: [NAME],
        preferKernel: true,
        canStartKernel: true,
        autoStartDefault: true,
      }),
    );
    restorer?.restore(tracker, {
      command: "docmanager:open",
      args: ({ context }) => ({ path: context.path, factory: FACTORY }),
      name: ({ context }) => context.path,
    });
    document.head.appendChild(document.createElement("style")).textContent = STYLE;
  }

  const requires = [lab.IRenderMimeRegistry, lab.IDocumentManager, lab.IDefaultDrive];
  return { id: `${NAME}:opener`, autoStart: true, requires, optional: [lab.ILayoutRestorer], activate };
}
