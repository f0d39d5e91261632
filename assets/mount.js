// Streamlit calls this on every update of a view. It is inlined, so it imports by address.

export default function mount({ data, parentElement, setStateValue }) {
  const folder = new URL("_gnnviz/", window.location.href);
  // Imports that wait for one module may end in any order.
  parentElement.latestData = data;
  import(new URL("assets/core/host.js", folder).href).then(({ present }) => {
    if (parentElement.latestData !== data) return;
    present(parentElement, data, folder, setStateValue);
  });
}
