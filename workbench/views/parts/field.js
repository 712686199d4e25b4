// Sends {type: "input" | "submit", value}. Messages keep their order, so a click that follows the
// typing always finds the whole text; a synced trait is throttled, and may arrive after the click.
// A long text goes ahead as {type: "piece", value}, since Jupyter drops the connection on a message of over 10 MB.

const PIECE_CHARACTERS = 1 << 20;

function sendText(model, type, text) {
  let start = 0;
  while (text.length - start > PIECE_CHARACTERS) {
    // A cut must not fall between the two halves of one character.
    const end = start + PIECE_CHARACTERS + (text.codePointAt(start + PIECE_CHARACTERS - 1) > 0xffff ? 1 : 0);
    model.send({ type: "piece", value: text.slice(start, end) });
    start = end;
  }
  model.send({ type, value: text.slice(start) });
}

function render({ model, el }) {
  const multiline = model.get("lines") > 1;
  const label = document.createElement("label");
  label.className = multiline ? "wb-field wb-multiline" : "wb-field";
  const caption = document.createElement("span");
  const input = document.createElement(multiline ? "textarea" : "input");
  input.spellcheck = false;
  if (multiline) input.rows = model.get("lines");
  label.append(caption, input);
  el.append(label);

  input.oninput = () => {
    // Keeps the page's copy current, so that Python setting the earlier text again counts as a change.
    model.set("value", input.value);
    sendText(model, "input", input.value);
  };
  input.onkeydown = (event) => {
    if (event.key !== "Enter" || (multiline && !event.ctrlKey)) return;
    event.preventDefault();
    sendText(model, "submit", input.value);
  };

  const draw = () => {
    caption.textContent = model.get("label");
    input.placeholder = model.get("placeholder");
  };
  const fill = () => {
    if (input.value !== model.get("value")) input.value = model.get("value");
  };
  for (const trait of ["label", "placeholder"]) model.on(`change:${trait}`, draw);
  model.on("change:value", fill);
  draw();
  fill();
}

export default part({ render });
