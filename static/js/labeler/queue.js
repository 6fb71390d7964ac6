// The scans that this page holds: those behind, the current one, and a few fetched ahead.
import { API, call, get } from "../api.js";

const AHEAD = 4;
const BEHIND = 30;

function picture(src, alt) {
  return src ? Object.assign(new Image(), { src, alt }) : null;
}

/** Scans are never cached by the browser, so the loaded elements themselves are kept. */
function withPictures(scan) {
  const pictures = { photo: picture(scan.image, "The scan as taken"), straightened: picture(scan.straightened, "The scan, straightened") };
  pictures.references = scan.suggestions.map(({ thumbnail }) => picture(thumbnail, ""));
  const loads = [pictures.photo, pictures.straightened].map((image) => image?.decode());
  return { ...scan, pictures, ready: Promise.allSettled(loads) };
}

export const loadScan = async (id) => withPictures(await get(`${API}scans/${id}/`));

export class Queue {
  current = null;
  #behind = [];
  #ahead = [];
  #fetching = null;

  constructor(api, isDecided) {
    this.api = api;
    this.isDecided = isDecided;
  }

  /** Hands back what this user holds, which includes the scans that were skipped. */
  release() {
    this.#ahead = [];
    return call("DELETE", `${this.api}leases/`, null, { keepalive: true });
  }

  find(id) {
    return [this.current, ...this.#behind, ...this.#ahead].find((scan) => scan?.id === id);
  }

  putFirst(scan) {
    this.#behind = this.#behind.filter(({ id }) => id !== scan.id);
    this.#ahead = [scan, ...this.#ahead.filter(({ id }) => id !== scan.id)];
  }

  async forward() {
    if (this.current) this.#behind = [...this.#behind.slice(-BEHIND), this.current];
    this.current = null;
    while (!this.#ahead.length && (await this.#fetchOne()));
    const next = this.#ahead.shift() ?? null;
    this.#fill().catch(() => {}); // a lasting fault shows once the scans ahead run out
    await next?.ready;
    this.current = next;
  }

  back() {
    if (!this.#behind.length) return false;
    if (this.current) this.#ahead.unshift(this.current);
    this.current = this.#behind.pop();
    return true;
  }

  async #fill() {
    while (this.#ahead.length < AHEAD && (await this.#fetchOne()));
  }

  #fetchOne() {
    this.#fetching ??= call("POST", `${this.api}next/`)
      .then((scan) => {
        // After a long pause a lease has run out, and the server offers the same scan again.
        const held = scan && [this.current, ...this.#ahead].some((each) => each?.id === scan.id);
        if (scan && !held && !this.isDecided(scan.id)) this.#ahead.push(withPictures(scan));
        return scan !== null;
      })
      .finally(() => (this.#fetching = null));
    return this.#fetching;
  }
}
