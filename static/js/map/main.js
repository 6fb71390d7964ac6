// The map of a dataset: colour it, pick scans on it, and find more like one.
import { API, call, get } from "../api.js";
import { byId, count, element, fileName, joined, labelName, showProblem, when } from "../dom.js";
import { tile } from "../gallery.js";
import { JobBox } from "../job.js";
import { bindControls } from "./controls.js";
import { Plot } from "./plot.js";

const { api, page } = byId("dataset").dataset;
const LEGEND_LINES = 200;
const GREY = [140, 146, 158];
const plot = new Plot(byId("map"));
const box = new JobBox(byId("draw-job"));
const scans = (number) => `${count(number)} scan${number === 1 ? "" : "s"}`;
const nameOf = (label) => (label < 0 ? `No ${byId("colour").value === "label" ? "label" : "suggestion"}` : labelName(map.labels[label]));
const wanted = () => Number(new URLSearchParams(location.search).get("like"));
let map;
let picked = [];
let previewing;

/** Hues a golden angle apart, so that the largest classes differ most. They show on light and dark. */
function colour(rank) {
  const [hue, light] = [(220 + rank * 137.5) % 360, [0.5, 0.4, 0.62][rank % 3]];
  return [0, 8, 4].map((offset) => {
    const turn = (offset + hue / 30) % 12;
    return Math.round(255 * (light - 0.72 * Math.min(light, 1 - light) * Math.max(-1, Math.min(turn - 3, 9 - turn, 1))));
  });
}

function paint() {
  const labels = map[byId("colour").value];
  const members = new Map();
  labels.forEach((label, index) => members.get(label)?.push(index) ?? members.set(label, [index]));
  plot.colours = new Uint32Array(labels.length);
  const bySize = [...members].sort((a, b) => b[1].length - a[1].length);
  // Small classes come last, so that a stray label shows on a large island.
  plot.order = Uint32Array.from(bySize.flatMap(([, indices]) => indices));
  const lines = bySize.flatMap(([label, indices], rank) => {
    const [red, green, blue] = label < 0 ? GREY : colour(rank);
    for (const index of indices) plot.colours[index] = red | (green << 8) | (blue << 16);
    if (rank >= LEGEND_LINES) return [];
    const swatch = element("i");
    swatch.style.background = `rgb(${red} ${green} ${blue})`;
    return element("button", { class: "plain", click: () => pick(indices) }, swatch, element("span", { class: "clipped" }, nameOf(label)), " ", element("span", { class: "quiet" }, count(indices.length)));
  });
  byId("legend").replaceChildren(...lines, members.size > LEGEND_LINES ? element("p", { class: "quiet" }, `and ${count(members.size - LEGEND_LINES)} smaller ones`) : "");
  plot.redraw();
}

function pick(indices) {
  picked = indices;
  plot.picked = indices.length ? new Uint8Array(map.scan.length) : null;
  for (const index of indices) plot.picked[index] = 1;
  byId("picked").textContent = indices.length ? `${scans(indices.length)} picked` : "Nothing is picked";
  byId("actions").inert = !indices.length;
  plot.redraw();
}

/** The grid needs a design to confirm, so scans with neither label nor suggestion are browsed instead. */
async function open(where) {
  if (!picked.length) return;
  const { pile, for_grid } = await call("POST", `${api}map/piles/`, { scans: picked.map((index) => map.scan[index]) });
  location.assign(`${page}${for_grid && !byId("as-grid").hidden ? where : "scans"}/?pile=${pile}`);
}

function point(index) {
  if (index === plot.ringed) return;
  plot.ringed = index;
  plot.redraw(false);
  clearTimeout(previewing);
  if (index < 0) return;
  previewing = setTimeout(() => {
    Object.assign(byId("closer-picture"), { src: `${API}scans/${map.scan[index]}/image/?size=400`, hidden: false });
    byId("closer-name").textContent = joined(nameOf(map[byId("colour").value][index]), `scan ${map.scan[index]}`);
  }, 80);
}

/** Through the picked scans, or through all. */
function step(by) {
  const among = picked.length ? picked : [...map.scan.keys()];
  const index = among.at((Math.max(among.indexOf(plot.ringed), by > 0 ? -1 : 0) + by) % among.length);
  plot.moveTo([map.x[index], map.y[index]]);
  point(index);
}

function choose(id) {
  history.replaceState(null, "", `?like=${id}`);
  return showAlike().catch(showProblem);
}

async function showAlike() {
  const id = wanted();
  const [original, alike] = await Promise.all([get(`${API}scans/${id}/`), get(`${API}scans/${id}/alike/?limit=49`)]);
  if (id !== wanted()) return;
  const card = (scan) => {
    const verdict = element("strong", { class: "clipped" }, scan.label ? labelName(scan.label) : "No label");
    const note = joined(scan === original ? "This one" : `Similarity ${scan.similarity.toFixed(2)}`, fileName(scan));
    const attributes = { href: `${page}label/?scan=${scan.id}`, class: scan === original ? "tile original" : "tile" };
    const again = scan !== original && element("a", { class: "quiet", href: `?like=${scan.id}`, "aria-label": `More like ${fileName(scan)}` }, "More like this");
    return element("div", {}, tile("a", attributes, `${scan.straightened ?? scan.image}?size=400`, verdict, note), again);
  };
  byId("alike-title").textContent = `More like ${fileName(original)}`;
  byId("alike-scans").replaceChildren(...[original, ...alike].map(card));
  byId("alike").hidden = false;
  showProblem(null);
  pick([original, ...alike].map((scan) => map.scan.indexOf(scan.id)).filter((index) => index >= 0));
  point(map.scan.indexOf(id));
}

/** A large map comes in parts, each with its own list of labels. */
async function fetchWhole() {
  const whole = await get(`${api}map/`);
  for (let part = whole; part.after; ) {
    part = await get(`${api}map/?after=${part.after}`);
    const places = part.labels.map((label) => (whole.labels.includes(label) ? whole.labels.indexOf(label) : whole.labels.push(label) - 1));
    for (const column of ["label", "suggested"]) part[column] = part[column].map((place) => places[place] ?? -1);
    for (const column of ["scan", "x", "y", "label", "suggested"]) whole[column] = whole[column].concat(part[column]);
    whole.missing += part.missing;
  }
  return whole;
}

async function load() {
  map = await fetchWhole();
  Object.assign(plot, { x: Uint16Array.from(map.x), y: Uint16Array.from(map.y), ringed: -1 });
  const drawn = joined(scans(map.scan.length), `drawn ${when(map.made)}`, map.missing && `${count(map.missing)} more are not on it`);
  const undrawn = map.missing ? "On the map, scans that look alike lie together. It has not been drawn yet." : "This dataset has no scans to show.";
  byId("about").textContent = map.made ? drawn : undrawn;
  Object.assign(byId("draw"), { hidden: !map.made && !map.missing, textContent: map.made ? "Draw it again" : "Draw the map" });
  byId("draw").classList.toggle("primary", map.missing > 0);
  byId("atlas").hidden = !map.scan.length;
  paint();
  pick([]);
}

async function draw(start = () => call("POST", `${api}map/`)) {
  byId("draw").disabled = true;
  await box.run(start);
  byId("draw").disabled = false;
  if (box.box.dataset.state !== "done") return;
  box.box.hidden = true;
  await load();
  if (wanted()) await showAlike();
}

async function begin() {
  await load();
  if (map.job) await draw(() => ({ id: map.job }));
  else if (wanted()) await showAlike().catch((error) => (error.status === 409 ? draw() : Promise.reject(error)));
  if (!byId("alike").hidden) byId("alike").scrollIntoView();
}

bindControls(plot, { point, pick, step, choose: (index) => (index < 0 ? pick([]) : choose(map.scan[index])), open: () => open("grid").catch(showProblem) });
byId("actions").addEventListener("click", ({ target }) => target.value && open(target.value).catch(showProblem));
byId("colour").addEventListener("change", paint);
byId("draw").addEventListener("click", () => draw().catch(showProblem));
begin().catch(showProblem);
