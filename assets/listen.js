// @ts-check
// Streamlit calls this for each feed of gnnviz/ui/feeds.py. It is inlined, so it imports by address.

/**
 * @param {{data: {ticket: string, feed: number}, parentElement: HTMLElement,
 *   setStateValue: (name: string, value: number) => void}} component
 */
export default function mount({ data, parentElement, setStateValue }) {
  const folder = new URL("_gnnviz/", window.location.href);
  import(new URL("assets/core/feed.js", folder).href).then(({ listen }) =>
    listen(parentElement, data, folder, () => setStateValue("again", Date.now())),
  );
}
