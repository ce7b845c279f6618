// Getting a photo in: dropped, pasted, picked, taken with a camera, or the sample.

import * as api from "./api.js";
import { byId, showError } from "./dom.js";

const POLL_MS = 600;
const WAITS = {
  downloading: [
    "Downloading the detector…",
    "This happens only the first time. The terminal that runs the server shows how far it is.",
  ],
  loading: ["Waking the detector…", "The first photo takes a few seconds. Later ones are quick."],
  other: ["Looking for objects…", ""],
};

function showWait(detector) {
  const [title, detail] = WAITS[detector] ?? WAITS.other;
  byId("waiting-title").textContent = title;
  byId("waiting-detail").textContent = detail;
}

/** `onWait` is called when a photo sets off, then `onPhoto` with it, or with null if it failed. */
export function listenForPhotos({ maxBytes, onWait, onPhoto }) {
  let busy = false;

  async function take(send) {
    if (busy) return;
    busy = true;
    showError("");
    showWait("other");
    onWait();
    const watch = () => api.get("status").then(({ detector }) => showWait(detector), () => {});
    const watching = setInterval(watch, POLL_MS);
    let photo = null;
    try {
      photo = await send();
    } finally {
      clearInterval(watching);
      busy = false;
      onPhoto(photo);
    }
  }

  function takeFile(file) {
    if (!file) return;
    if (file.size > maxBytes) showError(`${file.name} is over the limit of ${maxBytes / 1e6} MB.`);
    else take(() => api.upload(file));
  }

  byId("sample").onclick = () => take(() => api.get("photos/sample"));
  for (const [button, input] of [["pick", "file"], ["shoot", "camera"]]) {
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
    else showError("That was a link or text. Save the picture, then drop the file.");
  });
}
