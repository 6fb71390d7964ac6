// Shows one job's progress, log and outcome in a box.
import { API, call, get } from "./api.js";
import { count, element, pause, show } from "./dom.js";

const STATES = { queued: "Waiting for a worker", running: "Working", done: "Done", failed: "Failed", cancelled: "Cancelled" };
const FAILURES_SHOWN = 1000;

export class JobBox {
  #key = null;

  constructor(box, { withLog = false } = {}) {
    this.box = box;
    this.withLog = withLog;
    this.headline = element("strong", { role: "status" });
    this.cancel = element("button", { class: "button", type: "button" }, "Cancel");
    this.bar = element("progress", { "aria-label": "Progress" });
    this.summary = element("p");
    this.error = element("p", { class: "job-error", role: "alert" });
    this.failures = element("ul", { "aria-label": "Files that failed", tabindex: 0 });
    this.log = element("pre", { tabindex: 0 });
    const head = element("div", { class: "job-head" }, this.headline, this.cancel);
    box.replaceChildren(head, this.bar, this.summary, this.error, this.failures, this.log);
  }

  /** Also takes the parts of a job, for work that the page does before there is one. */
  draw({ id, state, step, done, total, unit = "", result = {}, error, failed = [], log }) {
    const unfinished = state === "queued" || state === "running";
    const position = total ? `: ${count(done)} of ${count(total)}${unit}` : done ? `: ${count(done)}` : "";
    this.box.hidden = false;
    this.box.dataset.state = state;
    this.headline.textContent = state === "running" && step ? step + position : STATES[state];
    this.cancel.hidden = !(unfinished && id);
    this.bar.hidden = !unfinished;
    if (total) this.bar.value = done / total;
    else this.bar.removeAttribute("value");
    show(this.summary, describe(result));
    show(this.error, error);
    this.failures.hidden = !failed.length;
    this.failures.replaceChildren(
      ...failed.slice(0, FAILURES_SHOWN).map(({ file, reason }) => element("li", {}, element("b", {}, file), `: ${reason}`)),
      failed.length > FAILURES_SHOWN ? element("li", {}, element("a", { href: `${API}jobs/${id}/` }, "The whole list")) : "",
    );
    if (!log || this.log.textContent !== log) {
      show(this.log, this.withLog ? log : "");
      this.log.scrollTop = this.log.scrollHeight;
    }
    return unfinished;
  }

  async follow(id) {
    const url = `${API}jobs/${id}/`;
    this.cancel.onclick = () => call("POST", `${url}cancel/`).catch((error) => show(this.error, error.message));
    for (;;) {
      try {
        if (!this.draw(await get(url))) return;
      } catch (error) {
        show(this.error, error.message);
        if (error.status >= 400 && error.status < 500) return;
      }
      await pause(400);
    }
  }

  /** `start` does what leads up to a job, and returns it. */
  async run(start) {
    try {
      const { id, created } = await start();
      const note = JSON.stringify({ id, created });
      if (this.#key) localStorage.setItem(this.#key, note);
      await this.follow(id);
      if (this.#key && localStorage.getItem(this.#key) === note) localStorage.removeItem(this.#key);
    } catch (error) {
      this.draw({ state: "failed", error: error.message });
    }
  }

  /**
   * From now on this box's jobs outlast the page, until their end has been seen.
   * If one was left behind, `watch` gets a `start` for it.
   */
  async resume(watch) {
    this.#key = `job${location.pathname}${this.box.id}`;
    const left = JSON.parse(localStorage.getItem(this.#key));
    const job = left && (await get(`${API}jobs/${left.id}/`).catch(() => null));
    // Another installation at the same address has the same ids.
    if (job && job.created === left.created) await watch(() => job);
  }
}

export function describe(counts) {
  const text = (name, value) => {
    if (typeof value === "boolean") return value ? "yes" : "no";
    return name === "accuracy" ? `${(value * 100).toFixed(1)}%` : count(value);
  };
  const shown = Object.entries(counts).filter(([name, value]) => value !== null && name !== "export");
  return shown.map(([name, value]) => `${name.replaceAll("_", " ")}: ${text(name, value)}`).join(" · ");
}
