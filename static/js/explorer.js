// Browse and search the catalog, as a page or as a panel for picking a design.
import { API, call, designApi, designUrl, get } from "./api.js";
import { byId, count, element, isSecondClick, joined, percent, showProblem, whenDropped } from "./dom.js";
import { gallery, tile } from "./gallery.js";

const FACETS = { issuer: "All issuers", category: "All categories", type: "All types", year: "All years" };
const STATES = { current: "Current", retired: "Retired", merged: "Merged", withdrawn: "Withdrawn from PRADO" };
const PAGE = 40;

// While labelling, searches also find the designs that are private to the dataset.
export const searchUrl = (filters) => `${byId("work")?.dataset.api ?? API}designs/?${new URLSearchParams(filters)}`;
// In the admin, a design's link stays in the admin.
const inAdmin = byId("embedded")?.dataset.designPages;
export const pageOf = (code) => (inAdmin ? `${inAdmin}?${new URLSearchParams({ code })}` : designUrl(code));

/** One choice for each side that the design has a picture of, the likely side first. */
export function sidesOf({ code, title, issuer, issuer_name, category, year, references }, likelySide) {
  const sides = new Map(references.toReversed().map(({ side, image }) => [side, image]));
  if (!sides.size) sides.set("", null);
  return [...sides]
    .sort(([a], [b]) => (b === likelySide) - (a === likelySide) || a.localeCompare(b))
    .map(([side, thumbnail]) => ({ label: code, side, title, issuer, issuer_name, category, year, thumbnail }));
}

export function designTile(design) {
  // A passport's recto is its cover, which says little.
  const [shown] = sidesOf(design, design.category === "A" ? "verso" : "recto");
  return choiceTile("a", { href: pageOf(design.code) }, { ...shown, side: "" }, design.note);
}

function choiceTile(tag, attributes, { label, side, title, issuer, issuer_name, year, thumbnail }, note) {
  const heading = element("span", { class: "clipped" }, element("strong", {}, label), ` ${joined(side, note)}`);
  return tile(tag, attributes, thumbnail && `${thumbnail}?size=300`, heading, joined(title, year), issuer_name || issuer);
}

export class Explorer {
  /** With `onPick`, a click hands it a design's side. Without, it opens the design's page. */
  constructor(root, { onPick } = {}) {
    this.onPick = onPick;
    const start = new URLSearchParams(onPick ? "" : location.search);
    const input = (name, tag, label, attributes = {}, ...children) =>
      element(tag, { name, "aria-label": label, input: () => this.search(), ...attributes }, ...children);
    const chosen = (name) => start.get(name) && new Option(start.get(name), start.get(name), true, true);
    const photo = element("input", { type: "file", class: "unseen", change: () => this.searchByPhoto(photo.files[0]) });
    this.form = element(
      "form",
      { class: "filters", submit: (event) => event.preventDefault() },
      input("q", "input", "Search the explorer", { type: "search", maxlength: 200, placeholder: "Code, title or issuer", value: start.get("q") }),
      ...Object.entries(FACETS).map(([name, all]) => input(name, "select", name, {}, new Option(all, ""), chosen(name))),
      !onPick && input("state", "select", "state", {}, ...Object.entries(STATES).map(([value, text]) => new Option(text, value, false, value === start.get("state")))),
      element("label", { class: "button", title: "Or drop one here. It is not stored." }, "Search by photo", photo),
    );
    this.summary = element("p", { class: "quiet", role: "status" });
    const grid = element("div", { class: "gallery" });
    const more = element("button", { class: "more", hidden: "" }, "Show more");
    root.classList.add("explorer");
    root.replaceChildren(this.form, this.summary, grid, more);
    this.load = gallery(grid, more, (design) => this.tilesOf(design));
    whenDropped(root, ({ files }) => this.searchByPhoto(files[0]));
    this.search();
  }

  tilesOf(design) {
    if (!this.onPick) return designTile(design);
    const pick = (choice) => (event) => {
      document.activeElement.blur();
      if (!isSecondClick(event)) this.onPick(choice);
    };
    return sidesOf(design).map((choice) => choiceTile("button", { click: pick(choice) }, choice, design.note));
  }

  async search() {
    const filters = Object.fromEntries([...new FormData(this.form)].filter(([, value]) => value && value !== "current"));
    const query = new URLSearchParams(filters);
    if (!this.onPick) history.replaceState(null, "", query.size ? `?${query}` : location.pathname);
    const facets = get(`${API}catalog/facets/?${query}`).catch(showProblem);
    const page = await this.load(searchUrl({ ...filters, limit: PAGE }), query.size ? "No design matches." : "The catalog is empty.");
    if (!page) return;
    this.summary.textContent = `${count(page.count)} design${page.count === 1 ? "" : "s"}`;
    for (const [facet, choices] of Object.entries((await facets) ?? {})) this.drawFacet(facet, choices);
  }

  drawFacet(facet, choices) {
    const select = this.form.elements[facet];
    const current = select.value;
    if (current && !choices.some(({ value }) => value === current)) choices.push({ value: current, count: 0 });
    const text = ({ value, name, count: designs }) => `${joined(value, name !== value && name)} (${count(designs)})`;
    select.replaceChildren(new Option(FACETS[facet], ""), ...choices.map((choice) => new Option(text(choice), choice.value)));
    select.value = current;
  }

  async searchByPhoto(file) {
    if (!file) return;
    const form = new FormData();
    form.append("file", file);
    form.append("top", 10);
    this.form.querySelector("[type=file]").value = "";
    showProblem(null);
    const withDesign = async ({ label, probability }) => ({ ...(await get(designApi(label))), note: percent(probability) });
    const nearest = call("POST", `${API}identify/`, form).then(async ({ label, candidates }) => ({ label, results: await Promise.all(candidates.map(withDesign)) }));
    const found = await this.load(nearest, "Nothing in the catalog resembles it.");
    if (found) this.summary.textContent = `${file.name} ${found.label ? `shows ${found.label}` : "shows no design in the catalog"}. The nearest:`;
  }
}
