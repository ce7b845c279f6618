// "You guess": the server picks an object, and the person asks.

import { byId, counted, element, named, sentence, showPhase, showPrompt, showTurns } from "./dom.js";
import { Game } from "./game.js";
import * as stage from "./stage.js";

const game = new Game("riddle", "riddles", render);
let table, picked;

export function open(current) {
  if (table === current) return game.show();
  table = current;
  restart();
}

async function restart() {
  picked = null;
  await game.start({ photo: table.id });
  // On a phone, the keyboard would cover the photo before it has been seen.
  if (matchMedia("(hover: hover)").matches) byId("question").focus({ preventScroll: true });
}

function render() {
  const { state } = game;
  showTurns(byId("riddle-turns"), state?.turns ?? []);
  if (state?.target) return renderEnd(state);
  if (state) return renderAsking(state);
  showPrompt("riddle", "Your turn", game.request ? "Picking an object…" : "I couldn’t start.");
  showPhase("riddle", "none");
  stage.show();
}

function renderAsking({ turns, belief }) {
  const last = turns.at(-1);
  if (last) {
    const reply = { yes: "Yes.", no: "No.", "n/a": "I can’t tell." }[last.answer];
    const advice = last.answer === "n/a" ? " Try its kind, place, size or colour." : "";
    showPrompt("riddle", `Answer ${turns.length}`, reply, `“${sentence(last.question)}”${advice}`);
  } else {
    const detail = "Ask about its kind, place, size, colour or neighbours.";
    showPrompt("riddle", "Your turn", "I’m thinking of one of these objects.", detail);
  }
  showIdeas(turns);
  byId("commit").disabled = !picked;
  byId("commit").textContent = picked
    ? `Guess ${named(picked)}`
    : "When you know, pick it in the photo";
  showPhase("riddle", "asking");
  stage.show({
    belief: byId("assist").checked && turns.length ? belief : null,
    marks: picked ? { [picked.id]: "chosen" } : {},
    onPick: pick,
  });
}

function renderEnd({ target, guess, status, turns }) {
  const detail = `It was ${named(target, "the green-framed")}.`;
  const won = `You got it in ${counted(turns.length, "question")}!`;
  if (status === "success") showPrompt("riddle", "Right", won, detail);
  else showPrompt("riddle", "Not this time", "That’s not the one.", detail);
  byId("riddle-download").href = `api/${game.path}/record`;
  showPhase("riddle", "over");
  const marks = { [guess.id]: "wrong", [target.id]: "right" };
  stage.show({ belief: stage.spotlight(target, guess), marks });
}

function showIdeas(turns) {
  const ideas = ["Is it on the left?", "Is it big?", "Is it in the top half?"];
  const fresh = ideas.filter((idea) => !turns.some(({ question }) => question === idea));
  const buttons = fresh.map((question) => {
    const button = element("button", "", question);
    button.onclick = () => game.move("ask", { question });
    return button;
  });
  byId("ideas").replaceChildren(...buttons);
}

/** The first press picks and the second commits, since a finger easily hits the wrong box. */
function pick(thing) {
  if (thing === picked) return commit();
  picked = thing;
  render();
}

const commit = () => game.move("guess", { object: picked.id });

byId("ask").onsubmit = async (event) => {
  event.preventDefault();
  const field = byId("question");
  const question = field.value.trim();
  if (!question || game.request) return;
  field.value = "";
  try {
    await game.move("ask", { question });
  } catch (error) {
    field.value ||= question;
    throw error;
  }
};
byId("commit").onclick = commit;
byId("assist").onchange = render;
byId("riddle-again").onclick = restart;
