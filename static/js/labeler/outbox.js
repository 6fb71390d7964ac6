// Labels wait in the browser's storage until the server has confirmed them, so that neither a
// reload nor a lost connection loses one.
import { API, call } from "../api.js";

const RETRY_MS = 2000;
const FINAL_REFUSALS = [400, 404, 409];

export class Outbox {
  #prefix;
  #listener;
  #sending = null;

  /** `listener` has `saved(scan)`, `refused(id, error)` and `changed(waiting, error)`. */
  constructor(prefix, listener) {
    this.#prefix = prefix;
    this.#listener = listener;
  }

  get #keys() {
    return Object.keys(localStorage).filter((key) => key.startsWith(this.#prefix));
  }

  holds(id) {
    return localStorage.getItem(this.#prefix + id) !== null;
  }

  add(id, decision) {
    localStorage.setItem(this.#prefix + id, JSON.stringify(decision));
    this.#listener.changed(this.#keys.length);
    this.send();
  }

  send() {
    this.#sending ??= this.#sendAll().finally(() => (this.#sending = null));
    return this.#sending;
  }

  async #sendAll() {
    for (let key; (key = this.#keys[0]); ) {
      const id = Number(key.slice(this.#prefix.length));
      const sent = localStorage.getItem(key);
      try {
        const scan = await call("PUT", `${API}scans/${id}/label/`, JSON.parse(sent));
        const waiting = localStorage.getItem(key);
        // A correction made meanwhile builds on the version that this label has just made.
        if (waiting && waiting !== sent) localStorage.setItem(key, JSON.stringify({ ...JSON.parse(waiting), version: scan.version }));
        else localStorage.removeItem(key);
        this.#listener.saved(scan);
      } catch (error) {
        if (!FINAL_REFUSALS.includes(error.status)) {
          this.#listener.changed(this.#keys.length, error);
          setTimeout(() => this.send(), RETRY_MS);
          return;
        }
        localStorage.removeItem(key);
        this.#listener.refused(id, error);
        continue;
      }
      this.#listener.changed(this.#keys.length);
    }
  }
}
