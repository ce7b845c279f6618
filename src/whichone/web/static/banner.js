// The one place where the page says that something is wrong, with a button that mends it.

import { ApiError } from "./api.js";
import { byId, sentence } from "./dom.js";

export function showBanner(message, action = null, label = "Try again") {
  byId("error").hidden = !message;
  byId("error-text").textContent = sentence(message);
  byId("error-action").hidden = !action;
  byId("error-action").textContent = label;
  byId("error-action").onclick = action;
}

export const hideBanner = () => showBanner("");

export function report(error, retry) {
  if (error instanceof ApiError) return showBanner(error.message, error.passing ? retry : null);
  showBanner("Something went wrong on this page.", () => location.reload(), "Reload");
  reportError(error);
}

/** Run a task, and if it fails say so and offer it again. */
export async function attempt(task) {
  hideBanner();
  try {
    await task();
  } catch (error) {
    report(error, () => attempt(task));
  }
}

byId("error-close").onclick = hideBanner;
