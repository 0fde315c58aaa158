// The title editor's keys.
import { changeRows } from "./desk.js";
import * as edit from "./spans.js";

const TYPE_KEYS = "1234567890";
const CALL_KEYS = "qwerty";

/** The rows by name, and `all` of them. */
export function titleKeys(types, desk, applyToAll) {
  const selecting = changeRows(desk, "Select", true);
  const labelling = changeRows(desk, "Label", false);
  const changing = changeRows(desk, "Change", false);
  const nudging = changeRows(desk, "Change", true);
  const calling = changeRows(desk, "Close calls", false);
  // In a title that runs from right to left, the next word is on the left.
  const rightward = () => (desk.editor?.stage.firstChild.matches(":dir(rtl)") ? -1 : 1);

  const named = {
    types: types.map(({ code, name }, index) => ({
      ...labelling([...TYPE_KEYS.slice(index, index + 1)], `Label as ${name} (${code})`, (state) => edit.label(state, code)),
      code,
    })),
    findType: types.length > TYPE_KEYS.length && { keys: ["l"], does: "Find a type", group: "Label", run: () => desk.help.run("Label as ") },
    moves: [
      selecting(["ArrowRight"], "Word to the right", (state) => edit.move(state, rightward())),
      selecting(["ArrowLeft"], "Word to the left", (state) => edit.move(state, -rightward())),
      selecting(["Shift+ArrowRight"], "Extend to the right", (state) => edit.extend(state, rightward())),
      selecting(["Shift+ArrowLeft"], "Extend to the left", (state) => edit.extend(state, -rightward())),
      selecting(["j", "ArrowDown"], "Next term", (state) => edit.jump(state, 1)),
      selecting(["k", "ArrowUp"], "Previous term", (state) => edit.jump(state, -1)),
      selecting(["d"], "Next doubtful term", edit.nextDoubtful),
      selecting(["Home"], "First word", (state) => edit.moveToEnd(state, -1)),
      selecting(["End"], "Last word", (state) => edit.moveToEnd(state, 1)),
      selecting(["Shift+Home"], "Extend to the start", (state) => edit.extendToEnd(state, -1)),
      selecting(["Shift+End"], "Extend to the end", (state) => edit.extendToEnd(state, 1)),
      selecting(["Ctrl+a"], "The whole title", (state) => edit.extendToEnd(edit.moveToEnd(state, -1), 1)),
      selecting(["Escape"], "Cancel the selection", (state) => edit.select({ ...state, letters: false }, edit.currentSpan(state) ?? state.title.tokens.find((token) => edit.overlaps(token, state)) ?? state)),
    ],
    remove: changing(["Backspace", "Delete"], "Remove the term", edit.remove),
    start: [
      nudging(["["], "Move the start earlier", (state) => edit.moveEdge(state, "start", -1)),
      nudging(["]"], "Move the start later", (state) => edit.moveEdge(state, "start", 1)),
    ],
    end: [
      nudging([","], "Move the end earlier", (state) => edit.moveEdge(state, "end", -1)),
      nudging(["."], "Move the end later", (state) => edit.moveEdge(state, "end", 1)),
    ],
    split: changing(["/"], "Split the term", edit.split),
    merge: changing(["m"], "Merge with the next term", edit.merge),
    letters: changing(["c"], "Cut inside a word: select by letter", edit.switchLetters),
    clear: changing(["x"], "Clear all terms", edit.clear),
    applyToAll: { keys: ["v"], does: "Apply to all: review the term in other titles", group: "Change", run: applyToAll },
    calls: [...CALL_KEYS].map((key, index) => calling([key], `Take or drop close call ${index + 1}`, (state) => edit.toggleCall(state, index))),
  };
  return { ...named, all: Object.values(named).flat().filter(Boolean) };
}
