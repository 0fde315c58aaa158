// Pages change things only through the REST API, with forms that say where and what next:
//
//   data-api="URL"        where to send the fields; a submit button's own data-api wins
//   data-method="PATCH"   POST unless given
//   data-then="/x/{id}/"  where to go, with fields of the answer filled in; "stay" stays and
//                         fires an `answered` event; by default the page reloads
//   data-done="Saved."    a message for afterwards, with fields of the answer filled in
//   data-confirm="Sure?"  a question to ask first
//
// Checkboxes are booleans, number inputs numbers, and `name[]` fields lists. A field with
// data-json holds JSON, and one with data-lines a list of its lines. A form with a file
// input goes as multipart.
import { request } from "./api.js";
import { el, toast } from "./dom.js";

function fieldsOf(form, submitter) {
  if (form.querySelector("input[type=file]")) return new FormData(form, submitter);
  const fields = {};
  for (const input of form.elements) {
    if (!input.name || input.disabled || (input.type === "submit" && input !== submitter)) continue;
    let value = input.value;
    if (input.type === "number") value = value === "" ? null : Number(value);
    else if ("json" in input.dataset) value = JSON.parse(value || "null");
    else if ("lines" in input.dataset) value = value.split("\n").filter((line) => line.trim());
    const unticked = ["checkbox", "radio"].includes(input.type) && !input.checked;
    if (input.name.endsWith("[]")) (fields[input.name.slice(0, -2)] ??= []).push(...(unticked ? [] : [value]));
    else if (input.type === "checkbox") fields[input.name] = input.checked;
    else if (!unticked) fields[input.name] = value;
  }
  return fields;
}

function showError(form, error) {
  let message = error.message;
  for (const [name, text] of Object.entries(error.fields ?? {})) {
    const input = form.elements[name];
    input?.setAttribute?.("aria-invalid", "true");
    const label = input?.labels?.[0]?.firstChild?.textContent.trim();
    if (label) message = message.replace(`${name}: ${text}`, () => `${label}: ${text}`);
  }
  if (form.closest("[data-live]")) toast(message);
  else form.append(el("p", { class: "notice bad", role: "alert", "data-error": true }, message));
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  const { api, method = "POST", then, done, confirm: question } = { ...form.dataset, ...event.submitter?.dataset };
  if (!api) return;
  event.preventDefault();
  if (form.ariaBusy === "true" || (question && !confirm(question))) return;
  form.ariaBusy = "true";
  for (const button of form.elements) button.classList.toggle("pressed", button === event.submitter);
  form.querySelector("[data-error]")?.remove();
  for (const input of form.elements) input.removeAttribute("aria-invalid");
  // Whoever follows a link before the answer comes must not be called back by it.
  let isLeaving = false;
  const leave = () => (isLeaving = true);
  addEventListener("beforeunload", leave);
  try {
    const answer = await request(method, api, fieldsOf(form, event.submitter));
    const fill = (text) => text.replace(/\{(\w+)\}/g, (_, name) => answer[name]);
    if (then === "stay") {
      if (done) toast(fill(done));
      form.dispatchEvent(new CustomEvent("answered", { detail: answer, bubbles: true }));
    } else if (!isLeaving) {
      if (done) sessionStorage.toast = fill(done);
      if (then) location.assign(fill(then));
      else location.reload();
      return; // the form stays busy until the page goes
    }
  } catch (error) {
    showError(form, error);
  } finally {
    removeEventListener("beforeunload", leave);
  }
  form.ariaBusy = null;
});

addEventListener("pageshow", () => {
  for (const form of document.forms) form.ariaBusy = null;
  if (sessionStorage.toast) toast(sessionStorage.toast);
  sessionStorage.removeItem("toast");
});
