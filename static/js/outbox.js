// Changes wait in the browser's storage, in order, until the server has confirmed them, so that
// neither a reload nor a lost connection or login loses one.
import { call } from "./api.js";
import { byId, count, element } from "./dom.js";

const RETRY_MS = 2000;
const FINAL_REFUSALS = [400, 404, 409];

/** The parts of a request that name a scan and the version that they build on. */
const changesIn = ({ body }) => body?.labels ?? (body?.id ? [body] : []);

/** `crypto.randomUUID` is missing on plain HTTP. */
export function newStep() {
  const digit = () => (crypto.getRandomValues(new Uint8Array(1))[0] % 16).toString(16);
  return "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replaceAll("x", digit);
}

export class Outbox {
  #prefix;
  #listener;
  #sending = null;
  #retry;

  /** `listener` has `saved(id, version)` and `refused(reasons)`, the reasons being by scan id. */
  constructor(prefix, listener) {
    this.#prefix = prefix;
    this.#listener = listener;
  }

  get #waiting() {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(this.#prefix));
    return keys.sort().map((key) => [key, JSON.parse(localStorage.getItem(key))]);
  }

  holds(id) {
    return this.#waiting.some(([, request]) => request.body?.labels?.some((label) => label.id === id));
  }

  add(method, url, body) {
    const last = Number(this.#waiting.at(-1)?.[0].slice(this.#prefix.length) ?? 0);
    localStorage.setItem(this.#prefix + Math.max(Date.now(), last + 1), JSON.stringify({ method, url, body }));
    if (!this.#retry) drawStatus("saving", "Saving…");
    this.send();
  }

  send() {
    this.#sending ??= this.#sendAll().finally(() => (this.#sending = null));
    return this.#sending;
  }

  async #sendAll() {
    for (let next; (next = this.#waiting[0]); ) {
      const [key, request] = next;
      let outcome;
      try {
        const answer = await call(request.method, request.url, request.body);
        outcome = answer.versions ? answer : { versions: answer.id ? { [answer.id]: answer.version } : {}, refused: {} };
      } catch (error) {
        if (!FINAL_REFUSALS.includes(error.status)) return this.#waitAfter(error);
        outcome = { versions: {}, refused: Object.fromEntries(changesIn(request).map(({ id }) => [id, error.message])) };
      }
      localStorage.removeItem(key);
      this.#retry = clearTimeout(this.#retry);
      this.#apply(outcome);
    }
  }

  #apply({ versions, refused }) {
    const saved = new Map(Object.entries(versions).filter(([id]) => !(id in refused)).map(([id, version]) => [Number(id), version]));
    // What was done to these scans meanwhile builds on the versions just made.
    for (const [key, request] of this.#waiting) {
      for (const change of changesIn(request)) change.version = saved.get(change.id) ?? change.version;
      localStorage.setItem(key, JSON.stringify(request));
    }
    saved.forEach((version, id) => this.#listener.saved(id, version));
    if (Object.keys(refused).length) {
      drawStatus("refused", "");
      this.#listener.refused(refused);
    } else if (!this.#waiting.length) drawStatus("saved", "✓ Saved");
  }

  #waitAfter(error) {
    const logIn = element("a", { href: `/login/?next=${encodeURIComponent(location.pathname + location.search)}` }, "Log in again.");
    drawStatus("waiting", `${count(this.#waiting.length)} not saved yet, and kept in this browser. `, error.status === 401 ? logIn : error.message);
    clearTimeout(this.#retry);
    this.#retry = setTimeout(() => this.send(), RETRY_MS);
  }
}

function drawStatus(state, ...content) {
  byId("saved").dataset.state = state;
  byId("saved").replaceChildren(...content);
}
