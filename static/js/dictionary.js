// The list of terms: filters that apply at once, and actions for the ticked rows.
import { el, toast } from "./dom.js";

const filters = document.getElementById("filters");
const list = document.getElementById("terms");
const boxes = [...list.querySelectorAll("[name='ids[]']")];
const ticked = () => boxes.filter((box) => box.checked);

filters.addEventListener("change", ({ target }) => target.matches("select") && filters.requestSubmit());

list.addEventListener("change", ({ target }) => {
  const all = document.getElementById("all");
  if (target === all) for (const box of boxes) box.checked = all.checked;
  all.checked = ticked().length === boxes.length;
  document.getElementById("bulk").disabled = !ticked().length;
});

document.getElementById("merge")?.addEventListener("click", () => {
  if (ticked().length < 2) return toast("Tick at least two terms to merge.");
  const choices = ticked().flatMap(({ value, ariaLabel }, i) => [
    el("input", { type: "hidden", name: "ids[]", value }),
    el("label", { class: "check" }, el("input", { type: "radio", name: "into", value, checked: i === 0 }), ariaLabel),
  ]);
  document.getElementById("merge-choices").replaceChildren(...choices);
  document.getElementById("merge-terms").showModal();
});
