// What the labeler's keys and buttons do.
import { API, call, get } from "../api.js";
import { bindCommands, bindToUrl, filter, markShown, patiently, releaseLeases, releaseOnLeaving, showFilter, showOnly, Tally, wasSeen } from "../desk.js";
import { byId, onSubmit, pause, show, showProblem } from "../dom.js";
import { Explorer } from "../explorer.js";
import { drains, fitsGrids } from "../filter.js";
import { newStep, Outbox } from "../outbox.js";
import { Choices, isSuggested } from "./choices.js";
import { editDetails } from "./details.js";
import { holdBack } from "./digits.js";
import { loadScan, Queue } from "./queue.js";
import * as stage from "./stage.js";
import { editTexts } from "./texts.js";

const { api, outbox: outboxPrefix } = byId("work").dataset;
const query = new URLSearchParams(location.search);
const wanted = Number(query.get("scan"));
const after = Number(query.get("after"));
query.delete("scan");
query.delete("after");

const outbox = new Outbox(outboxPrefix, { saved: (id, version) => Object.assign(queue.find(id) ?? {}, { version }), refused });
const queue = new Queue(api, query, after, (id) => outbox.holds(id));
const tally = new Tally(api, outbox);
const choices = new Choices(decide);
const checksText = filter.get("flag") === "text";
const steps = [];
let explorer;
let moving = true;

function showCurrent() {
  const scan = queue.current;
  showOnly(scan ? "desk" : "finished");
  byId("work").dataset.scan = scan?.id ?? "";
  // Such a queue would start again from its first scan after a reload.
  if (!drains(filter)) history.replaceState(null, "", `?${query}${scan ? `&after=${scan.id - 1}` : ""}`);
  stage.resetView();
  scan?.partners.forEach(catchUp);
  choices.offerFor(scan);
  redraw();
  markShown();
  if (!scan) tally.refresh();
  else if (checksText) checkTexts().catch(showProblem);
  else if (!isSuggested(scan)) awaitSuggestions(scan);
}

/** A partner may have been labelled here after this scan was fetched. */
function catchUp(partner) {
  const { label, side, chosen } = queue.find(partner.id) ?? partner;
  Object.assign(partner, { label, side });
  if (chosen?.title !== undefined) queue.current.others.push(chosen);
}

function redraw() {
  const scan = queue.current;
  if (scan) stage.drawScan(scan, { onCorners: (quad) => edit({ quad, unframed: false }), onPair: (other) => togglePair(other).catch(showProblem) });
  if (!byId("gold")) return;
  const checked = scan?.label && !scan.automatic;
  show(byId("promote"), checked && scan.quad && (scan.promoted ? "Stop using as a reference" : "Use as a reference"));
  show(byId("gold"), checked && (scan.gold ? "Stop using as gold" : "Make it gold"));
  if (byId("share")) show(byId("share"), scan?.promoted && (scan.shared ? "Stop sharing" : "Share with every dataset…"));
}

async function forward() {
  moving = true;
  await patiently(() => queue.forward());
  moving = false;
  showCurrent();
}

function decide(chosen) {
  const scan = queue.current;
  if (!scan || !chosen || moving || !wasSeen()) return;
  const url = `${api}steps/${newStep()}/`;
  const label = { label: chosen.label, side: choices.sideFor(chosen) };
  outbox.add("PUT", url, { labels: [{ id: scan.id, version: scan.version, shown: scan.suggestions[0]?.label, ...label }] });
  steps.push({ url, scan, before: { label: scan.label, side: scan.side, automatic: scan.automatic, chosen: scan.chosen } });
  steps.splice(0, steps.length - 30);
  tally.add([scan]);
  Object.assign(scan, label, { chosen, automatic: false });
  showProblem(null);
  return forward();
}

function undo() {
  if (!steps.length) return;
  const { url, scan, before } = steps.pop();
  outbox.add("DELETE", url);
  tally.add([before], -1);
  queue.returnTo(Object.assign(scan, before));
  showCurrent();
}

function decideFamily() {
  const { issuer, category } = choices.shown ?? {};
  if (!issuer || !category) throw new Error("Highlight a design of the right issuer and category first.");
  return decide({ label: `${issuer}-${category}`, side: choices.shown.side });
}

function edit(changes, scan = queue.current) {
  if (!scan || !Object.keys(changes).length) return;
  outbox.add("PATCH", `${API}scans/${scan.id}/`, { id: scan.id, version: scan.version, ...changes });
  Object.assign(scan, changes);
  if ("quad" in changes) stage.restraighten(scan);
  redraw();
}

async function checkTexts() {
  const scan = queue.current;
  await outbox.send();
  const url = `${API}scans/${scan.id}/text/`;
  const read = await get(url);
  if (scan !== queue.current) return;
  editTexts(read, (texts) => {
    outbox.add("PUT", url, { id: scan.id, texts });
    if (checksText) forward();
  });
}

function rotate(key) {
  const corners = stage.cornersOf(queue.current);
  edit({ quad: corners.map((_, index) => corners[(index + (key === "[" ? 1 : 3)) % 4]), unframed: false });
}

function toggleUnframed() {
  const scan = queue.current;
  if (!scan.quad) return edit({ quad: scan.lastQuad ?? stage.cornersOf(scan), unframed: false });
  [scan.lastQuad, scan.quad, scan.pictures.straightened] = [scan.quad, null, null];
  return edit({ unframed: true });
}

/** For the few changes that need the server's answer. */
async function turn(what, on, body) {
  const scan = queue.current;
  await outbox.send();
  const { promoted, shared, gold, partners } = await call(on ? "PUT" : "DELETE", `${API}scans/${scan.id}/${what}/`, body);
  Object.assign(scan, { promoted, shared, gold, partners });
  if (scan === queue.current) showCurrent();
}

async function togglePair(other = queue.current.partners[0] ?? queue.previous) {
  document.activeElement.blur();
  if (other) await turn("pair", !other.paired, { scan: other.id });
}

async function awaitSuggestions(scan) {
  for (let wait = 0; queue.current === scan; wait = 1000) {
    await pause(wait);
    const fresh = await get(`${API}scans/${scan.id}/`).catch(() => null);
    if (!fresh || !isSuggested(fresh) || choices.isSearching) continue;
    const loaded = await loadScan(scan.id);
    if (queue.current !== scan || outbox.holds(scan.id)) return;
    queue.current = loaded;
    showCurrent();
  }
}

async function refused(reasons) {
  showProblem({ message: `Not saved. ${Object.values(reasons)[0]} It comes up again, as it is now.` });
  for (const id of Object.keys(reasons)) {
    const scan = await loadScan(id).catch(() => null);
    if (scan && queue.current?.id === scan.id) (queue.current = scan), showCurrent();
    else if (scan) queue.putFirst(scan);
  }
  if (!queue.current && !moving) forward();
}

const ifScan = (run) => (key) => queue.current && run(key);
const details = (focus) => ifScan(() => editDetails(api, queue.current, focus, edit));

bindCommands(
  {
    accept: { keys: ["Enter"], text: "Accept the highlighted design", inSearch: true, run: async () => decide(await choices.accepted()) },
    choose: { keys: [..."12345"], text: "Choose that suggestion", run: (key) => decide(choices.options[key - 1]) },
    search: { keys: ["/"], shown: ["a–z", "/"], text: "Search the catalog", run: () => choices.startSearch() },
    move: { keys: ["ArrowUp", "ArrowDown"], shown: ["↑", "↓"], text: "Highlight another design", inSearch: true, repeats: true, run: ifScan((key) => choices.move(key === "ArrowUp" ? -1 : 1)) },
    leave: { keys: ["Escape"], shown: ["Esc"], text: "Leave the search", inSearch: true, run: () => choices.offerFor(queue.current) },
    explore: { keys: ["+"], text: "Open or close the explorer", run: () => ((byId("explorer").hidden ^= true), (explorer ??= new Explorer(byId("explorer"), { onPick: decide }))) },
    unlisted: { keys: ["0"], text: "Not in the catalog", run: () => decide({ label: "noprado" }) },
    noDocument: { keys: ["-"], text: "Not a document", run: () => decide({ label: "nodocument" }) },
    family: { keys: ["="], text: "The version cannot be told: issuer and category of the highlighted design", run: ifScan(decideFamily) },
    back: { keys: ["ArrowLeft"], shown: ["←"], text: "Back", run: () => queue.previous && (queue.returnTo(queue.previous), showCurrent()) },
    skip: { keys: ["ArrowRight"], shown: ["→"], text: "Skip", run: ifScan(forward) },
    undo: { keys: ["Ctrl+Z"], text: "Undo the last label", run: undo },
    side: { keys: ["6"], text: "Switch between recto and verso", run: ifScan(() => choices.switchSide()) },
    unframed: { keys: ["7"], text: "Unframed, or framed again", run: ifScan(toggleUnframed) },
    test: { keys: ["8"], text: "Keep for testing", run: ifScan(() => edit({ for_testing: !queue.current.for_testing })) },
    pair: { keys: ["9"], text: "Pair with the scan beside it or before it, or split them", run: ifScan(() => togglePair()) },
    note: { keys: [";"], text: "Note, issuer and year", run: details("note") },
    tags: { keys: ["#"], text: "Tags", run: details("tags") },
    text: { keys: ["'"], text: "Check the text of its fields", run: ifScan(checkTexts) },
    flick: { keys: [" "], shown: ["Space"], text: "Flick between scan and reference", run: stage.flick },
    zoom: { keys: ["."], text: "Zoom, as the mouse wheel does", run: stage.nextZoom },
    rotate: { keys: ["[", "]"], text: "Rotate", run: ifScan(rotate) },
    ...(byId("alike") && { alike: { keys: [","], text: "More like this, on the map", run: ifScan(() => open(`${byId("alike").dataset.map}?like=${queue.current.id}`)) } }),
    promote: { run: () => turn("reference", !queue.current.promoted) },
    share: { run: () => (queue.current.shared ? turn("reference/shared", false) : byId("sharing").showModal()) },
    gold: { run: () => turn("gold", !queue.current.gold) },
    again: { run: () => releaseLeases(api).then(() => (queue.startOver(), forward())) },
  },
  () => moving,
  (key) => /^\p{L}$/u.test(key) && choices.startSearch(),
);
holdBack(byId("search").dataset.digits, (digit) => choices.startSearch(digit));
onSubmit("sharing-form", () => (byId("sharing").close(), turn("reference/shared", true)));
bindToUrl(byId("order"));
showFilter();
byId("order").hidden = !drains(filter);
byId("to-grid").hidden = !fitsGrids(filter);
releaseOnLeaving(api);

await outbox.send();
tally.refresh();
await releaseLeases(api).catch(showProblem);
if (wanted) await loadScan(wanted).then((scan) => queue.putFirst(scan), showProblem);
await forward();
