// The try-it page. The linked article is shown as source, never rendered.
import { el } from "./dom.js";

const MOST_ROWS = 200;
const form = document.getElementById("try");
const result = document.getElementById("result");

function table(rows, cell) {
  const line = (row) => el("tr", {}, el("th", { scope: "row", dir: "auto" }, row.text), el("td", { class: "small" }, cell(row)));
  return [
    el("table", {}, el("tbody", {}, rows.slice(0, MOST_ROWS).map(line))),
    ...(rows.length > MOST_ROWS ? [el("p", { class: "muted small" }, `And ${rows.length - MOST_ROWS} more.`)] : []),
  ];
}

form.addEventListener("answered", ({ detail: { html, links, skipped } }) => {
  const parts = [el("h2", {}, `${links.length || "No"} new link${links.length === 1 ? "" : "s"}`)];
  if (links.length) parts.push(...table(links, ({ url }) => el("a", { href: url, target: "_blank", rel: "noreferrer" }, url)));
  if (skipped.length) parts.push(el("h3", {}, "Left unlinked"), ...table(skipped, ({ reason }) => reason));
  if (links.length) {
    const copy = el("button", { type: "button", class: "small", "data-copies": html }, "Copy");
    parts.push(el("div", { class: "row between" }, el("h3", {}, "The linked HTML"), copy), el("pre", { tabindex: 0 }, html));
  } else if (!skipped.length) {
    parts.push(el("p", { class: "muted" }, "The article has no unlinked brand, product or category from the dictionary."));
  }
  result.replaceChildren(...parts);
  result.hidden = false;
});

document.getElementById("rules").addEventListener("answered", ({ detail }) => {
  if (detail.url_template) document.getElementById("no-targets")?.remove();
  if (detail.shop_url) document.getElementById("no-shop")?.remove();
  if (!result.hidden) form.requestSubmit();
});
