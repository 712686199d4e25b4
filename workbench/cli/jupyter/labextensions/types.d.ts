// What our extensions get from JupyterLab. Only the type checker reads this.

type SharedScope = Record<string, Record<string, { get(): Promise<() => object> }>>;

declare var _JUPYTERLAB: Record<string, { init(scope: SharedScope): void; get(name: string): Promise<() => object> }>;

/** The exports of JupyterLab's packages, in one object. */
type Lab = typeof import("@jupyterlab/application") &
  typeof import("@jupyterlab/apputils") &
  typeof import("@jupyterlab/coreutils") &
  typeof import("@jupyterlab/docmanager") &
  typeof import("@jupyterlab/docregistry") &
  typeof import("@jupyterlab/outputarea") &
  typeof import("@jupyterlab/rendermime") &
  typeof import("@jupyterlab/services");

interface WidgetsExtension {
  registerWidgetManager(context: object, rendermime: object, renderers: []): { dispose(): void };
}
