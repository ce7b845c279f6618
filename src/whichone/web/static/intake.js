// Getting a photo in: dropped, pasted, picked, taken with a camera, or one that the server has.

import * as api from "./api.js";
import { hideBanner, report, showBanner } from "./banner.js";
import { byId, megabytes, setText } from "./dom.js";
import { downloaded, refreshStatus, status } from "./status.js";

const POLL_MS = 500;
const NO_DETECTOR = {
  download:
    "I couldn’t download the detector. Check the server’s connection; its terminal says more.",
  load: "I couldn’t start the detector. The server’s terminal says why.",
};
let handlers, taking;

function showWait(title, detail = "", share = null) {
  setText("waiting-title", title);
  setText("waiting-detail", detail);
  byId("waiting-bar").hidden = share === null;
  byId("waiting-bar").value = share ?? 0;
}

/** Wait by asking, since a phone gives up on a request that takes as long as a download. */
async function waitForDetector(signal) {
  let now = await api.post("detector");
  while ((now.detector !== "ready" || now.vision === "loading") && !signal.aborted) {
    if (now.detector === "idle") {
      const message = NO_DETECTOR[now.download.failed ? "download" : "load"];
      throw Object.assign(new api.ApiError(503), { message });
    }
    if (now.detector === "downloading") {
      const { words, share } = downloaded(now.download);
      showWait("Downloading the detector…", `${words}. This happens only the first time.`, share);
    } else {
      showWait("Waking the models…", "The first photo takes a few seconds. Later ones are quick.");
    }
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    now = await refreshStatus();
  }
}

async function take(request, file = null) {
  taking?.abort();
  const { signal } = (taking = new AbortController());
  hideBanner();
  showWait("Looking for objects…");
  handlers.onWait();
  try {
    if (request.needsDetector) await waitForDetector(signal);
    if (signal.aborted) return;
    showWait("Looking for objects…");
    const shown = await request.send(signal);
    if (!signal.aborted) handlers.onPhoto(shown, file);
  } catch (error) {
    if (signal.aborted) return;
    handlers.onGiveUp();
    report(error, () => take(request, file));
  }
}

export function takeById(id) {
  const send = (signal) => api.get(`photos/${id}`, { signal });
  return take({ send, needsDetector: id === "sample" });
}

function takeFile(file) {
  const most = status?.limits.photo_bytes ?? Infinity;
  if (file?.size > most) showBanner(`That photo is over the limit of ${megabytes(most)}.`);
  else if (file) take({ send: (signal) => api.upload(file, signal), needsDetector: true }, file);
}

export const stopTaking = () => taking?.abort();

/** `onWait` is called when a photo sets off, and then either `onPhoto` with it or `onGiveUp`. */
export function listenForPhotos(given) {
  handlers = given;
  byId("sample").onclick = () => takeById("sample");
  byId("waiting-cancel").onclick = () => {
    stopTaking();
    handlers.onGiveUp();
  };
  for (const [button, input] of [
    ["pick", "file"],
    ["shoot", "camera"],
  ]) {
    byId(button).onclick = () => byId(input).click();
    byId(input).onchange = ({ target }) => {
      takeFile(target.files[0]);
      target.value = ""; // Or picking the same file again would be no change.
    };
  }
  addEventListener("paste", (event) => takeFile(event.clipboardData.files[0]));
  addEventListener("dragover", (event) => {
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  addEventListener("dragleave", () => document.body.classList.remove("dropping"));
  addEventListener("drop", (event) => {
    event.preventDefault();
    document.body.classList.remove("dropping");
    const [file] = event.dataTransfer.files;
    if (file) takeFile(file);
    else showBanner("That was a link or text. Save the picture, then drop the file.");
  });
}
