// Draws a design's page.
import { API } from "../api.js";
import { byId, count, element, joined, show } from "../dom.js";
import { designTile, pageOf } from "../explorer.js";

const link = (code) => element("a", { href: pageOf(code) }, code);
const facts = (fields) => element("dl", { class: "facts" }, ...fields.flatMap(([label, value]) => (value ? [element("dt", {}, label), element("dd", {}, value)] : [])));

function fill(id, nodes) {
  byId(id).replaceChildren(...nodes);
  byId(id).closest("section").hidden = !nodes.length;
}

function zoomable(image, ...caption) {
  const zoom = () => {
    byId("zoom").replaceChildren(element("img", { src: `${image}?size=4000`, alt: "" }));
    byId("zoom").showModal();
  };
  const picture = element("button", { class: "zoomable", "aria-label": "Zoom", click: zoom }, element("img", { src: image, alt: "" }));
  return element("figure", { class: "picture" }, picture, element("figcaption", { class: "row quiet" }, ...caption));
}

/** `change(method, url, body)` is given to staff only. */
export function drawDesign(design, change) {
  const action = (text, ...request) => change && element("button", { class: "plain", click: () => change(...request) }, text);
  byId("subtitle").textContent = joined(design.title, design.issuer_name || design.issuer, design.year);
  show(byId("state"), joined(design.retired && "Retired: it is neither suggested nor offered, and keeps its labels.", design.withdrawn && "PRADO no longer lists it."));
  byId("alias").hidden = !design.merged_into;
  byId("merged-into").replaceChildren(link(design.merged_into ?? ""));
  if (byId("retire")) {
    byId("retire").textContent = design.retired ? "Restore" : "Retire";
    byId("merge").hidden = byId("retire").hidden = Boolean(design.merged_into);
  }

  const sides = design.references.map((reference) => {
    const url = `${API}references/${reference.id}/`;
    const options = ["", "recto", "verso"].map((side) => new Option(side || "side unknown", side, false, side === reference.side));
    const side = change ? element("select", { "aria-label": "Side", change: ({ target }) => change("PATCH", url, { side: target.value }) }, ...options) : reference.side;
    return zoomable(reference.image, side, element("span", {}, joined(reference.caption, reference.is_thumbnail && "thumbnail only", reference.is_scan && "a shared scan")), action(reference.is_scan ? "Stop sharing" : "Set aside", "DELETE", url));
  });
  byId("sides").replaceChildren(...(sides.length || design.merged_into ? sides : [element("p", { class: "empty" }, "It has no reference, so it cannot be suggested.")]));

  const own = [
    ["Kind", design.is_local ? "Local design" : ""],
    ["Issuer", joined(design.issuer, design.issuer_name)],
    ["Category", joined(design.category, design.category_name)],
    ["Type", joined(design.type, design.type_name)],
    ["First issued", `${design.first_issued ?? design.year ?? ""}`],
    ["Also known as", design.aliases.length && element("span", { class: "row" }, ...design.aliases.map(link))],
  ];
  byId("facts").replaceChildren(facts(own));
  fill("details", design.details.map(({ heading, fields }) => element("div", {}, heading && element("h3", {}, heading), facts(fields))));

  const caption = (picture) => joined(picture.section, picture.caption, picture.light, picture.remark);
  const pictures = (isFeature) => design.detail_pictures.filter((picture) => picture.is_feature === isFeature);
  fill("features", pictures(true).map((picture) => zoomable(picture.image, caption(picture))));
  fill(
    "unsorted",
    pictures(false).map((picture) => {
      const url = `${API}pictures/${picture.id}/`;
      return zoomable(picture.image, caption(picture), action("Use as a reference", "PUT", url), action("Delete", "DELETE", url));
    }),
  );

  const milestone = (version) => element("li", { "aria-current": version.code === design.code }, element("time", {}, `${version.first_issued ?? version.year ?? "date unknown"}`), designTile(version));
  fill("versions", design.versions.length > 1 ? design.versions.map(milestone) : []);
}

export function drawUsage(usage) {
  const line = ({ dataset, scans }) => [dataset, `${count(scans)} scan${scans === 1 ? "" : "s"}`];
  byId("usage").replaceChildren(usage.length ? facts(usage.map(line)) : element("p", { class: "quiet" }, "No scan in your datasets has this label."));
}

export function drawLookalikes(lookalikes) {
  fill(
    "lookalikes",
    lookalikes.map(({ code, title, other, regions }) => {
      const note = regions.length ? "" : "no visible difference";
      const figure = zoomable(other.image, link(code), joined(other.side, title, note));
      for (const [left, top, right, bottom] of regions) {
        const inset = [top, 1 - right, 1 - bottom, left].map((share) => `${share * 100}%`).join(" ");
        figure.firstChild.appendChild(element("mark")).style.inset = inset;
      }
      return figure;
    }),
  );
}
