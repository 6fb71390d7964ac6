// A dataset's page in the admin: retraining, when to do so unasked, and the latest versions.
import { call, get } from "../api.js";
import { share } from "../curves.js";
import { byId, count, element, onSubmit, showProblem, when } from "../dom.js";
import { jobPage, modelPage, row } from "./parts.js";

const LATEST = 8;
const { api } = byId("training").dataset;
const numberIn = (input) => (input.value ? input.valueAsNumber : null);

function showRule({ method, methods, every_hours, next_run, after_labels, new_labels, jobs }) {
  for (const select of document.querySelectorAll("[name=method]")) if (!select.length) select.append(...methods.map((name) => new Option(name)));
  const fields = byId("rule").elements;
  fields.method.value = method;
  fields.every_hours.value = every_hours ?? "";
  fields.after_labels.value = after_labels ?? "";
  const next = new Date(next_run);
  fields.next_run.value = next_run ? new Date(next - 60_000 * next.getTimezoneOffset()).toISOString().slice(0, 16) : "";
  byId("new-labels").textContent = `New checked labels since ${method} last started: ${count(new_labels)}.`;
  byId("under-way").replaceChildren(...jobs.map(({ id, title, state }) => element("p", {}, element("a", { href: jobPage(id) }, title), ` is ${state}.`)));
  for (const button of document.querySelectorAll("#training button")) button.disabled = false;
}

async function showVersions() {
  const models = [];
  for (let page = { next: `${api}models/?limit=1000` }; page.next; models.push(...page.results)) page = await get(page.next);
  const shown = models.reverse().filter(({ active }, place) => active || place < LATEST);
  const rows = shown.map(({ id, method, learner, version, active, validation_accuracy, accuracy, trained_on, created }) =>
    row(
      element("a", { href: modelPage(id) }, `${method} ${version}`, learner !== method && ` (${learner})`),
      active ? "Active" : element("button", { type: "button", class: "button", "data-activate": id }, "Make active"),
      share(validation_accuracy),
      share(accuracy),
      count(trained_on),
      when(created),
    ),
  );
  byId("versions").tBodies[0].replaceChildren(...rows);
  byId("versions").hidden = !rows.length;
  byId("no-versions").hidden = rows.length > 0;
}

onSubmit("retrain", async ({ elements }) => {
  location.href = jobPage((await call("POST", `${api}models/`, { method: elements.method.value })).id);
});
onSubmit("rule", async ({ elements }) => {
  const every_hours = numberIn(elements.every_hours);
  const next_run = every_hours && elements.next_run.value ? new Date(elements.next_run.value).toISOString() : null;
  showRule(await call("PUT", `${api}retraining/`, { method: elements.method.value, every_hours, next_run, after_labels: numberIn(elements.after_labels) }));
  byId("rule-saved").textContent = "Saved";
});
byId("rule").addEventListener("input", () => (byId("rule-saved").textContent = ""));
get(`${api}retraining/`).then(showRule).catch(showProblem);
showVersions().catch(showProblem);
