// @ts-check
// Streamlit calls this for the toolbar's progress of training. core/feed.js keeps it up to date.

/** @typedef {{share: number, text: string}} Progress */

/** @param {{data: Progress, parentElement: HTMLElement}} component */
export default function mount({ data, parentElement }) {
  const box = Object.assign(document.createElement("div"), { className: "gv-progress" });
  const [words, bar] = [document.createElement("p"), document.createElement("progress")];
  /** @param {Progress} progress */
  const show = ({ share, text }) => {
    words.textContent = words.title = text;
    bar.value = share;
  };
  bar.ariaLabel = "Training";
  box.append(words, bar);
  box.addEventListener("gv-progress", (event) => show(/** @type {CustomEvent} */ (event).detail));
  show(data);
  parentElement.querySelector(".gv-progress")?.remove();
  parentElement.append(box);
}
