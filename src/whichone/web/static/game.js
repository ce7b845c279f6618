// What both games share: one game on the server, and the latest word of it, kept across a reload.

import * as api from "./api.js";
import { attempt, hideBanner, report, showBanner } from "./banner.js";
import { byId, saveFile } from "./dom.js";
import { photo, withPhoto } from "./photo.js";
import { screenChanged } from "./presses.js";
import { load, save } from "./saved.js";

const SLOW_MS = 3000;

export class Game {
  /**
   * `route` is the game's place in the API, and `render` shows it in the panel named `mode`.
   * `options` gives the rest of a request to start, and `query` the end of a move's address.
   * `revive` gives a state to go on from when the server has forgotten the game.
   */
  constructor({ mode, route, render, options = () => ({}), query = () => "", revive }) {
    Object.assign(this, { mode, route, render, options, query, revive });
    Object.assign(this, { panel: byId(mode), task: null });
    Object.assign(this, { token: null, edits: 0, state: null, record: null }, load(mode));
    this.checked = false; // A move may have been under way when the page was reloaded.
  }

  get path() {
    return `${this.route}/${this.state.id}`;
  }

  /** The state, if it is of a game on the present photo. */
  get current() {
    return this.token === photo.token ? this.state : null;
  }

  /** Whether boxes have been drawn, changed or removed that the game does not know of. */
  get isBehind() {
    return Boolean(this.current) && this.edits !== photo.edits;
  }

  show() {
    if (!this.panel.hidden) this.render();
  }

  /** Show the game on the present photo, or start one. */
  async open() {
    if (!this.current) return this.task && this.token === photo.token ? this.show() : this.start();
    this.show();
    if (!this.checked && !this.state.target) await this.refresh();
  }

  refresh() {
    const path = this.path + this.query();
    return this.run(async () => (await api.unlessGone(api.get(path))) ?? this.revive());
  }

  create(more = {}) {
    return withPhoto(() => api.post(this.route, { photo: photo.id, ...this.options(), ...more }));
  }

  /** Start afresh. The reply to anything that was sent before is dropped. */
  start() {
    // Or the server would guard the old one's memory for a while, as a game in play.
    if (this.state) api.send("DELETE", this.path).catch(() => {});
    Object.assign(this, { token: photo.token, state: null, record: null });
    return this.run(() => this.create());
  }

  /** Resolves to whether the move was made. `body` may be a function, if it names the photo. */
  async move(action, body = {}) {
    // A press that comes before the last one's reply would answer a question not yet seen.
    if (this.task || !this.state) return false;
    const seen = this.state;
    const post = ({ id, step }, more) =>
      api.move(`${this.route}/${id}`, action, this.query(), { step, ...more });
    const send = (state) => post(state, typeof body === "function" ? body() : body);
    return this.run(async () => {
      const state = await api.unlessGone(send(seen));
      if (state) return state;
      const revived = await this.revive();
      return samePrompt(seen, revived) ? send(revived) : revived;
    });
  }

  /** Moves are numbered, so a task can be run again without the risk of counting twice. */
  async run(task) {
    const mine = (this.task = Symbol());
    const again = () => this.run(task);
    const complain = () => this.task === mine && showBanner("The server is slow to answer…", again);
    const slow = setTimeout(complain, SLOW_MS);
    hideBanner();
    this.panel.setAttribute("aria-busy", true);
    if (!this.state) this.show();
    try {
      const state = await task();
      if (this.task === mine) this.accept(state);
      return this.task === mine;
    } catch (error) {
      if (this.task === mine) report(error, again);
      return false;
    } finally {
      clearTimeout(slow);
      if (this.task === mine) {
        this.task = null;
        this.panel.removeAttribute("aria-busy");
        this.show();
      }
    }
  }

  accept(state) {
    hideBanner();
    screenChanged();
    Object.assign(this, { state, checked: true });
    if (state.photo === photo.id) this.edits = photo.edits;
    this.save();
    // Fetched at once, so that it can still be downloaded when the server has gone.
    if (state.target) this.fetchRecord().catch(() => {});
  }

  save() {
    const { token, edits, state, record } = this;
    save(this.mode, { token, edits, state, record });
  }

  async fetchRecord() {
    const { path, state } = this;
    const record = this.record ?? (await (await api.getFile(`${path}/record`)).text());
    if (this.state === state) this.record = record;
    this.save();
    return record;
  }

  download() {
    return attempt(async () => {
      const record = await this.fetchRecord();
      saveFile(new Blob([record]), `game-${record.match(/\d+/)}.jsonl`);
    });
  }
}

/** Whether a move that was meant for one state still fits another. */
function samePrompt(seen, now) {
  const prompt = ({ question, guess, scene }) =>
    JSON.stringify(question ?? [guess?.id, scene.objects.map(({ id, label }) => [id, label])]);
  return "agent" in seen && prompt(seen) === prompt(now); // A riddle would have a new secret.
}

/** The name that a pupil gave, to go with the move that ends a game. */
export const signed = (body) => ({ ...body, player: byId("player").value.trim() || null });
