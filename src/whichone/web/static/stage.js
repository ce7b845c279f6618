// The big photo, with outlines and name tags for the few objects that matter now.

import { byId, counted, element, percent, sentence } from "./dom.js";
import { photo } from "./photo.js";
import { Picture, likeliest, relative } from "./picture.js";

const OUTLINES = 5; // The most that a belief outlines.
const SMALL = 1200; // Square pixels on the screen.
const FINGER = 32; // The least width of a box to a tap, in pixels.
const stage = byId("stage");
const list = byId("object-list");
let scene, drawnAs, picture, boxes, tags, byPriority, showing;
let lastTap = null;

export function place(node, [x, y, width, height], within) {
  node.style.left = `${(100 * x) / within.width}%`;
  node.style.top = `${(100 * y) / within.height}%`;
  node.style.width = `${(100 * width) / within.width}%`;
  node.style.height = `${(100 * height) / within.height}%`;
}

const area = ({ box }) => box[2] * box[3];

function build() {
  picture = new Picture(photo.image, scene);
  tags = scene.objects.map(() => element("span", "tag"));
  boxes = scene.objects.map((thing, index) => {
    const box = element("button", "box");
    box.setAttribute("aria-label", thing.description);
    place(box, thing.box, scene);
    box.style.zIndex = scene.objects.filter((other) => area(other) > area(thing)).length;
    box.onfocus = () => point(thing);
    box.onblur = () => point(null);
    box.onclick = (event) => event.detail || showing.onPick(scene.objects[index]); // By a key.
    return box;
  });
  stage.style.setProperty("--ratio", scene.width / scene.height);
  byId("layers").replaceChildren(
    picture.node,
    element("div", "boxes", ...boxes),
    element("div", "tags", ...tags),
  );
  const options = scene.objects.map(({ description }, at) => new Option(sentence(description), at));
  options.sort((one, other) => one.text.localeCompare(other.text));
  list.replaceChildren(new Option("Choose from a list…", ""), ...options);
  byId("count").textContent = `Show all ${counted(scene.objects.length, "object")}`;
}

/**
 * Show a scene on the photo. `belief` lights its objects, and with `figures` outlines the likeliest
 * and writes their chances. `marks` pairs some objects with a look: chosen, right or wrong. With
 * `onPick`, any object can be picked, and those that a person would notice are outlined.
 */
export function show(shown, options = {}) {
  const { belief = null, figures = false, marks = [], onPick = null } = (showing = options);
  scene = shown;
  const drawing = JSON.stringify([photo.image, scene]);
  if (drawing !== drawnAs) build();
  drawnAs = drawing;
  picture.light(belief);
  const strengths = belief ? relative(belief) : scene.objects.map(() => 1);
  const leaders = figures ? likeliest(belief, OUTLINES) : [];
  const oneLeads = figures && strengths.filter((strength) => strength > 0.6).length === 1;
  const lookOf = ({ id }) => marks.findLast(([thing]) => thing?.id === id)?.[1];
  scene.objects.forEach((thing, index) => {
    const offered = onPick ? thing.clear : thing.drawn && !belief;
    const outlined = byId("show-all").checked || leaders.includes(index) || offered;
    const byBelief =
      strengths[index] < 0.1 ? "faint" : oneLeads && strengths[index] === 1 ? "leading" : "";
    const look = lookOf(thing) ?? (outlined ? byBelief : "unseen");
    boxes[index].className = `box ${look}`;
    boxes[index].disabled = !onPick;
    tags[index].className = `tag ${look}`;
    tags[index].textContent = figures ? `${thing.label} ${percent(belief[index])}` : thing.label;
  });
  stage.classList.toggle("picking", Boolean(onPick));
  list.hidden = !onPick;
  const chosen = scene.objects.findIndex((thing) => lookOf(thing) === "chosen");
  list.value = chosen < 0 ? "" : chosen;
  const priority = (index) => (lookOf(scene.objects[index]) ? 2 : strengths[index]);
  byPriority = [...tags.keys()].sort((one, other) => priority(other) - priority(one));
  arrangeTags();
}

/** A belief that lights these objects alone. */
export const spotlight = ({ objects }, ...things) =>
  objects.map(({ id }) => Number(things.some((thing) => thing?.id === id)));

function point(thing) {
  scene.objects.forEach(({ id }, index) => {
    for (const node of [boxes[index], tags[index]])
      node.classList.toggle("pointed", id === thing?.id);
  });
}

/** The objects under a pointer: first those that are outlined, and of those the smallest. */
function objectsAt({ clientX, clientY }) {
  const { left, top, width } = stage.getBoundingClientRect();
  const scale = scene.width / width;
  const [across, down] = [(clientX - left) * scale, (clientY - top) * scale];
  const holds = ({ box: [x, y, w, h] }, least) =>
    Math.abs(across - x - w / 2) <= Math.max(w, least) / 2 &&
    Math.abs(down - y - h / 2) <= Math.max(h, least) / 2;
  const size = (thing) => area(thing) + (holds(thing, 0) ? 0 : (FINGER * scale) ** 2);
  return scene.objects
    .filter((thing) => holds(thing, FINGER * scale))
    .sort((one, other) => other.clear - one.clear || size(one) - size(other));
}

// Each further tap on one spot takes the next object there, so that a covered one can be had too.
stage.onclick = (event) => {
  if (!showing?.onPick || !event.detail) return;
  const { clientX: x, clientY: y } = event;
  const again = lastTap?.shown === drawnAs && Math.hypot(x - lastTap.x, y - lastTap.y) < FINGER / 2;
  if (!again || list.value === "")
    lastTap = { x, y, shown: drawnAs, found: objectsAt(event), turn: 0 };
  else if (event.timeStamp - lastTap.time > 300) lastTap.turn++; // Not in a double tap.
  lastTap.time = event.timeStamp;
  const { found, turn } = lastTap;
  if (found.length) showing.onPick(found[turn % found.length]);
};
stage.onmousemove = (event) => showing?.onPick && point(objectsAt(event)[0]);
stage.onmouseleave = () => scene && point(null);
list.onchange = () => list.value && showing.onPick(scene.objects[list.value]);
byId("show-all").onchange = () => show(scene, showing);

const overlap = ([x, y, width, height], [left, top, wide, high]) =>
  x < left + wide && left < x + width && y < top + high && top < y + height;

/** Put each tag at a free corner of its box. One with no room shows only when pointed at. */
function arrangeTags() {
  const { clientWidth: stageWidth, clientHeight: stageHeight } = stage;
  const sizes = tags.map((tag) => [tag.offsetWidth, tag.offsetHeight]);
  const boxAt = (index) =>
    scene.objects[index].box.map((length) => (length * stageWidth) / scene.width);
  const isSeen = (index) => !tags[index].matches(".faint, .unseen");
  // A tag would hide a small object altogether.
  const taken = byPriority
    .filter(isSeen)
    .map(boxAt)
    .filter(([, , width, height]) => width * height < SMALL);
  for (const index of byPriority) {
    const [tag, [width, height], [x, y, , boxHeight]] = [tags[index], sizes[index], boxAt(index)];
    const left = Math.max(4, Math.min(x, stageWidth - width - 4));
    const tops = [y - height - 2, y + 4, y + boxHeight + 2, y + boxHeight - height - 4];
    const isFree = (top) =>
      top >= 2 &&
      top + height <= stageHeight - 2 &&
      !taken.some((other) => overlap(other, [left, top, width, height]));
    const marked = tag.matches(".chosen, .right, .wrong, .leading");
    const top = tops.find(isFree) ?? (marked ? Math.max(2, tops[0]) : undefined);
    tag.classList.toggle("crowded", top === undefined);
    tag.style.left = `${left}px`;
    tag.style.top = `${top ?? Math.max(2, tops[0])}px`;
    if (top !== undefined && isSeen(index)) taken.push([left, top, width, height]);
  }
}

new ResizeObserver(() => scene && arrangeTags()).observe(stage);
