// A term beyond its title: what is known about it, and labelling it in many titles at once.
import { request } from "../api.js";
import { el, toast } from "../dom.js";
import { keyHint } from "../keys.js";
import { currentSpan } from "./spans.js";
import { chip, cut, labelled, plural } from "./text.js";

const PAUSE_MS = 250;
const LONGEST_TERM = 200;
const LIST_SIZE = 50;

const get = (url, query) => request("GET", `${url}?${new URLSearchParams(query)}`);

/** A line that says how a term was labelled elsewhere, and whether the dictionary has it. */
export function createHints({ urls }) {
  const node = el("p", { class: "hints muted", "aria-live": "polite" });
  let shown, timer;

  async function fill(text, item) {
    const [uses, dictionary] = await Promise.allSettled([get(urls.usage, { text, besides: item }), get(urls.hint, { text })]);
    if (text !== shown) return;
    const use = ({ type, titles, example }) => el("span", { title: example }, type ? chip(type) : "not a term", ` ${titles}×`);
    const types = [...new Set(dictionary.value?.terms.map(({ type }) => type))];
    node.replaceChildren(
      el("span", {}, uses.reason?.message ?? (uses.value.length ? ["Elsewhere:", ...uses.value.map(use)] : "Not in recent labels.")),
      el("span", {}, dictionary.value && (types.length ? ["In the dictionary:", ...types.map(chip)] : "Not in the dictionary.")),
    );
  }

  function show(text, item) {
    if (text === shown) return;
    shown = text;
    clearTimeout(timer);
    node.replaceChildren();
    if (text && text.length <= LONGEST_TERM) timer = setTimeout(fill, PAUSE_MS, text, item);
  }

  return { node, show };
}

/** List the selected term's other occurrences, and give those that stay ticked its type. */
export function reviewOccurrences({ urls }, desk) {
  const span = desk.card && currentSpan(desk.state);
  if (!span) return toast("Label the term first, then apply it to other titles.");
  const [text, type, here] = [cut(desk.card.text, span.start, span.end), span.label, desk.card.item];
  const list = el("ul", {});
  const note = el("p", { class: "small muted", role: "status" });
  const accept = el("button", { class: "primary" });
  const form = el("form", { class: "stack", onsubmit, onchange: count, onkeydown },
    el("h2", {}, "Label “", el("bdi", {}, text), "” as ", chip(type), " in other titles"),
    el("p", { class: "small muted" }, "Untick any that are wrong (", keyHint("j"), " ", keyHint("k"), " ", keyHint("Space"), "). This settles the term only: each title still comes to the queue for the rest."),
    list, note,
    el("div", { class: "row" }, accept, el("button", { type: "button", class: "quiet", "data-closes": true }, "Close", keyHint("Escape"))));
  const dialog = el("dialog", { class: "occurrences", "aria-label": "Apply to all", onclose: () => (dialog.remove(), desk.focus()) }, form);
  let [places, after, settled] = [[], 0, 0];

  const boxes = () => [...list.querySelectorAll("input")];
  const ticked = () => boxes().flatMap((box, index) => (box.checked ? [places[index]] : []));

  function count() {
    accept.replaceChildren(ticked().length || after === null ? `Accept ${ticked().length}` : "Show more", keyHint("Enter"));
  }

  async function load() {
    places = [];
    list.replaceChildren();
    note.textContent = "Searching…";
    while (after !== null && places.length < LIST_SIZE && dialog.open) {
      const found = await get(urls.occurrences, { text, after });
      places.push(...found.places.filter(({ item }) => item !== here));
      after = found.after;
    }
    list.append(...places.map((place) => el("li", {}, el("label", { class: "check" },
      el("input", { type: "checkbox", checked: true }), labelled(place.text, [{ ...place, label: type }])))));
    note.textContent = places.length ? (after === null ? "" : "More may follow these.") : "No other unlabelled title has this term.";
    accept.hidden = !places.length;
    count();
    boxes()[0]?.focus();
  }

  async function save() {
    const chosen = ticked().map(({ item, start, end }) => ({ item, start, end }));
    if (chosen.length) settled += (await request("POST", urls.occurrences, { type, places: chosen })).count;
    if (after !== null) await load();
    else places = [];
    if (!places.length) dialog.close();
    toast(`Settled in ${plural(settled, "title")}.`);
  }

  async function attempt(step) {
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    await step().catch((error) => (note.textContent = error.message));
    form.ariaBusy = null;
  }

  function onsubmit(event) {
    event.preventDefault();
    attempt(save);
  }

  function onkeydown(event) {
    const by = { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1 }[event.key];
    if (by) boxes()[boxes().indexOf(event.target) + by]?.focus();
    if (by || (event.key === "Enter" && event.repeat)) event.preventDefault();
  }

  document.body.append(dialog);
  dialog.showModal();
  count();
  attempt(load);
}
