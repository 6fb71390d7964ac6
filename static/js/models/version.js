// One version's page in the registry.
import { API, call, get } from "../api.js";
import { calibration, curves, share } from "../curves.js";
import { byId, count, element, joined, percent, showProblem, when } from "../dom.js";
import { JobBox } from "../job.js";
import { row, scanTile } from "./parts.js";

const { id } = byId("version").dataset;
const api = `${API}models/${id}/`;
const none = (text) => element("p", { class: "faint" }, text);
const terms = (entries) => entries.map(([name, value, note]) => element("div", {}, element("dt", {}, name), element("dd", {}, value, note && element("small", {}, note))));

function showFigures({ report, accuracy, tested_on, validation_accuracy, validated_on }) {
  const validation = ["Validation accuracy", share(validation_accuracy), `of ${count(validated_on)} scans`];
  const figures = report
    ? [
        ["Test accuracy", share(accuracy), `of ${count(tested_on)} scans; ${report.interval.map(share).join(" to ")} at 95%`],
        ["Per design", share(report.class_accuracy), "each design weighs the same"],
        ["mAP", report.map.toFixed(3), "mean average precision"],
        ["Calibration error", share(report.calibration_error), "probability against share right"],
        ["Answered “unknown”", count(report.unknown), "counted as wrong"],
      ]
    : [["Test accuracy", "–", "there were no test scans"]];
  byId("figures").replaceChildren(...terms([...figures, validation]));
}

function showFacts(model) {
  const facts = [
    ["Trained", `${when(model.created)}, in ${count(model.seconds)} s`],
    ["Learner", `${model.learner}, seed ${model.seed}`],
    ["Snapshot", `${model.snapshot_name}, with ${count(model.trained_on)} training scans`],
    ["Preprocessing", model.preprocessing || "None"],
  ];
  byId("facts").replaceChildren(...terms(facts));
}

function showPairs(pairs) {
  const design = (role, { label, references }) =>
    element("figure", { class: "shown" }, element("div", {}, ...references.map(({ image }) => element("img", { src: `${image}?size=400`, alt: `Reference of ${label}`, loading: "lazy" }))), element("figcaption", {}, `${role} ${label}`));
  const pair = ({ labelled, answered, scans, scan }) => element("div", { class: "confusion" }, scanTile(id, scan, scans > 1 ? `One of ${count(scans)} scans` : "1 scan"), design("Labelled", labelled), design("Taken for", answered));
  byId("pairs").replaceChildren(...(pairs.length ? pairs.map(pair) : [none("It took no validation or test scan for another design.")]));
}

function showClasses(classes) {
  byId("class-count").textContent = `(${count(classes.length)})`;
  const sides = (learned) => (learned.length ? learned.map((side) => side || "any").join(", ") : "not learned");
  byId("classes").replaceChildren(...classes.map((each) => row(each.label, each.title, sides(each.sides), count(each.tested_on), share(each.accuracy))));
}

async function showMistakes(url) {
  const { results, next } = await get(url);
  const tile = ({ scan, split, label, answered, probability }) => scanTile(id, scan, joined(label, split), answered ? `Taken for ${answered}, ${percent(probability)}` : "Answered “unknown”");
  byId("mistakes").append(...results.map(tile));
  byId("no-mistakes").hidden = byId("mistakes").children.length > 0;
  byId("more").hidden = !next;
  byId("more").onclick = () => {
    byId("more").hidden = true;
    showMistakes(next).catch(showProblem);
  };
}

async function download() {
  byId("download").disabled = true;
  if (!(await get(api)).download) {
    const box = new JobBox(byId("preparing"));
    await box.run(() => call("POST", `${api}download/`));
    box.box.hidden = box.box.dataset.state === "done";
  }
  const { download: url } = await get(api);
  if (url) location.href = url;
}

async function remove() {
  if (!confirm("Delete this version and its files?")) return;
  await call("DELETE", api);
  location.href = byId("delete").dataset.next;
}

async function showModel() {
  const model = await get(api);
  showFigures(model);
  showFacts(model);
  showPairs(model.confused);
  showClasses(model.classes);
  byId("plots").replaceChildren(...curves(model.curves), model.report ? calibration(model.report.calibration) : "");
  byId("download").hidden = !model.is_network || model.learned_erased;
}

byId("download").onclick = () => download().catch(showProblem).finally(() => (byId("download").disabled = false));
byId("delete")?.addEventListener("click", () => remove().catch(showProblem));
showModel().catch(showProblem);
showMistakes(`${api}mistakes/?limit=24`).catch(showProblem);
