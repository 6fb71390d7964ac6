// What one version makes of one scan: its answer, Grad-CAM, and each layer's filters.
import { API, call, get } from "../api.js";
import { share } from "../curves.js";
import { byId, element, fileName, joined, labelName, onSubmit, showProblem } from "../dom.js";
import { JobBox } from "../job.js";
import { row, scanTile } from "./parts.js";

const { id, scans } = byId("look").dataset;
const scan = Number(new URLSearchParams(location.search).get("scan"));
const api = `${API}models/${id}/scans/${scan}/`;
const pictureUrl = (asked) => `${api}picture/?${new URLSearchParams(asked)}`;

async function offerScans(file) {
  const { results } = await get(`${scans}?${new URLSearchParams({ brief: true, limit: 12, ...(file && { file }) })}`);
  byId("found").replaceChildren(...results.map((each) => scanTile(id, each.id, fileName(each))));
  byId("none-found").hidden = results.length > 0;
}

function layerSection({ name, height, width, filters, columns }, place) {
  const single = element("img", { class: "filter" });
  const chooser = element("input", { type: "number", min: 1, max: filters, value: 1, required: "" });
  const choose = (filter) => {
    chooser.value = filter;
    single.alt = `Filter ${filter} of ${name}`;
    single.src = pictureUrl({ layer: name, filter });
  };
  const sheet = element("img", { class: "sheet", alt: `All ${filters} filters of ${name}` });
  sheet.onclick = ({ offsetX, offsetY }) => {
    const line = Math.floor((offsetY / sheet.height) * Math.ceil(filters / columns));
    choose(Math.min(filters, 1 + line * columns + Math.floor((offsetX / sheet.width) * columns)));
  };
  chooser.oninput = () => chooser.checkValidity() && choose(chooser.value);
  const load = ({ target }) => {
    if (!target.open || sheet.src) return;
    sheet.src = pictureUrl({ layer: name });
    choose(1);
  };
  const heading = element("summary", {}, element("b", {}, name), ` ${filters} filters of ${width} × ${height}`);
  return element("details", { open: place ? null : "", toggle: load }, heading, element("div", { class: "layer" }, sheet, element("div", {}, element("label", {}, "Filter ", chooser), single)));
}

async function showScan() {
  const [stored, answer] = await Promise.all([get(`${API}scans/${scan}/`), get(api)]);
  byId("scan").hidden = false;
  byId("scan-name").textContent = joined(fileName(stored), stored.label && `labelled ${labelName(stored.label)}`);
  byId("scan-picture").src = `${stored.image}?size=800`;
  byId("answer").textContent = answer.label ? `${answer.label}, with a probability of ${share(answer.probability)}` : "Unknown: no design is more likely than not";
  byId("candidates").replaceChildren(...answer.candidates.map(({ label, side, probability }) => row(label, side, share(probability))));
  let { layers } = answer;
  if (!layers && (await get(`${API}models/${id}/`)).is_network) {
    const box = new JobBox(byId("working"));
    await box.run(() => call("POST", api));
    box.box.hidden = box.box.dataset.state === "done";
    ({ layers } = await get(api));
  }
  if (!layers) return;
  byId("heat").src = pictureUrl({});
  byId("heat").closest("figure").hidden = byId("inside").hidden = false;
  byId("layers").replaceChildren(...layers.map(layerSection));
}

onSubmit("search", ({ elements }) => offerScans(elements.file.value.trim()));
(scan ? showScan() : offerScans("")).catch(showProblem);
