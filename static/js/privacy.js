// Erase documents, set how long scans are kept, and read the audit log.
import { call, get } from "./api.js";
import { byId, count, element, fileName, joined, labelName, onSubmit, showProblem, when } from "./dom.js";
import { tile } from "./gallery.js";
import { describe, JobBox } from "./job.js";

const { api, name } = byId("dataset").dataset;
const erasing = new JobBox(byId("erase-job"));
const scansOf = (number) => `${count(number)} scan${number === 1 ? "" : "s"}`;
const ticked = () => new FormData(byId("erase")).getAll("scan").map(Number);

async function find(asked) {
  const scans = await call("POST", `${api}erasures/preview/`, asked);
  const choice = (scan) => {
    const box = element("span", { class: "check" }, element("input", { type: "checkbox", name: "scan", value: scan.id, checked: scan.sure ? "" : null }), element("span", { class: "clipped" }, fileName(scan)));
    const notes = [joined(`Scan ${scan.id}`, labelName(scan.label)), scan.dataset !== name && `In ${scan.dataset}`, scan.similar && "Looks like the same document"];
    return tile("label", {}, `${scan.image}?size=400`, box, ...notes.filter(Boolean));
  };
  byId("found").replaceChildren(...(scans.length ? scans.map(choice) : [element("p", { class: "empty" }, "No scan matches.")]));
  byId("erase").hidden = false;
  byId("erase-job").hidden = true;
  drawButton();
}

function drawButton() {
  byId("erase-them").textContent = ticked().length ? `Erase ${scansOf(ticked().length)}` : "Tick the scans to erase";
  byId("erase-them").disabled = !ticked().length;
  byId("erase-them").hidden = !byId("found").querySelector("input");
}

async function erase() {
  const scans = ticked();
  if (!confirm(`Erase ${scansOf(scans.length)} for good? This cannot be undone.`)) return;
  const job = await call("POST", `${api}erasures/`, { scans, only: true });
  byId("erase").hidden = true;
  byId("find").reset();
  history.replaceState(null, "", location.pathname);
  await watch(() => job);
}

async function watch(start) {
  await erasing.run(start);
  await Promise.all([drawErasures(), drawLog()]);
}

/** Fills `list` from a paged URL. An answer that a later request has overtaken is dropped. */
async function fill(list, none, more, url, line, append = false) {
  const request = (list.request = get(url));
  const { results, next } = await request;
  if (list.request !== request) return;
  if (!append) list.replaceChildren();
  list.append(...results.map(line));
  none.hidden = list.children.length > 0;
  more.hidden = !next;
  more.onclick = () => fill(list, none, more, new URL(next).pathname + new URL(next).search, line, true).catch(showProblem);
}

function drawErasures() {
  const copy = ({ kind, created, person, path }) => element("span", { class: "notice" }, `Still in: ${joined(kind, when(created), person, path ?? "downloaded")}`);
  const line = ({ reason, person, created, finished, counts, copies }) => element("li", {}, element("div", {}, joined(when(created), person, reason, !finished && "unfinished"), element("span", { class: "quiet" }, describe(counts)), ...copies.map(copy)));
  return fill(byId("erasures"), byId("no-erasures"), byId("more-erasures"), `${api}erasures/?limit=10`, line);
}

const DEEDS = {
  view: ({ scan }) => `Viewed scan ${scan}`,
  export: ({ details }) => (details.path ? `Exported to ${details.path}` : `Made export ${details.export}`),
  download: ({ details }) => joined(details.model ? `Downloaded model ${details.model}` : `Downloaded export ${details.export}`, details.path),
  erase: ({ details }) => `Erased ${scansOf(details.scans)} (${details.reason})`,
  retention: ({ details }) => `Set the retention to ${details.retention_days ? `${count(details.retention_days)} days` : "none"}, ${details.legal_hold ? "with" : "without"} a legal hold`,
};

function drawLog() {
  const query = new URLSearchParams([["limit", 20], ...[...new FormData(byId("log-filter"))].filter(([, value]) => value)]);
  const line = (entry) => element("tr", {}, ...[when(entry.created), entry.person, DEEDS[entry.action](entry)].map((text) => element("td", {}, text)));
  return fill(byId("log"), byId("no-entries"), byId("more-entries"), `${api}log/?${query}`, line);
}

onSubmit("find", ({ elements }) => find({ text: elements.text.value }));
onSubmit("erase", erase);
byId("erase").addEventListener("change", drawButton);
onSubmit("retention", async ({ elements }) => {
  const [days, hold] = [Number(elements.retention_days.value) || null, elements.legal_hold.checked];
  const { scans } = days && !hold ? await get(`${api}expired/?days=${days}`) : {};
  if (scans && !confirm(`${scansOf(scans)} are older than that, and will be erased for good within a day.`)) return;
  await call("PATCH", api, { retention_days: days, legal_hold: hold });
  location.reload();
});
onSubmit("log-filter", drawLog);
byId("log-filter").addEventListener("change", () => drawLog().catch(showProblem));

const scan = new URLSearchParams(location.search).get("scan");
Promise.all([drawErasures(), drawLog(), erasing.resume(watch), scan && find({ scans: [scan] })]).catch(showProblem);
