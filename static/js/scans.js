// Browse a dataset by a filter that is kept in the URL, and act on all that it selects.
import { call, get } from "./api.js";
import { byId, count, element, fileName, labelName, percent, showProblem } from "./dom.js";
import { fitsGrids } from "./filter.js";
import { gallery, tile } from "./gallery.js";
import { JobBox } from "./job.js";

const { api, page } = byId("dataset").dataset;
const form = byId("filters");
let query = new URLSearchParams(location.search);
let selected = 0;

function verdict(scan) {
  if (scan.automatic) return element("span", { class: "clipped" }, `${labelName(scan.label)} (automatic)`);
  if (scan.label) return element("strong", { class: "checked clipped" }, `✓ ${labelName(scan.label)}`);
  if (scan.state === "conflict") return element("span", {}, "People disagree");
  const guess = scan.suggested ? `${scan.suggested}? ${percent(scan.probability)}` : "Unknown design";
  return element("span", { class: "clipped" }, scan.probability === null ? "No suggestion yet" : guess);
}

const load = gallery(byId("scans"), byId("more"), (scan) => {
  const { map, privacy } = byId("scans").dataset;
  const shown = tile("a", { href: `${page}label/?scan=${scan.id}` }, `${scan.straightened ?? scan.image}?size=400`, verdict(scan), fileName(scan));
  const link = (text, href) => element("a", { class: "quiet", href, "aria-label": `${text}: ${fileName(scan)}` }, text);
  return map ? element("div", {}, shown, element("div", { class: "heading" }, link("More like this", `${map}?like=${scan.id}`), privacy && link("Erase…", `${privacy}?scan=${scan.id}`))) : shown;
});

async function show() {
  const asked = (query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value)));
  history.replaceState(null, "", query.size ? `?${query}` : location.pathname);
  showProblem(null);
  byId("actions").inert = true;
  byId("clear").hidden = !query.size;
  byId("as-queue").href = `${page}label/?${new URLSearchParams({ state: "included", ...Object.fromEntries(query) })}`;
  byId("as-grid").href = `${page}grid/?${query}`;
  byId("as-grid").hidden = !fitsGrids(query);
  const [{ scans }] = await Promise.all([get(`${api}scans/count/?${query}`), load(`${api}scans/?brief=true&limit=40&${query}`, "No scans to show.")]);
  if (asked !== query) return;
  selected = scans;
  byId("selected").textContent = `${count(scans)} scan${scans === 1 ? "" : "s"}`;
  byId("actions").inert = !scans;
  if (byId("exclude")) byId("exclude").textContent = query.get("state") === "excluded" ? "Restore" : "Exclude";
}

const refresh = () => show().catch(showProblem);

byId("exclude")?.addEventListener("click", ({ target }) => {
  if (!confirm(`${target.textContent} ${count(selected)} scans?`)) return;
  call(query.get("state") === "excluded" ? "DELETE" : "PUT", `${api}scans/excluded/?${query}`).then(refresh, showProblem);
});
byId("move")?.addEventListener("change", async ({ target }) => {
  const to = target.value;
  target.value = "";
  if (!confirm(`Move ${count(selected)} scans, with their labels, to ${to}?`)) return;
  await new JobBox(byId("move-job")).run(() => call("POST", `${api}scans/move/?${query}`, { to }));
  refresh();
});

for (const [name, value] of query) {
  // A filter that has no field here, such as one typed into the URL, still applies.
  (form.elements[name] ?? form.appendChild(element("input", { type: "hidden", name }))).value = value;
}
form.addEventListener("change", refresh);
form.addEventListener("submit", (event) => event.preventDefault());
refresh();
