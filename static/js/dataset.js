import { call, get } from "./api.js";
import { byId, count, element, fileName, labelName, pause, percent, showProblem } from "./dom.js";
import { gallery, tile } from "./gallery.js";
import { describe, JobBox } from "./job.js";
import { acceptUploads } from "./upload.js";

const { api, labeler } = byId("dataset").dataset;

function verdict(scan) {
  if (scan.label) return element("strong", { class: "checked clipped" }, `✓ ${labelName(scan.label)}`);
  const guess = scan.suggested ? `${scan.suggested}? ${percent(scan.suggestions[0].probability)}` : "Unknown design";
  return element("span", { class: "clipped" }, Object.keys(scan.methods).length ? guess : "No suggestion yet");
}

const load = gallery(byId("scans"), byId("more"), (scan) =>
  tile("a", { href: `${labeler}?scan=${scan.id}` }, `${scan.straightened ?? scan.image}?size=400`, verdict(scan), fileName(scan)),
);
const showScans = () => load(`${api}scans/?limit=20&${byId("show").value}`, "No scans to show.");

let watching = false;

/** Follows the counts for as long as suggestions are still coming. */
async function watchCounts() {
  if (watching) return;
  watching = true;
  for (let waited = false; watching; waited = true) {
    const counts = await get(api).catch(showProblem);
    if (!counts) break;
    for (const name of ["scans", "suggested", "labelled"]) byId(`count-${name}`).textContent = count(counts[name]);
    for (const name of ["suggested", "labelled"]) byId(`share-${name}`).value = counts[name] / (counts.scans || 1);
    if (counts.suggested === counts.scans) {
      if (waited) showScans();
      break;
    }
    await pause(1000);
  }
  watching = false;
}

async function showExports() {
  const { results } = await get(`${api}exports/?limit=1000`);
  const lines = results.reverse().map(({ created, size, counts, download }) => {
    const when = new Date(created).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    const remove = () => confirm("Delete this export?") && call("DELETE", download).then(showExports, showProblem);
    return element(
      "li",
      {},
      element("div", {}, `${when} · ${(size / 1e6).toFixed(1)} MB`, element("span", { class: "quiet" }, describe(counts))),
      element("a", { class: "button", href: download }, "Download"),
      element("button", { class: "plain", click: remove }, "Delete"),
    );
  });
  byId("exports").replaceChildren(...lines);
}

if (byId("export")) {
  const box = new JobBox(byId("export-job"));
  byId("export").addEventListener("click", async () => {
    byId("export").disabled = true;
    await box.run(() => call("POST", `${api}exports/`, {}));
    await showExports().catch(showProblem);
    box.box.hidden = box.box.dataset.state === "done";
    byId("export").disabled = false;
  });
  showExports().catch(showProblem);
}

acceptUploads(
  (upload) => call("POST", `${api}imports/`, { upload, labels_from_folders: byId("labels-from-folders").checked }),
  () => Promise.all([showScans(), watchCounts()]),
);
byId("show").addEventListener("change", showScans);
showScans();
watchCounts();
