// Takes dropped or chosen files and folders, sends them in batches and follows their import.
import { API, call, postFiles } from "./api.js";
import { byId, whenDropped } from "./dom.js";
import { JobBox } from "./job.js";

const BATCH_FILES = 50;
const BATCH_BYTES = 16 * 2 ** 20;

/** `startImport(upload)` returns the job; `onImport` gets a promise of its end, however it ends. */
export function acceptUploads(startImport, onImport) {
  const zone = byId("dropzone");
  if (!zone) return;
  const box = new JobBox(byId("import-job"));

  function watch(start) {
    zone.inert = true;
    const ended = box.run(start).then(() => (zone.inert = false));
    onImport?.(ended);
  }

  function take(findFiles) {
    if (zone.inert) return;
    box.draw({ state: "running", step: "Looking through the files" });
    watch(async () => startImport(await send(await findFiles(), box)));
  }

  box.resume(watch);
  for (const input of zone.querySelectorAll("input")) {
    input.addEventListener("change", () => {
      const files = [...input.files].map((file) => ({ name: file.webkitRelativePath || file.name, file }));
      input.value = "";
      if (files.length) take(() => files);
    });
  }
  whenDropped(zone, ({ items }) => {
    const files = [...items].filter((item) => item.kind === "file");
    const dropped = files.map((item) => item.webkitGetAsEntry() ?? item.getAsFile());
    take(() => filesIn(dropped));
  });
}

async function filesIn(entries, found = []) {
  for (const entry of entries) {
    if (entry instanceof File) {
      found.push({ name: entry.name, file: entry });
    } else if (entry.isFile) {
      const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
      found.push({ name: entry.fullPath.slice(1), file });
    } else {
      // A reader gives at most a hundred entries at a time.
      const reader = entry.createReader();
      const readSome = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
      for (let some = await readSome(); some.length; some = await readSome()) await filesIn(some, found);
    }
  }
  return found;
}

/** Returns the upload's id. */
export async function send(files, box) {
  const stay = (event) => event.preventDefault();
  addEventListener("beforeunload", stay);
  try {
    const { id } = await call("POST", `${API}uploads/`);
    const total = Math.ceil(files.reduce((sum, { file }) => sum + file.size, 0) / 1e6);
    const draw = (bytes) => box.draw({ state: "running", step: "Uploading", done: Math.floor(bytes / 1e6), total, unit: " MB" });
    for (let done = 0, sent = 0; done < files.length; ) {
      draw(sent);
      const form = new FormData();
      let bytes = 0;
      for (const { name, file } of files.slice(done, done + BATCH_FILES)) {
        form.append("name", name);
        form.append("file", file, "file");
        done += 1;
        if ((bytes += file.size) > BATCH_BYTES) break;
      }
      await postFiles(`${API}uploads/${id}/files/`, form, (share) => draw(sent + share * bytes));
      sent += bytes;
    }
    return id;
  } finally {
    removeEventListener("beforeunload", stay);
  }
}
