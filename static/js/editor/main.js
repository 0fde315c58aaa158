// Puts the editor together: the work area for the project's kind, and the flow of items through it.
import { el } from "../dom.js";
import { bindKeys, keyButton } from "../keys.js";
import { Desk } from "./desk.js";
import { Store } from "./store.js";

const config = JSON.parse(document.getElementById("editor-config").textContent);
const [{ createEditor }, { createFlow }] = await Promise.all([
  import(config.kind === "titles" ? "./title.js" : "./page.js"),
  import(config.review ? "./review.js" : "./queue.js"),
]);

const desk = new Desk(new Store(config.store));
const editor = (desk.editor = createEditor(config, desk));
const flow = createFlow(config, desk);

const undo = { keys: ["u", "Ctrl+z"], does: "Undo", group: "Decide", run: () => desk.undo(flow.nothingToUndo) };
const redo = { keys: ["Shift+u", "Ctrl+Shift+z", "Ctrl+y"], does: "Redo", group: "Decide", run: () => desk.redo() };
const guide = { keys: ["g"], does: "Show or hide the guide", group: "Decide", run: () => showGuide(guidePanel.hidden, true) };
const help = (desk.help = bindKeys([...editor.keys, ...flow.keys, undo, redo, guide]));

document.getElementById("work").append(...editor.parts);
document.getElementById("actions").append(
  el("div", { class: "row" }, flow.buttons),
  el("div", { class: "row tools" }, [undo, redo].map((row) => keyButton(row, { class: "quiet small" })), flow.tools),
);

const guidePanel = document.getElementById("guide");
const recentTab = el("button", { type: "button", class: "quiet small", hidden: Boolean(config.review), onclick: () => showGuide(false) }, "Recent");
const guideTab = keyButton({ ...guide, run: () => showGuide(true) }, { class: "quiet small" }, "Guide");
document.getElementById("side-tabs").append(recentTab, guideTab, keyButton(help, { class: "quiet small" }));

function showGuide(wanted, scroll = false) {
  const shown = wanted || Boolean(config.review);
  guidePanel.hidden = !shown;
  document.getElementById("recent").hidden = shown;
  guideTab.ariaPressed = shown;
  recentTab.ariaPressed = !shown;
  if (!config.review) desk.store.set("guide", shown);
  if (scroll) (shown ? guideTab : editor.stage).scrollIntoView({ block: "nearest" });
}
showGuide(desk.store.get("guide") ?? true);

// After a click on a button, Space and Enter must mean what they mean in the editor.
document.querySelector("main").addEventListener("click", (event) => {
  const clicked = event.target.closest("button");
  if (event.detail && clicked === document.activeElement && !clicked.closest("dialog")) desk.focus();
});

flow.start();
