// Shows workers' links, which the server gives out only once.
import { el } from "../dom.js";

const dialog = document.getElementById("links");

document.addEventListener("answered", ({ target, detail }) => {
  if (!("links" in target.dataset)) return;
  const rows = detail.links.map(({ name, url }) =>
    el("div", { class: "row" },
      el("div", { class: "grow" }, el("b", { dir: "auto" }, name), el("br"), el("a", { href: url, target: "_blank", class: "small breaks" }, url)),
      el("button", { type: "button", "data-copies": url }, "Copy")));
  if (rows.length > 1) {
    const all = detail.links.map(({ name, url }) => `${name}: ${url}`).join("\n");
    rows.push(el("button", { type: "button", "data-copies": all }, "Copy all"));
  }
  document.getElementById("link-list").replaceChildren(...rows);
  target.closest("dialog")?.close();
  dialog.showModal();
});

dialog.addEventListener("close", () => location.reload());
