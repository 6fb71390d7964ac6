import { API, call } from "./api.js";
import { byId, showProblem } from "./dom.js";

byId("new-dataset")?.addEventListener("submit", (event) => {
  event.preventDefault();
  call("POST", `${API}datasets/`, new FormData(event.target)).then(({ name }) => {
    location.href = `/datasets/${encodeURIComponent(name)}/`;
  }, showProblem);
});
