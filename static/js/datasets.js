import { API, call } from "./api.js";
import { onSubmit } from "./dom.js";

onSubmit("new-dataset", async (form) => {
  const { name } = await call("POST", `${API}datasets/`, Object.fromEntries(new FormData(form)));
  location.href = `/datasets/${encodeURIComponent(name)}/files/`;
});
