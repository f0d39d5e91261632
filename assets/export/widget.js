// @ts-check
// The view of gnnviz/library/widget.py: a notebook's usual figure, whose frame is handed each update.
// anywidget loads this file as text, so it can import nothing.

/** @param {{model: any, el: HTMLElement}} widget */
function render({ model, el }) {
  const pass = () =>
    el.querySelector("iframe")?.contentWindow?.postMessage(model.get("latest"), "*");
  const open = () => {
    el.innerHTML = model.get("figure");
    // A frame loads anew whenever the notebook moves it.
    el.querySelector("iframe")?.addEventListener("load", pass);
  };
  model.on("change:figure", open);
  model.on("change:latest", pass);
  open();
}

export default { render };
