// One table drives a screen's keys, their buttons and the list that `?` opens. A row is
//
//   { keys: ["a", "Enter"], does: "Accept", group: "Decide", run() {…}, repeats: false }
//
// Keys are named "a", "Shift+a", "Ctrl+z" (or ⌘), "Space", "?" or as in KeyboardEvent.key.
// A held key runs its row again only if that `repeats`. The list's styles are in keys.css.
import { el } from "./dom.js";

const SIGNS = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc", Backspace: "⌫", Shift: "⇧" };

function nameOf(event) {
  let key = event.key === " " ? "Space" : event.key;
  // On a keyboard without Latin letters, a letter goes by its place.
  if (/^[^\p{Script=Latin}\P{L}]$/u.test(key) && event.code.startsWith("Key")) key = event.code[3];
  const isLetter = /^[a-z]$/i.test(key);
  // Many keyboards need Shift, AltGr or Option to type a sign or a digit at all.
  const isSign = key.length === 1 && !isLetter;
  if (isSign && event.getModifierState("AltGraph")) return key;
  if (event.altKey && !(isSign && /\D/.test(key))) return null;
  const control = event.ctrlKey || event.metaKey ? "Ctrl+" : "";
  return control + (event.shiftKey && !isSign ? "Shift+" : "") + (isLetter ? key.toLowerCase() : key);
}

function belongsToPage(target, name) {
  if (document.querySelector("dialog[open]")) return true;
  if (target.closest("input:not([type=checkbox]), textarea, select")) return true;
  if (["Enter", "Space"].includes(name) && target.closest("a, button, summary, input")) return true;
  return localStorage.singleKeys === "off" && /^(Shift\+)?.$/.test(name);
}

/** A key as it is printed on its control. */
export function keyHint(name) {
  const parts = name.split(/\+(?=.)/).map((part) => SIGNS[part] ?? (part.length === 1 ? part.toUpperCase() : part));
  return el("kbd", { "aria-hidden": "true" }, parts.join(" "));
}

/** The button for a row. Unless the row `repeats`, a double click runs it once. */
export function keyButton(row, attributes = {}, ...content) {
  const onclick = (event) => (event.detail < 2 || row.repeats) && row.run();
  const own = { type: "button", title: row.does, "aria-keyshortcuts": row.keys.join(" ").replaceAll("Ctrl", "Control") || null, onclick };
  return el("button", { ...own, ...attributes }, ...(content.length ? content : [row.does]), row.keys.length > 0 && keyHint(row.keys[0]));
}

function helpDialog(table) {
  const list = el("div", { class: "key-list" });
  const filter = el("input", { type: "search", "aria-label": "Filter the keys", placeholder: "Type to filter. Enter runs the first match.", oninput: fill, onkeydown });
  const single = el("input", { type: "checkbox", checked: localStorage.singleKeys !== "off" });
  single.addEventListener("change", () => (localStorage.singleKeys = single.checked ? "on" : "off"));
  const dialog = el("dialog", { class: "keys", "aria-label": "Keys" },
    el("div", { class: "row" }, filter, el("button", { type: "button", class: "quiet", onclick: () => dialog.close() }, "Close", keyHint("Escape"))),
    list,
    el("label", { class: "check small" }, single, "Use letters, digits and signs as keys"));

  function onkeydown(event) {
    if (event.key === "Escape") dialog.close();
    if (event.key !== "Enter" || !filter.value.trim()) return;
    event.preventDefault();
    event.stopPropagation();
    list.querySelector("button")?.click();
  }

  function line(row) {
    const onclick = () => (dialog.close(), row.run());
    const keys = el("span", { role: "img", "aria-label": row.keys.join(" or ") || "no key" }, row.keys.map(keyHint));
    return el("button", { type: "button", class: "quiet", onclick }, row.does, keys);
  }

  function fill() {
    const words = filter.value.toLowerCase().split(/\s+/);
    const matches = (row) => words.every((word) => `${row.does} ${row.keys.join(" ")}`.toLowerCase().includes(word));
    const groups = Map.groupBy(table.filter(matches), (row) => row.group ?? "Keys");
    list.replaceChildren(...[...groups].map(([name, rows]) => el("section", {}, el("h2", {}, name), rows.map(line))));
    if (!groups.size) list.append(el("p", { class: "muted" }, "No key matches that."));
  }

  document.body.append(dialog);
  return (words = "") => {
    filter.value = words;
    fill();
    dialog.showModal();
    filter.setSelectionRange(words.length, words.length);
  };
}

/** Bind the table, and `?`. Returns the row for `?`, whose `run(words)` opens the list filtered. */
export function bindKeys(table) {
  const help = { keys: ["?"], does: "Keys", run: helpDialog(table) };
  const rows = new Map();
  for (const row of [...table, help]) {
    for (const key of row.keys) {
      if (rows.has(key)) throw new Error(`The key ${key} has two meanings.`);
      rows.set(key, row);
    }
  }
  document.addEventListener("keydown", (event) => {
    if (event.isComposing || !event.key) return;
    const name = nameOf(event);
    const row = rows.get(name);
    if (!row || belongsToPage(event.target, name)) return;
    event.preventDefault();
    if (!event.repeat || row.repeats) row.run();
  });
  return help;
}
