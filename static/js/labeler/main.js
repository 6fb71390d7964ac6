// What the labeler's keys and buttons do.
import { API, call, get, searchUrl } from "../api.js";
import { byId, pause, showProblem } from "../dom.js";
import { Explorer, sidesOf } from "../explorer.js";
import { Outbox } from "./outbox.js";
import { loadScan, Queue } from "./queue.js";
import * as view from "./view.js";

// Nobody has looked at a scan this soon after it appeared: the key was meant for the last one.
const DOUBLE_PRESS_MS = 200;
const COUNTS_EVERY_MS = 5000;

const { api, outbox: outboxPrefix } = byId("labeler").dataset;
const searchBox = byId("search");
const outbox = new Outbox(outboxPrefix, { saved, refused, changed: view.drawSaving });
const queue = new Queue(api, (id) => outbox.holds(id));

let explorer;
let options = [];
let selected = -1;
let shownAt = 0;
let moving = true;
let searching = Promise.resolve();
let counts = { scans: 0, labelled: 0 };

const isSearching = () => searchBox.value.trim() !== "";

function draw() {
  const scan = queue.current;
  searchBox.value = "";
  searchBox.blur();
  view.drawScan(scan, togglePair);
  shownAt = performance.now();
  if (!scan) return void refreshCounts();
  offerSuggestions();
  if (!view.isSuggested(scan)) awaitSuggestions(scan);
}

function offer(offered, first) {
  options = offered;
  view.drawOptions(queue.current, options, { searching: isSearching(), onChoose: decide });
  select(first);
}

function offerSuggestions() {
  const { suggestions, label, suggested } = queue.current;
  offer(suggestions, suggestions.findIndex((each) => each.label === (label ?? suggested)));
}

function select(index) {
  selected = index;
  view.drawSelection(options, selected, onEnter()?.label);
}

/** The decision that Enter stands for, if any. */
function onEnter() {
  const scan = queue.current;
  if (!scan || options[selected] || isSearching()) return options[selected];
  if (scan.label) return scan;
  return view.isSuggested(scan) && !scan.twins ? { label: "noprado" } : undefined;
}

async function search() {
  const [scan, text] = [queue.current, searchBox.value];
  if (!isSearching()) return offerSuggestions();
  const { results } = await get(searchUrl({ q: text, limit: 20 }));
  if (scan !== queue.current || text !== searchBox.value) return;
  const likelySide = scan.side || scan.suggestions[0]?.side;
  offer(results.flatMap((design) => sidesOf(design, likelySide)), 0);
}

function decide(decision) {
  const scan = queue.current;
  if (!scan || !decision || moving || performance.now() - shownAt < DOUBLE_PRESS_MS) return;
  // A side that came with the scan stands when the reference names none.
  const [label, side] = [decision.label, decision.side || scan.side];
  if (!scan.label) view.drawCounts((counts = { ...counts, labelled: counts.labelled + 1 }));
  Object.assign(scan, { label, side });
  outbox.add(scan.id, { label, side, version: scan.version });
  showProblem(null);
  return forward();
}

async function forward() {
  moving = true;
  const slow = setTimeout(view.drawLoading, 300);
  for (let failed = false; ; failed = true) {
    try {
      await queue.forward();
      if (failed) showProblem(null);
      break;
    } catch (error) {
      showProblem(error);
      await pause(2000);
    }
  }
  clearTimeout(slow);
  moving = false;
  draw();
}

async function awaitSuggestions(scan) {
  for (let wait = 0; queue.current === scan; wait = 1000) {
    await pause(wait);
    const fresh = await get(`${API}scans/${scan.id}/`).catch(() => null);
    if (fresh && view.isSuggested(fresh) && !isSearching()) {
      const loaded = await loadScan(scan.id);
      if (queue.current !== scan || outbox.holds(scan.id)) return;
      queue.current = loaded;
      draw();
    }
  }
}

function saved({ id, version, promoted }) {
  Object.assign(queue.find(id) ?? {}, { version, promoted });
}

async function refused(id, error) {
  byId("saved").textContent = "";
  const scan = await loadScan(id).catch(() => null);
  showProblem({ message: `A label was not saved. ${error.message}${scan ? " That scan comes up again next." : ""}` });
  if (!scan) return;
  queue.putFirst(scan);
  if (!queue.current && !moving) forward();
}

async function change(method, what, body) {
  const scan = queue.current;
  await outbox.send();
  const { promoted, same_sheet } = await call(method, `${API}scans/${scan.id}/${what}/`, body);
  Object.assign(scan, { promoted, same_sheet });
  if (scan === queue.current) view.drawScan(scan, togglePair);
}

function togglePair(other) {
  document.activeElement.blur();
  change(other.paired ? "DELETE" : "PUT", "pair", { scan: other.id }).catch(showProblem);
}

async function refreshCounts() {
  await outbox.send();
  view.drawCounts((counts = await get(api).catch(() => counts)));
}

const actions = {
  async accept() {
    // Enter may come before the answer to the last letter typed.
    const scan = queue.current;
    await searching;
    if (scan === queue.current) await decide(onEnter());
  },
  unlisted: () => decide({ label: "noprado" }),
  noDocument: () => decide({ label: "nodocument" }),
  skip: () => queue.current && forward(),
  back: () => queue.back() && draw(),
  search: () => searchBox.focus(),
  down: () => select(Math.min(selected + 1, options.length - 1)),
  up: () => select(Math.max(selected - 1, 0)),
  promote: () => change(queue.current.promoted ? "DELETE" : "PUT", "reference"),
  explore() {
    const panel = byId("explorer");
    panel.hidden = !panel.hidden;
    explorer ??= new Explorer(panel, { onPick: decide });
  },
  again: () => queue.release().then(forward),
  leaveSearch() {
    searchBox.value = "";
    searchBox.blur();
    if (queue.current) offerSuggestions();
  },
};

const KEYS_ANYWHERE = { Enter: "accept", ArrowDown: "down", ArrowUp: "up", Escape: "leaveSearch" };
const KEYS = { ...KEYS_ANYWHERE, ArrowLeft: "back", ArrowRight: "skip", 0: "unlisted", "-": "noDocument", "/": "search", "+": "explore" };

async function perform(action) {
  try {
    if (!moving) await action();
  } catch (error) {
    showProblem(error);
  }
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target.matches(".explorer :is(input, select)")) return;
  if (event.key === "Enter" && event.target.closest("a, button")) return;
  const inSearch = event.target === searchBox;
  const name = (inSearch ? KEYS_ANYWHERE : KEYS)[event.key];
  const chosen = !inSearch && /^[1-5]$/.test(event.key) && (() => decide(options[event.key - 1]));
  if (name || chosen) {
    event.preventDefault();
    if (!event.repeat || name === "up" || name === "down") perform(chosen || actions[name]);
  } else if (/^\p{L}$/u.test(event.key)) {
    searchBox.focus();
  }
});

searchBox.addEventListener("input", () => {
  if (!queue.current) return;
  // Where the search fails, Enter must not take whatever was offered before it.
  selected = -1;
  searching = search().catch(showProblem);
});
for (const button of document.querySelectorAll("[data-action]")) {
  button.addEventListener("click", () => {
    button.blur();
    perform(actions[button.dataset.action]);
  });
}
addEventListener("pagehide", () => queue.release());
addEventListener("pageshow", (event) => event.persisted && location.reload());
setInterval(() => document.hidden || refreshCounts(), COUNTS_EVERY_MS);

await refreshCounts();
await queue.release().catch(showProblem);
const wanted = new URLSearchParams(location.search).get("scan");
if (wanted) await loadScan(Number(wanted)).then((scan) => queue.putFirst(scan), showProblem);
await forward();
