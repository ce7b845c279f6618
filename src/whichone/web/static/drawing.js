// Drawing and naming a box that the detector missed, by pointer or by keyboard, and changing one.

import { attempt } from "./banner.js";
import { button, byId, element, showPrompt } from "./dom.js";
import { changeBox, drawnObjects, photo } from "./photo.js";
import * as stage from "./stage.js";

const STEP = 0.02; // A key press, as a share of the picture.
const DRAG = 6; // The pixels that a pointer must move before a press is a drag.
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const [frame, draft, form, label] = ["stage", "draft", "drawing", "label"].map(byId);
let shares; // The box, in shares of the picture. Null until one is drawn.
let place; // Among the drawn objects, of the one that is being changed. Else -1.
let anchor, onDone;

const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

function setBox(x, y, width, height) {
  [width, height] = [clamp(width, STEP / 2, 1), clamp(height, STEP / 2, 1)];
  shares = [clamp(x, 0, 1 - width), clamp(y, 0, 1 - height), width, height];
  stage.place(draft, shares, { width: 1, height: 1 });
  draft.classList.remove("empty");
}

function pointOf(event) {
  const { left, top, width, height } = frame.getBoundingClientRect();
  return [clamp((event.clientX - left) / width, 0, 1), clamp((event.clientY - top) / height, 0, 1)];
}

/** `done` is called with "added", "changed" or "removed", or with nothing if nothing was. */
export function startDrawing(done) {
  onDone = done;
  frame.classList.add("drawing");
  draft.hidden = false;
  stage.show(photo.scene);
  edit(-1);
  draft.focus({ preventScroll: true });
}

export function stopDrawing() {
  onDone = anchor = null;
  frame.classList.remove("drawing");
  draft.hidden = true;
}

function edit(chosen) {
  place = chosen;
  const thing = drawnObjects()[place];
  const { width, height, objects } = photo.scene;
  shares = null;
  draft.classList.add("empty");
  if (thing) setBox(...thing.box.map((length, at) => length / (at % 2 ? height : width)));
  label.value = thing?.label ?? "";
  if (thing) showPrompt("drawing", "Change your box", "Rename it, or drag a new box.");
  else if (objects.length) showPrompt("drawing", "Add an object", "Drag a box around it.");
  else showPrompt("drawing", "I found no objects here", "Drag a box around one.");
  byId("drawing-save").textContent = thing ? "Save" : "Add it";
  byId("drawing-remove").hidden = !thing;
  const others = drawnObjects().map((other, at) => button(other.label, () => edit(at)));
  byId("drawn").hidden = !others.length || Boolean(thing);
  byId("drawn").replaceChildren(element("span", "fine", "Or change:"), ...others);
  if (thing) label.focus({ preventScroll: true });
}

async function finish(outcome, drawn) {
  if (form.ariaBusy) return;
  const [done, changed] = [onDone, place];
  form.ariaBusy = true;
  await attempt(async () => {
    await changeBox(changed, drawn);
    if (onDone === done) done(outcome);
  });
  form.ariaBusy = null;
}

frame.onpointerdown = (event) => {
  if (!onDone) return;
  anchor = { point: pointOf(event), x: event.clientX, y: event.clientY, dragged: false };
  frame.setPointerCapture(event.pointerId);
};

frame.onpointermove = (event) => {
  if (!anchor) return;
  anchor.dragged ||= Math.hypot(event.clientX - anchor.x, event.clientY - anchor.y) > DRAG;
  const [[x0, y0], [x1, y1]] = [anchor.point, pointOf(event)];
  if (anchor.dragged)
    setBox(Math.min(x0, x1), Math.min(y0, y1), Math.abs(x1 - x0), Math.abs(y1 - y0));
};

frame.onlostpointercapture = () => {
  if (anchor?.dragged) label.focus();
  else if (anchor && !shares) askForBox();
  anchor = null;
};

function askForBox() {
  byId("drawing-detail").textContent =
    "Draw the box first: press at one corner, and drag to the other.";
}

draft.onkeydown = (event) => {
  if (event.key === "Enter") {
    label.focus();
  } else if (event.key in ARROWS) {
    const [dx, dy] = ARROWS[event.key].map((direction) => direction * STEP);
    const [x, y, width, height] = shares ?? [0.4, 0.4, 0.2, 0.2];
    if (event.shiftKey) setBox(x, y, width + dx, height + dy);
    else setBox(x + dx, y + dy, width, height);
  } else {
    return;
  }
  event.preventDefault();
};

form.onsubmit = (event) => {
  event.preventDefault();
  if (!shares) askForBox();
  else finish(place < 0 ? "added" : "changed", { label: label.value.trim(), shares });
};
byId("drawing-remove").onclick = () => finish("removed", null);
byId("drawing-cancel").onclick = () => onDone();
addEventListener("keydown", (event) => event.key === "Escape" && onDone?.());
