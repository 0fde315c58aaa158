// The annotator's flow. The next items are loaded ahead, so a decision shows the next one at once
// and travels to the server behind it.
import { request } from "../api.js";
import { toast } from "../dom.js";
import { keyButton } from "../keys.js";
import { draftName } from "./desk.js";
import { Outbox } from "./outbox.js";
import { drawBatch, drawRecent } from "./recent.js";

const RECENT = 10;
const POLL_MS = 10_000;
const RENEW_MS = 5 * 60_000;

export function createFlow(config, desk) {
  const { store } = desk;
  const base = config.urls.assignments;
  const stock = config.kind === "titles" ? 3 : 2;
  const counts = { today: config.today, inSight: config.today + config.waiting, skipped: 0 };
  let ahead = []; // the cards to do, the present one first
  let recent = []; // cards that were answered or skipped, the latest first
  let skipped = [];
  let visiting = null; // an earlier card that is open again
  let started = false;
  let dry = false; // the server had no more when last asked
  let complaint = null; // why the server turned an answer down
  let isStalled = false;
  let pollTimer;

  const outbox = new Outbox(store, { send, afterwards, refused, stalled });

  // The present card stays with this person, who may have begun it. Should the request fail, the
  // others return when their leases run out.
  addEventListener("pagehide", () => {
    const assignments = ahead.slice(1).map(({ id }) => id);
    if (assignments.length) request("POST", `${base}leave/`, { assignments }, { keepalive: true }).catch(() => {});
  });

  // One long page can outlast a lease. A failure here shows with the next decision.
  const renewLeases = () => request("POST", `${base}take/`, { ...wanted(), count: 0 }).catch(() => {});
  setInterval(() => desk.card && performance.now() - desk.lastAction < RENEW_MS && renewLeases(), RENEW_MS);
  addEventListener("pageshow", ({ persisted }) => persisted && renewLeases());

  function wanted() {
    const have = [...ahead, ...outbox.entries].map((each) => each.id).slice(0, 100);
    return { count: started ? Math.max(0, stock - ahead.length) : 0, have };
  }

  function receive(asked, cards) {
    const busy = new Set([...ahead, ...outbox.entries].map((each) => each.item));
    const fresh = cards.filter((card) => !busy.has(card.item) && card.item !== visiting?.item);
    ahead.push(...fresh);
    if (asked.count) dry = fresh.length < asked.count;
  }

  async function send({ id, action, body, key }) {
    const asked = action === "flag" ? {} : wanted();
    const answer = await request("POST", `${base}${id}/${action}/`, { ...body, ...asked, key });
    receive(asked, answer?.next ?? []);
    if (answer?.late) toast("That item had been settled meanwhile. Your answer is kept in its history.");
    if (!desk.card) draw();
  }

  async function afterwards() {
    isStalled = false;
    if (document.getElementById("save-status").textContent) desk.status(complaint ? "Not saved" : "Saved");
    if (!started) await resume();
    const asked = wanted();
    if (asked.count && !(dry && ahead.length)) receive(asked, (await request("POST", `${base}take/`, asked)).next);
    desk.trouble(complaint);
    draw();
  }

  /** Fetch the first items, led by any that has unsent work, and the lists of earlier ones. */
  async function resume() {
    const [{ next }, answered, skips] = await Promise.all([
      request("POST", `${base}take/`, { count: stock }),
      request("GET", base),
      request("GET", `${base}?skipped=true`),
    ]);
    const unsent = [];
    for (const draft of store.all("draft:")) {
      const card = next.find(({ item }) => item === draft.item) ?? (await fetchCard(draft.id));
      if (card) unsent.push(card);
      else store.remove(draftName(draft));
    }
    ahead = [...new Set([...unsent, ...next])];
    recent = answered.latest.filter(({ id }) => !ahead.some((card) => card.id === id));
    [skipped, counts.skipped] = [skips.latest, skips.count];
    [started, dry] = [true, next.length < stock];
    const asked = new URLSearchParams(location.search).get("assignment");
    if (/^\d+$/.test(asked)) visiting = ahead.find(({ id }) => id === Number(asked)) ?? (await fetchCard(asked));
  }

  async function fetchCard(id) {
    try {
      return await request("GET", `${base}${id}/`);
    } catch (error) {
      if (error.code === "not_found") return null;
      throw error;
    }
  }

  /** The work comes back as a draft, and on screen if its card is at hand and its item still exists. */
  function refused({ id, item, action, body }, error) {
    complaint = `Not saved. ${error.message}`;
    if (action !== "answer") return;
    store.set(draftName({ item }), { id, item, value: body.value, seconds: body.seconds });
    const card = recent.find((each) => each.id === id);
    if (!card) return;
    recent = recent.filter((each) => each !== card);
    counts.today -= 1;
    if (error.code === "not_found") return;
    ahead.unshift(Object.assign(card, { answer: null, work: null }));
    visiting = null;
  }

  function stalled(error) {
    isStalled = true;
    const unsent = outbox.entries.length;
    if (unsent) desk.status("Not saved");
    const kept = unsent ? ` Your work is kept in this browser, and will be sent (${unsent} waiting).` : "";
    desk.trouble(error.message + kept, { retry: () => outbox.flush(), signin: error.code === "signed_out" && config.urls.signin });
    draw();
  }

  function draw() {
    const card = visiting ?? ahead[0];
    const unsent = new Set(isStalled ? outbox.entries.map(({ id }) => id) : []);
    clearTimeout(pollTimer);
    if (!card) {
      desk.showInstead(dry ? "finished" : "waiting");
      pollTimer = setTimeout(() => (document.hidden ? draw() : outbox.flush()), POLL_MS);
    } else if (card !== desk.card) desk.show(card);
    const noteOn = (each) => (store.get(draftName(each)) ? "Changed, not saved" : unsent.has(each.id) && "Not sent yet");
    drawRecent({ recent, skipped, counts, visiting, noteOn, visit, requeue });
    drawBatch(counts, ahead.length, dry);
  }

  function post(action, body) {
    const { id, item } = desk.card;
    outbox.add({ id, item, action, body });
    complaint = null;
    desk.status(isStalled ? "Not saved" : "Saving");
  }

  function leave(card) {
    store.remove(draftName(card));
    if (card.answer) card.work = null; // a skip may be a slip of the finger, so its work waits for Back
    ahead = ahead.filter(({ item }) => item !== card.item);
    visiting = desk.card = null;
    draw();
    outbox.flush();
  }

  function forgetSkip({ id }) {
    if (skipped.some((each) => each.id === id)) counts.skipped -= 1;
    skipped = skipped.filter((each) => each.id !== id);
  }

  function remember(card) {
    if (!recent.includes(card)) recent = [card, ...recent.filter(({ id }) => id !== card.id)].slice(0, RECENT);
  }

  function accept() {
    const { card } = desk;
    if (!card) return;
    if (!card.answer || desk.isEdited) post("answer", { value: desk.value, seconds: desk.seconds });
    if (!card.answer) counts.today += 1;
    card.answer = desk.value;
    forgetSkip(card);
    remember(card);
    leave(card);
  }

  function skip() {
    const { card } = desk;
    if (!card) return;
    if (!card.answer) {
      post("skip");
      forgetSkip(card);
      skipped.unshift(card);
      counts.skipped += 1;
      remember(card);
    }
    leave(card);
  }

  /** Open an earlier item, or with null the present one. */
  async function visit(entry) {
    try {
      if (entry && !entry.item) Object.assign(entry, await request("GET", `${base}${entry.id}/`));
    } catch (error) {
      return toast(error.message);
    }
    visiting = entry;
    draw();
  }

  function step(by) {
    const place = recent.indexOf(visiting) + by;
    if (place >= recent.length) toast("That is as far back as the list goes.");
    else visit(recent[place] ?? null);
  }

  async function requeue() {
    try {
      await request("POST", `${base}requeue/`);
    } catch (error) {
      return toast(error.message);
    }
    recent = recent.filter((card) => card.answer);
    [skipped, counts.skipped, visiting, dry] = [[], 0, null, false];
    outbox.flush();
  }

  const flagDialog = document.getElementById("flag");
  flagDialog.addEventListener("submit", ({ target: form, submitter }) => {
    post("flag", { text: form.elements.comment.value });
    form.reset();
    toast("Flagged for a reviewer.");
    if (submitter.value === "skip") skip();
    else outbox.flush();
  });
  flagDialog.addEventListener("close", () => desk.focus());
  document.getElementById("requeue").addEventListener("click", requeue);

  const group = "Decide";
  const keys = [
    { keys: ["a", "Enter"], does: "Accept", group, run: accept },
    { keys: ["s"], does: "Skip", group, run: skip },
    { keys: ["f"], does: "Flag", group, run: () => desk.card && flagDialog.showModal() },
    { keys: ["b"], does: "Back to an earlier item", group, run: () => step(1) },
    { keys: ["Shift+b"], does: "Forward again", group, run: () => step(-1) },
  ];
  return {
    keys,
    buttons: [keyButton(keys[0], { class: "primary" }), keyButton(keys[1]), keyButton(keys[2])],
    nothingToUndo: "Nothing to undo here. Back (B) opens the item before.",
    tools: [keyButton(keys[3], { class: "quiet small" }, "Back")],
    start() {
      if (outbox.entries.length) desk.status("Saving");
      outbox.flush();
    },
  };
}
