// The scans that this page holds: those behind, the current one, and a few fetched ahead.
import { API, call, designApi, get } from "../api.js";
import { isSpecial } from "../dom.js";
import { searchUrl, sidesOf } from "../explorer.js";

const AHEAD = 4;
const BEHIND = 30;

export const picture = (src, alt) => (src ? Object.assign(new Image(), { src, alt }) : null);

async function designOf(code) {
  const { results } = await get(searchUrl({ q: code, limit: 2 }));
  return results.findLast((each) => each.code === code) ?? get(designApi(code)); // a retired one is not found
}

/** Designs that people have given this scan or its partners, and that no method suggests. */
async function otherDesigns({ label, suggestions, partners, opinions }) {
  const named = new Set([label, ...[...partners, ...opinions].map((each) => each.label)]);
  const codes = [...named].filter((code) => code && !isSpecial(code) && !suggestions.some((each) => each.label === code));
  const designs = await Promise.all(codes.map((code) => designOf(code).catch(() => null)));
  return designs.filter(Boolean).flatMap((design) => sidesOf(design));
}

/** Scans are never cached by the browser, so the loaded elements themselves are kept. */
function prepared(scan) {
  scan.pictures = {
    photo: picture(scan.image, "The scan as taken"),
    straightened: picture(scan.straightened, "The scan, straightened"),
    references: scan.suggestions.map(({ thumbnail }) => picture(thumbnail, "")),
  };
  const loads = [scan.pictures.photo?.decode(), scan.pictures.straightened?.decode(), otherDesigns(scan).then((found) => (scan.others = found))];
  scan.ready = Promise.allSettled(loads);
  return scan;
}

export async function loadScan(id) {
  const scan = prepared(await get(`${API}scans/${id}/`));
  await scan.ready;
  return scan;
}

export class Queue {
  current = null;
  #behind = [];
  #ahead = [];
  #fetching = null;
  #after;

  /** `query` has the filter and the order. A queue that goes by id starts `after` that one. */
  constructor(api, query, after, isDecided) {
    this.#after = after;
    Object.assign(this, { api, query, isDecided });
  }

  get previous() {
    return this.#behind.at(-1);
  }

  find(id) {
    return [this.current, ...this.#behind, ...this.#ahead].find((scan) => scan?.id === id);
  }

  startOver() {
    [this.#ahead, this.#after] = [[], 0];
  }

  putFirst(scan) {
    this.#behind = this.#behind.filter(({ id }) => id !== scan.id);
    this.#ahead = [scan, ...this.#ahead.filter(({ id }) => id !== scan.id)];
  }

  /** Show this scan now, and the current one after it. */
  returnTo(scan) {
    if (this.current) this.putFirst(this.current);
    this.putFirst(scan);
    this.current = this.#ahead.shift();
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

  async #fill() {
    while (this.#ahead.length < AHEAD && (await this.#fetchOne()));
  }

  #fetchOne() {
    this.#fetching ??= call("POST", `${this.api}next/?${this.query}&after=${this.#after}`)
      .then((scan) => {
        if (!scan) return false;
        this.#after = scan.id;
        // After a long pause a lease has run out, and the server offers the same scan again.
        const held = [this.current, ...this.#ahead].some((each) => each?.id === scan.id);
        if (!held && !this.isDecided(scan.id)) this.#ahead.push(prepared(scan));
        return true;
      })
      .finally(() => (this.#fetching = null));
    return this.#fetching;
  }
}
