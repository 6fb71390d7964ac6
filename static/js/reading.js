// Read zones and fields, and draw a design's fields on its reference.
import { call, get } from "./api.js";
import { byId, count, element, joined, onSubmit, show, showProblem } from "./dom.js";
import { JobBox } from "./job.js";

const { api } = byId("dataset").dataset;
const EDGES = ["Left", "Top", "Right", "Bottom"];
let [references, fields, personal, isChanged] = [[], [], [], false];
let shown;

async function drawStanding() {
  const standing = await get(`${api}reading/`);
  const { scans, zones_read, zones_valid, texts, texts_checked, unplaced, has_ocr } = standing;
  show(byId("zones"), `${count(zones_read)} of ${count(scans)} scans are read, and ${count(zones_valid)} have a valid zone.`);
  show(byId("texts"), `${count(texts)} fields are read, and ${count(texts_checked)} of them checked.`);
  byId("check").hidden = texts === texts_checked;
  byId("no-ocr").hidden = has_ocr;
  byId("unplaced").hidden = !unplaced;
  byId("unplaced").firstChild.textContent = `${count(unplaced)} scans`;
  references = standing.references;
  const option = ({ id, label, side, scans: size, drawn }) => new Option(joined(label, side, `${count(size)} scans`, drawn && `${drawn} fields`), id, false, id === shown?.id);
  byId("reference").replaceChildren(...references.map(option));
  byId("reference").hidden = !references.length;
  byId("no-designs").hidden = references.length > 0;
  if (!shown && references.length) await open(references[0]);
}

async function open(reference) {
  shown = reference;
  byId("editor").inert = true;
  const loaded = await get(`${api}fields/${reference.id}/`);
  if (shown !== reference) return;
  [fields, personal, isChanged] = [loaded.drawn, loaded.personal, false];
  byId("picture").src = `${reference.image}?size=1200`;
  Object.assign(byId("editor"), { hidden: false, inert: false });
  drawRows();
}

function drawBoxes() {
  const box = (kind, [left, top, right, bottom], name) => {
    const node = element("div", { class: kind }, name && element("span", {}, name));
    node.style.inset = [top, 1 - right, 1 - bottom, left].map((share) => `${100 * share}%`).join(" ");
    return node;
  };
  byId("boxes").replaceChildren(...personal.map((each) => box("personal", each)), ...fields.map((each) => box("drawn", each.box, each.name)));
}

function drawRows() {
  const row = (field) => {
    const edited = (change) => ({ target }) => (change(target), (isChanged = true), drawBoxes());
    const edge = (name, index) => element("input", { type: "number", min: 0, max: 100, step: 0.1, required: "", value: (100 * field.box[index]).toFixed(1), "aria-label": name, input: edited(({ value }) => (field.box[index] = value / 100)) });
    const remove = () => (fields.splice(fields.indexOf(field), 1), (isChanged = true), drawRows());
    const cells = [
      [element("input", { value: field.name, required: "", maxlength: 60, "aria-label": "Field's name", input: edited(({ value }) => (field.name = value)) })],
      EDGES.map(edge),
      [element("input", { type: "checkbox", checked: field.is_text ? "" : null, "aria-label": "Read it", input: edited(({ checked }) => (field.is_text = checked)) })],
      [element("button", { type: "button", class: "plain", click: remove }, "Remove")],
    ];
    return element("tr", {}, ...cells.map((content) => element("td", {}, ...content)));
  };
  byId("fields").replaceChildren(...fields.map(row));
  drawBoxes();
}

function add(field) {
  fields.push(field);
  isChanged = true;
  drawRows();
  byId("fields").lastChild.querySelector("input").focus();
}

byId("sheet").addEventListener("pointerdown", (start) => {
  const sheet = byId("sheet");
  const { left, top, width, height } = sheet.getBoundingClientRect();
  const place = ({ clientX, clientY }) => [(clientX - left) / width, (clientY - top) / height].map((share) => Math.min(1, Math.max(0, share)));
  const field = { name: "", box: [0, 0, 0, 0], is_text: true };
  start.preventDefault();
  sheet.setPointerCapture(start.pointerId);
  fields.push(field);
  sheet.onpointermove = (now) => {
    const [[x, y], [toX, toY]] = [place(start), place(now)];
    field.box = [Math.min(x, toX), Math.min(y, toY), Math.max(x, toX), Math.max(y, toY)];
    drawBoxes();
  };
  sheet.onpointerup = sheet.onpointercancel = () => {
    sheet.onpointermove = sheet.onpointerup = sheet.onpointercancel = null;
    fields.pop();
    if (field.box[2] - field.box[0] > 0.01 && field.box[3] - field.box[1] > 0.01) add(field);
    else drawBoxes();
  };
});

async function follow(box, start) {
  await new JobBox(byId(box)).run(start);
  await drawStanding().catch(showProblem);
}

byId("add").onclick = () => add({ name: "", box: [0.4, 0.4, 0.8, 0.47], is_text: true });
byId("reference").onchange = ({ target }) => {
  if (isChanged && !confirm("Leave these fields unsaved?")) target.value = shown.id;
  else open(references.find(({ id }) => id === Number(target.value))).catch(showProblem);
};
onSubmit("editor", async () => {
  const job = await call("PUT", `${api}fields/${shown.id}/`, { drawn: fields });
  isChanged = false;
  await follow("text-job", () => job);
});
for (const what of ["mrz", "text"]) byId(`read-${what}`).onclick = () => follow(`${what}-job`, () => call("POST", `${api}reading/`, { what }));
byId("keeps").onchange = ({ target }) => call("PATCH", api, { keeps_zone_text: target.checked }).catch((error) => ((target.checked ^= true), showProblem(error)));
addEventListener("beforeunload", (event) => isChanged && event.preventDefault());
drawStanding().catch(showProblem);
