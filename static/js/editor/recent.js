// The annotator's own trail: recent decisions, skipped items, and progress through the day.
import { el } from "../dom.js";
import { labelled, plural } from "./text.js";

const BATCH = 50;

function outcome({ answer }) {
  if (!answer) return "Skipped";
  if (answer.off_topic) return "Not about the interest";
  return answer.nodes && `${plural(answer.nodes.length, "line")} marked`;
}

export function drawRecent({ recent, skipped, counts, visiting, noteOn, visit, requeue }) {
  const entry = (card) => {
    const note = noteOn(card) || outcome(card);
    const button = el("button", { type: "button", class: "quiet", "aria-current": card === visiting && "true", onclick: () => visit(card) },
      labelled(card.text || "Untitled page", card.answer?.spans ?? []),
      note ? el("small", { class: "muted" }, note) : null);
    return el("li", {}, button);
  };
  const older = skipped.filter(({ id }) => !recent.some((card) => card.id === id));
  const panel = el("div", { class: "stack" },
    visiting && el("button", { type: "button", class: "small", onclick: () => visit(null) }, "Return to the queue"),
    recent.length ? el("ol", {}, recent.map(entry)) : el("p", { class: "small muted" }, "Your last ten decisions will be here, open to correction."),
    counts.skipped > 0 && el("div", { class: "row between small" },
      el("h2", {}, `${counts.skipped} skipped`),
      el("button", { type: "button", class: "small", onclick: requeue }, "Put back in my queue")),
    older.length > 0 && el("ol", {}, older.map(entry)));
  const box = document.getElementById("recent");
  if (!panel.isEqualNode(box.firstChild)) box.replaceChildren(panel);

  const again = document.getElementById("requeue");
  again.hidden = !counts.skipped;
  again.textContent = `Review your ${plural(counts.skipped, "skipped item")}`;
}

/** The bar counts the person's own answers only, so it cannot give a gold item away. */
export function drawBatch({ today, inSight }, inHand, dry) {
  const before = Math.floor((inHand ? today : Math.max(0, today - 1)) / BATCH) * BATCH;
  const last = dry ? today + inHand : Math.max(today + inHand, inSight);
  const [done, size] = [today - before, Math.min(BATCH, last - before)];
  const bar = document.getElementById("batch");
  bar.hidden = !size;
  Object.assign(bar.firstChild, { max: size || 1, value: done });
  bar.lastChild.replaceChildren(`${done} of ${size}`, el("span", { class: "roomy" }, ` in this batch${before ? ` · ${today} today` : ""}`));
}
