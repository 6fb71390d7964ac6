// What the labeler and the grid share: keys, the guard against double presses, and the tally.
import { call, get } from "./api.js";
import { byId, count, element, isSecondClick, joined, pause, show, showProblem } from "./dom.js";
import { filterOf } from "./filter.js";

// Nobody has looked at a scan this soon after it appeared: the key was meant for the last one.
const DOUBLE_PRESS_MS = 200;
const COUNTS_EVERY_MS = 10000;

export const filter = filterOf(new URLSearchParams(location.search));

let shownAt = 0;
export const markShown = () => (shownAt = performance.now());
export const wasSeen = () => performance.now() - shownAt >= DOUBLE_PRESS_MS;

/** A dialog that has just closed keeps the focus until the next frame is drawn. */
export const targetOf = ({ target }) => (target.closest("dialog:not([open])") ? document.body : target);

/**
 * `commands` maps a name to `{keys, text, run, repeats, inSearch}`. A button with `data-command`
 * runs it too, and `?` lists them. `isBusy()` holds them all back.
 */
export function bindCommands(commands, isBusy, onOtherKey) {
  const help = byId("help");
  commands.help = { keys: ["?"], text: "List the keys", run: () => help.showModal() };
  const line = ({ keys, text, shown }) => [element("dt", {}, ...(shown ?? keys).map((key) => element("kbd", {}, key))), element("dd", {}, text)];
  help.querySelector("dl").append(...Object.values(commands).filter(({ keys }) => keys).flatMap(line));

  async function perform(command, key) {
    try {
      if (!isBusy()) await command.run(key);
    } catch (error) {
      showProblem(error);
    }
  }

  document.addEventListener("keydown", (event) => {
    const [target, key] = [targetOf(event), event.key];
    const inSearch = target.id === "search";
    if (event.isComposing || document.querySelector("dialog[open]")) return;
    if (!inSearch && target.matches("input, select, textarea")) return;
    if ((key === "Enter" || key === " ") && target.closest("a, button")) return;
    // AltGr, which some layouts need for punctuation, reads as Ctrl and Alt together.
    const withControl = (event.ctrlKey && !event.altKey) || event.metaKey;
    const pressed = withControl ? `Ctrl+${key.toUpperCase()}` : key;
    const command = Object.values(commands).find((each) => each.keys?.includes(pressed) && (each.inSearch || !inSearch));
    if (!command || (event.altKey && key.length > 1)) return withControl || onOtherKey?.(key);
    event.preventDefault();
    if (!event.repeat || command.repeats) perform(command, key);
  });
  for (const button of document.querySelectorAll("[data-command]")) {
    button.addEventListener("click", (event) => {
      button.blur();
      if (!isSecondClick(event)) perform(commands[button.dataset.command]);
    });
  }
}

/** How far the work is: on the page's pile if it has one, else on the dataset. */
export class Tally {
  #counts = { scans: 0, labelled: 0, automatic: 0 };
  #pile = byId("pile")?.dataset.api;

  constructor(api, outbox) {
    this.api = api;
    this.outbox = outbox;
    setInterval(() => document.hidden || this.refresh(), COUNTS_EVERY_MS);
  }

  async refresh() {
    await this.outbox.send();
    const fresh = await get(this.#pile ?? this.api).catch(() => null);
    if (fresh) this.#counts = this.#pile ? { scans: fresh.scans, labelled: fresh.scans - fresh.left, automatic: 0 } : fresh;
    this.add([]);
  }

  /** `scans` are as they were before they were labelled. With `by` at -1, that is undone. */
  add(scans, by = 1) {
    const counts = this.#counts;
    counts.labelled += by * scans.filter(({ label, automatic }) => this.#pile || !label || automatic).length;
    if (!this.#pile) counts.automatic -= by * scans.filter(({ automatic }) => automatic).length;
    const [labelled, automatic] = [Math.min(counts.labelled, counts.scans), counts.automatic];
    const left = counts.scans - labelled - automatic;
    byId("progress").value = labelled / (counts.scans || 1);
    byId("tally").textContent = joined(`${count(labelled)} of ${count(counts.scans)} ${this.#pile ? "done" : "labelled"}`, automatic > 0 && `${count(automatic)} automatic`);
    byId("check-automatic").hidden = automatic <= 0 || filter.get("state") === "automatic";
    const unanswered = left > 0 ? counts.scans - counts.suggested : 0;
    show(byId("unanswered"), unanswered > 0 && `Suggestions are still to come for ${count(unanswered)}. Look again in a while.`);
    byId("leftover").hidden = left <= 0;
    if (this.#pile) byId("left").textContent = left > 0 ? `${count(left)} of this pile still to do.` : "This pile is done.";
    else byId("left").textContent = left > 0 ? `${count(left)} still without a label.` : counts.scans ? "Every scan has a label." : "This dataset has no scans yet.";
  }
}

/** Names the page's filter, and carries it over to the other way of labelling. */
export function showFilter() {
  const named = [...filter].filter(([name, value]) => name !== "pile" && value !== "included");
  show(byId("filter"), joined(...named.map(([name, value]) => `${name.replace("_", " ")}: ${value}`)));
  for (const link of document.querySelectorAll("[data-keeps-filter]")) link.search = filter;
}

/** Hands back what this user holds, which includes what was skipped. */
export const releaseLeases = (api) => call("DELETE", `${api}leases/`, null, { keepalive: true });

export function releaseOnLeaving(api) {
  addEventListener("pagehide", () => releaseLeases(api));
  addEventListener("pageshow", (event) => event.persisted && location.reload());
}

/** A select that stands for one parameter of the page's URL. */
export function bindToUrl(select) {
  const query = new URLSearchParams(location.search);
  select.value = query.get(select.name) ?? select.value;
  select.addEventListener("change", () => {
    query.set(select.name, select.value);
    query.delete("scan");
    location.search = query;
  });
}

export function showOnly(id) {
  for (const part of ["loading", "desk", "finished"]) byId(part).hidden = part !== id;
  byId("work").classList.toggle("finished", id === "finished");
}

/** Keeps trying, and shows why, for as long as the server cannot be reached. */
export async function patiently(fetchSomething) {
  const slow = setTimeout(() => showOnly("loading"), 300);
  for (let failed = false; ; failed = true) {
    try {
      const fetched = await fetchSomething();
      clearTimeout(slow);
      if (failed) showProblem(null);
      return fetched;
    } catch (error) {
      showProblem(error);
      await pause(2000);
    }
  }
}
