// Showing titles and counts.
import { el } from "../dom.js";

/** Offsets count code points, as on the server. Strings count UTF-16 units, so all cuts go through here. */
export const cut = (text, start, end) => [...text].slice(start, end).join("");

export const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(share * 100)}%`;
export const capital = (words) => words.charAt(0).toUpperCase() + words.slice(1);
export const chip = (code) => el("span", { class: `chip type-${code}`, dir: "ltr" }, code);

/** A title with its spans marked, for lists. */
export function labelled(text, spans) {
  const parts = spans.flatMap(({ start, end, label }, index) => [
    cut(text, spans[index - 1]?.end ?? 0, start),
    el("mark", { class: `term type-${label}` }, cut(text, start, end), chip(label)),
  ]);
  return el("span", { class: "labelled", dir: "auto" }, parts, cut(text, spans.at(-1)?.end ?? 0));
}
