// Work through an audit's findings, one queue at a time. The queue is kept in the URL.
import { call, get } from "./api.js";
import { byId, count, element, fileName, isSecondClick, labelName, show, showProblem, when } from "./dom.js";
import { tile } from "./gallery.js";
import { JobBox } from "./job.js";

const { api, page } = byId("dataset").dataset;
const job = new JobBox(byId("audit-job"));
const settled = [];
let queue, finding, kept, busy;
let offset = 0;

async function load(wanted) {
  const audit = await get(`${api}audit/`);
  const chosen = audit.queues.find(({ kind }) => `#${kind}` === location.hash);
  queue = chosen ?? audit.queues.find(({ open }) => open) ?? audit.queues[0];
  const audited = Boolean(audit.finished || audit.queues.some(({ open }) => open));
  if (audited) history.replaceState(null, "", `#${queue.kind}`);
  byId("audited").textContent = audit.finished ? `Audited ${when(audit.finished)}` : "Not audited yet";
  byId("never").hidden = audited;
  byId("work").hidden = !audited;
  byId("left-out").hidden = !audit.left_out.length;
  byId("left-out").replaceChildren(...audit.left_out.map((text) => element("p", { class: "notice" }, text)));
  byId("queues").replaceChildren(
    ...audit.queues.map(({ kind, title, open }) =>
      element("a", { href: `#${kind}`, "aria-current": kind === queue.kind ? "true" : null }, title, element(open ? "b" : "span", {}, count(open))),
    ),
  );
  if (offset >= queue.open) offset = 0;
  const { results } = await get(`${api}findings/?kind=${queue.kind}&offset=${offset}&limit=1`);
  finding = wanted ?? results[0];
  kept = finding?.scans[0].id;
  draw();
  return audit;
}

// Copies and flaws are judged on the whole picture, and designs on the document alone.
const isAboutDesigns = () => ["wrong_label", "sides_differ", "same_document", "too_few"].includes(queue.kind);
const picture = (scan) => `${(isAboutDesigns() && scan.straightened) || scan.image}?size=800`;

function scanTile(scan, place) {
  const label = scan.label ? labelName(scan.label) : "No label";
  const heading = (text) => element("strong", { class: "clipped" }, text);
  if (!queue.keeps_one) return tile("div", {}, picture(scan), heading(label), fileName(scan));
  const key = place < 9 ? `${place + 1}. ` : "";
  const attributes = { "aria-pressed": scan.id === kept, click: () => keep(place) };
  return tile("button", attributes, picture(scan), heading(key + label), fileName(scan));
}

function designTile(design, role, attributes = {}) {
  const shown = design.references.find(({ side }) => side === finding.side) ?? design.references[0];
  const heading = element("strong", { class: "clipped" }, `${role}: ${design.code}`);
  return shown ? tile("div", attributes, `${shown.image}?size=800`, heading, design.title) : element("div", { class: "tile" }, heading, element("span", {}, "It has no reference."));
}

function draw() {
  byId("title").textContent = queue.title + (finding ? `: ${count(offset + 1)} of ${count(queue.open)}` : "");
  const more = finding && finding.size - finding.scans.length;
  const about = finding?.design && !queue.fixing ? `${finding.design.code} has ` : "";
  show(byId("reason"), finding && about + finding.reason + (more ? ` ${count(more)} more are not shown.` : ""));
  const proposal = queue.fixing && finding?.design;
  const tiles = finding?.scans.map(scanTile) ?? [];
  if (proposal) tiles.push(designTile(proposal, "Proposed", { class: "tile proposed" }));
  if (proposal && finding.labelled_as) tiles.push(designTile(finding.labelled_as, "Labelled"));
  byId("evidence").replaceChildren(...tiles);
  byId("evidence").tabIndex = tiles.length > 3 && !queue.keeps_one ? 0 : -1;
  byId("done").hidden = Boolean(finding);
  byId("fix").firstChild.textContent = proposal ? `${queue.fixing} as ${proposal.code}` : queue.fixing || "Label more of it";
  byId("dismiss").firstChild.textContent = queue.dismissing;
  for (const id of ["fix", "dismiss", "open", "skip"]) byId(id).hidden = !finding;
  for (const button of byId("piles").children) button.hidden = !finding;
  byId("undo").disabled = !settled.length;
}

function keep(place) {
  if (!queue.keeps_one || !finding?.scans[place]) return;
  kept = finding.scans[place].id;
  for (const [at, node] of [...byId("evidence").children].entries()) node.setAttribute("aria-pressed", at === place);
}

async function settle(state) {
  const { id, kind } = finding;
  try {
    await call("PUT", `${api}findings/${id}/`, { state, keep: kept });
    settled.push({ id, kind });
  } finally {
    await load();
  }
}

async function undo() {
  const { id, kind } = settled.at(-1);
  const reopened = await call("PUT", `${api}findings/${id}/`, { state: "open" });
  settled.pop();
  history.replaceState(null, "", `#${kind}`);
  await load(reopened);
}

async function runAudit(start) {
  byId("audit").blur();
  byId("audit").disabled = true;
  await job.run(start);
  byId("audit").disabled = false;
  byId("audit-job").hidden = byId("audit-job").dataset.state === "done";
  await load();
}

/** One at a time, so that a second press cannot act on a finding that nobody has seen. */
const alone = (act) => async (event) => {
  if (busy || isSecondClick(event)) return;
  busy = true;
  showProblem(null);
  await Promise.resolve().then(act).catch(showProblem);
  busy = false;
};

const labelMore = () => location.assign(`${page}scans/?state=open&suggested=${encodeURIComponent(finding.design.code)}`);
byId("fix").onclick = alone(() => (queue.fixing ? settle("fixed") : labelMore()));
byId("dismiss").onclick = alone(() => settle("dismissed"));
byId("open").onclick = alone(() => location.assign(`${page}label/?scan=${kept}`));
byId("skip").onclick = alone(() => ((offset += 1), load()));
byId("undo").onclick = alone(undo);
byId("audit").onclick = () => runAudit(() => call("POST", `${api}audit/`)).catch(showProblem);
for (const button of byId("piles").children) {
  button.onclick = alone(async () => {
    const { pile } = await call("POST", `${api}findings/pile/`, { kind: queue.kind });
    location.assign(`${page}${button.dataset.opens}/?pile=${pile}`);
  });
}
// After a click, Enter must fix and not press the same thing again.
byId("work").addEventListener("click", (event) => event.detail && document.activeElement.blur());

const KEYS = { enter: "fix", n: "dismiss", o: "open", arrowright: "skip", z: "undo" };
document.addEventListener("keydown", (event) => {
  if (event.repeat || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "Enter" && event.target.closest("a, button")) return;
  const button = byId(KEYS[event.key.toLowerCase()]);
  if (button?.checkVisibility()) button.click();
  else if (/^[1-9]$/.test(event.key)) keep(event.key - 1);
});
window.addEventListener("hashchange", () => ((offset = 0), load().catch(showProblem)));

load()
  .then((audit) => audit.job && runAudit(async () => ({ id: audit.job })))
  .catch(showProblem);
