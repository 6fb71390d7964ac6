// Confirm a screenful of scans that share a suggested design with one key.
import { call, get } from "./api.js";
import { bindCommands, bindToUrl, filter, markShown, patiently, releaseLeases, releaseOnLeaving, showFilter, showOnly, Tally, wasSeen } from "./desk.js";
import { byId, count, element, fileName, joined, percent, showProblem } from "./dom.js";
import { sidesOf } from "./explorer.js";
import { newStep, Outbox } from "./outbox.js";

const { api, outbox: outboxPrefix } = byId("work").dataset;
const grid = byId("grid");
const query = new URLSearchParams(location.search);
const outbox = new Outbox(outboxPrefix, { saved, refused });
const tally = new Tally(api, outbox);
const steps = [];
let upcoming = [];
let screen = null;
let cursor = 0;
let position = Number(query.get("after"));
let moving = true;

const seeing = new IntersectionObserver(
  (entries) => entries.forEach(({ target, intersectionRatio }) => intersectionRatio > 0.9 && target.classList.add("seen")),
  { threshold: 0.95 },
);

async function fetchScreen() {
  query.set("after", position);
  const fetched = await call("POST", `${api}grid/?${query}`);
  if (!fetched) return null;
  position = fetched.position;
  fetched.scans = fetched.scans.filter(({ id }) => !outbox.holds(id));
  if (!fetched.scans.length) return fetchScreen();
  const size = byId("size").value > 24 ? 320 : 520;
  for (const scan of fetched.scans) scan.picture = Object.assign(new Image(), { src: `${scan.straightened ?? scan.image}?size=${size}`, alt: fileName(scan) });
  await Promise.allSettled(fetched.scans.map(({ picture }) => picture.decode()));
  return fetched;
}

async function forward() {
  moving = true;
  screen = await patiently(async () => (await upcoming.shift()) ?? fetchScreen());
  if (screen && !upcoming.length) upcoming.push(fetchScreen().catch(() => null));
  moving = false;
  draw();
}

function draw() {
  showOnly(screen ? "desk" : "finished");
  byId("work").dataset.scan = screen?.scans[0].id ?? "";
  seeing.disconnect();
  markShown();
  if (!screen) return void tally.refresh();
  const { design, scans } = screen;
  byId("design-name").textContent = joined(design.code, design.title, design.issuer_name || design.issuer);
  byId("references").replaceChildren(...sidesOf(design).filter(({ thumbnail }) => thumbnail).map(({ thumbnail, side }) => element("img", { src: thumbnail, alt: joined("The reference", side) })));
  grid.replaceChildren(
    ...scans.map((scan, index) => {
      const hooks = { click: () => (moveTo(index), toggle(), document.activeElement.blur()), pointermove: () => cursor !== index && moveTo(index) };
      scan.cell = element("button", { class: "cell", "aria-pressed": Boolean(scan.isOdd), tabindex: -1, ...hooks }, scan.picture, element("span", { class: "clipped" }, doubt(scan, design)));
      seeing.observe(scan.cell);
      return scan.cell;
    }),
  );
  fit();
  moveTo(0);
  drawButton();
}

/** A labelled scan is offered as its label, which the methods may doubt. */
function doubt({ suggested, probability }, design) {
  if (probability === null) return "no suggestion";
  return suggested === design.code ? percent(probability) : `${suggested ?? "unknown"}?`;
}

/** The fewest columns, and so the largest pictures, at which all of them are on screen. */
function fit() {
  const { width, height } = grid.getBoundingClientRect();
  const cells = grid.children.length;
  let columns = 3;
  while (width / columns > 90 && (Math.ceil(cells / columns) * width) / columns / 1.5 > height - 8) columns += 1;
  grid.style.setProperty("--columns", columns);
}

function moveTo(index) {
  screen.scans[cursor]?.cell.classList.remove("cursor");
  cursor = Math.max(0, Math.min(index, screen.scans.length - 1));
  const scan = screen.scans[cursor];
  scan.cell.classList.add("cursor");
  byId("closer").replaceChildren(element("img", { src: `${scan.straightened ?? scan.image}?size=700`, alt: "The scan under the cursor" }));
  byId("closer-name").textContent = fileName(scan);
}

function toggle(scans = [screen.scans[cursor]]) {
  for (const scan of scans) scan.cell.setAttribute("aria-pressed", (scan.isOdd = !scan.isOdd));
  drawButton();
}

const drawButton = () => (byId("accept-text").textContent = `Confirm ${screen.scans.filter(({ isOdd }) => !isOdd).length} as ${screen.design.code}`);

function confirmScreen() {
  if (!wasSeen()) return;
  const wasOnScreen = ({ cell, picture }) => cell.classList.contains("seen") && picture.naturalWidth > 0;
  const confirmed = screen.scans.filter((scan) => !scan.isOdd && wasOnScreen(scan));
  // A picture that would not load is left for the labeler; one that was out of sight comes next.
  const odd = screen.scans.filter(({ isOdd, picture }) => isOdd || !picture.naturalWidth);
  const unseen = screen.scans.filter((scan) => !confirmed.includes(scan) && !odd.includes(scan));
  const [url, label] = [`${api}steps/${newStep()}/`, screen.design.code];
  const labels = confirmed.map(({ id, version, side, suggested, suggested_side }) => ({ id, version, label, shown: suggested, side: side || (suggested === label ? suggested_side : "") }));
  outbox.add("PUT", url, { labels, odd: odd.map(({ id }) => id) });
  steps.push({ url, confirmed, screen: { ...screen, scans: [...screen.scans.filter((scan) => !unseen.includes(scan))] } });
  steps.splice(0, steps.length - 5);
  if (unseen.length) upcoming.unshift({ ...screen, scans: unseen });
  tally.add(confirmed);
  showProblem(null);
  return forward();
}

function undo() {
  const step = steps.pop();
  if (!step?.screen.scans.length) return;
  outbox.add("DELETE", step.url);
  tally.add(step.confirmed, -1);
  if (screen) upcoming.unshift(screen);
  screen = step.screen;
  draw();
}

function saved(id, version) {
  const held = [screen, ...upcoming, ...steps.map((step) => step.screen)].flatMap((each) => each?.scans ?? []);
  for (const scan of held) if (scan.id === id) scan.version = version;
}

function refused(reasons) {
  const [first, ...others] = Object.values(reasons);
  showProblem({ message: `${count(others.length + 1)} not saved. ${first}` });
}

function moveBy(key) {
  const columns = Number(grid.style.getPropertyValue("--columns"));
  moveTo(cursor + { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[key]);
  screen.scans[cursor].cell.scrollIntoView({ block: "nearest" });
}

const ifScreen = (run) => (key) => screen && run(key);

bindCommands(
  {
    accept: { keys: ["Enter"], text: "Confirm all that are on screen and not marked", run: ifScreen(confirmScreen) },
    move: { keys: ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"], shown: [..."←→↑↓"], text: "Move the cursor", repeats: true, run: ifScreen(moveBy) },
    mark: { keys: [" "], shown: ["Space"], text: "Mark the odd one out, as a click does", run: ifScreen(() => toggle()) },
    invert: { keys: ["i"], text: "Invert the marks, for when most are odd", run: ifScreen(() => toggle(screen.scans)) },
    skip: { keys: ["s"], text: "Skip this screenful", run: ifScreen(forward) },
    undo: { keys: ["Ctrl+Z"], text: "Undo the last screenful", run: undo },
    again: { run: () => releaseLeases(api).then(() => ((upcoming = []), forward())) },
  },
  () => moving,
);
bindToUrl(byId("size"));
showFilter();
releaseOnLeaving(api);
addEventListener("resize", fit);

await outbox.send();
tally.refresh();
get(`${api}grid/?${filter}`).then((waiting) => {
  byId("after").append(...waiting.map(({ label, position: value, scans }) => new Option(`${label} (${count(scans)})`, value)));
  bindToUrl(byId("after"));
}, showProblem);
await releaseLeases(api).catch(showProblem);
await forward();
