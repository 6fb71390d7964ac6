// What the labeler and the grid share: keys, the guard against double presses, and the tally.
import { call, get } from "./api.js";
import { byId, count, element, isSecondClick, pause, showProblem } from "./dom.js";

// Nobody has looked at a scan this soon after it appeared: the key was meant for the last one.
const DOUBLE_PRESS_MS = 200;
const COUNTS_EVERY_MS = 10000;

let shownAt = 0;
export const markShown = () => (shownAt = performance.now());
export const wasSeen = () => performance.now() - shownAt >= DOUBLE_PRESS_MS;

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
    const { target, key } = event;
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

export class Tally {
  counts = { scans: 0, labelled: 0 };

  constructor(api, outbox) {
    this.api = api;
    this.outbox = outbox;
    setInterval(() => document.hidden || this.refresh(), COUNTS_EVERY_MS);
  }

  async refresh() {
    await this.outbox.send();
    this.counts = await get(this.api).catch(() => this.counts);
    this.add(0);
  }

  add(labels) {
    const { scans } = this.counts;
    const labelled = (this.counts.labelled += labels);
    byId("progress").value = labelled / (scans || 1);
    byId("tally").textContent = `${count(labelled)} of ${count(scans)} labelled`;
    byId("left").textContent = scans > labelled ? `${count(scans - labelled)} still without a label.` : scans ? "Every scan has a label." : "This dataset has no scans yet.";
  }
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
