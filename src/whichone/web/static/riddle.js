// "You guess": the server picks an object, and the person asks.

import { button, byId, counted, sentence, showEvents, showPhase, showPrompt } from "./dom.js";
import { Game, signed } from "./game.js";
import { photo } from "./photo.js";
import * as stage from "./stage.js";

const IDEAS = ["Is it on the left?", "Is it in the top half?", "Is it alive?"];
const field = byId("question");
const query = () => `?belief=${byId("assist").checked}`;
export const game = new Game({ mode: "riddle", route: "riddles", render, query, revive });
let picked = null;
let forgotten = null; // The id of a game that stands in for one that the server lost.

export async function open() {
  // Boxes that were drawn since are for the next game, unless this one has not begun.
  if (game.isBehind && !game.state.step) return start();
  if (game.current) return game.open();
  picked = null;
  await game.open();
  focusField();
}

async function start() {
  picked = null;
  await game.start();
  focusField();
}

/** Not on a phone, where the keyboard would cover the photo before it has been seen. */
function focusField() {
  if (matchMedia("(hover: hover)").matches) field.focus({ preventScroll: true });
}

/** The secret went with the old game, so this is a new one on the same photo. */
async function revive() {
  const state = await game.create();
  [picked, forgotten] = [null, state.id];
  return state;
}

function render() {
  const { state } = game;
  const events = (state?.turns ?? []).map((turn) => ({ kind: "answer", ...turn }));
  showEvents(byId("riddle-turns"), events, "Can’t tell");
  if (state?.target) return renderEnd(state);
  if (state) return renderAsking(state);
  showPrompt("riddle", "Your turn", game.task ? "Picking an object…" : "I couldn’t start.");
  showPhase("riddle", game.task ? "none" : "failed");
  stage.show(photo.scene);
}

function renderAsking({ id, turns, belief, scene, advice }) {
  const last = turns.at(-1);
  if (last) {
    const reply = { yes: "Yes.", no: "No.", "n/a": "I can’t tell." }[last.answer];
    const detail = `“${sentence(last.question)}” ${advice ?? ""}`;
    showPrompt("riddle", `Answer ${turns.length}`, reply, detail);
  } else if (id === forgotten) {
    const detail = "The server forgot the last one, as it does when it is restarted.";
    showPrompt("riddle", "A new game", "I’m thinking of another object.", detail);
  } else {
    const detail = "Ask about its kind, looks, place or neighbours.";
    showPrompt("riddle", "Your turn", "I’m thinking of one of these objects.", detail);
  }
  const fresh = IDEAS.filter((idea) => !turns.some(({ question }) => question === idea));
  const ask = (question) => game.move("ask", { question });
  byId("ideas").replaceChildren(...fresh.map((idea) => button(idea, () => ask(idea))));
  byId("commit").disabled = !picked;
  byId("commit").textContent = picked
    ? `Guess ${picked.description}`
    : "To guess, pick it in the photo";
  showPhase("riddle", "asking");
  stage.show(scene, {
    belief: byId("assist").checked && turns.length && belief.length ? belief : null,
    marks: [[picked, "chosen"]],
    onPick: pick,
  });
}

function renderEnd({ target, guess, status, turns, scene }) {
  const detail = `It was ${target.description}, framed in green.`;
  const won = `You got it in ${counted(turns.length, "question")}!`;
  if (status === "success") showPrompt("riddle", "Right", won, detail);
  else if (guess) showPrompt("riddle", "Not this time", "That’s not the one.", detail);
  else showPrompt("riddle", "You gave up", "Here it is.", detail);
  showPhase("riddle", "over");
  const marks = [
    [guess, "wrong"],
    [target, "right"],
  ];
  stage.show(scene, { belief: stage.spotlight(scene, target, guess), marks });
}

/** Only the button spends the guess, since a finger easily hits the wrong box. */
function pick(thing) {
  picked = thing;
  render();
}

byId("ask").onsubmit = async (event) => {
  event.preventDefault();
  const question = field.value.trim();
  if (!question || game.task) return;
  field.value = "";
  if (!(await game.move("ask", { question }))) field.value ||= question;
};
byId("commit").onclick = () => game.move("guess", signed({ object: picked.id }));
byId("give-up").onclick = () => game.move("give-up", signed({}));
byId("assist").onchange = () => (game.task ? render() : game.refresh());
byId("riddle-download").onclick = () => game.download();
byId("riddle-again").onclick = byId("riddle-retry").onclick = start;
