// The reviewer's flow: one item, whose saved label is final.
import { request } from "../api.js";
import { keyButton } from "../keys.js";
import { draftName } from "./desk.js";
import { newKey } from "./store.js";

export function createFlow({ review, urls }, desk) {
  const keyByLabel = new Map(); // a retry of the same label reuses its key
  let saving = false;

  async function save() {
    if (saving) return;
    saving = true;
    const { value } = desk;
    const label = JSON.stringify(value);
    if (!keyByLabel.has(label)) keyByLabel.set(label, newKey());
    desk.status("Saving");
    try {
      await request("PUT", review.save, { value, key: keyByLabel.get(label) });
      desk.status("Saved");
      sessionStorage.toast = "The label is saved.";
      leave();
    } catch (error) {
      saving = false;
      desk.status("Not saved");
      desk.trouble(`${error.message} Your work is kept in this browser.`, { retry: save, signin: error.code === "signed_out" && urls.signin });
    }
  }

  function leave() {
    desk.store.remove(draftName(review.card));
    location.replace(review.next);
  }

  const keys = [
    { keys: ["a", "Enter"], does: "Save as the label", group: "Decide", run: save },
    { keys: ["s"], does: "Leave without saving", group: "Decide", run: () => (!desk.isEdited || confirm("Leave, and lose your changes?")) && leave() },
  ];
  return {
    keys,
    buttons: [keyButton(keys[0], { class: "primary" }), keyButton(keys[1])],
    tools: [],
    start: () => desk.show(review.card),
  };
}
