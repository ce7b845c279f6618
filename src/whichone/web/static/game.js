// What both games share: one game on the server, and the latest word of it.

import * as api from "./api.js";
import { byId, showError } from "./dom.js";

export class Game {
  /** `route` is the game's place in the API, and `render` shows it in the panel named `mode`. */
  constructor(mode, route, render) {
    Object.assign(this, { panel: byId(mode), route, render, state: null, request: null });
  }

  get path() {
    return `${this.route}/${this.state.id}`;
  }

  show() {
    if (!this.panel.hidden) this.render();
  }

  /** Start afresh. The reply to anything that was sent before is dropped. */
  start(options) {
    this.state = null;
    return this.send(api.post(this.route, options));
  }

  /** A press that comes before the last one's reply would answer a question not yet seen. */
  async move(action, body = {}) {
    if (this.request || !this.state) return;
    await this.send(api.move(this.path, action, { step: this.state.step, ...body }));
  }

  async send(request) {
    showError("");
    this.request = request;
    this.panel.setAttribute("aria-busy", true);
    if (!this.state) this.show();
    try {
      const state = await request;
      if (this.request === request) this.state = state;
    } finally {
      if (this.request === request) {
        this.request = null;
        this.panel.removeAttribute("aria-busy");
        this.show();
      }
    }
  }
}
