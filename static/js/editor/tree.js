// A page's tree, and every change to its label as a function from one state to the next. No DOM here.
//
// Nodes are named by their place in document order, so a node's descendants are the places from it
// up to its `end`. A line is a node with text. A state is { page, marked, checked, folded, offTopic,
// at, from }: the selection runs from `from` to the cursor `at`, and `checked` lines were decided by
// hand. A change that cannot be made returns a sentence that says why.

const DOUBTFUL = [0.2, 0.8];

function build(card) {
  const placeOf = new Map(card.nodes.map(([id], place) => [id, place]));
  const suggested = new Set(card.prelabel?.nodes);
  const paths = new Map();
  const nodes = [];
  for (const [place, [id, parentId, tag, text]] of card.nodes.entries()) {
    const parent = nodes[placeOf.get(parentId)];
    const path = `${parent?.path}/${tag}`;
    if (!paths.has(path)) paths.set(path, paths.size);
    const score = card.prelabel?.scores?.[id];
    const node = { place, id, tag, text, parent, score, children: [], end: place + 1, depth: parent ? parent.depth + 1 : 0, path: paths.get(path) };
    node.isLine = Boolean(text) || suggested.has(id);
    node.isDoubtful = node.isLine && score >= DOUBTFUL[0] && score < DOUBTFUL[1];
    node.position = parent?.children.push(node) ?? 1;
    nodes.push(node);
  }
  for (const node of nodes.toReversed()) if (node.parent) node.parent.end = Math.max(node.parent.end, node.end);
  return { nodes, placeOf, suggested, views: new WeakMap() };
}

/** The first state for a card, with the cursor on the first line that is marked or doubtful. */
export function begin(card, value) {
  const page = build(card);
  const marked = new Set(value?.nodes.map((id) => page.placeOf.get(id)).filter((place) => place !== undefined));
  for (const place of marked) page.nodes[place].isLine = true;
  const lines = page.nodes.filter((node) => node.isLine);
  const first = lines.find((node) => marked.has(node.place) || node.isDoubtful) ?? lines[0] ?? page.nodes[0];
  const byHand = (node) => card.answer || marked.has(node.place) !== page.suggested.has(node.id);
  const checked = new Set(lines.filter(byHand).map(({ place }) => place));
  return goTo({ page, marked, checked, folded: new Set(), offTopic: Boolean(value?.off_topic) }, first);
}

export function valueOf({ page, marked, offTopic }) {
  return { nodes: offTopic ? [] : [...marked].map((place) => page.nodes[place].id).sort((a, b) => a - b), off_topic: offTopic };
}

/** The nodes that no fold hides, and among them the `stops` of the cursor: lines and folds. */
export function viewOf({ page, folded }) {
  if (!page.views.has(folded)) {
    const shown = [];
    for (let place = 0; place < page.nodes.length; place = folded.has(place) ? page.nodes[place].end : place + 1) shown.push(page.nodes[place]);
    const stops = shown.filter((node) => node.isLine || folded.has(node.place));
    page.views.set(folded, { shown, stops, lines: stops.filter((node) => node.isLine) });
  }
  return page.views.get(folded);
}

export const cursor = (state) => state.page.nodes[state.at];
export const linesUnder = (state, node) => state.page.nodes.slice(node.place, node.end).filter((each) => each.isLine);
export const isOpenQuestion = (state, node) => node.isDoubtful && !state.checked.has(node.place);
export const extendTo = (state, node) => ({ ...state, at: node.place });

/** Put the cursor on a node, and open the folds around it. */
export function goTo(state, node) {
  const around = [...state.folded].filter((place) => place < node.place && node.place < state.page.nodes[place].end);
  const folded = around.length ? new Set([...state.folded].filter((place) => !around.includes(place))) : state.folded;
  return { ...state, folded, at: node.place, from: node.place };
}

/** The lines of a range, or those under the cursor. What is folded stays out of a range. */
export function selection(state) {
  if (state.from === state.at) return cursor(state).isLine ? [cursor(state)] : linesUnder(state, cursor(state));
  const [first, last] = [Math.min(state.from, state.at), Math.max(state.from, state.at)];
  return viewOf(state).lines.filter(({ place }) => first <= place && place <= last);
}

export function siblings(state) {
  const { parent } = cursor(state);
  if (cursor(state).isLine) return viewOf(state).lines.filter((node) => node.parent === parent);
  return viewOf(state).lines.filter(({ place }) => parent && parent.place < place && place < parent.end);
}

export const samePath = (state) => viewOf(state).lines.filter(({ path }) => path === cursor(state).path);

function neighbour(state, nodes, by, steps = 1) {
  const further = by > 0 ? nodes.filter(({ place }) => place > state.at) : nodes.filter(({ place }) => place < state.at).reverse();
  return further[steps - 1] ?? further.at(-1);
}

export const move = (state, by, steps) => goTo(state, neighbour(state, viewOf(state).stops, by, steps) ?? cursor(state));
export const extend = (state, by) => extendTo(state, neighbour(state, viewOf(state).stops, by) ?? cursor(state));

/** Go to the next of `nodes`, round the end of the page if need be. */
export function cycle(state, nodes, by, otherwise) {
  const next = neighbour(state, nodes, by) ?? nodes.at(by > 0 ? 0 : -1);
  return next ? goTo(state, next) : otherwise;
}

export const openQuestions = (state) => viewOf(state).lines.filter((node) => isOpenQuestion(state, node));
export const nextDoubtful = (state, by) => cycle(state, openQuestions(state), by, "No doubtful line is left.");
export const nextMarked = (state, by) => cycle(state, viewOf(state).lines.filter(({ place }) => state.marked.has(place)), by, "No line is marked.");

/** Go to where a run of lines on another tag path begins: the next list, heading or paragraph. */
export function nextGroup(state, by) {
  const starts = viewOf(state).stops.filter((node, index, stops) => node.path !== stops[index - 1]?.path);
  return cycle(state, starts, by, state);
}

export const toParent = (state) => goTo(state, cursor(state).parent ?? cursor(state));
export const toChild = (state) => goTo(state, cursor(state).children[0] ?? cursor(state));

export function mark(state, nodes, wanted) {
  if (state.offTopic) return "This page is set aside as not about the interest. Press O to take that back.";
  if (!nodes.length) return "There is no text here to mark.";
  const [marked, checked] = [new Set(state.marked), new Set(state.checked)];
  for (const { place } of nodes) {
    marked[wanted ? "add" : "delete"](place);
    checked.add(place);
  }
  return { ...state, marked, checked, from: state.at };
}

/** Mark all the nodes, or unmark them if all are marked. */
export const toggle = (state, nodes) => mark(state, nodes, !nodes.every(({ place }) => state.marked.has(place)));

/** Answer for the selection, and go on to the next doubtful line. */
export function answer(state, wanted) {
  const next = mark(state, selection(state), wanted);
  return typeof next === "string" ? next : cycle(next, openQuestions(next), 1, next);
}

export const clear = (state) => ({ ...state, marked: new Set() });
export const switchTopic = (state) => ({ ...state, offTopic: !state.offTopic });

/** Fold a branch, or the one around a line. A folded branch opens again. */
export function fold(state, node = cursor(state)) {
  const branch = node.children.length ? node : node.parent ?? node;
  const folded = new Set(state.folded);
  if (!folded.delete(branch.place)) folded.add(branch.place);
  return goTo({ ...state, folded }, branch);
}

export const unfoldAll = (state) => ({ ...state, folded: new Set() });
