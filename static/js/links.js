// The try-it page. The article's own markup never reaches the page: only its text and our links do.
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

const UNSEEN = /^(SCRIPT|STYLE|TEMPLATE|NOSCRIPT|TEXTAREA|SELECT)$/;
const BLOCK = /^(P|DIV|LI|TR|H[1-6]|BR|BLOCKQUOTE|PRE|SECTION|ARTICLE|DT|DD)$/;

const link = (url, text) => el("a", { href: url, target: "_blank", rel: "noreferrer" }, text);

/** The article as a reader sees it, with only the sponsored links. */
function reading(node) {
  if (node.nodeType === Node.TEXT_NODE) return [node.data];
  if (UNSEEN.test(node.nodeName)) return [];
  const url = node.nodeName === "A" && node.rel === "sponsored" && node.getAttribute("href");
  if (url && /^https?:/i.test(url)) return [link(url, node.textContent)];
  const inner = [...node.childNodes].flatMap(reading);
  return BLOCK.test(node.nodeName) ? [el("div", {}, inner)] : inner;
}

form.addEventListener("answered", ({ detail: { html, links, skipped } }) => {
  const parts = [el("h2", {}, `${links.length || "No"} new link${links.length === 1 ? "" : "s"}`)];
  if (links.length) {
    const article = reading(new DOMParser().parseFromString(html, "text/html").body);
    parts.push(el("div", { class: "reading", tabindex: 0, dir: "auto" }, article), ...table(links, ({ url }) => link(url, url)));
  }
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

const rules = document.getElementById("rules");
const noShop = document.getElementById("no-shop");

function saved({ detail }) {
  rules.elements.shop_url.value = detail.shop_url;
  if (detail.url_template) document.getElementById("no-targets")?.remove();
  if (detail.shop_url) noShop?.remove();
  if (!result.hidden) form.requestSubmit();
}

rules.addEventListener("answered", saved);
noShop?.addEventListener("answered", saved);
