// "Look inside": the person's own games question by question, and two agents on one target.

import * as api from "./api.js";
import { attempt } from "./banner.js";
import { button, byId, element, sentence } from "./dom.js";
import { card, framesOf } from "./frames.js";
import { game as match } from "./match.js";
import { photo, withPhoto } from "./photo.js";
import { game as riddle } from "./riddle.js";
import * as stage from "./stage.js";
import { refreshStatus, status } from "./status.js";

const ROUND_MS = 1600;
const SOURCES = {
  questioner: "The light is the questioner’s own belief, which its guesser does not see.",
  guesser: "The light is the belief that the agent guesses by.",
};
const slider = byId("round");
let target, timer, comparison;
let lanes = [];

export function open() {
  showOwnGame(match, "own", (inside) => `Played by ${inside.agent}. ${legend(inside)}`);
  showOwnGame(riddle, "asked", () => "The light is what the answers alone say.", "Can’t tell");
  const { objects } = photo.scene;
  const meant =
    (match.current ?? riddle.current)?.target ?? (target?.token === photo.token && target);
  const clear = objects.filter((thing) => thing.clear);
  const example = clear[Math.floor(Math.random() * clear.length)] ?? objects[0];
  compare(objects.find(({ id }) => id === meant?.id) ?? example);
}

function showOwnGame(game, section, explain, unsure) {
  const state = game.current;
  byId(section).hidden = true;
  if (!state?.step) return;
  attempt(async () => {
    const inside = await api.unlessGone(api.get(`${game.path}/inside`));
    if (game.current !== state) return;
    const detail = inside ? explain(inside) : "The server has forgotten this game.";
    byId(`${section}-detail`).textContent = detail;
    byId(`${section}-strip`).replaceChildren(...(inside ? framesOf(inside, unsure).map(card) : []));
    byId(section).hidden = false;
  });
}

function legend({ source, rounds }) {
  const guided = rounds.some(({ category }) => category);
  return SOURCES[source] + (guided ? " The outlined word is its current category." : "");
}

/** Fill a lane with one agent's game. Gives its number of frames, and a function to show one. */
function fillLane(node, { inside, status: outcome }) {
  const won = outcome === "success";
  const frames = framesOf(inside);
  const [view, words] = [element("div", "view"), element("p", "caption")];
  const strip = element("ol", "strip", ...frames.map(card));
  node.firstChild.append(
    element("span", `said ${won ? "yes" : "no"}`, won ? "Found it" : "Missed"),
  );
  node.lastChild.replaceWith(view, words, strip, element("p", "fine", legend(inside)));
  const show = (round) => {
    const shown = Math.min(round, frames.length - 1);
    view.replaceChildren(frames[shown].picture());
    words.replaceChildren(...frames[shown].caption());
    [...strip.children].forEach((frame, at) => frame.classList.toggle("later", at > shown));
  };
  return { length: frames.length, show };
}

async function compare(thing) {
  target = { ...thing, token: photo.token };
  byId("inside-title").textContent = `Both look for ${target.description}.`;
  stage.show(photo.scene, { marks: [[target, "chosen"]], onPick: compare });
  clearInterval(timer);
  const mine = (comparison = Symbol());
  if (!status) await attempt(refreshStatus);
  if (!status) return;
  const agents = [byId("agent-0").value, byId("agent-1").value];
  const nodes = agents.map((agent) => {
    const about = element("p", "detail", status.agent_summaries[agent]);
    const head = element("div", "row", element("h3", "", agent));
    return element("div", "lane panel", head, about, element("p", "notice", "Playing…"));
  });
  byId("lanes").replaceChildren(...nodes);
  lanes = [];
  for (const [at, agent] of agents.entries()) {
    const request = () => api.post("replays", { photo: photo.id, target: thing.id, agent });
    const [{ value, reason }] = await Promise.allSettled([withPhoto(request)]);
    if (mine !== comparison) return;
    if (value) lanes.push(fillLane(nodes[at], value));
    else nodes[at].lastChild.replaceChildren(sentence(reason.message), " ", retry(thing));
    showRound(0);
  }
  slider.max = Math.max(1, ...lanes.map(({ length }) => length)) - 1;
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) showRound(Number(slider.max));
  else replay();
}

const retry = (thing) =>
  Object.assign(
    button("Try again", () => compare(thing)),
    { className: "small" },
  );

function showRound(round) {
  slider.value = round;
  for (const { show } of lanes) show(round);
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
