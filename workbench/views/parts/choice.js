// Sends {type: "choose", value}.

function renderMenu(model, el) {
  const label = document.createElement("label");
  label.className = "wb-field";
  const caption = document.createElement("span");
  const select = document.createElement("select");
  select.onchange = () => model.send({ type: "choose", value: select.value });
  label.append(caption, select);
  el.append(label);
  return () => {
    caption.textContent = model.get("label");
    select.setAttribute("aria-label", model.get("label"));
    select.replaceChildren(...model.get("options").map(([value, text]) => new Option(text, value)));
    select.value = model.get("value");
    select.title = select.selectedOptions[0]?.text ?? "";
  };
}

function renderButtons(model, el) {
  const isTabs = model.get("look") === "tabs";
  const group = document.createElement("div");
  group.className = isTabs ? "wb-tabs" : "wb-segments";
  group.setAttribute("role", isTabs ? "tablist" : "radiogroup");
  group.setAttribute("aria-label", model.get("label"));
  group.onkeydown = (event) => {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const buttons = [...group.children];
    const next = buttons.at((buttons.indexOf(event.target) + step) % buttons.length);
    next.focus();
    next.click();
  };
  el.append(group);

  return () => {
    const options = model.get("options");
    // Buttons are reused, so that the focus survives a redraw.
    while (group.children.length > options.length) group.lastChild.remove();
    options.forEach(([value, text], position) => {
      const button = group.children[position] ?? group.appendChild(document.createElement("button"));
      const chosen = value === model.get("value");
      button.textContent = text;
      button.setAttribute("role", isTabs ? "tab" : "radio");
      button.setAttribute(isTabs ? "aria-selected" : "aria-checked", chosen);
      button.tabIndex = chosen ? 0 : -1;
      button.onclick = () => model.send({ type: "choose", value });
      const badge = model.get("badges")[value];
      if (Array.isArray(badge)) {
        const pill = button.appendChild(document.createElement("span"));
        pill.className = `wb-pill wb-${badge[1]}`;
        pill.textContent = badge[0];
      }
    });
  };
}

function render({ model, el }) {
  const draw = (model.get("look") === "menu" ? renderMenu : renderButtons)(model, el);
  for (const trait of ["options", "value", "badges", "label"]) model.on(`change:${trait}`, draw);
  draw();
}

export default part({ render });
