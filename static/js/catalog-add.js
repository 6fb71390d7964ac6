import { API, call, designUrl } from "./api.js";
import { byId, showProblem } from "./dom.js";
import { acceptUploads } from "./upload.js";

acceptUploads((upload) => call("POST", `${API}catalog/imports/`, { upload }));

byId("new-design").addEventListener("submit", (event) => {
  event.preventDefault();
  call("POST", `${API}designs/`, new FormData(event.target)).then(({ code }) => {
    location.href = designUrl(code);
  }, showProblem);
});
