// A crowd worker's page: one question at a time, by tap or by number key.
import { request } from "../api.js";
import { el } from "../dom.js";

const $ = (id) => document.getElementById(id);
const SCREENS = ["welcome", "asking", "waiting", "ending"];
const LOOKS = 4; // for further questions, while the server weighs the latest answers
const buttons = [...$("levels").children];

let turn; // what the server last sent
let last; // the latest answer, which may still be changed
let shown; // the question on screen
let busy = false;
let retry;

function show(screen) {
  for (const id of SCREENS) $(id).hidden = id !== screen;
  $("help").hidden = screen !== "asking";
  $("back").hidden = !last || last.question === shown || screen === "waiting" || turn.blocked;
}

async function step(answer = {}, looks = LOOKS) {
  if (busy) return;
  busy = true;
  $("failure").hidden = true;
  const answering = "level" in answer;
  if (answering) $("saved").textContent = "Saving…";
  try {
    const reply = await request("POST", $("task").dataset.step, answer);
    if (answering) {
      $("saved").textContent = reply.note ?? "Saved";
      last = reply.note || reply.feedback ? null : { question: shown, level: answer.level };
    }
    if (reply.feedback) showFeedback(reply.feedback);
    else showTurn(reply, looks);
  } catch (error) {
    if (answering) $("saved").textContent = "Not saved";
    $("failure").firstChild.textContent = error.message;
    $("failure").hidden = false;
    retry = () => step(answer, looks);
  }
  busy = false;
}

function showTurn(reply, looks) {
  turn = reply;
  shown = null;
  Object.assign($("progress"), { max: turn.total || 1, value: turn.done });
  const place = turn.question ? `${turn.practice ? "Practice " : ""}${turn.done + 1} of ${turn.total}` : "";
  $("count").textContent = [place, turn.earned && `${turn.earned} earned`].filter(Boolean).join(" · ");
  if (turn.question) return showQuestion(turn.question);
  if (!turn.weighing || !looks) return showEnding();
  show("waiting");
  setTimeout(() => step({}, looks - 1), 1500);
}

function showQuestion(question, chosen) {
  shown = question;
  const [before, term, after] = question.title;
  $("question").replaceChildren(...[
    el("p", { class: "asked" }, "Is ", el("mark", { dir: "auto" }, question.text), ` ${question.claim}?`),
    (term || after) && el("p", { class: "seen", dir: "auto" }, before, term ? el("mark", {}, term) : null, after),
    el("p", { class: "muted small" }, question.hint),
  ].filter(Boolean));
  press(chosen);
  $("levels").hidden = false;
  $("feedback").hidden = true;
  show("asking");
  $("question").focus({ preventScroll: true });
}

function press(level) {
  for (const button of buttons) button.ariaPressed = Number(button.value) === level;
}

function showFeedback({ right, text, qualified }) {
  $("verdict").className = `notice ${right ? "good" : "warn"}`;
  $("verdict").textContent = `${right ? "Right." : "Not quite."} ${text}${qualified ? " You have passed. The real questions come next." : ""}`;
  $("levels").hidden = true;
  $("feedback").hidden = false;
  $("continue").focus();
}

function showEnding() {
  const { blocked, code, exit, done } = turn;
  let words = "There are no questions for you right now. This link also works for later ones.";
  if (blocked) words = "There are no more questions for you in this task. The work that you have done still counts toward your pay.";
  else if (done) words = `You answered ${done} question${done === 1 ? "" : "s"}, and there are no more for you right now.`;
  $("ending").replaceChildren(...[
    el("h2", {}, code ? "Thank you" : "Nothing to do yet"),
    el("p", {}, words),
    code && el("p", {}, "Your completion code", el("br"), el("span", { class: "code" }, code)),
    exit && el("a", { class: "button primary", href: exit }, "Finish on Prolific"),
    !exit && !blocked && el("button", { type: "button", onclick: () => step() }, "Look for more questions"),
  ].filter(Boolean));
  show("ending");
  $("ending").focus();
}

function answer(button) {
  if (busy || $("asking").hidden || $("levels").hidden) return;
  press(Number(button.value));
  step({ question: shown.id, level: Number(button.value) });
}

function back() {
  if (!busy && !$("back").hidden) showQuestion(last.question, last.level);
}

for (const button of buttons) button.addEventListener("click", (event) => event.detail < 2 && answer(button));
$("start").addEventListener("click", () => step());
$("continue").addEventListener("click", () => step());
$("retry").addEventListener("click", () => retry());
$("back").addEventListener("click", back);
document.addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const button = buttons[Number(event.code.match(/^Digit(\d)$/)?.[1] ?? event.key) - 1];
  if (button) answer(button);
  else if (event.key.toLowerCase() === "u") back();
});

if ("begun" in $("task").dataset) {
  step();
} else {
  show("welcome");
  $("start").focus({ preventScroll: true });
}
