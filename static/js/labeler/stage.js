// The scan's pictures: zoom, flick, and corners that can be dragged.
import { API } from "../api.js";
import { byId, element, fileName, joined, labelName } from "../dom.js";
import { isSuggested } from "./choices.js";
import { picture } from "./queue.js";

const ZOOMS = [1, 2, 4];
const desk = byId("desk");
let zoom = 1;
let dragging = false;

function setZoom(to) {
  zoom = Math.min(8, Math.max(1, to));
  desk.style.setProperty("--zoom", zoom);
}

export const nextZoom = () => setZoom(ZOOMS.find((each) => each > zoom) ?? 1);
export const flick = () => (byId("flicked").hidden = !byId("flicked").hidden);

// All pictures zoom to the same spot, so that scan and reference stay comparable.
for (const stage of desk.querySelectorAll(".stage")) {
  stage.addEventListener("wheel", (event) => (event.preventDefault(), setZoom(zoom * 2 ** (-event.deltaY / 300))));
  stage.addEventListener("pointermove", ({ clientX, clientY }) => {
    const { left, top, width, height } = stage.getBoundingClientRect();
    if (!dragging) desk.style.setProperty("--focus", `${(100 * (clientX - left)) / width}% ${(100 * (clientY - top)) / height}%`);
  });
}

export function resetView() {
  setZoom(1);
  byId("flicked").hidden = true;
}

export const cornersOf = ({ quad, width, height }, margin = 0) =>
  quad ?? [[margin, margin], [1 - margin, margin], [1 - margin, 1 - margin], [margin, 1 - margin]].map(([x, y]) => [x * width, y * height]);

/** Straightens by the scan's corners as they are here, which the server may not have stored yet. */
export function restraighten(scan) {
  const url = scan.quad && `${API}scans/${scan.id}/straightened/?quad=${JSON.stringify(scan.quad)}`;
  scan.pictures.straightened = picture(url, "The scan, straightened");
}

export function drawScan(scan, { onCorners, onPair }) {
  const unframed = scan.unframed || isSuggested(scan) ? "Unframed. Drag the corners below to straighten it." : "Waiting for suggestions…";
  byId("straightened").replaceChildren(scan.pictures.straightened ?? element("p", { class: "empty" }, unframed));
  byId("photo").replaceChildren(scan.pictures.photo, outline(scan, onCorners));
  byId("file").textContent = joined(fileName(scan), scan.issuer, scan.year);
  byId("file").title = scan.file;
  const marks = [scan.for_testing && "kept for testing", scan.gold && "gold", scan.promoted && (scan.shared ? "a reference that all users see" : "a reference"), scan.state === "excluded" && "excluded", scan.note && "has a note", ...scan.tags];
  byId("marks").replaceChildren(
    scan.label ? element("span", { class: scan.automatic ? "chip warning" : "chip" }, `${scan.automatic ? "Automatic label" : "Labelled"} ${joined(labelName(scan.label), scan.side)}`) : "",
    ...marks.filter(Boolean).map((mark) => element("span", { class: "chip warning" }, mark)),
  );
  byId("partners").hidden = !scan.partners.length;
  byId("partners").replaceChildren(
    ...scan.partners.map((other) =>
      element(
        "div",
        {},
        element("img", { src: `${other.straightened ?? other.image}?size=400`, alt: other.paired ? "Another scan of this document" : "Another document on this sheet" }),
        element("span", { class: "quiet clipped" }, other.paired ? "Same document" : "Same sheet"),
        element("button", { click: () => onPair(other) }, other.paired ? "Split" : "Pair"),
      ),
    ),
  );
}

function svgElement(tag, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

function outline(scan, onCorners) {
  const corners = structuredClone(cornersOf(scan, 0.1));
  const svg = svgElement("svg", { viewBox: `0 0 ${scan.width} ${scan.height}`, class: scan.quad ? "" : "unframed", "aria-hidden": true });
  const polygon = svg.appendChild(svgElement("polygon", { points: corners.join(" ") }));
  corners.forEach(([cx, cy], index) => {
    const handle = svg.appendChild(svgElement("circle", { cx, cy, r: Math.max(scan.width, scan.height) / 55 }));
    let moved = false;
    handle.onpointerdown = ({ pointerId }) => ((dragging = true), handle.setPointerCapture(pointerId));
    handle.onpointermove = ({ clientX, clientY }) => {
      if (!dragging) return;
      const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
      [corners[index], moved] = [[Math.round(x), Math.round(y)], true];
      handle.setAttribute("cx", x);
      handle.setAttribute("cy", y);
      polygon.setAttribute("points", corners.join(" "));
    };
    handle.onlostpointercapture = () => ((dragging = false), moved && onCorners(corners));
  });
  return svg;
}
