// A game as a row of cards: what each question split, and what its answer did to the chances.

import { counted, element, percent, sentence, told } from "./dom.js";
import { photo } from "./photo.js";
import { Picture, likeliest } from "./picture.js";

const RINGS = 8;
const ROWS = 3;

/** Each frame has `picture`, which makes its picture, `caption` and `notes`. */
export function framesOf(inside, unsure) {
  const frames = [];
  let before = null;
  inside.rounds.forEach((round, number) => {
    frames.push(before ? questionFrame(inside, round, before, number, unsure) : firstFrame(inside));
    before = round.belief;
    for (const { event, belief } of round.then) {
      const rejected = inside.regions.objects.filter(({ id }) => id === event.object);
      const rings = rejected.map((thing) => [thing, "no"]);
      frames.push(frame(inside, belief, rings, told(event), [chances(inside, before, belief)]));
      before = belief;
    }
  });
  if (inside.guess || inside.target) frames.push(lastFrame(inside));
  return frames;
}

export const card = ({ picture, caption, notes }) =>
  element("li", "", picture(), element("p", "caption", ...caption()), ...notes);

function frame({ regions }, belief, rings, caption, notes) {
  return {
    picture: () => new Picture(photo.image, regions).light(belief).ring(rings).node,
    caption: () => caption.map((node) => node.cloneNode(true)),
    notes,
  };
}

const category = (round) => (round.category ? [element("span", "category", round.category)] : []);

function firstFrame(inside) {
  const [round] = inside.rounds;
  const caption = [element("span", "", "Before any question"), ...category(round)];
  return frame(inside, round.belief, [], caption, [chances(inside, null, round.belief)]);
}

function questionFrame(inside, round, before, number, unsure) {
  const { turn, reason, instead, belief, options } = round;
  const { objects } = inside.regions;
  const inPlay = likeliest(before, objects.length, 0.05);
  const sides = ["yes", "no"].map((answer) => {
    const isOnSide = (at) => reason?.[answer].includes(objects[at].id);
    const share = before.reduce((sum, chance, at) => sum + (isOnSide(at) ? chance : 0), 0);
    const name = options.length ? { yes: options[0], no: "the rest" }[answer] : answer;
    return { answer, name, share, places: inPlay.filter(isOnSide) };
  });
  const rings = sides.flatMap(({ answer, places }) =>
    places.slice(0, RINGS / 2).map((at) => [objects[at], answer]),
  );
  const [question, badge] = told({ kind: "answer", ...turn, text: turn.reply }, unsure);
  question.prepend(`${number}. `);
  const notes = reason
    ? [split(objects, sides), worth(reason)]
    : [fine("I can’t tell what this splits.")];
  notes.push(chances(inside, before, belief));
  if (instead) {
    const gain = instead.reason ? ` (${bits(instead.reason.gain)})` : "";
    const words = instead.question
      ? `asked “${sentence(instead.question)}”${gain}`
      : "guessed by now.";
    notes.push(element("p", "instead", `The planner would have ${words}`));
  }
  return frame(inside, belief, rings, [question, badge, ...category(round)], notes);
}

const fine = (text) => element("p", "fine", text);
const bits = (gain) => `${gain.toFixed(2)} bits`;

function split(objects, sides) {
  const rows = sides.map(({ answer, name, share, places }) => {
    const labels = names(places.map((at) => objects[at].label));
    const key = element("b", answer, `${sentence(name)} ${percent(share)}`);
    return element("li", "", key, " ", labels || "nothing likely");
  });
  return element("ol", "split", ...rows);
}

/** As in "cup ×2, spoon, and 4 more". */
function names(labels) {
  const count = (label) => labels.filter((other) => other === label).length;
  const kinds = [...new Set(labels)].slice(0, ROWS);
  const rest = labels.filter((label) => !kinds.includes(label)).length;
  const listed = kinds.map((label) => (count(label) > 1 ? `${label} ×${count(label)}` : label));
  return [...listed, ...(rest ? [`and ${rest} more`] : [])].join(", ");
}

function worth({ gain, checks }) {
  if (checks) return element("p", "fine checks", `Only checks an earlier answer: ${bits(gain)}`);
  return fine(`Expected to gain ${bits(gain)}`);
}

/** The objects that were likeliest before or after, and always the target. */
function chances({ regions, target }, before, after) {
  const highest = after.map((chance, at) => Math.max(chance, before?.[at] ?? 0));
  const places = likeliest(highest, ROWS, 0.02);
  const meant = regions.objects.findIndex(({ id }) => id === target?.id);
  if (meant >= 0 && !places.includes(meant)) places.push(meant);
  const rows = places.map((at) => {
    const name = `${at === meant ? "★ " : ""}${regions.objects[at].description}`;
    const figures = [before?.[at], after[at]].filter((chance) => chance !== undefined).map(percent);
    return element("li", "", element("span", "", name), element("b", "", figures.join(" → ")));
  });
  return element("ol", "chances", ...rows);
}

function lastFrame(inside) {
  const { regions, guess, target, rounds } = inside;
  const lit = regions.objects.map(({ id }) => Number(id === guess?.id || id === target?.id));
  const rings = [
    [guess, "guess"],
    [target, "target"],
  ].filter(([thing]) => thing);
  const caption = [element("span", "", `After ${counted(rounds.length - 1, "question")}`)];
  const won = guess?.id === target?.id;
  if (target)
    caption.push(element("span", `said ${won ? "yes" : "no"}`, won ? "Found it" : "Missed"));
  const rows = rings.map(([thing, look]) =>
    element("li", "", element("b", look, sentence(look)), " ", thing.description),
  );
  return frame(inside, lit, rings, caption, [element("ol", "split", ...rows)]);
}
