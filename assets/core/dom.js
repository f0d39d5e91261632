// Panels, buttons and fields.

import { withTerms } from "../glossary/terms.js";
import { el, svg } from "./element.js";

export { el, svg };

const SAVE_ICON = "M12 4v11M7 11l5 5 5-5M5 20h14";
const PROJECT_ICON = "M14 4h6v6M20 4l-6 6M10 20H4v-6M4 20l6-6";

/** A card with a title, controls to the title's right, and a body that takes the spare room. */
export function panel(title, controls, ...body) {
  const project = eventButton("Fill the screen", PROJECT_ICON, "gv-project");
  const save = eventButton("Save this panel", SAVE_ICON, "gv-save");
  const words = typeof title === "string" ? withTerms(title) : title;
  const heading = el("header", el("h3", words), el("div.gv-controls", controls), project, save);
  return el("section.gv-panel", heading, ...body);
}

/** `name` is its class, and the event by which it asks the view's host to act. */
function eventButton(label, path, name) {
  const made = iconButton(label, path, () =>
    made.dispatchEvent(new Event(name, { bubbles: true })),
  );
  made.classList.add(name);
  return made;
}

/** How many times larger than its layout an element is drawn, as it is on the projector. */
export function zoomOf(element) {
  return Number(getComputedStyle(element).getPropertyValue("--gv-zoom")) || 1;
}

export const wantsLessMotion = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

/** Where a pointer is, in the element's own pixels. */
export function pointerIn(element, { clientX, clientY }) {
  const [{ left, top }, zoom] = [element.getBoundingClientRect(), zoomOf(element)];
  return [(clientX - left) / zoom, (clientY - top) / zoom];
}

/** A button that shows a 24×24 outline, and says `label` to pointers and screen readers. */
export function iconButton(label, path, onclick) {
  const icon = svg("svg", { viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: path }));
  return el("button.gv-icon", { type: "button", title: label, "aria-label": label, onclick }, icon);
}

export const button = (text, onclick) => el("button.gv-button", { type: "button", onclick }, text);

/**
 * Calls `chosen` with the number in `attribute` of whichever entry of `list` is pressed. It does
 * not wait for the click, since entries are replaced while a network trains.
 */
export function onPress(list, attribute, chosen) {
  const choose = ({ target }) => {
    const number = target.closest(`[${attribute}]`)?.getAttribute(attribute);
    if (number) chosen(Number(number));
  };
  list.addEventListener("pointerdown", choose);
  list.addEventListener("click", (event) => event.detail === 0 && choose(event)); // by a key
}

/** A labelled input. `changed` gets its text, or its number if it is of that type. */
export function field(label, attributes, changed) {
  const onchange = ({ target }) =>
    changed(target.type === "number" ? target.valueAsNumber : target.value);
  return el("label.gv-picker", label, el("input", { ...attributes, onchange }));
}
