// Keyboard shortcuts, and a guard against the second half of a double tap.

import { isShown } from "./dom.js";

const DOUBLE_MS = 500;
const SAME_SPOT = 48; // Pixels.
let last = { time: -Infinity };

/** What is under the finger has changed, so a repeated press needs the time to read it. */
export function screenChanged() {
  last.time = performance.now();
}

/** Whether this press repeats the last one too soon to be a reply to what is now shown. */
function isDouble(press) {
  const near = Math.hypot(press.x - last.x, press.y - last.y) < SAME_SPOT;
  const same = press.key ? press.key === last.key : near;
  if (same && performance.now() - last.time < DOUBLE_MS) return true;
  last = { ...press, time: performance.now() };
  return false;
}

const mayRepeat = (node) => node.closest("#undo, #stage, input, select");

function guardClick(event) {
  if (!event.isTrusted || !event.detail) return; // Made by a key, which was judged already.
  if (isDouble({ x: event.clientX, y: event.clientY }) && !mayRepeat(event.target)) {
    event.preventDefault();
    event.stopPropagation();
  }
}

/** A letter presses the visible button that names it in aria-keyshortcuts. */
function guardKey(event) {
  const key = event.key?.toLowerCase();
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const typing = event.target.matches("input:not([type]), select");
  const shortcut = [...document.querySelectorAll("[aria-keyshortcuts]")].find(
    (node) => !typing && node.getAttribute("aria-keyshortcuts") === key && isShown(node),
  );
  const pressed = shortcut ?? (["enter", " "].includes(key) && event.target.closest("button"));
  if (!pressed) {
    last = { time: -Infinity };
    return;
  }
  const ignored = event.repeat || (isDouble({ key }) && !mayRepeat(pressed));
  if (ignored || shortcut) event.preventDefault();
  if (!ignored) shortcut?.click();
}

addEventListener("click", guardClick, true);
addEventListener("keydown", guardKey);
