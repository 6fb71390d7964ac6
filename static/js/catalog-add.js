import { API, call, designUrl } from "./api.js";
import { byId, onSubmit } from "./dom.js";
import { JobBox } from "./job.js";
import { acceptUploads } from "./upload.js";

acceptUploads((upload) => call("POST", `${API}catalog/imports/`, { upload }));

onSubmit("new-design", async (form) => {
  location.href = designUrl((await call("POST", `${API}designs/`, new FormData(form))).code);
});

byId("archive").addEventListener("click", async () => {
  await new JobBox(byId("archive-job")).run(() => call("POST", `${API}catalog/archive/`));
  if (byId("archive-job").dataset.state === "done") location.href = `${API}catalog/archive/`;
});
