// The page editor's keys.
import { changeRows } from "./desk.js";
import * as tree from "./tree.js";

const SCREENFUL = 10;

/** The rows by name, and `all` of them. */
export function pageKeys(desk, search) {
  const moving = changeRows(desk, "Move", true);
  const marking = changeRows(desk, "Mark", false);
  const finding = changeRows(desk, "Find and fold", false);
  const named = {
    toggle: marking(["Space"], "Mark or unmark the selection", (state) => tree.toggle(state, tree.selection(state))),
    yes: marking(["y"], "Yes: mark, and go to the next doubtful line", (state) => tree.answer(state, true)),
    no: marking(["n"], "No: unmark, and go to the next doubtful line", (state) => tree.answer(state, false)),
    siblings: marking(["l"], "Mark or unmark this list (all siblings)", (state) => tree.toggle(state, tree.siblings(state))),
    path: marking(["p"], "Mark or unmark all like it (same tag path)", (state) => tree.toggle(state, tree.samePath(state))),
    clear: marking(["x"], "Clear all marks", tree.clear),
    offTopic: marking(["o"], "Not about the interest", tree.switchTopic),
    doubtful: moving(["d"], "Next doubtful line", (state) => tree.nextDoubtful(state, 1)),
    moves: [
      moving(["Shift+d"], "Previous doubtful line", (state) => tree.nextDoubtful(state, -1)),
      moving(["j", "ArrowDown"], "Next line", (state) => tree.move(state, 1)),
      moving(["k", "ArrowUp"], "Previous line", (state) => tree.move(state, -1)),
      moving(["Shift+j", "Shift+ArrowDown"], "Extend the range down", (state) => tree.extend(state, 1)),
      moving(["Shift+k", "Shift+ArrowUp"], "Extend the range up", (state) => tree.extend(state, -1)),
      moving(["m"], "Next marked line", (state) => tree.nextMarked(state, 1)),
      moving(["Shift+m"], "Previous marked line", (state) => tree.nextMarked(state, -1)),
      moving(["]"], "Next list, heading or paragraph", (state) => tree.nextGroup(state, 1)),
      moving(["["], "Previous list, heading or paragraph", (state) => tree.nextGroup(state, -1)),
      moving(["PageDown"], "Ten lines down", (state) => tree.move(state, 1, SCREENFUL)),
      moving(["PageUp"], "Ten lines up", (state) => tree.move(state, -1, SCREENFUL)),
      moving(["Home"], "First line", (state) => tree.move(state, -1, Infinity)),
      moving(["End"], "Last line", (state) => tree.move(state, 1, Infinity)),
      moving(["ArrowLeft"], "Up to the parent", tree.toParent),
      moving(["ArrowRight"], "Down to the first child", tree.toChild),
      moving(["Escape"], "Cancel the range", (state) => tree.goTo(state, tree.cursor(state))),
    ],
    search: { keys: ["/"], does: "Search the page", group: "Find and fold", run: search.focus },
    matches: [
      finding([","], "Previous match", (state) => search.next(state, -1)),
      finding(["."], "Next match", (state) => search.next(state, 1)),
    ],
    fold: finding(["z"], "Fold or open the branch", (state) => tree.fold(state)),
    unfold: finding(["Shift+z"], "Open all folds", tree.unfoldAll),
  };
  return { ...named, all: Object.values(named).flat() };
}
