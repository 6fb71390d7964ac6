// What the admin's pages about models share.
import { API, call } from "../api.js";
import { element, showProblem } from "../dom.js";

export const modelPage = (id, view = "change") => `/admin/classifier/modelversion/${id}/${view}/`;
export const jobPage = (id) => `/admin/core/job/${id}/change/`;
export const row = (...cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));

/** A tile that leads to what the model makes of the scan. */
export function scanTile(model, scan, ...lines) {
  const picture = element("img", { src: `${API}scans/${scan}/image/?size=400`, alt: `Scan ${scan}`, loading: "lazy" });
  return element("a", { class: "shown", href: `${modelPage(model, "look")}?scan=${scan}` }, picture, ...lines.map((line) => element("span", {}, line)));
}

// One click rolls back, or forward.
document.addEventListener("click", ({ target }) => {
  if (target.dataset.activate) call("POST", `${API}models/${target.dataset.activate}/activate/`).then(() => location.reload(), showProblem);
});
