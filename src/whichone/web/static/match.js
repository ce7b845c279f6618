// "It guesses": the agent asks, and the person answers.

import { button, byId, counted, element, percent, sentence } from "./dom.js";
import { showEvents, showPhase, showPrompt } from "./dom.js";
import { Game, signed } from "./game.js";
import { drawnObjects, photo, restorePhoto } from "./photo.js";
import { likeliest, relative } from "./picture.js";
import { screenChanged } from "./presses.js";
import { load, save } from "./saved.js";
import * as stage from "./stage.js";

const SUSPECTS = 3;
const [agentField, reply] = [byId("agent"), byId("reply")];
const options = () => ({ agent: agentField.value || null, options: byId("either-or").checked });
export const game = new Game({ mode: "match", route: "matches", render, options, revive });

/** Null, or the person has given up on the agent and is pointing out the object: {id, picked}. */
let showing = load("showing");

function setShowing(value) {
  save("showing", (showing = value && { id: game.state.id, ...value }));
  screenChanged();
  game.show();
}

const isShowing = () => showing?.id === game.state.id;

/** Show the game. `drew` says that the person has just added a box. */
export async function open(drew) {
  await game.open();
  if (!game.isBehind) return;
  if (game.state.target) return game.start();
  const updated = await game.move("update", () => ({ photo: photo.id }));
  if (updated && drew && isShowing()) setShowing({ picked: drawnObjects().at(-1) });
}

/** A new match that has heard all that the lost one had. */
async function revive() {
  const lost = game.state;
  await restorePhoto();
  // A wrong guess is known by its id, which means nothing if the objects have been found anew.
  const labelIn = ({ objects }, id) => objects.find((thing) => thing.id === id)?.label;
  const holds = ({ kind, object }) =>
    kind !== "rejection" || labelIn(lost.scene, object) === labelIn(photo.scene, object);
  const state = await game.create({ agent: lost.agent, events: lost.events.filter(holds) });
  if (isShowing()) save("showing", (showing = { id: state.id }));
  return state;
}

function render() {
  const { state } = game;
  showEvents(byId("match-turns"), said(state));
  const notices = (state?.notices ?? []).map((text) => element("p", "notice", sentence(text)));
  byId("notices").replaceChildren(...notices);
  if (!state) return renderWithoutGame();
  if (agentField.options.length) agentField.value = state.agent;
  byId("undo").disabled = !isShowing() && !state.events.length;
  // The API's belief supposes that the object has a box. The figures shown allow that it may not.
  const belief = relative(state.belief).map((strength) => strength * state.confidence);
  showSuspects(state.scene, belief);
  if (state.target) renderEnd(state);
  else if (isShowing()) renderShowing(state);
  else if (state.done && (state.nothing_fits || !state.guess)) renderLost(state);
  else if (state.done) renderGuess(state, belief);
  else renderQuestion(state, belief);
}

/** The events in which the person said something of the object. */
const said = (state) => (state?.events ?? []).filter(({ kind }) => kind !== "stop");

function renderWithoutGame() {
  if (game.task) showPrompt("match", "It guesses", "Getting ready…");
  else showPrompt("match", "It guesses", "I couldn’t start.");
  showPhase("match", game.task ? "none" : "failed");
  stage.show(photo.scene);
}

function renderQuestion(state, belief) {
  const { turns, question, nothing_fits, scene } = state;
  const begun = said(state).length > 0;
  const doubt = nothing_fits ? "Nothing that I see fits so far. You can name it or draw it." : "";
  const detail = begun ? doubt : "Think of anything in the photo, and keep it to yourself.";
  showPrompt("match", `Question ${turns.length + 1}`, sentence(question), detail);
  const choices = state.options.map((answer) => button(sentence(answer), () => say(answer)));
  const others = [button("Neither", () => say("no")), button("Don’t know", () => say("n/a"))];
  byId("choices-asked").replaceChildren(...choices, ...others);
  reply.placeholder = "Or: “the red one”";
  showPhase("match", choices.length ? "choosing" : "asking");
  stage.show(scene, begun ? { belief, figures: true } : {});
}

function renderGuess({ guess, confidence, scene }, belief) {
  const title =
    confidence < 0.5 ? `Could it be ${guess.description}?` : `It’s ${guess.description}.`;
  showPrompt("match", "My guess", title, `I’m ${percent(confidence)} sure.`);
  reply.placeholder = "Or say what it is";
  showPhase("match", "guessing");
  stage.show(scene, { belief, figures: true, marks: [[guess, "chosen"]] });
}

function renderLost({ scene }) {
  const detail = "Tell me what it is and I’ll look again, or draw a box around it.";
  showPrompt("match", "I’m lost", "Nothing that I see fits.", detail);
  reply.placeholder = "What is it?";
  showPhase("match", "lost");
  stage.show(scene);
}

function renderShowing({ scene }) {
  const { picked } = showing;
  const detail = "Pick it in the photo. Pick the same spot again for what else is there.";
  showPrompt("match", "I give up", "Which one was it?", detail);
  byId("reveal").disabled = !picked;
  byId("reveal").textContent = picked ? `It was ${picked.description}` : "Pick it in the photo";
  showPhase("match", "showing");
  const onPick = (thing) => setShowing({ ...showing, picked: thing });
  stage.show(scene, { marks: [[picked, "chosen"]], onPick });
}

function renderEnd({ target, guess, status, turns, scene }) {
  const questions = counted(turns.length, "question");
  const detail = `It was ${target.description}.`;
  if (status === "success") {
    showPrompt("match", "Found it", turns.length ? `Got it in ${questions}!` : "Got it!", detail);
  } else if (guess?.id === target.id) {
    showPrompt("match", "Found it", `Got there in the end, after ${questions}.`, detail);
  } else {
    showPrompt("match", "You win", `You beat me, after ${questions}.`, detail);
  }
  showPhase("match", "over");
  stage.show(scene, { belief: stage.spotlight(scene, target), marks: [[target, "right"]] });
}

/** Rows are reused, so that their bars slide from one belief to the next. */
function showSuspects(scene, belief) {
  const order = likeliest(belief, SUSPECTS, 0.01);
  [...byId("suspects").children].forEach((row, rank) => {
    const index = order[rank];
    row.hidden = index === undefined || (rank > 0 && belief[index] < 0.005);
    if (row.hidden) return;
    const [name, figure, bar] = row.children;
    const { guess } = game.state;
    const thing = scene.objects[index];
    name.textContent = sentence((thing.id === guess?.id ? guess : thing).description);
    figure.textContent = bar.firstChild.style.width = percent(belief[index]);
  });
}

const say = (answer) => game.move("answer", { answer });

/** A guess that is on the screen counts as a wrong one. */
async function giveUp() {
  const guessed = !byId("right").closest("[hidden]");
  if (!guessed || (await game.move("reject"))) setShowing({ rejected: guessed });
}

async function undo() {
  if (isShowing() && !showing.rejected) return setShowing(null);
  if (await game.move("undo")) setShowing(null);
}

function changeSetting({ target }) {
  const { current } = game;
  const asked = "This starts the game again, without your answers. Go on?";
  if (!said(current).length || current.target || confirm(asked)) game.start();
  else if (target === agentField) target.value = current.agent;
  else target.checked = !target.checked;
  save("either-or", byId("either-or").checked);
}

for (let rank = 0; rank < SUSPECTS; rank++) {
  const bar = element("span", "bar", element("i", ""));
  byId("suspects").append(element("li", "", element("span", ""), element("b", ""), bar));
}
for (const [id, answer] of [
  ["yes", "yes"],
  ["no", "no"],
  ["unsure", "n/a"],
]) {
  byId(id).onclick = () => say(answer);
}
byId("words").onsubmit = async (event) => {
  event.preventDefault();
  const text = reply.value.trim();
  if (!text || !(await (game.state.done ? game.move("tell", { text }) : say(text)))) return;
  reply.value = "";
  if (matchMedia("(hover: none)").matches) reply.blur(); // The keyboard would cover the photo.
};
byId("undo").onclick = undo;
byId("stop").onclick = () => game.move("guess");
byId("right").onclick = () => game.move("reveal", signed({ object: game.state.guess.id }));
byId("wrong").onclick = () => game.move("reject");
byId("show").onclick = byId("lost-show").onclick = giveUp;
byId("reveal").onclick = () =>
  game.move("reveal", signed({ object: showing.picked.id, gave_up: true }));
byId("match-download").onclick = () => game.download();
for (const id of ["match-again", "match-restart", "match-retry"])
  byId(id).onclick = () => game.start();
byId("either-or").checked = load("either-or");
agentField.onchange = byId("either-or").onchange = changeSetting;
