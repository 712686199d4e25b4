// Sends {type: "piece", name, first, last} with one buffer.

const PIECE_BYTES = 2 << 20;

function render({ model, el }) {
  const input = Object.assign(document.createElement("input"), { type: "file", hidden: true });
  const button = Object.assign(document.createElement("button"), {
    className: "wb-button",
    textContent: model.get("label"),
    title: "Open a file from this computer",
    onclick: () => input.click(),
  });
  input.onchange = async () => {
    const [file] = input.files;
    if (!file) return;
    let start = 0;
    do {
      const piece = await file.slice(start, start + PIECE_BYTES).arrayBuffer();
      const last = start + PIECE_BYTES >= file.size;
      model.send({ type: "piece", name: file.name, first: start === 0, last }, undefined, [piece]);
      start += PIECE_BYTES;
    } while (start < file.size);
    input.value = "";
  };
  el.append(button, input);
}

export default part({ render });
