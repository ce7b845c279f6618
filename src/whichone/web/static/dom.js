// Small helpers for the page. Text only ever enters it as text nodes, never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

export function button(text, onclick) {
  return Object.assign(element("button", "", text), { type: "button", onclick });
}

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const megabytes = (bytes) => `${Math.round(bytes / 1e6).toLocaleString("en")} MB`;

/** Never 100%: the agent is not that sure of anything. */
export const percent = (share) => `${Math.min(99, Math.round(100 * share))}%`;

export function answerBadge(answer, unsure = "Don’t know") {
  return element("span", `said ${answer}`, { yes: "Yes", no: "No", "n/a": unsure }[answer]);
}

/** An event of a game, as the words for it and a badge. */
export function told({ kind, question, answer, text }, unsure) {
  const words = (content) => element("span", "", content);
  if (kind === "answer") {
    const badge = text ? element("span", "said words", `“${text}”`) : answerBadge(answer, unsure);
    return [words(sentence(question)), badge];
  }
  if (kind === "description")
    return [words("You said"), element("span", "said words", `“${text}”`)];
  return [words(`Guess: ${text ?? "a box that has gone"}`), element("span", "said no", "Wrong")];
}

export function showEvents(list, events, unsure) {
  let asked = 0;
  const rows = events.map((event) => {
    const number = element("span", "number", event.kind === "answer" ? ++asked : "");
    return element("li", "", number, ...told(event, unsure));
  });
  list.replaceChildren(...rows);
  list.scrollTop = list.scrollHeight;
}

/** Text that is set again unchanged would be read aloud again. */
export function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

export function showPrompt(mode, eyebrow, title, detail = "") {
  setText(`${mode}-eyebrow`, eyebrow);
  setText(`${mode}-title`, title);
  setText(`${mode}-detail`, detail);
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

export const isShown = (node) => node.getClientRects().length > 0;

export function saveFile(blob, name) {
  const link = Object.assign(document.createElement("a"), { download: name });
  link.href = URL.createObjectURL(blob);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
