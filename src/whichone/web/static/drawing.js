// Drawing and naming a box that the detector missed, by pointer or by keyboard.

import { byId, element } from "./dom.js";
import { place } from "./stage.js";

const STEP = 0.02; // A key press, and the smallest box, as a share of the picture.
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const stage = byId("stage");
const draft = element("div", "draft");
let box, anchor, settle;

const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

function setBox(x, y, width, height) {
  [width, height] = [clamp(width, STEP, 1), clamp(height, STEP, 1)];
  box = [clamp(x, 0, 1 - width), clamp(y, 0, 1 - height), width, height];
  place(draft, box, { width: 1, height: 1 });
}

function pointOf(event) {
  const { left, top, width, height } = stage.getBoundingClientRect();
  return [clamp((event.clientX - left) / width, 0, 1), clamp((event.clientY - top) / height, 0, 1)];
}

/** Resolves to a label and a box in the scene's pixels, or to null if the person thinks again. */
export async function drawObject({ width, height }) {
  setBox(0.4, 0.4, 0.2, 0.2);
  byId("drawing").reset();
  stage.classList.add("drawing");
  stage.append(draft);
  draft.focus();
  const label = await new Promise((resolve) => (settle = resolve));
  settle = anchor = null;
  stage.classList.remove("drawing");
  draft.remove();
  const pixels = box.map((share, at) => Math.round(share * (at % 2 ? height : width)));
  return label && { label, box: pixels };
}

export const cancelDrawing = () => settle?.(null);

stage.onpointerdown = (event) => {
  if (!settle) return;
  anchor = pointOf(event);
  stage.setPointerCapture(event.pointerId);
};

stage.onpointermove = (event) => {
  if (!anchor) return;
  const [[x0, y0], [x1, y1]] = [anchor, pointOf(event)];
  setBox(Math.min(x0, x1), Math.min(y0, y1), Math.abs(x1 - x0), Math.abs(y1 - y0));
};

stage.onlostpointercapture = () => {
  if (anchor) byId("label").focus();
  anchor = null;
};

draft.tabIndex = 0;
draft.setAttribute("role", "application");
draft.setAttribute("aria-label", "New box. Arrows move it, Shift and arrows size it.");
draft.onkeydown = (event) => {
  if (event.key === "Enter") {
    byId("label").focus();
  } else if (event.key in ARROWS) {
    const [dx, dy] = ARROWS[event.key].map((direction) => direction * STEP);
    const [x, y, width, height] = box;
    if (event.shiftKey) setBox(x, y, width + dx, height + dy);
    else setBox(x + dx, y + dy, width, height);
  } else {
    return;
  }
  event.preventDefault();
};

byId("drawing").onsubmit = (event) => {
  event.preventDefault();
  settle?.(byId("label").value.trim());
};
byId("drawing-cancel").onclick = cancelDrawing;
addEventListener("keydown", (event) => event.key === "Escape" && cancelDrawing());
