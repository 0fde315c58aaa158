// The item on screen: its state, its undo history, its draft and the time spent on it.
//
// An editor gives the desk `start(card, value)` for a first state, `valueOf(state)` for the label,
// `open(card)` and `draw(state)` to show them, and `describe(state)` for screen readers.
// States are never changed, only replaced.
import { el, toast } from "../dom.js";

const LONGEST_PAUSE_MS = 120_000;
const byId = (id) => document.getElementById(id);

export const draftName = (card) => card.draft ?? `draft:${card.item}`;

/** Makes rows for a table of keys. A row's `change` turns one state into the next. */
export const changeRows = (desk, group, repeats) => (keys, does, change) => ({ keys, does, group, repeats, change, run: () => desk.apply(change) });

export class Desk {
  card = null;

  constructor(store) {
    this.store = store;
  }

  get state() {
    return this.card.work.state;
  }

  get value() {
    return this.editor.valueOf(this.state);
  }

  get isEdited() {
    return JSON.stringify(this.value) !== this.card.work.untouched;
  }

  /** The seconds spent on this item, without long breaks. */
  get seconds() {
    const now = performance.now();
    this.card.work.spent += Math.min(now - this.lastAction, LONGEST_PAUSE_MS);
    this.lastAction = now;
    return Math.min(Math.round(this.card.work.spent) / 1000, 86_400);
  }

  show(card) {
    this.card = card;
    this.lastAction = performance.now();
    card.work ??= this.#begin(card);
    this.#showPanel("card");
    const { question, about } = this.editor.open(card);
    byId("question").replaceChildren(...question);
    byId("about").replaceChildren(...about);
    byId("reason").className = card.urgent ? "small notice warn" : "small muted";
    byId("reason").textContent = [card.answer ? "You have answered this. Accept again to save a change" : card.reason, card.reason_detail].filter(Boolean).join(": ");
    this.editor.stage.dataset.item = card.item;
    this.editor.draw(this.state);
    this.focus();
    this.announce(`${this.editor.summary(this.state)} ${this.editor.describe(this.state)}`);
  }

  #begin(card) {
    const { editor } = this;
    const first = editor.start(card, card.answer ?? card.prelabel);
    const work = { state: first, past: [], future: [], spent: 0, untouched: JSON.stringify(editor.valueOf(first)) };
    const draft = this.store.get(draftName(card));
    return draft ? { ...work, state: editor.start(card, draft.value), past: [first], spent: draft.seconds * 1000 } : work;
  }

  /** Show "waiting" or "finished" in place of an item. */
  showInstead(panel) {
    const isNew = byId(panel).hidden;
    this.card = null;
    delete this.editor.stage.dataset.item;
    this.#showPanel(panel);
    if (isNew) byId(panel).focus();
  }

  #showPanel(shown) {
    for (const id of ["card", "waiting", "finished"]) byId(id).hidden = id !== shown;
  }

  focus() {
    this.editor.stage.focus({ preventScroll: true });
  }

  announce(words) {
    byId("announcer").textContent = words;
  }

  /** Replace the state with `change(state)`. A change of the label can be undone. */
  apply(change) {
    if (!this.card) return;
    const { work } = this.card;
    const next = change(work.state);
    if (typeof next === "string") return toast(next); // a change that cannot be made says why
    if (JSON.stringify(this.editor.valueOf(next)) !== JSON.stringify(this.value)) {
      work.past.push(work.state);
      work.future = [];
    }
    this.#become(next);
  }

  undo(otherwise = "Nothing to undo.") {
    this.#travel("past", "future", otherwise);
  }

  redo() {
    this.#travel("future", "past", "Nothing to redo.");
  }

  #travel(from, to, otherwise) {
    const work = this.card?.work;
    if (!work?.[from].length) return toast(otherwise);
    work[to].push(work.state);
    this.#become(work[from].pop());
  }

  #become(state) {
    this.card.work.state = state;
    const draft = { id: this.card.id, item: this.card.item, value: this.value, seconds: this.seconds };
    if (this.isEdited) this.store.set(draftName(this.card), draft);
    else this.store.remove(draftName(this.card));
    this.editor.draw(state);
    this.announce(this.editor.describe(state));
  }

  /** Say "Saving", "Saved" or "Not saved" in the top bar. */
  status(words) {
    if (byId("save-status").textContent === words) return;
    byId("save-status").textContent = words;
    byId("save-status").classList.toggle("bad", words === "Not saved");
  }

  /** Show what went wrong, with a way on. Without a message, take the notice away. */
  trouble(message, { retry, signin } = {}) {
    byId("trouble").hidden = !message;
    if (!message || byId("trouble").firstChild?.textContent === message) return;
    const back = encodeURIComponent(location.pathname + location.search);
    byId("trouble").replaceChildren(
      el("p", { class: "grow" }, message),
      el("div", { class: "row" },
        signin && el("a", { class: "button primary small", href: `${signin}?next=${back}` }, "Sign in"),
        retry && el("button", { type: "button", class: "small", onclick: retry }, "Try again")),
    );
  }
}
