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
  for (const [id, chosen] of [["agent", playing], ["agent-0", default_agent], ["agent-1", rival]]) {
    byId(id).append(...agents.map((name) => new Option(name, name, false, name === chosen)));
  }
  byId("question").maxLength = byId("reply").maxLength = limits.question_characters;
  byId("label").maxLength = byId("player").maxLength = limits.label_characters;
}

function showModels({ vision, download, first_download }) {
  const size = first_download ? `The first photo downloads ${megabytes(first_download)} of models.` : "";
  setText("first-download", size);
  const blind = "I can’t yet see clothes, actions or materials.";
  const words = {
    downloading: `${blind} Downloading: ${downloaded(download).words}. New games use it when it’s here.`,
    failed: `${blind} That download failed; the server’s terminal says why.`,
  };
  setText("vision", words[vision] ?? "");
}

function showClass({ classroom }) {
  for (const node of document.querySelectorAll("[data-class]")) {
    node.hidden = (node.dataset.class === "yes") !== Boolean(classroom);
  }
  const id = classroom?.photo;
  const isPlaying = () => [match, riddle].some(({ game }) => photo && game.current?.step);
  byId("class-photo").hidden = !id || id === photo?.first;
  // A new photo comes by itself only once, and never takes a game or a result off the screen.
  if (!id || id === load("class-photo") || !byId("waiting").hidden) return;
  save("class-photo", id);
  if (!isPlaying() && id !== photo?.first) takeById(id);
}

for (const tab of tabs) tab.onclick = () => go(tab.dataset.mode);
byId("match-inside").onclick = byId("riddle-inside").onclick = () => go("inside");
for (const id of ["draw", "lost-draw", "showing-draw"]) byId(id).onclick = () => go("drawing");
byId("new-photo").onclick = () => go("welcome");
byId("back").onclick = () => go(mode);
byId("class-play").onclick = () => takeById(status.classroom.photo);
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
