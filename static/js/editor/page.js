// The page editor: the text and the tree side by side, with one cursor in both.
import { el, toast } from "../dom.js";
import { keyButton } from "../keys.js";
import { pageKeys } from "./page-keys.js";
import { createViews } from "./page-views.js";
import { percent, plural } from "./text.js";
import * as tree from "./tree.js";

export function createEditor(config, desk) {
  let sight = {};
  let found = [];
  let still = null; // the pane under the pointer, which must not scroll away from it
  let pressed = null; // the line on which a drag began

  const views = createViews(() => sight);
  const stage = el("div", { id: "stage", tabindex: -1, role: "application", "aria-roledescription": "page editor", "aria-labelledby": "question" }, views.text, views.outline);
  const field = el("input", { type: "search", placeholder: "Search ( / )", "aria-label": "Search the page", oninput: search, onkeydown: leaveSearch });
  const keys = pageKeys(desk, { focus: () => field.select(), next: (state, by) => tree.cycle(state, found, by, "Nothing matches the search.") });
  const tool = (row, ...words) => keyButton(row, { class: "quiet small" }, ...words);
  const [siblingCount, pathCount, doubtCount, matchCount] = [1, 2, 3, 4].map(() => el("span", { class: "count" }));
  const matchTools = el("span", { class: "row tools", hidden: true }, matchCount, keys.matches.map((row, index) => keyButton(row, { class: "quiet small", "aria-label": row.does }, "‹›"[index])));
  const offTopic = tool(keys.offTopic);
  const crumbs = el("code", { class: "crumbs muted" });
  const total = el("span", {});

  function search() {
    const words = field.value.trim().toLowerCase();
    found = words ? desk.state.page.nodes.filter(({ text }) => text.toLowerCase().includes(words)) : [];
    matchTools.hidden = !words;
    matchCount.textContent = `${found.length} found`;
    desk.apply((state) => tree.goTo(state, found.find(({ place }) => place >= state.at) ?? found[0] ?? tree.cursor(state)));
  }

  function leaveSearch(event) {
    if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Escape") field.value = "";
    search();
    desk.focus();
  }

  function nodeAt(target) {
    const element = target.closest("[data-place]") ?? target.closest(".reading p")?.querySelector(":scope > [data-place]:only-child");
    return element && desk.state.page.nodes[element.dataset.place];
  }

  function point(event, change) {
    still = event.target.closest(".pane");
    desk.apply(change);
    still = null;
  }

  const toggleSelection = (state) => tree.toggle(state, tree.selection(state));

  stage.addEventListener("mousedown", (event) => (pressed = event.button ? null : nodeAt(event.target)));
  stage.addEventListener("mouseover", (event) => {
    const node = event.buttons === 1 && pressed && nodeAt(event.target);
    if (node) point(event, (state) => tree.extendTo(tree.goTo(state, pressed), node));
  });
  stage.addEventListener("mouseup", (event) => {
    const [first, node] = [pressed, nodeAt(event.target)];
    pressed = null;
    if (!first) return;
    if (node !== first) point(event, (state) => (state.from === state.at ? state : toggleSelection(state)));
    else if (event.shiftKey) point(event, (state) => markRange(state, node));
    else if (event.target.closest(".twisty, .fold")) point(event, (state) => tree.fold(state, node));
    else point(event, (state) => (node.isLine ? toggleSelection(tree.goTo(state, node)) : tree.goTo(state, node)));
  });

  /** A Shift-click gives the whole range the mark of the line that was clicked before. */
  function markRange(state, node) {
    const range = tree.extendTo(state, node);
    return tree.mark(range, tree.selection(range), state.marked.has(state.from) || !state.page.nodes[state.from].isLine);
  }

  function pathOf(node) {
    const tags = [];
    for (let each = node; each; each = each.parent) tags.unshift(each.tag);
    return (tags.length > 8 ? ["…", ...tags.slice(-7)] : tags).join(" › ");
  }

  function describe(state) {
    if (state.offTopic) return "Set aside as not about the interest.";
    const node = tree.cursor(state);
    const lines = tree.selection(state);
    const marked = lines.filter(({ place }) => state.marked.has(place)).length;
    if (!node.isLine || lines.length > 1) return `${node.tag}${state.folded.has(node.place) ? ", folded" : ""}: ${plural(lines.length, "line")} selected, ${marked} marked.`;
    const doubt = tree.isOpenQuestion(state, node) ? `, doubtful at ${percent(node.score)}` : "";
    return `${marked ? "Marked" : "Not marked"}${doubt}: ${node.text} (${node.tag}). ${state.marked.size} in all.`;
  }

  function source({ url }) {
    const address = /^https?:\/\//i.test(url) && URL.canParse(url) && new URL(url);
    return address ? [" · ", el("a", { href: address.href, target: "_blank", rel: "noreferrer" }, address.hostname)] : [];
  }

  return {
    stage,
    keys: keys.all,
    parts: [
      el("div", { class: "row between page-tools" },
        el("div", { class: "row tools", role: "group", "aria-label": "Mark" },
          tool(keys.toggle, "Mark"), tool(keys.siblings, "This list", siblingCount), tool(keys.path, "All like it", pathCount), tool(keys.fold, "Fold"), tool(keys.clear, "Clear"), offTopic),
        el("div", { class: "row" }, matchTools, field)),
      stage,
      el("div", { class: "row between small" },
        el("div", { class: "row tools", role: "group", "aria-label": "Doubtful lines" }, tool(keys.doubtful, "Next doubtful", doubtCount), tool(keys.yes, "Yes"), tool(keys.no, "No")),
        crumbs, total),
    ],
    start: tree.begin,
    valueOf: tree.valueOf,
    open(card) {
      [field.value, found, matchTools.hidden, doubtCount.textContent] = ["", [], true, ""];
      views.text.scrollTop = views.outline.scrollTop = 0;
      const interest = el("bdi", { class: "interest" }, card.interest.replaceAll("-", " ") || "this interest");
      return { question: ["Which lines name something to buy for ", interest, "?"], about: [el("bdi", {}, card.text.slice(0, 90)), ...source(card)] };
    },
    draw(state) {
      const placesOf = (nodes) => new Set(nodes.map(({ place }) => place));
      sight = { state, selected: placesOf(tree.selection(state)), matches: placesOf(found) };
      stage.classList.toggle("off-topic", state.offTopic);
      offTopic.ariaPressed = state.offTopic;
      siblingCount.textContent = tree.siblings(state).length;
      pathCount.textContent = tree.samePath(state).length;
      const doubts = tree.openQuestions(state).length;
      if (!doubts && Number(doubtCount.textContent)) toast("No doubtful line is left.");
      doubtCount.textContent = doubts;
      crumbs.textContent = pathOf(tree.cursor(state));
      const { prelabel, suggested_by: by } = desk.card;
      const origin = !prelabel ? " · No suggestions yet" : prelabel.scores && !desk.card.answer ? ` · Dashed lines are suggested${by && ` by ${by}`}` : "";
      total.replaceChildren(el("b", {}, state.offTopic ? "Not about the interest" : `${state.marked.size} marked`), state.offTopic ? "" : origin);
      views.draw(still);
    },
    describe,
    summary: (state) => `${desk.card.text}, for ${desk.card.interest}. ${plural(state.marked.size, "line")} marked, ${tree.openQuestions(state).length} doubtful.`,
  };
}
