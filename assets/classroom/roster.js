// @ts-check
// Who has joined. Names are fetched only when asked for, and dropped when the dialog closes.

import { copyOf, part, say, within } from "./page.js";
import { ask, Refusal } from "./server.js";

/** @typedef {{number: number, name: string, present: boolean, answered: number}} Student */

/** @param {(action: object) => Promise<void>} steer */
export function offerRoster(steer) {
  const dialog = /** @type {HTMLDialogElement} */ (part("roster"));
  const list = within(part("names"), "tbody");

  async function showNames() {
    try {
      const { students } = await ask("names");
      if (!dialog.open) return;
      list.replaceChildren(...students.map(rowOf));
      part("names").hidden = false;
    } catch (error) {
      say("problem", error instanceof Refusal ? error.message : "The names could not be fetched.");
    }
  }

  /** @param {Student} student */
  function rowOf({ number, name, present, answered }) {
    const row = copyOf("student");
    [number, name || "–", answered, present ? "here" : "away"].forEach((value, place) => {
      row.children[place].textContent = String(value);
    });
    within(row, "button").onclick = async () => {
      if (!confirm(`Delete the name, answers and graphs of browser ${number} for good?`)) return;
      await steer({ action: "delete", number });
      showNames();
    };
    return row;
  }

  part("students").onclick = () => dialog.showModal();
  part("show-names").onclick = showNames;
  dialog.onclose = () => {
    list.replaceChildren();
    part("names").hidden = true;
  };
}
