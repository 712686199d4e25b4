// Put in front of every part's script, which ends with `export default part({ render })`.

/**
 * anywidget gives a widget's script two seconds to load. On a page that is busy for longer, it then drops
 * every message to that widget, silently and for ever. If that happened, listen again and catch up.
 */
async function recoverFromSlowStart(model) {
  const whole = await model.widget_manager.get_model(model.get("own_id"));
  try {
    await whole._handle_comm_msg({ content: { data: {} } });
  } catch {
    // The layout is a plain widget, so it has the handler that anywidget overrides.
    whole.comm.on_msg(model.get("layout")._handle_comm_msg.bind(whole));
    whole.comm.send({ method: "request_state" });
  }
}

function part({ initialize, render }) {
  return {
    initialize(context) {
      recoverFromSlowStart(context.model);
      return initialize?.(context);
    },
    render(context) {
      const { model, el } = context;
      // anywidget stops following these once it has rendered.
      model.on("change:_dom_classes", () => el.classList.add(...model.get("_dom_classes")));
      return render(context);
    },
  };
}
