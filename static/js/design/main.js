// What the buttons on a design's page do.
import { API, call, designApi, get } from "../api.js";
import { byId, show, showProblem } from "../dom.js";
import { Explorer } from "../explorer.js";
import { JobBox } from "../job.js";
import { send } from "../upload.js";
import * as view from "./view.js";

const { code, staff } = byId("design").dataset;
const api = designApi(code);
let design;

async function load() {
  design = await get(api);
  view.drawDesign(design, staff && change);
  view.drawUsage(await get(`${api}usage/`));
  view.drawLookalikes(await get(`${api}lookalikes/`));
}

function change(method, url, body) {
  showProblem(null);
  return call(method, url, body).then(load).catch(showProblem);
}

function allowEditing() {
  const form = byId("edit-form");
  byId("edit").onclick = () => {
    for (const input of form.querySelectorAll("input")) input.value = design[input.name] ?? "";
    show(byId("edit-problem"), "");
    byId("edit-dialog").showModal();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    const fields = Object.fromEntries(new FormData(form));
    call("PATCH", api, { ...fields, year: fields.year || null }).then(
      () => (byId("edit-dialog").close(), load()),
      (error) => show(byId("edit-problem"), error.message),
    );
  };
  byId("retire").onclick = () => change("PATCH", api, { retired: !design.retired });

  let targets;
  const merge = ({ label }) => {
    byId("merge-dialog").close();
    change("PUT", `${api}merge/`, { into: label });
  };
  byId("merge").onclick = () => {
    targets ??= new Explorer(byId("merge-targets"), { onPick: merge });
    byId("merge-dialog").showModal();
  };
}

function allowChangingPictures() {
  const box = new JobBox(byId("import-job"));
  byId("add-picture").onchange = async ({ target }) => {
    const files = [...target.files].map((file) => ({ name: `${design.code}.jpg`, file }));
    target.value = "";
    await box.run(async () => call("POST", `${API}catalog/imports/`, { upload: await send(files, box) }));
    await load();
  };
}

// In the admin, its own form and actions change the fields.
if (byId("edit")) allowEditing();
if (staff) allowChangingPictures();
byId("unmerge")?.addEventListener("click", () => change("DELETE", `${api}merge/`));
byId("zoom").onclick = () => byId("zoom").close();
load().catch(showProblem);
