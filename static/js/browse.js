// The data browser: filters, ticking rows, and actions on the ticked rows or on all that match.
import { request } from "./api.js";
import { el, toast } from "./dom.js";

const byId = (id) => document.getElementById(id);
const [list, filters, bulk] = ["list", "filters", "bulk"].map(byId);
const { project, kind } = list.dataset;
const query = new URLSearchParams(location.search);
const filter = Object.fromEntries([...query].filter(([name, value]) => value.trim() && filters.elements[name]));

const boxes = () => [...list.querySelectorAll("tbody input")];
const ticked = () => boxes().filter((box) => box.checked).map((box) => Number(box.value));
const nextLink = () => list.querySelector("a[rel=next]");
const isPartial = () => Boolean(nextLink()) || query.has("after");
const choice = () => (wholeFilter ? { filter } : { ids: ticked() });
const counted = (count, plural) => `${count.toLocaleString("en")} ${count === 1 ? plural.slice(0, -1) : plural}`;

let wholeFilter = false;
let total = null;
let lastTicked = null;

filters.addEventListener("change", ({ target }) => target.matches("select, [type=checkbox]") && filters.requestSubmit());
filters.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) if (!value || (name === "sort" && value === "newest")) formData.delete(name);
});

function showChoice() {
  const count = ticked().length;
  const all = boxes().length;
  if (count < all) wholeFilter = false;
  Object.assign(byId("tick-all"), { checked: count > 0 && count === all, indeterminate: count > 0 && count < all });
  byId("choose-all").hidden = wholeFilter || !count || count < all || !isPartial();
  bulk.querySelector("button").disabled = !count;
  const matches = total === null ? "" : counted(total, kind);
  if (wholeFilter) byId("count").textContent = `All ${matches || kind} that match are chosen`;
  else byId("count").textContent = [matches, count && `${count} ticked`].filter(Boolean).join(", ");
}

function tick({ target, shiftKey }) {
  const all = boxes();
  if (target.id === "tick-all") for (const box of all) box.checked = target.checked;
  else if (!all.includes(target)) return;
  else if (shiftKey && lastTicked) {
    const [from, to] = [all.indexOf(lastTicked), all.indexOf(target)].sort((a, b) => a - b);
    for (const box of all.slice(from, to + 1)) box.checked = target.checked;
  }
  lastTicked = all.includes(target) ? target : null;
  showChoice();
}

async function count() {
  byId("count-all").hidden = true;
  byId("count").textContent = "Counting…";
  try {
    total = (await request("GET", `${project}items/count/?${new URLSearchParams(filter)}`)).count;
  } catch (error) {
    toast(error.message);
  }
  showChoice();
}

/** The server reads a bounded stretch of a large project for each page. Go on until this one is full. */
async function lookFurther() {
  for (let link; (link = nextLink()) && boxes().length < Number(list.dataset.size); ) {
    byId("looking").hidden = false;
    const response = await fetch(link.href).catch(() => null);
    if (!response?.ok || response.redirected) break;
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    list.querySelector("tbody").append(...page.querySelectorAll("#list tbody tr"));
    const further = page.querySelector("#list a[rel=next]");
    if (further) link.href = further.getAttribute("href");
    else link.remove();
  }
  byId("looking").hidden = true;
}

/** Send an order, and show the list again with its outcome, or with the job that carries it out. */
async function send(url, body) {
  if (list.ariaBusy === "true") return;
  list.ariaBusy = "true";
  try {
    const answer = await request("POST", url, body);
    query.delete("job");
    if (answer.state) query.set("job", answer.id);
    else sessionStorage.outcome = JSON.stringify({ ...answer, canUndo: body?.action === "delete" });
    location.replace(`${location.pathname}?${query}`);
  } catch (error) {
    toast(error.message);
    list.ariaBusy = null;
  }
}

function showOutcome() {
  const outcome = JSON.parse(sessionStorage.outcome ?? "null");
  sessionStorage.removeItem("outcome");
  if (!outcome) return;
  const undo = outcome.canUndo && outcome.deletion && `${project}deletions/${outcome.deletion}/undo/`;
  const button = undo && el("button", { class: "small", "data-undo": undo }, "Undo");
  list.before(el("p", { id: "outcome", class: "notice good row", role: "status" }, outcome.message, button));
}

async function askBeforeDeleting() {
  byId("loss").textContent = "Counting what would go…";
  byId("delete").disabled = true;
  byId("deletion").showModal();
  try {
    const loss = await request("POST", `${project}deletions/preview/`, choice());
    byId("loss").textContent =
      `${counted(loss.items, kind)} will go, ${loss.labelled.toLocaleString("en")} of them labelled and ${loss.gold.toLocaleString("en")} gold, ` +
      `with ${counted(loss.annotations, "annotations")} and ${counted(loss.comments, "comments")}.`;
    byId("delete").disabled = !loss.items;
  } catch (error) {
    byId("loss").textContent = error.message;
  }
}

function setUpActions() {
  const { order, industry } = bulk.elements;
  const act = () => send(`${project}items/bulk/`, { action: order.value, ...choice(), ...(industry.hidden ? {} : { industry: industry.value }) });
  industry.append(...[...(filters.elements.industry?.options ?? [])].slice(1).map(({ text, value }) => new Option(text, value)));
  order.addEventListener("change", () => (industry.hidden = order.value !== "set_industry"));
  bulk.addEventListener("submit", (event) => {
    event.preventDefault();
    if (order.value === "delete") askBeforeDeleting();
    else act();
  });
  byId("delete").addEventListener("click", () => (byId("deletion").close(), act()));
  byId("choose-all").addEventListener("click", () => ((wholeFilter = true), showChoice(), order.focus()));
  byId("count-all").addEventListener("click", count);
  list.addEventListener("click", tick);
}

document.addEventListener("click", ({ target }) => target.dataset.undo && send(target.dataset.undo));
showOutcome();
if (bulk) {
  setUpActions();
  await lookFurther();
  if (!isPartial()) total = boxes().length;
  showChoice();
  if (total === null && "countNow" in list.dataset) count();
  else byId("count-all").hidden = total !== null;
}
