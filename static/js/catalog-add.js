import { API, call, designUrl } from "./api.js";
import { onSubmit } from "./dom.js";
import { acceptUploads } from "./upload.js";

acceptUploads((upload) => call("POST", `${API}catalog/imports/`, { upload }));

onSubmit("new-design", async (form) => {
  location.href = designUrl((await call("POST", `${API}designs/`, new FormData(form))).code);
});
