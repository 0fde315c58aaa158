// The scripted annotator's mind: a short route of actions from an item's first state to its gold
// label, searched with the editors' own key tables. An action is a key's name or a pointer gesture.
// editors.py evaluates this file in the editor's page, and then plays the route for real.
async () => {
  const load = (name) => import(`/static/js/editor/${name}.js`);
  const [edit, tree, { titleKeys }, { pageKeys }] = await Promise.all(["spans", "tree", "title-keys", "page-keys"].map(load));
  const { types } = JSON.parse(document.getElementById("editor-config").textContent);
  const keys = titleKeys(types, {}, null);
  const lineKeys = pageKeys({}, {});
  const LOOK_PAST_NEAREST = 4;

  /** A step is { state, actions }. Undefined where the editor would refuse. */
  function act(step, action, change) {
    const state = step && change(step.state);
    return typeof state === "object" ? { state, actions: [...step.actions, action] } : undefined;
  }
  const press = (step, row) => act(step, row.keys[0].replace("Ctrl", "Control"), row.change);

  function* repeated(step, row, most) {
    for (let count = 0; count < most && (step = press(step, row)); count++) yield step;
  }

  /** Every edit must leave fewer errors. For each number of errors, the `width` shortest routes go on. */
  function search(state, { errors, place, moves, edits, width }) {
    const byErrors = Array.from({ length: errors(state) + 1 }, () => []);
    byErrors.at(-1).push({ state, actions: [] });
    const shortest = (steps, count) => steps.sort((a, b) => a.actions.length - b.actions.length).slice(0, count);
    for (let left = byErrors.length - 1; left > 0; left--) {
      for (const origin of shortest(byErrors[left], width)) {
        const seen = new Set([place(origin.state)]);
        let enough = Infinity;
        for (let steps = [origin], depth = 0; steps.length && depth <= enough; depth++) {
          for (const next of steps.flatMap((step) => [...edits(step, depth)])) {
            const now = next ? errors(next.state) : left;
            if (now >= left) continue;
            byErrors[now].push(next);
            enough = Math.min(enough, depth + LOOK_PAST_NEAREST);
          }
          steps = steps.flatMap((step) => [...moves(step)]).filter((next) => next && !seen.has(place(next.state)) && seen.add(place(next.state)));
        }
      }
    }
    return shortest(byErrors[0], 1)[0].actions;
  }

  function titleRoute({ card, gold, pointer, oneByOne }) {
    const missing = (state) => gold.spans.filter((span) => !state.spans.some((each) => edit.same(each, span)));
    const wrong = (state) => state.spans.filter((span) => !gold.spans.some((each) => edit.same(each, span)));
    const fits = (span, units) => units.some(({ start }) => start === span.start) && units.some(({ end }) => end === span.end);
    const typed = (step) => {
      const span = step && missing(step.state).find((each) => edit.samePlace(each, step.state));
      return span && press(step, keys.types.find(({ code }) => code === span.label));
    };
    // Labelling part of a term leaves the rest of it, which may have to go too.
    function* withoutRemains(step) {
      for (const row of step && !oneByOne ? keys.moves.filter(({ does }) => does.endsWith(" term")) : []) {
        const removed = press(press(step, row), keys.remove);
        if (removed) yield* [removed, press(press(removed, row), keys.remove)];
      }
    }
    return search(edit.begin(card, card.prelabel, types.map(({ code }) => code)), {
      width: 3,
      errors: (state) => missing(state).length + wrong(state).length,
      place: (state) => [state.start, state.end, state.backward, state.letters].join(),
      *moves(step) {
        const { state } = step;
        const wanted = missing(state);
        for (const row of keys.moves) {
          const next = press(step, row);
          const leadsToTerm = ({ start, end }) => (next.state.start === start && next.state.end <= Math.max(end, state.end)) || (next.state.end === end && next.state.start >= Math.min(start, state.start));
          if (!row.keys[0].startsWith("Shift") || wanted.some(leadsToTerm)) yield next;
        }
        if (state.letters || wanted.some((span) => !fits(span, state.title.tokens))) yield press(step, keys.letters);
        if (!pointer) return;
        for (const { start, end } of [...wanted, ...wrong(state)].filter((span) => fits(span, edit.unitsOf(state)))) {
          const units = edit.unitsOf(state);
          const drag = [units.findIndex((unit) => unit.start === start), units.findIndex((unit) => unit.end === end)];
          yield act(step, { drag }, (now) => edit.select(now, { start, end }));
        }
      },
      *edits(step, depth) {
        yield* [typed(step), ...withoutRemains(typed(step))];
        if (oneByOne) return;
        if (!depth) yield* [...keys.calls, keys.clear].map((row) => press(step, row));
        if (!wrong(step.state).includes(edit.currentSpan(step.state))) return;
        yield press(step, keys.remove);
        for (const row of [...keys.start, ...keys.end, keys.split, keys.merge]) {
          for (const next of repeated(step, row, 4)) yield* [next, typed(next)];
        }
      },
    });
  }

  function pageRoute({ card, gold, pointer, oneByOne }) {
    const first = tree.begin(card, card.prelabel);
    const right = new Set(gold.nodes.map((id) => first.page.placeOf.get(id)));
    const isWrong = (state, { place }) => state.marked.has(place) !== right.has(place);
    const { lines } = tree.viewOf(first);
    const moveRows = [lineKeys.doubtful, ...lineKeys.moves.filter(({ does }) => !does.startsWith("Extend"))];
    const rangeRows = lineKeys.moves.filter(({ does }) => does.startsWith("Extend"));
    const withGroups = (step) => [step, press(step, lineKeys.siblings), press(step, lineKeys.path)];
    const withNeighbours = (step) => [lineKeys.siblings, lineKeys.path].flatMap((row) => [...repeated(step, row, 2)]);
    return search(first, {
      width: 1,
      errors: (state) => state.marked.symmetricDifference(right).size,
      place: (state) => state.at,
      moves: (step) => moveRows.map((row) => press(step, row)),
      *edits(step, depth) {
        if (pointer && !depth) yield* clicks(step);
        if (!tree.cursor(step.state).isLine || !isWrong(step.state, tree.cursor(step.state))) return;
        if (oneByOne) return yield press(step, lineKeys.toggle);
        yield* [press(step, lineKeys.yes), press(step, lineKeys.no), press(step, lineKeys.toggle), ...withNeighbours(step)];
        for (const row of rangeRows) {
          for (const range of repeated(step, row, 10)) yield press(range, lineKeys.toggle);
        }
      },
    });

    function* clicks(step) {
      const errors = lines.filter((node) => isWrong(step.state, node));
      const [node] = errors;
      const clicked = act(step, { click: node.place }, (state) => tree.toggle(tree.goTo(state, node), [node]));
      yield* withGroups(clicked);
      for (const last of errors.slice(1)) {
        const range = (state) => tree.extendTo(state, last);
        yield act(clicked, { click: last.place, shift: true }, (state) => tree.mark(range(state), tree.selection(range(state)), right.has(node.place)));
      }
    }
  }

  window.routeFor = (task) => (task.card.tokens ? titleRoute : pageRoute)(task);

  // From the press of Accept until the frame with the next item has been painted.
  window.waits = [];
  addEventListener("keydown", (event) => {
    if (event.key !== "a") return;
    const stage = document.getElementById("stage");
    const before = stage.dataset.item;
    window.nextShown = new Promise((resolve) => {
      const check = () => {
        if (![before, undefined].includes(stage.dataset.item)) setTimeout(() => resolve(waits.push(performance.now() - event.timeStamp)));
        else if (document.getElementById("finished").hidden) requestAnimationFrame(check);
        else resolve();
      };
      requestAnimationFrame(check);
    });
  }, true);
};
