// Small helpers for the page. Text only ever enters it as text nodes, never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const percent = (share) => `${Math.round(100 * share)}%`;
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** An object in words. In a crowd these run long, and the picture points better than they do. */
export const named = ({ description, label }, pointer = "this") =>
  description.length - label.length > 36 ? `${pointer} ${label}` : description;

export function answerBadge(answer) {
  const words = { yes: "Yes", no: "No", "n/a": "Don’t know" };
  return element("span", `said ${answer}`, words[answer]);
}

export function showTurns(list, turns) {
  const rows = turns.map(({ question, answer }, index) => {
    const number = element("span", "number", index + 1);
    return element("li", "", number, element("span", "", sentence(question)), answerBadge(answer));
  });
  list.replaceChildren(...rows);
  list.scrollTop = list.scrollHeight;
}

export function showPrompt(mode, eyebrow, title, detail = "") {
  byId(`${mode}-eyebrow`).textContent = eyebrow;
  byId(`${mode}-title`).textContent = title;
  byId(`${mode}-detail`).textContent = detail;
}

/** Show the parts of a mode's panel that belong to a phase of the game. */
export function showPhase(mode, phase) {
  for (const part of byId(mode).querySelectorAll("[data-phase]")) {
    part.hidden = !part.dataset.phase.split(" ").includes(phase);
  }
  keepFocus(byId(`${mode}-prompt`));
}

/** A keyboard's place would be lost with the control that has just gone. */
export function keepFocus(fallback) {
  const focused = document.activeElement;
  if (focused === document.body || focused.disabled || !isShown(focused)) {
    fallback.focus({ preventScroll: true });
  }
}

export function showError(message) {
  byId("error").hidden = !message;
  byId("error-text").textContent = sentence(message);
}

const isShown = (node) => node.getClientRects().length > 0;

/** A letter presses the visible button that names it in aria-keyshortcuts. */
export function pressShortcut(event) {
  const typing = event.target.matches("input:not([type])");
  if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const button = [...document.querySelectorAll("[aria-keyshortcuts]")].find(
    (node) => node.getAttribute("aria-keyshortcuts") === event.key.toLowerCase() && isShown(node),
  );
  if (button) {
    event.preventDefault();
    button.click();
  }
}
