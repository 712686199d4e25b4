// Sends {type: "move", source, target} and {type: "wildcard", tensor, axis}.

function render({ model, el }) {
  const list = el.appendChild(document.createElement("ol"));
  list.className = "wb-tensors";
  list.setAttribute("aria-label", "Tensors");
  let dragged = null;
  let refocus = null;

  function move(source, target) {
    if (source === null || source === target || !model.get("tensors")[target]) return;
    refocus = target;
    model.send({ type: "move", source, target });
  }

  function dimension(size, tensor, axis, name) {
    const button = document.createElement("button");
    button.textContent = size;
    button.disabled = size === "*";
    button.title = size === "*" ? "Matches any size" : `Make axis ${axis} of ${name} a wildcard`;
    button.setAttribute("aria-label", `${size}: ${button.title}`);
    button.onclick = () => {
      refocus = tensor;
      model.send({ type: "wildcard", tensor, axis });
    };
    return button;
  }

  function item({ name, dim, stride }, position) {
    const element = Object.assign(document.createElement("li"), { draggable: true, tabIndex: 0 });
    element.setAttribute("aria-label", `Tensor ${name}. Move it with the up and down arrows.`);
    const label = Object.assign(document.createElement("b"), { textContent: name });
    const strides = Object.assign(document.createElement("small"), { textContent: stride || "any strides" });
    strides.title = `Strides: ${strides.textContent}`;
    element.append(label, ...dim.map((size, axis) => dimension(size, position, axis, name)), strides);

    element.ondragstart = (event) => {
      dragged = position;
      event.dataTransfer.setData("application/x-workbench-tensor", name);
    };
    element.ondragend = () => (dragged = null);
    element.ondragover = (event) => {
      if (dragged === null) return;
      event.preventDefault();
      element.classList.add("wb-drop");
    };
    element.ondragleave = () => element.classList.remove("wb-drop");
    element.ondrop = (event) => {
      event.preventDefault();
      element.classList.remove("wb-drop");
      move(dragged, position);
    };
    element.onkeydown = (event) => {
      const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
      if (!step) return;
      event.preventDefault();
      move(position, position + step);
    };
    return element;
  }

  function draw() {
    list.replaceChildren(...model.get("tensors").map(item));
    if (refocus !== null) list.children[refocus]?.focus();
    refocus = null;
  }
  model.on("change:tensors", draw);
  draw();
}

export default part({ render });
