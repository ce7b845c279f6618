// "Look inside": the belief round by round, and two agents replayed on one target.

import * as api from "./api.js";
import { answerBadge, byId, counted, element, named, sentence } from "./dom.js";
import { game as ownGame } from "./match.js";
import { Picture } from "./picture.js";
import * as stage from "./stage.js";

const ROUND_MS = 1300;
const SOURCES = {
  questioner: "The light is the questioner’s own belief, which its guesser does not see.",
  guesser: "The light is the belief that the agent guesses by.",
};
const slider = byId("round");
let table, target, timer, comparison;
let lanes = [];

export function open(current) {
  const own = ownGame.state?.photo === current.id ? ownGame.state : null;
  const objects = current.scene.objects;
  const wanted = own?.target ?? (table === current ? target : null);
  table = current;
  showOwnGame(own);
  // Detections come surest first, and those make the best examples.
  const example = objects[Math.floor(Math.random() * Math.min(objects.length, 5))];
  compare(objects.find(({ id }) => id === wanted?.id) ?? example);
}

async function showOwnGame(own) {
  byId("own").hidden = true;
  if (!own?.turns.length) return;
  const inside = await api.get(`${ownGame.path}/inside`);
  if (own.photo !== table.id) return;
  byId("own-detail").textContent = `Played by ${inside.agent}. ${legend(inside)}`;
  byId("own-strip").replaceChildren(...frames(inside));
  byId("own").hidden = false;
}

function legend({ source, rounds }) {
  const guided = rounds.some(({ category }) => category);
  return SOURCES[source] + (guided ? " The outlined word is its current category." : "");
}

function caption({ turn, category }, number) {
  const said = turn
    ? [element("span", "", `${number}. ${sentence(turn.question)}`), answerBadge(turn.answer)]
    : [element("span", "", "Before any question")];
  if (category) said.push(element("span", "category", category));
  return said;
}

/** One small picture a round, as in figure 4 of the VDST paper. */
function frames({ regions, rounds }) {
  return rounds.map((round, number) => {
    const picture = new Picture(table.image, regions).light(round.belief);
    return element("li", "", picture.node, element("p", "caption", ...caption(round, number)));
  });
}

/** Fill a lane with one agent's game, and return the function that shows a round of it. */
function fillLane(node, { inside, status, guess }) {
  const last = inside.rounds.length - 1;
  const won = status === "success";
  const verdict = element("span", `said ${won ? "yes" : "no"}`, won ? "Found it" : "Missed");
  const guessed = guess ? named(guess, won ? "this" : "another") : "nothing";
  const summary = `After ${counted(last, "question")} it guessed ${guessed}.`;
  const picture = new Picture(table.image, inside.regions);
  const words = element("p", "caption");
  const strip = element("ol", "strip", ...frames(inside));
  node.replaceChildren(
    element("div", "row", element("h3", "", inside.agent), verdict),
    picture.node,
    words,
    strip,
    element("p", "fine", `${summary} ${legend(inside)}`),
  );
  return (round) => {
    const shown = Math.min(round, last);
    picture.light(inside.rounds[shown].belief);
    words.replaceChildren(...caption(inside.rounds[shown], shown));
    [...strip.children].forEach((frame, at) => frame.classList.toggle("later", at > shown));
  };
}

async function compare(thing) {
  target = thing;
  byId("inside-title").textContent = `Both look for ${named(target)}.`;
  stage.show({ marks: { [target.id]: "chosen" }, onPick: compare });
  clearInterval(timer);
  const mine = (comparison = Symbol());
  const agents = [byId("agent-0").value, byId("agent-1").value];
  const nodes = agents.map((agent) =>
    element("div", "lane panel", element("h3", "", agent), element("p", "notice", "Playing…")),
  );
  byId("lanes").replaceChildren(...nodes);
  const request = { photo: table.id, target: target.id };
  const replies = await Promise.allSettled(
    agents.map((agent) => api.post("replays", { ...request, agent })),
  );
  if (mine !== comparison) return;
  lanes = [];
  replies.forEach(({ value, reason }, at) => {
    if (value) lanes.push(fillLane(nodes[at], value));
    else nodes[at].lastChild.textContent = sentence(reason.message);
  });
  slider.max = Math.max(...replies.map(({ value }) => value?.inside.rounds.length ?? 1)) - 1;
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) showRound(Number(slider.max));
  else replay();
}

function showRound(round) {
  slider.value = round;
  for (const showLane of lanes) showLane(round);
}

function replay() {
  clearInterval(timer);
  showRound(0);
  timer = setInterval(() => {
    if (slider.value === slider.max) clearInterval(timer);
    else showRound(slider.valueAsNumber + 1);
  }, ROUND_MS);
}

slider.oninput = () => {
  clearInterval(timer);
  showRound(slider.valueAsNumber);
};
byId("replay").onclick = replay;
byId("agent-0").onchange = byId("agent-1").onchange = () => compare(target);
