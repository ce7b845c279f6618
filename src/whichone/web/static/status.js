// What the server offers and is doing. Asked until it answers, and then while it may change.

import * as api from "./api.js";
import { megabytes } from "./dom.js";

const POLL_MS = 2000;
const listeners = [];
let timer;

/** The latest word, or null before the first. */
export let status = null;

export const onStatus = (listener) => listeners.push(listener);

export async function refreshStatus() {
  let answered = false;
  try {
    status = await api.get("status", { signal: AbortSignal.timeout(4 * POLL_MS) });
    answered = true;
  } finally {
    clearTimeout(timer);
    const changing = !answered || status.classroom || status.vision === "downloading";
    if (changing) timer = setTimeout(watchStatus, POLL_MS);
  }
  for (const listener of listeners) listener(status);
  return status;
}

export function watchStatus() {
  refreshStatus().catch((error) => error instanceof api.ApiError || reportError(error));
}

/** How far the downloads are: in words, and as a share if their size is known. */
export function downloaded({ received, size }) {
  if (!size) return { words: megabytes(received), share: null };
  return { words: `${megabytes(received)} of ${megabytes(size)}`, share: received / size };
}
