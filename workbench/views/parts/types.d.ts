// What the scripts of the widget get from anywidget and from base.js. Only the type checker reads this.

interface Model<Traits> {
  get<Name extends keyof Traits>(name: Name): Traits[Name];
  on(event: "msg:custom", listener: (message: Record<string, string>, buffers: DataView<ArrayBuffer>[]) => void): void;
  on(event: `change:${string}`, listener: () => void): void;
  send(message: { type: string; [field: string]: unknown }): void;
}

interface View<Traits> {
  model: Model<Traits>;
  el: HTMLElement;
}

declare function part<Traits>(hooks: {
  initialize?(context: { model: Model<Traits> }): void;
  render(view: View<Traits>): unknown;
}): object;

/** How the widget in a file's tab and JupyterLab's side of that tab reach each other. */
interface TabLink {
  /** Runs a verb of `FileTab` in the kernel. It rejects with the cause if that is refused. */
  ask(verb: string, fields?: object): Promise<void>;
  /** Calls the listener now, and whenever the status changes. */
  watch(listener: (status: TabStatus) => void): void;
  onSaveAs(listener: () => void): void;
}

interface TabStatus {
  hasFile: boolean;
  isUnsaved: boolean;
  /** The name under which the kernel keeps its drafts. */
  window: string;
}
