// The import pages: upload as soon as files are chosen, and keep a draft's preview in step.
import { request } from "./api.js";
import { refresh, toast } from "./dom.js";

const stored = document.getElementById("options");
const options = stored && JSON.parse(stored.textContent);
let saving = Promise.resolve();

/** The options that one control changes. Columns, labels and interests are objects, sent whole. */
function changeOf(input) {
  const group = input.dataset.in;
  if (group) return { [group]: { ...options[group], [input.name]: input.value } };
  // The columns get other names when the header goes or comes, or is decoded anew.
  if (input.name === "has_header") return { has_header: input.checked, columns: {} };
  if (input.name === "encoding") return { encoding: input.value, columns: {} };
  return { [input.name]: input.type === "checkbox" ? input.checked : input.value };
}

async function save(input) {
  const draft = document.getElementById("draft");
  try {
    Object.assign(options, (await request("PATCH", draft.dataset.draft, changeOf(input))).options);
  } catch (error) {
    toast(error.message);
  }
}

/** Show the preview again. `refresh` spares a region whose field has the focus, so take it off. */
async function redraw() {
  const focused = document.activeElement;
  focused.blur();
  await refresh([document.getElementById("draft")]);
  (document.getElementById(focused.id) ?? focused).focus();
}

/** Send the chosen files as a draft. `request` uses fetch, which cannot tell how far it has got. */
function upload(form) {
  const notice = form.querySelector("[role=alert]");
  const show = (percent) => {
    form.querySelector("progress").value = percent;
    form.querySelector("output").textContent = `${percent}%`;
  };
  const sending = Object.assign(new XMLHttpRequest(), { responseType: "json" });
  sending.upload.onprogress = ({ loaded, total }) => show(Math.floor((100 * loaded) / total));
  sending.onloadend = () => {
    const { status, response } = sending;
    if (status === 201) return location.assign(`${form.dataset.drafts}${response.id}/`);
    const reason = status ? `The server answered ${status}.` : "The upload broke off. Choose the files again.";
    Object.assign(notice, { textContent: response?.error?.message ?? reason, hidden: false });
    form.ariaBusy = null;
    form.elements.files.value = ""; // so that choosing the same file again counts as a change
  };
  sending.open("POST", form.action);
  sending.send(new FormData(form));
  show(0);
  notice.hidden = true;
  form.ariaBusy = "true";
}

let isStarting = false;

document.addEventListener("change", ({ target }) => {
  if (target.matches("#upload [type=file]")) {
    if (target.files.length && target.form.ariaBusy !== "true") upload(target.form);
  } else if (target.closest("[data-sends-on-change]")) {
    target.form.requestSubmit();
  } else if (target.closest("#draft")) {
    // A page's interest changes nothing else, and a redraw would disturb typing the next one.
    const staysAsItIs = target.dataset.in === "interests";
    saving = saving.then(() => save(target)).then(() => isStarting || staysAsItIs || redraw());
  }
});

// A click on Import straight after typing must wait until what was typed is saved.
document.addEventListener("click", async (event) => {
  const button = event.target.closest("#draft button");
  if (!button) return;
  event.preventDefault();
  isStarting = true;
  await saving;
  isStarting = false;
  const current = document.getElementById(button.id);
  current.form.requestSubmit(current);
});

document.addEventListener("answered", ({ target }) => target.querySelector(".badge")?.remove());
