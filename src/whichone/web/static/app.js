// Which screen and mode are showing, and the photo and objects that all modes play on.

import * as api from "./api.js";
import { byId, counted, keepFocus, pressShortcut, showError } from "./dom.js";
import { cancelDrawing, drawObject } from "./drawing.js";
import * as inside from "./inside.js";
import { listenForPhotos } from "./intake.js";
import * as match from "./match.js";
import * as riddle from "./riddle.js";
import * as stage from "./stage.js";

const MODES = { match, riddle, inside };
const tabs = [...byId("modes").children];
let mode = "match";
let table = null; // A photo as the API gives it. A new one means new games.

function showScreen(screen) {
  cancelDrawing();
  for (const id of ["welcome", "waiting", "table"]) byId(id).hidden = id !== screen;
  const playable = table?.scene.objects.length > 0;
  byId("new-photo").hidden = screen !== "table";
  byId("modes").hidden = screen !== "table" || !playable;
  byId("back").hidden = !playable;
  scrollTo(0, 0);
  if (screen === "welcome") keepFocus(byId("pick"));
}

function showPanel(panel) {
  for (const node of byId("panels").children) node.hidden = node.id !== panel;
  byId("reels").hidden = panel !== "inside";
  byId("table").classList.toggle("inside", panel === "inside");
  byId("agent-field").hidden = panel !== "match";
  byId("draw").hidden = panel === "drawing";
}

function showMode(chosen) {
  cancelDrawing();
  mode = chosen;
  for (const tab of tabs) tab.setAttribute("aria-pressed", tab.dataset.mode === mode);
  showPanel(mode);
  MODES[mode].open(table);
  keepFocus(byId(`${mode}-prompt`));
}

function setTable(photo) {
  table = photo;
  showScreen("table");
  stage.setScene(table.image, table.scene);
  byId("count").textContent = counted(table.scene.objects.length, "object");
  if (table.scene.objects.length) return showMode(mode);
  showError("I found no objects here. Draw some, or try a photo of everyday things.");
  addObject();
}

async function addObject() {
  showPanel("drawing");
  stage.show();
  scrollTo(0, 0);
  const drawn = await drawObject(table.scene);
  try {
    if (drawn) setTable(await api.post(`photos/${table.id}/objects`, drawn));
  } finally {
    const stillHere = !byId("table").hidden && !byId("drawing").hidden;
    if (stillHere && table.scene.objects.length) showMode(mode);
    else if (stillHere) showScreen("welcome");
  }
}

// Every failed request ends here, with the server's own words.
addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof api.ApiError) event.preventDefault();
  showError(event.reason.message);
});
addEventListener("keydown", pressShortcut);
for (const tab of tabs) tab.onclick = () => showMode(tab.dataset.mode);
byId("match-inside").onclick = () => showMode("inside");
byId("draw").onclick = addObject;
byId("new-photo").onclick = () => showScreen("welcome");
byId("back").onclick = () => setTable(table);
byId("error-close").onclick = () => showError("");

api.get("status").then(({ agents, default_agent, limits }) => {
  const rival = agents.includes("ocvd") && default_agent !== "ocvd" ? "ocvd" : agents.at(-1);
  const choices = { agent: default_agent, "agent-0": default_agent, "agent-1": rival };
  for (const [id, chosen] of Object.entries(choices)) {
    byId(id).append(...agents.map((name) => new Option(name, name, false, name === chosen)));
  }
  byId("question").maxLength = limits.question_characters;
  byId("label").maxLength = limits.label_characters;
  listenForPhotos({
    maxBytes: limits.photo_bytes,
    onWait: () => showScreen("waiting"),
    onPhoto: (photo) => (photo ? setTable(photo) : showScreen("welcome")),
  });
  document.body.dataset.ready = true;
});
