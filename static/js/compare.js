// Start a study, and list the earlier ones.
import { API, call, get } from "./api.js";
import { byId, element, joined, onSubmit, showProblem, when } from "./dom.js";
import { JobBox } from "./job.js";

const { api } = byId("dataset").dataset;
const form = byId("new-study");
const box = new JobBox(byId("study-job"), { withLog: true });

async function drawMethods() {
  const methods = await get(`${API}methods/`);
  const boxes = new Map(methods.map((method) => [method, element("input", { type: "checkbox", name: "methods", value: method.name })]));
  const families = [...Map.groupBy(methods, (method) => method.family)].map(([family, own]) =>
    element("fieldset", { class: "family" }, element("legend", { class: "quiet" }, family), ...own.map((method) => element("label", { class: "check" }, boxes.get(method), method.name))),
  );
  byId("families").replaceChildren(...families);
  const followKind = () => {
    const kind = form.elements.kind.value;
    for (const [method, input] of boxes) input.checked = method.usual_in.includes(kind);
    for (const options of form.querySelectorAll(".study-options")) options.hidden = options.disabled = options.id !== `for-${kind}`;
  };
  for (const radio of form.elements.kind) radio.addEventListener("change", followKind);
  followKind();
}

async function drawStudies() {
  const { results } = await get(`${api}studies/?limit=1000`);
  const lines = results.reverse().map(({ id, page, summary, methods, progress, created }) => {
    const remove = () => confirm("Delete this study?") && call("DELETE", `${API}studies/${id}/`).then(drawStudies).catch(showProblem);
    const details = joined(when(created), methods.length > 4 ? `${methods.length} methods` : methods.join(", "), progress !== "done" && progress);
    return element("li", {}, element("div", {}, element("a", { href: page }, summary), element("span", { class: "quiet" }, details)), element("button", { class: "plain", click: remove }, "Delete"));
  });
  byId("studies").replaceChildren(...lines);
  byId("no-studies").hidden = lines.length > 0;
  return results;
}

async function follow({ job, page }) {
  await box.follow(job);
  if (box.box.dataset.state === "done") location.assign(page);
  else await drawStudies();
}

async function start() {
  const sent = new FormData(form);
  const methods = sent.getAll("methods");
  if (!methods.length) throw new Error("Tick at least one method.");
  const sizes = sent.get("sizes")?.match(/\d+/g) ?? [];
  byId("start").disabled = true;
  try {
    const study = await call("POST", `${api}studies/`, { ...Object.fromEntries(sent), methods, sizes });
    await drawStudies();
    await follow(study);
  } finally {
    byId("start").disabled = false;
  }
}

onSubmit("new-study", start);
form.elements.tested_on.addEventListener("change", ({ target }) => (form.elements.folds.disabled = Boolean(target.value)));
drawMethods().catch(showProblem);
drawStudies().catch(showProblem);
