// The dialog for a scan's note, tags, issuer and year, with its history for reviewers.
import { API, get } from "../api.js";
import { byId, element, labelName, when } from "../dom.js";

const form = byId("details-form");
let tags;

/** `onSave` gets only the fields that were changed. */
export async function editDetails(api, scan, focus, onSave) {
  tags ??= await get(`${api}tags/`);
  const box = ({ name, keeps_out }) =>
    element("label", { class: "check" }, element("input", { type: "checkbox", name: "tags", value: name, checked: scan.tags.includes(name) ? "" : null }), name, keeps_out && element("span", { class: "quiet" }, "(kept out of training)"));
  byId("tags").replaceChildren(...(tags.length ? tags.map(box) : [element("p", { class: "quiet" }, "An admin adds tags in the dataset's settings.")]));
  for (const name of ["note", "issuer", "year"]) form.elements[name].value = scan[name] ?? "";
  form.onsubmit = () => {
    const data = new FormData(form);
    const fields = { note: data.get("note"), issuer: data.get("issuer").toUpperCase(), year: Number(data.get("year")) || null, tags: data.getAll("tags").sort() };
    onSave(Object.fromEntries(Object.entries(fields).filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(scan[name]))));
  };
  byId("remarks").showModal();
  form.querySelector(`[name=${focus}]`)?.focus();
  if (byId("history")) drawHistory(await get(`${API}scans/${scan.id}/history/`));
}

function drawHistory(entries) {
  const name = (label) => labelName(label) ?? "no label";
  const line = ({ person, automatic, created, action, label, before, after, shown }) =>
    element(
      "li",
      {},
      element("div", {}, `${person ?? (automatic ? "Automatic labelling" : "A file")} ${action} ${name(label)}`, element("span", { class: "quiet" }, `${when(created)} · ${name(before)} → ${name(after)}${shown ? ` · suggested: ${shown}` : ""}`)),
    );
  byId("history").replaceChildren(...entries.map(line));
}
