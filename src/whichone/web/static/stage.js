// The big photo, with a box and a name tag for each object.

import { byId, element, percent } from "./dom.js";
import { Picture, relative } from "./picture.js";

const FAINT = 0.08; // Of the strongest belief.
const SMALL = 1200; // Square pixels on the screen.
const stage = byId("stage");
let scene, picture, boxes, tags, byPriority;

export function place(node, [x, y, width, height], within) {
  node.style.left = `${(100 * x) / within.width}%`;
  node.style.top = `${(100 * y) / within.height}%`;
  node.style.width = `${(100 * width) / within.width}%`;
  node.style.height = `${(100 * height) / within.height}%`;
}

export function setScene(image, shown) {
  scene = shown;
  picture = new Picture(image, scene);
  tags = scene.objects.map(() => element("span", "tag"));
  const area = ({ box }) => box[2] * box[3];
  boxes = scene.objects.map((thing, index) => {
    const box = element("button", "box");
    box.setAttribute("aria-label", thing.description);
    place(box, thing.box, scene);
    // Small boxes lie on top, or those inside a big one could never be clicked.
    box.style.zIndex = scene.objects.filter((other) => area(other) > area(thing)).length;
    box.onpointerenter = box.onfocus = () => tags[index].classList.add("pointed");
    box.onpointerleave = box.onblur = () => tags[index].classList.remove("pointed");
    return box;
  });
  stage.style.setProperty("--ratio", scene.width / scene.height);
  const layers = [element("div", "boxes", ...boxes), element("div", "tags", ...tags)];
  stage.replaceChildren(picture.node, ...layers);
  show();
}

/**
 * `belief` lights the objects, and with `figures` is written on their tags. `marks` gives some
 * object ids a look: chosen, right or wrong. With `onPick`, the boxes can be pressed.
 */
export function show({ belief = null, figures = false, marks = {}, onPick = null } = {}) {
  picture.light(belief);
  const strengths = belief ? relative(belief) : scene.objects.map(() => 1);
  const oneLeads = figures && strengths.filter((strength) => strength > 0.6).length === 1;
  scene.objects.forEach((thing, index) => {
    const strength = strengths[index];
    const byBelief = strength < FAINT ? "faint" : oneLeads && strength === 1 ? "leading" : "";
    const look = marks[thing.id] ?? byBelief;
    boxes[index].className = `box ${look}`;
    boxes[index].disabled = !onPick;
    boxes[index].onclick = () => onPick(thing);
    tags[index].className = `tag ${look}`;
    tags[index].textContent = figures ? `${thing.label} ${percent(belief[index])}` : thing.label;
  });
  const priority = (index) => (scene.objects[index].id in marks ? 2 : strengths[index]);
  byPriority = [...tags.keys()].sort((one, other) => priority(other) - priority(one));
  arrangeTags();
}

/** Light these objects alone. */
export const spotlight = (...things) =>
  scene.objects.map(({ id }) => Number(things.some((thing) => thing.id === id)));

const overlap = ([x, y, width, height], [left, top, wide, high]) =>
  x < left + wide && left < x + width && y < top + high && top < y + height;

/** Put each tag at a free corner of its box. One with no room shows only when pointed at. */
function arrangeTags() {
  const scale = stage.clientWidth / scene.width;
  const boxAt = (index) => scene.objects[index].box.map((length) => length * scale);
  // A tag would hide a small object altogether.
  const taken = byPriority
    .filter((index) => !tags[index].classList.contains("faint"))
    .map(boxAt)
    .filter(([, , width, height]) => width * height < SMALL);
  for (const index of byPriority) {
    const tag = tags[index];
    const { offsetWidth: width, offsetHeight: height } = tag;
    const [x, y, , boxHeight] = boxAt(index);
    const left = Math.max(4, Math.min(x, stage.clientWidth - width - 4));
    const tops = [y - height - 2, y + 4, y + boxHeight + 2, y + boxHeight - height - 4];
    const isFree = (top) =>
      top >= 2 &&
      top + height <= stage.clientHeight - 2 &&
      !taken.some((other) => overlap(other, [left, top, width, height]));
    const marked = tag.matches(".chosen, .right, .wrong, .leading");
    const top = tops.find(isFree) ?? (marked ? Math.max(2, tops[0]) : undefined);
    tag.classList.toggle("crowded", top === undefined);
    tag.style.left = `${left}px`;
    tag.style.top = `${top ?? Math.max(2, tops[0])}px`;
    if (top !== undefined) taken.push([left, top, width, height]);
  }
}

new ResizeObserver(() => scene && arrangeTags()).observe(stage);
