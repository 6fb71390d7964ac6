import { call, get } from "./api.js";
import { byId, element, onSubmit, show, showProblem } from "./dom.js";
import { JobBox } from "./job.js";

const { api, name } = byId("dataset").dataset;

async function drawTags() {
  const line = ({ id, name: tag, keeps_out }) => {
    const remove = () => confirm(`Take "${tag}" off every scan?`) && call("DELETE", `${api}tags/${id}/`).then(drawTags, showProblem);
    return element("li", {}, element("div", {}, tag, keeps_out && element("span", { class: "quiet" }, "Kept out of training and exports")), element("button", { class: "plain", click: remove }, "Delete"));
  };
  byId("tags").replaceChildren(...(await get(`${api}tags/`)).map(line));
}

onSubmit("shares", async ({ elements }) => {
  await call("PATCH", api, { overlap: elements.overlap.value / 100, gold_share: elements.gold_share.value / 100 });
  show(byId("shares-saved"), "✓ Saved");
});
byId("shares").addEventListener("input", () => show(byId("shares-saved"), ""));
onSubmit("new-tag", async (form) => {
  await call("POST", `${api}tags/`, { name: form.elements.name.value, keeps_out: form.elements.keeps_out.checked });
  form.reset();
  await drawTags();
});
onSubmit("archive", async ({ elements }) => {
  await call("PATCH", api, { archived: elements.archived.value });
  location.reload();
});
onSubmit("delete", async ({ elements }) => {
  if (elements.name.value !== name) throw new Error(`To delete it, type its name: ${name}`);
  await new JobBox(byId("delete-job")).run(() => call("DELETE", api));
  if (byId("delete-job").dataset.state === "done") location.href = "/";
});
drawTags().catch(showProblem);
