// The photo that all modes play on, its drawn boxes, and how to give it back to a restarted server.

import * as api from "./api.js";
import { load, save } from "./saved.js";

/**
 * As the API gives it, with `first`, its id before any box was drawn; `token`, which stays the same
 * through drawing and restarts; and `edits`, which counts changes of boxes. Null before the first.
 */
export let photo = load("photo");
let file = null; // As it was chosen, until a reload. After that there is the tab's reduced copy.

function keep(changes) {
  photo = { ...photo, ...changes };
  save("photo", photo);
}

export function setPhoto(shown, chosenFile = null) {
  file = chosenFile;
  const name = file?.name ?? "photo.jpg";
  keep({ ...shown, name, first: shown.id, token: Math.random(), edits: 0 });
  save("jpeg", null);
  if (shown.id !== "sample") copyImage(photo.token);
}

async function copyImage(token) {
  const image = await api.getFile(`photos/${photo.id}/image`, { signal: null }).catch(() => null);
  const reader = new FileReader();
  reader.onload = () => photo.token === token && save("jpeg", reader.result.split(",")[1]);
  if (image) reader.readAsDataURL(image);
}

function savedFile() {
  const text = load("jpeg");
  return text && new File([Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0))], photo.name);
}

/** Make sure that the server has the photo, with the boxes that were drawn on it. */
export async function restorePhoto() {
  const { id, first, scene, token } = photo;
  if (await api.unlessGone(api.get(`photos/${id}`))) return;
  let shown = await api.unlessGone(api.get(`photos/${first}`));
  if (!shown) {
    const copy = file ?? savedFile();
    if (!copy) throw new api.ApiError(410, "The server has lost this photo. Choose it again.");
    shown = await api.upload(copy);
  }
  const [newFirst, scale] = [shown.id, shown.scene.width / scene.width];
  for (const { label, box } of scene.objects.filter(({ drawn }) => drawn)) {
    const drawn = { label, box: box.map((length) => length * scale) };
    shown = await api.post(`photos/${shown.id}/objects`, drawn);
  }
  if (photo.token === token) keep({ ...shown, first: newFirst });
}

/** The reply to a request about the photo, which is sent again if the server had forgotten it. */
export async function withPhoto(request) {
  return (await api.unlessGone(request())) ?? (await restorePhoto().then(request));
}

/** Add a drawn box, or change the one at `place` among them. With no `drawn`, remove that one. */
export async function changeBox(place, drawn) {
  const { token } = photo;
  const shown = await withPhoto(() => {
    const { id, scene } = photo;
    const body = drawn && { label: drawn.label, box: inPixels(drawn.shares, scene) };
    const thing = drawnObjects()[place];
    if (!thing) return api.post(`photos/${id}/objects`, body);
    return api.send(drawn ? "PUT" : "DELETE", `photos/${id}/objects/${thing.id}`, body ?? {});
  });
  if (photo.token === token) keep({ ...shown, edits: photo.edits + 1 });
}

export const drawnObjects = () => photo.scene.objects.filter(({ drawn }) => drawn);

const inPixels = (shares, { width, height }) =>
  shares.map((share, at) =>
    Math.max(at < 2 ? 0 : 1, Math.round(share * (at % 2 ? height : width))),
  );
