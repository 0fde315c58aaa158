// The title editor: the type palette, the title, and the model's close calls.
import { el } from "../dom.js";
import { keyButton } from "../keys.js";
import * as edit from "./spans.js";
import { titleKeys } from "./title-keys.js";
import { createHints, reviewOccurrences } from "./terms.js";
import { capital, chip, cut, percent, plural } from "./text.js";

const SOURCES = { dictionary: "the dictionary", shop: "the shop’s own data" };

export function createEditor(config, desk) {
  const names = Object.fromEntries(config.types.map(({ code, name }) => [code, name]));
  const keys = titleKeys(config.types, desk, () => reviewOccurrences(config, desk));
  const line = el("p", { class: "title", dir: "auto" });
  const stage = el("div", { id: "stage", tabindex: 0, role: "application", "aria-roledescription": "title editor", "aria-labelledby": "question" }, line);
  const inspected = el("p", {});
  const hints = createHints(config);
  const calls = el("div", { class: "calls" });
  const callsBox = el("div", { class: "calls-box", role: "group", "aria-label": "Close calls" },
    el("p", { class: "small muted" }, "Close calls, which the model also considered"), calls);
  const palette = keys.types.map((row) =>
    keyButton(row, { class: `quiet small type-${row.code}` }, chip(row.code), el("span", {}, capital(names[row.code]))));
  const tool = (row, ...words) => keyButton(row, { class: "quiet small", "aria-label": row.does }, ...words);
  const edge = (name, rows) => el("span", { class: "edge" }, el("span", { class: "small muted" }, name), tool(rows[0], "‹"), tool(rows[1], "›"));
  const letters = tool(keys.letters, "Cut");
  const tools = el("div", { class: "row tools", role: "group", "aria-label": "Change the selected term" },
    tool(keys.remove, "Remove"), edge("Start", keys.start), edge("End", keys.end),
    tool(keys.split, "Split"), tool(keys.merge, "Merge"), letters, tool(keys.applyToAll, "Apply to all"), tool(keys.clear, "Clear"));

  let units = []; // as drawn, each with its element
  let drawn = {};
  let anchor = null; // the unit on which a drag began
  let hovered = null;

  const words = ({ start, end }) => cut(desk.card.text, start, end);

  function drawTitle(state) {
    const { characters } = state.title;
    const text = (start, end) => characters.slice(start, end).join("");
    units = edit.unitsOf(state);
    const marks = new Map(state.spans.map((span) => [span, markFor(span)]));
    const parts = new DocumentFragment();
    let [position, open] = [0, undefined];
    for (const unit of units) {
      unit.span = state.spans.find((span) => edit.overlaps(span, unit));
      const selected = edit.overlaps(unit, state);
      unit.node = el("span", { class: selected ? "unit selected" : "unit" }, text(unit.start, unit.end));
      const gap = el("span", { class: selected && unit.start > state.start && "selected" }, text(position, unit.start));
      (unit.span && unit.span === open ? marks.get(open) : parts).append(gap);
      if (unit.span && unit.span !== open) parts.append(marks.get(unit.span));
      (marks.get(unit.span) ?? parts).append(unit.node);
      [position, open] = [unit.end, unit.span];
    }
    line.replaceChildren(parts, text(position));
    line.classList.toggle("letters", state.letters);
    placeTags();
    makeRoomForTags([...marks.values()]);
    placeTags();
  }

  function markFor(span) {
    const tag = el("span", { class: "tag", dir: "ltr" }, chip(span.label), span.confidence != null && percent(span.confidence));
    return el("mark", { class: `term type-${span.label}${edit.isSuggested(span) ? " suggested" : ""}` }, tag);
  }

  /** Under the first word of each term. In mixed directions, that is not where the term opens. */
  function placeTags() {
    const frame = line.getBoundingClientRect();
    const fromRight = line.matches(":dir(rtl)");
    const places = [...line.querySelectorAll(".tag:not(:only-child)")].map((tag) => [tag, tag.nextSibling.getClientRects()[0]]);
    for (const [tag, word] of places.filter(([, box]) => box)) {
      tag.style.top = `${word.bottom - frame.top}px`;
      if (fromRight) tag.style.right = `${frame.right - word.right}px`;
      else tag.style.left = `${word.left - frame.left}px`;
    }
  }

  new ResizeObserver(placeTags).observe(line);

  /** Tags hang below their terms, so labelling does not move the text unless two would collide. */
  function makeRoomForTags(marks) {
    const tags = marks.map((mark) => mark.firstChild?.getBoundingClientRect());
    marks.slice(0, -1).forEach((mark, index) => {
      const [tag, next] = [tags[index], tags[index + 1]];
      const overlap = Math.min(tag.right, next.right) - Math.max(tag.left, next.left) + 6;
      if (overlap > 0 && Math.abs(tag.top - next.top) < tag.height) mark.style.marginInlineEnd = `${overlap}px`;
    });
  }

  function drawCalls(state) {
    const hadFocus = [...calls.children].indexOf(document.activeElement);
    callsBox.classList.toggle("none", !state.title.closeCalls.length);
    calls.replaceChildren(...state.title.closeCalls.map((call, index) => {
      const taken = state.spans.some((span) => edit.same(span, call));
      const preview = (on) => () => units.forEach((unit) => unit.node.classList.toggle("preview", on && edit.overlaps(unit, call)));
      const attributes = { class: `small type-${call.label}`, title: words(call), "aria-pressed": String(taken), onpointerenter: preview(true), onpointerleave: preview(false) };
      return keyButton(keys.calls[index], attributes, chip(call.label), el("bdi", {}, words(call)), el("small", {}, percent(call.confidence)));
    }));
    calls.children[hadFocus]?.focus();
  }

  function about(place, state) {
    const span = state.spans.find((each) => edit.samePlace(each, place));
    if (!span) return `“${words(place)}”: choose a type to label it.`;
    if (!edit.isSuggested(span)) return `“${words(span)}”: ${names[span.label]}.`;
    const source = SOURCES[span.source] ?? desk.card.suggested_by;
    const sure = span.confidence == null ? "" : `, ${percent(span.confidence)} sure`;
    return `“${words(span)}”: ${names[span.label]}, suggested${source && ` by ${source}`}${sure}.`;
  }

  function inspect(place, withHints) {
    inspected.textContent = about(place, desk.state);
    hints.show(withHints && !anchor ? words(place) : null, desk.card.item);
  }

  /** The unit nearest to the pointer, so that a drag may start in the margin. */
  function unitAt({ clientX: x, clientY: y }) {
    const distance = (box) => Math.max(0, Math.abs(y - (box.top + box.bottom) / 2 - box.height / 4) - box.height) * 1000 + Math.max(0, box.left - x, x - box.right);
    const distances = units.map(({ node }) => Math.min(...[...node.getClientRects()].map(distance)));
    return units[distances.indexOf(Math.min(...distances))];
  }

  const hull = (a, b) => ({ start: Math.min(a.start, b.start), end: Math.max(a.end, b.end) });

  stage.addEventListener("pointerdown", (event) => {
    if (event.button || !units.length) return;
    const { state } = desk;
    const unit = unitAt(event);
    stage.setPointerCapture(event.pointerId);
    anchor = { ...(event.shiftKey ? state : unit), x: event.clientX, y: event.clientY };
    // A click takes a whole term, and a second click one word of it.
    const whole = unit.span && !event.shiftKey && !state.letters && !(edit.samePlace(unit.span, state) && drawn.clicked);
    desk.apply((now) => edit.select(now, whole ? unit.span : hull(anchor, unit)));
    drawn.clicked = true;
  });
  stage.addEventListener("pointermove", (event) => {
    if (anchor) {
      if (Math.hypot(event.clientX - anchor.x, event.clientY - anchor.y) < 6) return;
      const unit = unitAt(event);
      const place = hull(anchor, unit);
      if (!edit.samePlace(place, desk.state)) desk.apply((now) => edit.select(now, place, unit.start < anchor.start));
    } else hover(event.target.closest("mark") && unitAt(event).span);
  });
  stage.addEventListener("pointerleave", () => hover(null));
  stage.addEventListener("lostpointercapture", () => {
    anchor = null;
    if (desk.card) inspect(desk.state, true);
  });

  function hover(span) {
    if (!desk.card || (span ?? null) === hovered) return;
    hovered = span ?? null;
    inspect(hovered ?? desk.state, true);
  }

  return {
    stage,
    keys: keys.all,
    parts: [
      el("div", { class: "palette", role: "group", "aria-label": "Types" }, palette, keys.findType && tool(keys.findType)),
      stage,
      el("div", { class: "inspector small" }, inspected, hints.node),
      callsBox,
      tools,
    ],
    start: (card, value) => edit.begin(card, value, Object.keys(names)),
    valueOf: edit.valueOf,
    open(card) {
      drawn = {};
      const industry = card.industry !== "na" && (config.industries[card.industry] ?? card.industry);
      const hint = card.prelabel ? card.prelabel.spans.some(edit.isSuggested) && "Dashed terms are suggested" : "No suggestions yet";
      return { question: ["Which terms are in this title?"], about: [[industry && `Industry: ${industry}`, card.shop && `The shop says: ${card.shop}`, hint].filter(Boolean).join(" · ")] };
    },
    draw(state) {
      drawTitle(state);
      if (state.spans !== drawn.spans) drawCalls(state);
      const selected = state.spans.find((span) => edit.samePlace(span, state));
      palette.forEach((button, index) => (button.ariaPressed = keys.types[index].code === selected?.label));
      letters.ariaPressed = state.letters;
      hovered = null;
      inspect(state, Boolean(drawn.spans));
      drawn = { spans: state.spans };
    },
    describe: (state) => about(state, state),
    summary: ({ spans }) => `${desk.card.text}. ${plural(spans.length, "term")}: ${spans.map((span) => `${words(span)}, ${names[span.label]}`).join("; ")}. Selected:`,
  };
}
