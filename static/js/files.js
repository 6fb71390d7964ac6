import { call } from "./api.js";
import { watchCounts } from "./counts.js";
import { byId, element, joined, onSubmit, showProblem, when } from "./dom.js";
import { describe, JobBox } from "./job.js";
import { allOf } from "./paging.js";
import { acceptUploads } from "./upload.js";

const { api } = byId("dataset").dataset;
const choices = byId("export").elements;
const offering = offerSnapshots(new URLSearchParams(location.search).get("snapshot")).catch(showProblem);

async function showExports() {
  const lines = (await allOf(`${api}exports/`)).reverse().map(({ created, snapshot, options, size, counts, download }) => {
    const pictures = { straightened: "crops", redacted: "redacted", none: "no pictures" }[options.pictures];
    const details = [joined(when(created), `${(size / 1e6).toFixed(1)} MB`), describe(counts)].map((text) => element("span", { class: "quiet" }, text));
    const remove = () => confirm("Delete this export?") && call("DELETE", download).then(showExports, showProblem);
    return element(
      "li",
      {},
      element("div", {}, joined(snapshot, options.format, pictures), ...details),
      element("a", { class: "button", href: download }, "Download"),
      element("button", { class: "plain", click: remove }, "Delete"),
    );
  });
  byId("exports").replaceChildren(...lines);
}

async function offerSnapshots(chosen) {
  const snapshots = (await allOf(`${api}snapshots/`)).reverse();
  const option = ({ name, automatic }) => element("option", { value: name, selected: name === chosen ? "" : null, "data-checked-only": automatic ? null : "" }, name);
  choices.snapshot.replaceChildren(choices.snapshot.options[0], ...snapshots.map(option));
  offerWhatFits();
}

function offerWhatFits() {
  const noPictures = byId("no-pictures");
  noPictures.disabled = !["csv", "jsonl"].includes(choices.format.value);
  if (noPictures.disabled && noPictures.selected) choices.pictures.value = "whole";
  choices.pictures.disabled = choices.format.value === "text";
  choices.encoding.disabled = noPictures.selected;
  choices.automatic.disabled = "checkedOnly" in choices.snapshot.selectedOptions[0].dataset;
}

const box = new JobBox(byId("export-job"));

async function watchExport(start) {
  byId("make-export").disabled = true;
  await offering; // or a quick click would export the dataset instead of the snapshot in the URL
  await box.run(start);
  await Promise.all([showExports(), offerSnapshots(choices.snapshot.value)]).catch(showProblem);
  box.box.hidden = box.box.dataset.state === "done";
  byId("make-export").disabled = false;
}

byId("export").addEventListener("change", offerWhatFits);
onSubmit("export", (form) => watchExport(() => call("POST", `${api}exports/`, new FormData(form))));
box.resume(watchExport);

acceptUploads(
  (upload) => call("POST", `${api}imports/`, { upload, labels_from_folders: byId("labels-from-folders").checked }),
  (ended) => watchCounts(api, ended),
);
showExports().catch(showProblem);
watchCounts(api);
