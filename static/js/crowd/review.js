// The final review. Decided rows stay in place until the next page, so each can be undone.
import { request } from "../api.js";
import { el, toast } from "../dom.js";
import { bindKeys, keyButton } from "../keys.js";

const $ = (id) => document.getElementById(id);
const { actions: actionsUrl, terms: termsUrl, list } = $("review").dataset;
const rows = [...$("review").querySelectorAll("ol > li")];
const WORDS = { accept: "Accepted", reject: "Rejected" };
const undoable = [];
const badge = document.querySelector(".tabs [aria-current] .badge");
const listed = Number(badge.textContent.replaceAll(",", "")); // NaN for a count such as "10,000+"
const isLast = listed === rows.length;

let current = rows[0];
let saving = Promise.resolve();
let unsaved = 0;

const tick = (row) => row.querySelector("input");
const undecided = () => rows.filter((row) => !row.dataset.decision);
const act = (action, ids) => request("POST", actionsUrl, { action, ids });
const idsOf = (some) => some.map((row) => Number(row.dataset.id));

function moveTo(row) {
  if (!row) return;
  current.removeAttribute("aria-current");
  current = row;
  row.setAttribute("aria-current", "true");
  row.focus({ preventScroll: true });
  row.scrollIntoView({ block: "nearest" });
}

/** The ticked rows, or else the current one. */
function chosen() {
  const ticked = rows.filter((row) => tick(row).checked);
  return (ticked.length ? ticked : [current]).filter((row) => !row.dataset.decision);
}

function mark(some, decision) {
  for (const row of some) {
    row.dataset.decision = decision;
    row.querySelector(".decision").textContent = WORDS[decision] ?? "";
    Object.assign(tick(row), { checked: false, disabled: Boolean(decision) });
  }
  $("finished").hidden = undecided().length > 0;
  if (listed) badge.textContent = (listed - rows.length + undecided().length).toLocaleString("en");
}

/** Keys never wait for the server, but their requests reach it in order. */
function save(send, takeBack = () => {}) {
  unsaved += 1;
  $("saved").textContent = "Saving…";
  $("failure").hidden = true;
  saving = saving.then(send).catch((error) => {
    takeBack();
    $("failure").textContent = `Not saved. ${error.message}`;
    $("failure").hidden = false;
  }).then(() => {
    if (--unsaved === 0) $("saved").textContent = $("failure").hidden ? "Saved" : "Not saved";
  });
}

function decide(decision, some) {
  if (!some.length) return;
  let stored = false;
  mark(some, decision);
  moveTo(undecided().find((row) => rows.indexOf(row) > rows.indexOf(current)) ?? undecided()[0]);
  save(async () => {
    const { changed } = await act(decision, idsOf(some));
    stored = true;
    if (changed < some.length) toast(`${some.length - changed} of these had been decided or blocked already, and stay so.`);
  }, () => mark(some, ""));
  undoable.push(() => {
    mark(some, "");
    moveTo(some[0]);
    save(() => stored && act("restore", idsOf(some)), () => mark(some, decision));
  });
}

function showType(row, id, type) {
  Object.assign(row.dataset, { id, type });
  row.querySelector(".chip").replaceWith(el("span", { class: `chip type-${type}` }, type));
}

/** If the term exists with that type, the server rejects this one, and the row stands for that. */
function retype(type) {
  const some = chosen();
  const before = new Map();
  const patch = (id, type) => request("PATCH", `${termsUrl}${id}/`, { type });
  for (const row of some) {
    save(async () => {
      const was = { ...row.dataset };
      const term = await patch(was.id, type);
      before.set(row, was);
      showType(row, term.id, term.type);
      if (String(term.id) !== was.id) toast(`“${term.text}” existed as ${type}, so the two are now one.`);
    });
  }
  if (!some.length) return;
  undoable.push(() => {
    moveTo(some[0]);
    save(async () => {
      for (const [row, { id, type }] of before) {
        await (id === row.dataset.id ? patch(id, type) : act("restore", [Number(id)]));
        showType(row, id, type);
      }
    });
  });
}

const move = (by) => () => moveTo(rows[rows.indexOf(current) + by]);
const accept = { keys: ["a"], does: "Accept", group: "Decide", run: () => decide("accept", chosen()) };
const reject = { keys: ["x"], does: "Reject", group: "Decide", run: () => decide("reject", chosen()) };
const acceptRest = { keys: ["Shift+a"], does: "Accept the rest of this page", group: "Decide", run: () => decide("accept", undecided()) };
const undo = { keys: ["u", "Ctrl+z"], does: "Undo", group: "Decide", run: () => (undoable.pop() ?? (() => toast("Nothing to undo.")))() };
const next = { keys: ["n"], does: isLast ? "Finish" : "Next terms", group: "Move", run: () => saving.then(() => $("failure").hidden && location.reload()) };
const types = JSON.parse($("term-types").textContent).map(({ code, name }, index) => (
  { keys: index < 9 ? [String(index + 1)] : [], does: `Change to ${name}`, group: "Type", code, name, run: () => retype(code) }
));
const help = bindKeys([
  accept, reject, acceptRest, undo,
  { keys: ["j", "ArrowDown"], does: "Next row", group: "Move", repeats: true, run: move(1) },
  { keys: ["k", "ArrowUp"], does: "Previous row", group: "Move", repeats: true, run: move(-1) },
  { keys: ["Space"], does: "Tick the row, to decide several at once", group: "Move", run: () => (tick(current).click(), move(1)()) },
  { keys: ["Escape"], does: "Untick all", group: "Move", run: () => rows.forEach((row) => (tick(row).checked = false)) },
  { keys: ["Enter"], does: "Open the term’s page", group: "Move", run: () => current.querySelector("a").click() },
  next, ...types,
]);

$("decide").append(keyButton(accept, { class: "primary" }), ...[reject, acceptRest, undo].map((row) => keyButton(row)), keyButton(help, { class: "quiet" }));
$("types").append(...types.map((row) => keyButton(row, { class: "quiet small" }, el("span", {}, el("span", { class: `chip type-${row.code}` }, row.code), ` ${row.name}`))));
$("finished").append(keyButton(next, { class: "primary" }));
for (const row of rows) row.addEventListener("click", () => moveTo(row));
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
moveTo(current);
// A reload must stay on this list, or the next "accept all" would fall on terms that nobody checked.
const address = new URL(location);
address.searchParams.set("list", list);
history.replaceState(null, "", address);
