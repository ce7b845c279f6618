// "It guesses": the agent asks, and the person answers.

import { byId, counted, element, named, percent, sentence } from "./dom.js";
import { showPhase, showPrompt, showTurns } from "./dom.js";
import { Game } from "./game.js";
import { relative } from "./picture.js";
import * as stage from "./stage.js";

const SUSPECTS = 3;
export const game = new Game("match", "matches", render);
let table;
let showing = false; // Whether the person has given up on it, and is about to point.

export function open(current) {
  if (table === current) return game.show();
  table = current;
  restart();
}

function restart() {
  showing = false;
  game.start({ photo: table.id, agent: byId("agent").value });
}

function render() {
  const { state } = game;
  showTurns(byId("match-turns"), state?.turns ?? []);
  const notices = (state?.notices ?? []).map((text) => element("p", "notice", sentence(text)));
  byId("notices").replaceChildren(...notices);
  if (!state) return renderWithoutGame();
  byId("undo").disabled = !showing && !state.turns.length;
  // The API's belief supposes that the object has a box. The figures shown allow that it may not.
  const belief = relative(state.belief).map((strength) => strength * state.confidence);
  showSuspects(state.scene, belief);
  if (state.target) renderEnd(state);
  else if (showing || (state.done && !state.guess)) renderShowing();
  else if (state.done) renderGuess(state, belief);
  else renderQuestion(state, belief);
}

function renderWithoutGame() {
  const agent = byId("agent").value;
  if (game.request) showPrompt("match", agent, "Getting ready…");
  else showPrompt("match", agent, "I couldn’t start.", "Try another agent or another photo.");
  showPhase("match", "none");
  stage.show();
}

function renderQuestion({ turns, question, nothing_fits }, belief) {
  const opening = "Think of one of the outlined objects, and keep it to yourself.";
  const doubt = nothing_fits ? "Nothing that I see fits your answers so far." : "";
  const detail = turns.length ? doubt : opening;
  showPrompt("match", `Question ${turns.length + 1}`, sentence(question), detail);
  showPhase("match", "asking");
  stage.show(turns.length ? { belief, figures: true } : {});
}

function renderGuess({ guess, confidence, nothing_fits }, belief) {
  const detail = nothing_fits
    ? "Nothing that I see fits well. If yours has no box, add it."
    : `I’m ${percent(confidence)} sure.`;
  showPrompt("match", "My guess", `It’s ${named(guess)}.`, detail);
  showPhase("match", "guessing");
  stage.show({ belief, figures: true, marks: { [guess.id]: "chosen" } });
}

function renderShowing() {
  const detail = "Pick it in the photo. If it has no box, add it and play again.";
  showPrompt("match", "I give up", "Which one was it?", detail);
  showPhase("match", "showing");
  stage.show({ onPick: (thing) => game.move("reveal", { object: thing.id }) });
}

function renderEnd({ target, guess, status, turns }) {
  const questions = counted(turns.length, "question");
  const detail = `It was ${named(target)}.`;
  if (status === "success") {
    showPrompt("match", "Found it", `Got it in ${questions}!`, detail);
  } else if (guess?.id === target.id) {
    showPrompt("match", "Found it", `Got there in the end, after ${questions}.`, detail);
  } else {
    showPrompt("match", "You win", `You beat me, after ${questions}.`, detail);
  }
  byId("match-download").href = `api/${game.path}/record`;
  showPhase("match", "over");
  stage.show({ belief: stage.spotlight(target), marks: { [target.id]: "right" } });
}

/** Rows are reused, so that their bars slide from one belief to the next. */
function showSuspects(scene, belief) {
  const list = byId("suspects");
  const order = [...belief.keys()].sort((one, other) => belief[other] - belief[one]);
  [...list.children].forEach((row, rank) => {
    const index = order[rank];
    row.hidden = index === undefined || (rank > 0 && belief[index] < 0.005);
    if (row.hidden) return;
    const [name, figure, bar] = row.children;
    name.textContent = sentence(named(scene.objects[index], "another"));
    figure.textContent = bar.firstChild.style.width = percent(belief[index]);
  });
}

function setShowing(value) {
  showing = value;
  render();
}

for (let rank = 0; rank < SUSPECTS; rank++) {
  const bar = element("span", "bar", element("i", ""));
  byId("suspects").append(element("li", "", element("span", ""), element("b", ""), bar));
}
for (const [id, answer] of [["yes", "yes"], ["no", "no"], ["unsure", "n/a"]]) {
  byId(id).onclick = () => game.move("answer", { answer });
}
byId("undo").onclick = () => (showing ? setShowing(false) : game.move("undo"));
byId("stop").onclick = () => game.move("guess");
byId("right").onclick = () => game.move("reveal", { object: game.state.guess.id });
byId("wrong").onclick = () => game.move("reject");
byId("show").onclick = () => setShowing(true);
byId("match-again").onclick = byId("match-restart").onclick = byId("agent").onchange = restart;
