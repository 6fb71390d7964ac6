import { call, get } from "./api.js";
import { watchCounts } from "./counts.js";
import { byId, element, showProblem, when } from "./dom.js";
import { describe, JobBox } from "./job.js";
import { acceptUploads } from "./upload.js";

const { api } = byId("dataset").dataset;

async function showExports() {
  const { results } = await get(`${api}exports/?limit=1000`);
  const lines = results.reverse().map(({ created, size, counts, download }) => {
    const remove = () => confirm("Delete this export?") && call("DELETE", download).then(showExports, showProblem);
    return element(
      "li",
      {},
      element("div", {}, `${when(created)} · ${(size / 1e6).toFixed(1)} MB`, element("span", { class: "quiet" }, describe(counts))),
      element("a", { class: "button", href: download }, "Download"),
      element("button", { class: "plain", click: remove }, "Delete"),
    );
  });
  byId("exports").replaceChildren(...lines);
}

const box = new JobBox(byId("export-job"));
byId("export").addEventListener("click", async () => {
  byId("export").disabled = true;
  await box.run(() => call("POST", `${api}exports/`, {}));
  await showExports().catch(showProblem);
  box.box.hidden = box.box.dataset.state === "done";
  byId("export").disabled = false;
});

acceptUploads(
  (upload) => call("POST", `${api}imports/`, { upload, labels_from_folders: byId("labels-from-folders").checked }),
  () => watchCounts(api),
);
showExports().catch(showProblem);
watchCounts(api);
