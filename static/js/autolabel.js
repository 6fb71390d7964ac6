import { call, get } from "./api.js";
import { byId, count, element, onSubmit, showProblem, when } from "./dom.js";
import { JobBox } from "./job.js";

const { api, page } = byId("dataset").dataset;
const url = `${api}autolabel/`;
const link = (path, text) => element("a", { href: page + path }, text);
const scans = (number) => `${count(number)} scan${number === 1 ? "" : "s"}`;

function draw({ automatic, unknown, sample }) {
  byId("automatic").replaceChildren(...(automatic ? ["Labelled automatically: ", link("scans/?state=automatic", scans(automatic)), "."] : ["No scan has an automatic label."]));
  byId("unknown").hidden = !unknown;
  byId("unknown").replaceChildren("No method knows ", link("scans/?state=open&flag=unknown", scans(unknown)), ". They may hold ", link("discoveries/", "new designs"), ".");
  for (const id of ["withdraw", "draw"]) byId(id)?.toggleAttribute("hidden", !automatic);
  byId("statement").textContent = sample?.statement ?? "";
  byId("evidence").textContent = sample
    ? `People confirmed ${count(sample.right)} of ${count(sample.size)}, drawn at random from ${count(sample.population)} on ${when(sample.created)}.`
    : "After each run, a random sample waits here for people to check.";
  byId("checking").hidden = !sample?.waiting;
  byId("by-grid").href = `${page}grid/?pile=${sample?.pile}`;
  byId("by-one").href = `${page}label/?pile=${sample?.pile}`;
}

const refresh = () => get(url).then(draw, showProblem);

if (byId("start")) {
  const box = new JobBox(byId("job"));
  const watch = async (start) => {
    byId("start").disabled = true;
    await box.run(start);
    byId("start").disabled = false;
    refresh();
  };
  byId("start").onclick = () => watch(() => call("POST", url));
  box.resume(watch);
}
byId("withdraw")?.addEventListener("click", () => {
  if (confirm("Withdraw every automatic label? Checked labels stay.")) call("DELETE", url).then(draw, showProblem);
});
onSubmit("draw", async (form) => draw(await call("POST", `${url}sample/`, { size: form.elements.size.value })));
refresh();
