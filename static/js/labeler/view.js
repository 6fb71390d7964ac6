// Draws the labeler. It keeps no state.
import { byId, count, element, fileName, joined, labelName, percent, show } from "../dom.js";

const SVG = "http://www.w3.org/2000/svg";
const METHOD_NAMES = { matcher: "Matcher", cnn: "CNN" };
const note = (text) => element("p", { class: "empty" }, text);

export const isSuggested = (scan) => Object.keys(scan.methods).length > 0;

export function drawLoading() {
  byId("loading").hidden = false;
  byId("desk").hidden = byId("finished").hidden = true;
}

export function drawScan(scan, onPair) {
  byId("loading").hidden = true;
  byId("desk").hidden = !scan;
  byId("finished").hidden = Boolean(scan);
  byId("labeler").dataset.scan = scan?.id ?? "";
  const promote = byId("promote");
  if (promote) show(promote, scan?.label && scan.quad && (scan.promoted ? "Stop using as a reference" : "Use as a reference"));
  if (!scan) return;
  const unframed = isSuggested(scan) ? "Unframed: the document's corners were not found." : "Waiting for suggestions…";
  byId("straightened").replaceChildren(scan.pictures.straightened ?? note(unframed));
  byId("photo").replaceChildren(scan.pictures.photo, outline(scan));
  byId("file").textContent = joined(fileName(scan), scan.issuer, scan.year);
  byId("file").title = scan.file;
  show(byId("current"), scan.label && `Labelled ${joined(labelName(scan.label), scan.side)}`);
  byId("same-sheet").replaceChildren(
    ...scan.same_sheet.map((other) =>
      element(
        "button",
        { title: "Another document on the same sheet. Pair them if they are one holder's.", click: () => onPair(other) },
        element("img", { src: `${other.image}?size=100`, alt: "" }),
        other.paired ? "Unpair" : "Pair",
      ),
    ),
  );
}

function outline({ width, height, quad }) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  if (quad) svg.appendChild(document.createElementNS(SVG, "polygon")).setAttribute("points", quad.join(" "));
  return svg;
}

export function drawOptions(scan, options, { searching, onChoose }) {
  show(byId("verdict"), searching ? "" : verdict(scan));
  const rows = options.map((option, index) =>
    element(
      "div",
      { class: "option", role: "option", id: `option-${index}`, click: () => onChoose(option) },
      element("kbd", {}, searching ? "" : `${index + 1}`),
      element("img", { src: option.thumbnail, alt: "" }),
      element(
        "span",
        { class: "names" },
        element("span", { class: "clipped" }, element("strong", {}, option.label), option.side && ` ${option.side}`),
        element("span", { class: "quiet clipped" }, joined(option.title, option.issuer, option.year)),
      ),
      element("span", { class: "methods" }, ...(searching ? [] : methodAnswers(scan, option))),
      element("strong", { class: "probability" }, searching ? "" : percent(option.probability)),
    ),
  );
  byId("options").replaceChildren(...(rows.length || !searching ? rows : [note("No design matches.")]));
}

function verdict(scan) {
  if (!isSuggested(scan)) return "No suggestions yet. You can already search the catalog.";
  if (scan.twins) return "Nothing visible tells the first designs apart, so they share the probability.";
  return scan.suggested ? "" : "No design fits well, so this may be missing from the catalog. These are the nearest.";
}

/** Each method's own probability, once there is more than one to compare. */
function methodAnswers(scan, option) {
  const methods = Object.keys(METHOD_NAMES).filter((name) => name in scan.methods);
  if (methods.length < 2) return [];
  return methods.map((name) => {
    const guess = scan.methods[name].candidates.find(({ label }) => label === option.label);
    return element("span", {}, `${METHOD_NAMES[name]} ${guess ? percent(guess.probability) : "–"}`);
  });
}

/** `selected` may be -1. `offered` is the label that Enter would give. */
export function drawSelection(options, selected, offered) {
  const rows = [...byId("options").querySelectorAll(".option")];
  rows.forEach((row, index) => row.setAttribute("aria-selected", index === selected));
  rows[selected]?.scrollIntoView({ block: "nearest" });
  byId("search").setAttribute("aria-activedescendant", rows[selected]?.id ?? "");
  const shown = options[Math.max(selected, 0)];
  byId("reference").replaceChildren(shown?.thumbnail ? element("img", { src: shown.thumbnail, alt: "The reference" }) : note("No reference to show."));
  byId("reference-name").textContent = shown ? joined(selected < 0 && "Nearest", shown.label, shown.side, shown.title) : "";
  byId("accept-text").textContent = offered === "noprado" ? labelName(offered) : "Accept";
}

export function drawCounts({ scans, labelled }) {
  byId("progress").value = labelled / (scans || 1);
  byId("tally").textContent = `${count(labelled)} of ${count(scans)} labelled`;
  const left = scans - labelled;
  byId("finished-why").textContent = left
    ? `${count(left)} still without a label: skipped by you, or with someone else just now.`
    : scans ? "Every scan has a label." : "This dataset has no scans yet.";
}

export function drawSaving(waiting, error) {
  byId("saved").dataset.state = error ? "waiting" : waiting ? "saving" : "saved";
  byId("saved").textContent = error ? `${count(waiting)} not saved yet, and kept in this browser. ${error.message}` : waiting ? "Saving…" : "✓ Saved";
}
