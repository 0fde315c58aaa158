// Every change to a title's label, as a function from one state to the next. No DOM here.
//
// A state is { title, spans, start, end, backward, letters }: `start` and `end` are the selection,
// which grew to the left if `backward`; with `letters` it moves by letter instead of by word.
// A change that cannot be made returns a sentence that says why.

const CLOSE_CALLS = 6;
const LEAST_CHANCE = 0.08;
const DOUBTFUL_BELOW = 0.65;
const SEPARATOR = /^[,;:|()[\]/–—-]$/;

export const overlaps = (a, b) => a.start < b.end && b.start < a.end;
export const samePlace = (a, b) => a.start === b.start && a.end === b.end;
export const same = (a, b) => samePlace(a, b) && a.label === b.label;
export const isSuggested = (span) => "confidence" in span;
const plain = ({ start, end, label }) => ({ start, end, label });
const inOrder = (spans) => spans.toSorted((a, b) => a.start - b.start || a.end - b.end);

export const valueOf = (state) => ({ spans: state.spans.map(plain) });
export const select = (state, { start, end }, backward = false) => ({ ...state, start, end, backward });
export const currentSpan = (state) => state.spans.find((span) => overlaps(span, state));

/** The first state for a card, with the least certain term selected. */
export function begin(card, value, codes) {
  const known = (spans = []) => spans.filter((span) => codes.includes(span.label));
  const suggested = known(card.prelabel?.spans);
  const spans = known(value?.spans).map((span) => (!card.answer && suggested.find((each) => same(each, span))) || plain(span));
  const title = {
    characters: [...card.text],
    tokens: card.tokens.map(([start, end]) => ({ start, end })),
    closeCalls: closeCalls(suggested, known(card.alternatives)),
  };
  const state = { title, spans, letters: false };
  return select(state, byDoubt(spans)[0] ?? spans[0] ?? title.tokens[0] ?? { start: 0, end: 0 });
}

const byDoubt = (spans) => spans.filter((span) => span.confidence != null).sort((a, b) => a.confidence - b.confidence);

/** The runners-up most likely to be right, and the shown terms most likely to be no term at all. */
function closeCalls(suggested, alternatives) {
  const others = alternatives.filter((other) => !suggested.some((span) => same(span, other)));
  const rivalry = (span) => others.reduce((sum, other) => sum + (overlaps(span, other) ? other.confidence : 0), 0);
  const chances = [
    ...others.map((span) => ({ span, chance: span.confidence })),
    ...byDoubt(suggested).filter((span) => span.confidence < DOUBTFUL_BELOW).map((span) => ({ span, chance: 1 - span.confidence - rivalry(span) })),
  ];
  const likeliest = chances.filter(({ chance }) => chance >= LEAST_CHANCE).sort((a, b) => b.chance - a.chance);
  return inOrder(likeliest.slice(0, CLOSE_CALLS).map(({ span }) => span));
}

function lettersOf({ characters }) {
  let end = 0;
  return [...new Intl.Segmenter().segment(characters.join(""))]
    .map(({ segment }) => ({ start: end, end: (end += [...segment].length) }))
    .filter(({ start }) => /\S/.test(characters[start]));
}

/** What the selection moves by: words or letters, cut again wherever a term or the selection ends. */
export function unitsOf(state) {
  const { title } = state;
  const edges = [...new Set([...state.spans, state].flatMap(({ start, end }) => [start, end]))].sort((a, b) => a - b);
  return (state.letters ? (title.letters ??= lettersOf(title)) : title.tokens).flatMap((unit) => {
    const cuts = [unit.start, ...edges.filter((edge) => unit.start < edge && edge < unit.end), unit.end];
    return cuts.slice(1).map((end, index) => ({ start: cuts[index], end }));
  });
}

const wordsOf = (state) => unitsOf(state).filter(({ start, end }) => state.letters || !SEPARATOR.test(state.title.characters.slice(start, end).join("")));
const after = (places, place) => places.find(({ start }) => start >= place.end);
const before = (places, place) => places.findLast(({ end }) => end <= place.start);
const within = (places, place) => places.filter((each) => overlaps(each, place));

/** Select the next word, or with -1 the one before. Commas and the like are passed over. */
export function move(state, by) {
  const words = wordsOf(state);
  return select(state, (by > 0 ? after(words, state) ?? words.at(-1) : before(words, state) ?? words[0]) ?? state);
}

export const moveToEnd = (state, by) => select(state, unitsOf(state).at(by > 0 ? -1 : 0) ?? state);

/** Extend the selection to the end of the title, or with -1 to its start. */
export function extendToEnd(state, by) {
  const far = moveToEnd(state, by);
  return select(state, { start: Math.min(state.start, far.start), end: Math.max(state.end, far.end) }, by < 0);
}

/** The place with one edge moved by a unit, or null if it has no room to. */
function shifted(state, place, edge, by) {
  const units = unitsOf(state);
  const inside = within(units, place);
  const inward = edge === "end" ? inside.at(-2) : inside[1];
  const outward = edge === "end" ? after(units, place) : before(units, place);
  const unit = (edge === "end") === by > 0 ? outward : inward;
  return unit ? { ...place, [edge]: unit[edge] } : null;
}

export function extend(state, by) {
  const backward = within(unitsOf(state), state).length === 1 ? by < 0 : state.backward;
  return select(state, shifted(state, state, backward ? "start" : "end", by) ?? state, backward);
}

export function jump(state, by) {
  const { spans } = state;
  const around = spans.find((span) => overlaps(span, state) && !samePlace(span, state));
  const next = by > 0 ? after(spans, state) ?? spans[0] : before(spans, state) ?? spans.at(-1);
  return next ? select(state, around ?? next) : "There are no terms yet.";
}

export function nextDoubtful(state) {
  const doubtful = byDoubt(state.spans);
  const next = doubtful[(doubtful.findIndex((span) => samePlace(span, state)) + 1) % doubtful.length];
  return next ? select(state, next) : "No suggestion is left to check.";
}

/** Add a span in place of all that it touches. */
function put(state, span) {
  const spans = inOrder([...state.spans.filter((other) => !overlaps(other, span)), span]);
  return select({ ...state, spans }, span);
}

/** Add a span, and leave to the terms that it cuts into the words that it does not take. */
function carve(state, span) {
  const words = wordsOf(select(state, span));
  const spans = state.spans.flatMap((other) => {
    if (!overlaps(other, span)) return [other];
    const own = within(words, other);
    const [left, right] = [before(own, span), after(own, span)];
    return [left && { ...plain(other), end: left.end }, right && { ...plain(other), start: right.start }].filter(Boolean);
  });
  return put({ ...state, spans }, span);
}

export function label(state, code) {
  if (state.start === state.end) return "There is nothing here to label.";
  return { ...carve(state, { start: state.start, end: state.end, label: code }), letters: false };
}

export function remove(state) {
  if (!currentSpan(state)) return "Select a term first.";
  return { ...state, spans: state.spans.filter((span) => !overlaps(span, state)) };
}

export const clear = (state) => moveToEnd({ ...state, spans: [] }, -1);

/** Move an edge of the selected term, or of a bare selection. A neighbour gives way. */
export function moveEdge(state, edge, by) {
  const span = currentSpan(state);
  const moved = shifted(state, span ?? state, edge, by);
  if (!moved) return "That edge cannot move further.";
  if (!span) return select(state, moved);
  return carve({ ...state, spans: state.spans.filter((other) => other !== span) }, plain(moved));
}

/** Split a term before the selected word, or else before its last word. */
export function split(state) {
  const span = currentSpan(state);
  if (!span) return "Select a term first.";
  const units = within(unitsOf(state), span);
  if (units.length < 2) return "This is one word. Press C to cut inside it.";
  const chosen = units.findIndex((unit) => overlaps(unit, state));
  const at = chosen > 0 ? chosen : samePlace(span, state) ? units.length - 1 : 1;
  const first = put(state, { ...plain(span), end: units[at - 1].end });
  return put(first, { ...plain(span), start: units[at].start });
}

/** Merge the selected terms, or the selected one with the next. The first gives the type. */
export function merge(state) {
  const chosen = within(state.spans, state);
  if (!chosen.length) return "Select a term first.";
  const last = chosen.length > 1 ? chosen.at(-1) : after(state.spans, chosen[0]);
  return last ? put(state, { ...plain(chosen[0]), end: last.end }) : "No term follows this one.";
}

export function switchLetters(state) {
  const next = { ...state, letters: !state.letters };
  return next.letters ? select(next, within(unitsOf(next), next)[0] ?? next) : next;
}

/** Take a close call, or drop it if it is in the label. */
export function toggleCall(state, index) {
  const call = state.title.closeCalls[index];
  if (!call) return "There is no close call on that key.";
  return state.spans.some((span) => same(span, call)) ? remove(select(state, call)) : put(state, plain(call));
}
