// The teacher's page: the link to join by, the photo for everyone, and the games as they finish.

import * as api from "./api.js";
import { attempt, hideBanner, report } from "./banner.js";
import { byId, counted, element, sentence, setText } from "./dom.js";
import { listenForPhotos } from "./intake.js";
import { watchStatus } from "./status.js";

const POLL_MS = 2000;
const [address, games] = [byId("address"), byId("games")];
let unreachable = false;

function showLink() {
  byId("link").textContent = address.value;
  byId("code").src = `api/class/qr?link=${address.selectedIndex}`;
}

function showLinks(links) {
  if (links.join() === [...address.options].map(({ value }) => value).join()) return;
  address.replaceChildren(...links.map((link) => new Option(new URL(link).host, link)));
  byId("address-field").hidden = links.length < 2;
  showLink();
}

function showPhoto(photo) {
  byId("shared").hidden = byId("unset").hidden = !photo;
  if (photo && byId("shared").getAttribute("src") !== photo.image) byId("shared").src = photo.image;
  const found =
    photo &&
    `Everyone is given this one. I found ${counted(photo.scene.objects.length, "object")}.`;
  setText("shared-detail", found ?? "Until you set one, everyone chooses their own.");
}

function row({ time, player, mode, target, questions, status }) {
  const found = status === "success";
  const cells = [
    new Date(time).toLocaleTimeString([], { hour: "2-digit", minute: "2-digit" }),
    player ?? "—",
    mode === "match" ? "It guesses" : "You guess",
    sentence(target),
    questions,
    element("span", `said ${found ? "yes" : "no"}`, found ? "Found" : "Missed"),
  ];
  return element("tr", "", ...cells.map((content) => element("td", "", content)));
}

function keeping({ full, saved }) {
  if (full)
    return "The class is full, so new games are not kept. Download these, and start a new one.";
  if (saved) return "Each game is saved in the class’s folder as it finishes.";
  return "The games are in memory only. Download them before you stop the server.";
}

async function refresh() {
  const known = games.rows.length;
  const now = await api.get(`class?after=${known}`);
  showLinks(now.links);
  showPhoto(now.photo);
  if (games.rows.length === known) games.prepend(...now.games.map(row).reverse());
  setText("tally", counted(games.rows.length, "finished game"));
  setText("keeping", keeping(now));
  byId("export").disabled = !games.rows.length;
}

async function watch() {
  try {
    await refresh();
    if (unreachable) hideBanner();
    unreachable = false;
  } catch (error) {
    if (error.status === 0) error.message = "I can’t reach the server. I’ll keep trying.";
    if (error.status === 403)
      error.message = "The server has a new class. Open the link in its terminal.";
    report(error, null);
    unreachable = true;
  }
  setTimeout(watch, POLL_MS);
}

const setPhoto = (id) => attempt(() => api.send("PUT", "class/photo", { photo: id }).then(refresh));
const showWaiting = (waiting) => (byId("waiting").hidden = !waiting);

listenForPhotos({
  onWait: () => showWaiting(true),
  onGiveUp: () => showWaiting(false),
  onPhoto: ({ id }) => {
    showWaiting(false);
    setPhoto(id);
  },
});
address.onchange = showLink;
byId("unset").onclick = () => setPhoto(null);
// The browser streams it to disk. Asking first means that a failure is told here.
byId("export").onclick = () =>
  attempt(() => refresh().then(() => location.assign("api/class/games.zip")));
watchStatus();
watch();
