// The box in which an admin tries the live model on titles or on a page.
import { request } from "./api.js";
import { el } from "./dom.js";

const form = document.getElementById("try");
const box = document.getElementById("answer");

function show(...content) {
  box.hidden = false;
  box.replaceChildren(...content.filter(Boolean));
}

const waiting = (words) => show(el("p", { class: "muted" }, words), el("progress", { "aria-label": words }));
const percent = (confidence) => `${Math.round(100 * confidence)}%`;

/** A slow prediction answers with its job, which is then followed to its end. */
async function predict(url, body) {
  let answer = await request("POST", url, body);
  while (answer.state) {
    if (answer.state === "done") return answer.result;
    if (!["queued", "running"].includes(answer.state)) throw new Error(answer.error || "It was cancelled.");
    waiting(answer.stage || "Waiting for a worker…");
    await new Promise((resolve) => setTimeout(resolve, 1000));
    answer = await request("GET", `${form.dataset.jobs}${answer.id}/`);
  }
  return answer;
}

function marked({ text, spans }) {
  const characters = [...text]; // offsets count code points
  const cut = (start, end) => characters.slice(start, end).join("");
  const parts = spans.flatMap(({ start, end, label, confidence, source }, i) => [
    cut(spans[i - 1]?.end ?? 0, start),
    el("mark", { class: `term suggested type-${label}` },
      cut(start, end),
      el("span", { class: `chip type-${label}` }, label),
      el("small", {}, source ?? percent(confidence))),
  ]);
  return el("p", { class: "labelled", dir: "auto" }, parts, cut(spans.at(-1)?.end ?? 0));
}

async function parseTitles() {
  const lines = form.elements.titles.value.split("\n").filter((line) => line.trim());
  if (!lines.length) throw new Error("Type a title first.");
  const titles = lines.map((text) => ({ text, industry: form.elements.industry.value }));
  const answer = await predict(form.dataset.parse, { titles });
  show(el("h2", {}, `Parsed by ${answer.model}`), ...answer.titles.map(marked));
}

async function extractTypes() {
  const body = new FormData(form);
  if (!form.elements.file.files.length) body.delete("file");
  const { model, notice, nodes } = await predict(form.dataset.extract, body);
  const rows = nodes.map(({ text, confidence }) =>
    el("tr", {}, el("td", { dir: "auto" }, text), el("td", { class: "num" }, percent(confidence))));
  const head = el("tr", {}, el("th", {}, "Product type"), el("th", { class: "num" }, "Confidence"));
  show(
    el("h2", {}, `Read by ${model}`),
    notice && el("p", { class: "notice warn" }, notice),
    rows.length
      ? el("table", {}, el("thead", {}, head), el("tbody", {}, rows))
      : el("p", { class: "muted" }, "No product type was found on this page."),
  );
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (form.ariaBusy === "true") return;
  form.ariaBusy = "true";
  waiting("Asking the model. The first answer takes a few seconds…");
  try {
    await (form.dataset.parse ? parseTitles() : extractTypes());
  } catch (error) {
    show(el("p", { class: "notice bad" }, error.message));
  }
  form.ariaBusy = null;
});
