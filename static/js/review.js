// Gives keys to the controls that ask for them: data-key="j s" data-does="Go to the next".
import { bindKeys, keyButton, keyHint } from "./keys.js";

const table = [...document.querySelectorAll("[data-key]")].map((control) => {
  const keys = control.dataset.key.split(" ");
  control.append(keyHint(keys[0]));
  control.setAttribute("aria-keyshortcuts", control.dataset.key);
  return { keys, does: control.dataset.does, group: "Review", run: () => control.click() };
});

if (table.length) document.getElementById("keys").append(keyButton(bindKeys(table), { class: "quiet" }));
