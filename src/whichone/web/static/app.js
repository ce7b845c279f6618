// Which screen and mode are showing. Each is an entry in the tab's history.

import { hideBanner } from "./banner.js";
import { byId, keepFocus, megabytes, setText } from "./dom.js";
import { startDrawing, stopDrawing } from "./drawing.js";
import * as inside from "./inside.js";
import { listenForPhotos, stopTaking, takeById } from "./intake.js";
import * as match from "./match.js";
import { photo, setPhoto } from "./photo.js";
import { screenChanged } from "./presses.js";
import * as riddle from "./riddle.js";
import { load, save } from "./saved.js";
import { downloaded, onStatus, status, watchStatus } from "./status.js";

const MODES = { match, riddle, inside };
const tabs = [...byId("modes").children];
let mode = load("mode") ?? "match";

const isPlayable = () => photo?.scene.objects.length > 0;

function showScreen(screen) {
  stopDrawing();
  screenChanged();
  for (const id of ["welcome", "waiting", "table"]) byId(id).hidden = id !== screen;
  byId("new-photo").hidden = screen !== "table";
  byId("modes").hidden = screen !== "table" || !isPlayable();
  byId("back").hidden = !isPlayable();
  byId(screen === "table" ? "tools" : "welcome-name").append(byId("signature"));
  offerClassPhoto();
  scrollTo(0, 0);
  if (screen === "welcome") keepFocus(byId("pick"));
}

function showPanel(panel) {
  showScreen("table");
  for (const node of byId("panels").children) node.hidden = node.id !== panel;
  byId("table").dataset.panel = panel;
}

/** A place is a mode, "drawing" or "welcome". */
function show(place, drew = false) {
  stopTaking();
  if (place === "welcome" || !photo) return showScreen("welcome");
  if (place === "drawing" || !isPlayable()) return draw();
  save("mode", (mode = place));
  for (const tab of tabs) tab.setAttribute("aria-pressed", tab.dataset.mode === mode);
  showPanel(mode);
  MODES[mode].open(drew);
  keepFocus(byId(`${mode}-prompt`));
}

function go(place) {
  hideBanner();
  if (place !== history.state?.place) history.pushState({ place }, "");
  show(place);
}

function replace(place, drew) {
  history.replaceState({ place }, "");
  show(place, drew);
}

function draw() {
  showPanel("drawing");
  startDrawing((outcome) => replace(isPlayable() ? mode : "welcome", outcome === "added"));
}

function onPhoto(shown, file) {
  setPhoto(shown, file);
  mode = mode === "inside" ? "match" : mode;
  // The tab's first entry shows the game too, so that one stray swipe back does not leave it.
  const first = !history.state;
  replace(mode);
  if (first) history.pushState({ place: mode }, "");
  watchStatus();
}

function showChoices({ agents, default_agent, limits }) {
  const rival = agents.includes("ocvd") && default_agent !== "ocvd" ? "ocvd" : agents.at(-1);
  const playing = match.game.state?.agent ?? default_agent;
  for (const [id, chosen] of [
    ["agent", playing],
    ["agent-0", default_agent],
    ["agent-1", rival],
  ]) {
    byId(id).append(...agents.map((name) => new Option(name, name, false, name === chosen)));
  }
  byId("question").maxLength = byId("reply").maxLength = limits.question_characters;
  byId("label").maxLength = byId("player").maxLength = limits.label_characters;
}

function showModels({ vision, download, first_download }) {
  const size = first_download
    ? `The first photo downloads ${megabytes(first_download)} of models.`
    : "";
  setText("first-download", size);
  const model = "the model that sees clothes, actions and materials";
  const words = {
    downloading: `Downloading ${model}: ${downloaded(download).words}. Later games will use it.`,
    failed: `I couldn’t download ${model}. The server’s terminal says why. A new photo tries again.`,
  };
  setText("vision", words[vision] ?? "");
}

function showClass({ classroom }) {
  for (const node of document.querySelectorAll("[data-class]")) {
    node.hidden = (node.dataset.class === "yes") !== Boolean(classroom);
  }
  offerClassPhoto();
  // A new photo comes by itself, but never takes a game, a result or a drawing off the screen.
  const id = classroom?.photo;
  if (!id || id === load("class-photo")) return;
  save("class-photo", id);
  if (byId("class-photo").hidden || !byId("drawing").hidden) return;
  if (![match, riddle].some(({ game }) => game.current?.step)) takeById(id);
}

function offerClassPhoto() {
  const id = status?.classroom?.photo;
  byId("class-photo").hidden = !id || byId("table").hidden || id === photo.first;
  byId("class-tile").hidden = !id;
  byId("sample").hidden = Boolean(id);
  const source = `api/photos/${id}/image`;
  if (id && byId("class-image").getAttribute("src") !== source) byId("class-image").src = source;
}

for (const tab of tabs) tab.onclick = () => go(tab.dataset.mode);
byId("match-inside").onclick = byId("riddle-inside").onclick = () => go("inside");
for (const id of ["draw", "lost-draw", "showing-draw"]) byId(id).onclick = () => go("drawing");
byId("new-photo").onclick = () => go("welcome");
byId("back").onclick = () => go(mode);
byId("class-play").onclick = byId("class-tile").onclick = () => takeById(status.classroom.photo);
byId("player").value = load("player") ?? "";
byId("player").oninput = ({ target }) => save("player", target.value);
addEventListener("popstate", () => show(history.state?.place ?? mode));

listenForPhotos({
  onWait: () => showScreen("waiting"),
  onPhoto,
  onGiveUp: () => show(history.state?.place ?? mode),
});
onStatus((now) => {
  if (!byId("agent").options.length) showChoices(now);
  showModels(now);
  showClass(now);
});
watchStatus();
show(history.state?.place ?? mode);
document.body.dataset.ready = true;
