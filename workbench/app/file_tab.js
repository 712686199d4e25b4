// Hands JupyterLab's side of a file's tab the link to this kernel, in an event on the tab's element.
// Sends {type: "ask", ticket, verb, ...}. Receives {type: "reply", ticket, error} and {type: "save-as"}.

import { whenInside } from "../views/parts/dom.js";

/** @param {View<{status: TabStatus}>} view */
function render({ model, el }) {
  /** @type {Map<string, (error: string) => void>} */
  const waiting = new Map();
  let askForName = () => {};
  model.on("msg:custom", ({ type, ticket, error }) => {
    if (type === "save-as") askForName();
    else waiting.get(ticket)?.(error);
    waiting.delete(ticket);
  });

  /** @type {TabLink} */
  const link = {
    ask: (verb, fields) =>
      new Promise((resolve, reject) => {
        const ticket = String(Math.random());
        waiting.set(ticket, (error) => (error ? reject(new Error(error)) : resolve()));
        model.send({ type: "ask", ticket, verb, ...fields });
      }),
    watch(listener) {
      model.on("change:status", () => listener(model.get("status")));
      listener(model.get("status"));
    },
    onSaveAs(listener) {
      askForName = listener;
    },
  };
  const ending = new AbortController();
  whenInside(el, ".wb-document", ending.signal, (tab) =>
    tab.dispatchEvent(new CustomEvent("wb-link", { detail: link })),
  );
  return () => ending.abort();
}

export default part({ render });
