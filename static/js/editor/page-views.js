// A page drawn twice from its tree: as readable text, and as the tree itself. Only tag names and
// text are used, and both go in as text, so nothing of the page's own HTML is ever rendered.
import { el } from "../dom.js";
import { Pane } from "./pane.js";
import { percent, plural } from "./text.js";
import * as tree from "./tree.js";

const INLINE = new Set(["text", "span", "strong", "small", "label", "time", "a", "em", "i", "b"]);
const LONGEST_PARAGRAPH = 30;
const MOST_COLUMNS = 8;

/** Only a row of plain cells: tables that lay out a whole page read better one line below another. */
const isCell = ({ parent }) => ["tr", "thead"].includes(parent?.tag) && parent.children.length <= MOST_COLUMNS && parent.children.every((cell) => !cell.children.length);

/** Lines that run on in one paragraph, as in `<li><b>Tent</b> for two</li>`, share a row, as do a table's cells. A run of one tag is a list. */
function paragraphs(stops) {
  const rows = [];
  for (const node of stops) {
    const last = rows.at(-1)?.at(-1);
    const isBeside = last?.isLine && node.isLine && last.parent === node.parent;
    const runsOn = isBeside && last.tag !== node.tag && INLINE.has(node.tag) && (INLINE.has(last.tag) || last.tag === "br");
    if ((runsOn || (isBeside && isCell(node))) && rows.at(-1).length < LONGEST_PARAGRAPH) rows.at(-1).push(node);
    else rows.push([node]);
  }
  return rows;
}

function kindOf(node) {
  if (isCell(node)) return "cells";
  const opens = node.position === 1 && node.parent;
  if (/^h[1-6]$/.test(node.tag) || (INLINE.has(node.tag) && /^h[1-6]$/.test(node.parent?.tag))) return "title-row";
  if (node.tag === "li" || (opens && node.parent.tag === "li")) return "bullet";
  return node.tag === "br" ? "" : "spaced";
}

/** `sight()` gives the present state, with its `selected` places and search `matches`. */
export function createViews(sight) {
  function paint(block) {
    const { state, selected, matches } = sight();
    for (const element of block.querySelectorAll("[data-place]")) {
      const node = state.page.nodes[element.dataset.place];
      const { place } = node;
      const marked = state.marked.has(place);
      const flags = {
        marked,
        suggested: marked && node.score !== undefined && !state.checked.has(place),
        doubtful: tree.isOpenQuestion(state, node),
        selected: selected.has(place),
        cursor: place === state.at,
        match: matches.has(place),
      };
      for (const [name, on] of Object.entries(flags)) element.classList.toggle(name, on);
      if (element.role && node.isLine) element.ariaChecked = marked;
    }
  }

  const score = (node) => node.isDoubtful && el("small", { class: "score" }, percent(node.score));

  function foldNote(node) {
    const { state } = sight();
    const lines = tree.linesUnder(state, node);
    return [`${plural(lines.length, "line")} folded`, lines[0]?.text].filter(Boolean).join(": ");
  }

  function drawParagraph(nodes) {
    const [first] = nodes;
    if (!first.isLine) return el("p", { class: "spaced" }, el("span", { class: "fold", "data-place": first.place }, foldNote(first)));
    const line = (node) => el("span", { class: ["strong", "th"].includes(node.tag) ? "line strong" : "line", "data-place": node.place }, node.text || `Empty ${node.tag}`, score(node));
    return el("p", { class: kindOf(first), dir: "auto" }, nodes.flatMap((node) => [line(node), " "]));
  }

  function drawNode(node) {
    const isFolded = sight().state.folded.has(node.place);
    const row = el("div", {
      id: `node-${node.place}`, class: "node", role: "treeitem", "data-place": node.place, "aria-level": node.depth + 1,
      "aria-posinset": node.position, "aria-setsize": node.parent?.children.length ?? 1, "aria-expanded": node.children.length > 0 && String(!isFolded),
    },
    el("span", { class: node.children.length ? "twisty" : "box", "aria-hidden": "true" }),
    el("code", {}, node.tag),
    el("bdi", {}, isFolded ? foldNote(node) : node.text.slice(0, 200)),
    score(node));
    row.style.setProperty("--depth", node.depth);
    return row;
  }

  const text = new Pane(el("div", { class: "pane reading", role: "region", "aria-label": "The page as text", tabindex: 0 }), { drawRow: drawParagraph, paint, rowHeight: 2.2 });
  const outline = new Pane(el("div", { class: "pane outline", role: "tree", "aria-label": "The page as a tree", tabindex: 0 }), { drawRow: drawNode, paint, rowHeight: 1.625 });
  let view;

  /** Bring both panes up to date, and show the cursor in each but `still`. */
  function draw(still) {
    const { state } = sight();
    if (view !== tree.viewOf(state)) {
      view = tree.viewOf(state);
      text.setRows(paragraphs(view.stops));
      outline.setRows(view.shown);
    }
    text.repaint();
    outline.repaint();
    const paragraph = text.hold(text.rows.findIndex((nodes) => nodes.at(-1).place >= state.at));
    const row = outline.hold(view.shown.indexOf(tree.cursor(state)));
    outline.node.setAttribute("aria-activedescendant", row.id);
    if (paragraph && still !== text.node) text.reveal(paragraph.querySelector(".cursor") ?? paragraph);
    if (still !== outline.node) outline.reveal(row);
  }

  return { text: text.node, outline: outline.node, draw };
}
