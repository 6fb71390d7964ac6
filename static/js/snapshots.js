// Take snapshots, list them, and show what changed between two.
import { API, call, get } from "./api.js";
import { byId, count, element, joined, labelName, onSubmit, show, showProblem, when } from "./dom.js";
import { gallery, tile } from "./gallery.js";
import { JobBox } from "./job.js";
import { allOf } from "./paging.js";

const { api, page } = byId("dataset").dataset;
const KINDS = { relabelled: "Relabelled", added: "Added", removed: "Removed", moved: "In another split" };
const cells = (...contents) => element("tr", {}, ...contents.map((content) => element("td", {}, content)));
const pair = byId("pair").elements;
const box = new JobBox(byId("take-job"));
let comparison;

async function drawList() {
  const snapshots = (await allOf(`${api}snapshots/`)).reverse();
  byId("none").hidden = snapshots.length > 0;
  byId("listing").hidden = !snapshots.length;
  byId("snapshots").replaceChildren(...snapshots.map(line));
  snapshots[0]?.shares.forEach((share, index) => (byId("take").elements.share[index].value = share));
  byId("comparing").hidden = snapshots.length < 2;
  if (snapshots.length < 2) return;
  for (const select of [pair.old, pair.new]) select.replaceChildren(...snapshots.map(({ id, name }) => new Option(name, id)));
  pair.old.selectedIndex = 1;
  await compare();
}

function line({ id, name, created, seed, shares, counts }) {
  const url = `${API}snapshots/${id}/`;
  const remove = () => confirm(`Delete ${name}? Its scans keep their splits.`) && call("DELETE", url).then(() => showProblem(null)).then(drawList).catch(showProblem);
  const facts = joined(when(created), shares.join("/"), `seed ${seed}`, "automatic" in counts && `and ${count(counts.automatic)} automatic labels`);
  const actions = element(
    "div",
    { class: "row" },
    element("button", { "aria-label": `Classes of ${name}`, click: () => get(url).then(drawClasses, showProblem) }, "Classes"),
    element("a", { class: "button", "aria-label": `Export ${name}`, href: `${page}files/?${new URLSearchParams({ snapshot: name })}` }, "Export"),
    element("button", { class: "plain", "aria-label": `Delete ${name}`, click: remove }, "Delete"),
  );
  const numbers = ["classes", "train", "validation", "test", "too_few"].map((key) => count(counts[key] ?? 0));
  return cells(element("div", {}, element("strong", {}, name), element("span", { class: "quiet" }, facts)), ...numbers, actions);
}

function drawClasses({ name, classes, erased }) {
  const small = classes.filter(({ too_few }) => too_few).length;
  byId("classes-title").textContent = name;
  show(byId("classes-note"), joined(small && `${count(small)} missing from a split, and exported as too_few`, erased && `${count(erased)} of its scans were erased later`));
  const row = ({ label, train, validation, test, too_few }) =>
    cells(element("span", {}, `${label} `, too_few && element("span", { class: "chip warning" }, "too few")), ...[train, validation, test].map(count));
  byId("class-rows").replaceChildren(...classes.sort((a, b) => b.too_few - a.too_few).map(row));
  byId("classes").showModal();
}

const load = gallery(byId("changes"), byId("more"), (change) => {
  const [was, now] = ["was", "now"].map((at) => change[`${at}_label`] && joined(labelName(change[`${at}_label`]), change[`${at}_side`], change[`${at}_split`]));
  const heading = element("strong", { class: "clipped", title: now ?? was }, now ?? was);
  const lines = [now && was && `was ${was}`, change.file?.split("/").at(-1) ?? "Erased"].filter(Boolean);
  if (!change.file) return element("div", { class: "tile" }, heading, element("span", { class: "quiet" }, "Erased"));
  return tile("a", { href: `${page}label/?scan=${change.scan}` }, `${API}scans/${change.scan}/image/?size=400`, heading, ...lines);
});

async function compare() {
  const [base, since] = [`${API}snapshots/${pair.new.value}/`, `since=${pair.old.value}`];
  const asked = (comparison = get(`${base}comparison/?${since}`));
  const found = await asked;
  if (asked !== comparison) return;
  const choose = (kind) => {
    for (const button of byId("kinds").children) button.setAttribute("aria-pressed", button.value === kind);
    const swaps = found.swaps.slice(0, 8).map(({ was_label, now_label, scans }) => `${was_label} → ${was_label === now_label ? "another side" : now_label} (${count(scans)})`);
    show(byId("swaps"), kind === "relabelled" ? joined(...swaps) : "");
    return load(`${base}changes/?${since}&kind=${kind}&limit=20`, "No scans.");
  };
  byId("kinds").replaceChildren(...Object.entries(KINDS).map(([kind, name]) => element("button", { value: kind, click: () => choose(kind) }, `${name}: ${count(found[kind])}`)));
  await choose(Object.keys(KINDS).find((kind) => found[kind]) ?? "relabelled");
}

async function watch(start) {
  byId("take-it").disabled = true;
  await box.run(start);
  byId("take-it").disabled = false;
  if (box.box.dataset.state !== "done") return;
  box.box.hidden = true;
  byId("take").reset();
  await drawList();
}

onSubmit("take", (form) => {
  const sent = new FormData(form);
  const body = { name: sent.get("name"), seed: sent.get("seed"), shares: sent.getAll("share"), automatic: sent.has("automatic") };
  return watch(() => call("POST", `${api}snapshots/`, body));
});
box.resume(watch).catch(showProblem);
byId("pair").addEventListener("change", () => compare().catch(showProblem));
drawList().catch(showProblem);
