import { API, designUrl, get } from "./api.js";
import { byId, count, element, showProblem } from "./dom.js";
import { designTile } from "./explorer.js";

function identicalTile({ codes, reference }) {
  const picture = element("img", { src: `${reference.image}?size=300`, alt: "", loading: "lazy" });
  return element("div", { class: "tile" }, picture, ...codes.map((code) => element("a", { href: designUrl(code), class: "clipped" }, code)));
}

function fill(name, total, tiles) {
  const section = byId(name);
  const note = total > tiles.length ? `${count(total)}, of which the first ${tiles.length} are shown` : count(total);
  section.querySelector("h2").append(" ", element("span", { class: total ? "chip warning" : "chip" }, total ? note : "None"));
  section.querySelector(".gallery").replaceChildren(...tiles);
}

get(`${API}catalog/health/`).then(({ identical, ...lists }) => {
  for (const [name, list] of Object.entries(lists)) fill(name, list.count, list.results.map(designTile));
  fill("identical", identical.length, identical.map(identicalTile));
}, showProblem);
