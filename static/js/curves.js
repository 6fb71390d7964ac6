// Line plots in SVG: a training run's loss and accuracy, and calibration.
import { element } from "./dom.js";

const WIDTH = 400, HEIGHT = 210, LEFT = 52, RIGHT = 388, TOP = 10, BOTTOM = 172;
export const share = (value) => (value == null ? "–" : `${(100 * value).toFixed(1)}%`);
const roundShare = (value) => `${+(100 * value).toFixed(1)}%`;
const short = (value) => String(+value.toPrecision(2));

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** Each axis has `ticks` and their `text`; each series a `name`, a `style` and [x, y, note] points. */
function plot(title, across, up, series) {
  const scale = ({ ticks }, from, to) => (value) => from + ((to - from) * (value - ticks[0])) / (ticks.at(-1) - ticks[0]);
  const x = scale(across, LEFT, RIGHT), y = scale(up, BOTTOM, TOP);
  const shown = series.filter(({ points }) => points.length);
  const summary = shown.map(({ name, points }) => `${name} ends at ${up.text(points.at(-1)[1])}`).join(", ");
  const picture = shape(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `${title}: ${summary}` },
    ...up.ticks.flatMap((tick) => [shape("line", { x1: LEFT, x2: RIGHT, y1: y(tick), y2: y(tick) }), shape("text", { x: LEFT - 6, y: y(tick) + 4, "text-anchor": "end" }, up.text(tick))]),
    ...across.ticks.map((tick) => shape("text", { x: Math.min(x(tick), RIGHT - 6), y: BOTTOM + 17, "text-anchor": "middle" }, across.text(tick))),
    shape("text", { x: (LEFT + RIGHT) / 2, y: HEIGHT - 4, "text-anchor": "middle" }, across.name),
    ...shown.map(({ style, points }) =>
      shape(
        "g",
        { class: style },
        shape("polyline", { points: points.map(([a, b]) => `${x(a)},${y(b)}`).join(" ") }),
        ...points.filter(([, , note]) => note).map(([a, b, note]) => shape("circle", { cx: x(a), cy: y(b), r: 3 }, shape("title", {}, note))),
      ),
    ),
  );
  const legend = shown.map(({ name, style }) => element("span", { class: style }, name));
  return element("figure", { class: "plot" }, element("figcaption", {}, element("b", {}, title), ...legend), picture);
}

export function curves(epochs) {
  if (!epochs.length) return [];
  const stride = Math.max(1, Math.ceil(epochs.at(-1).epoch / 8));
  const across = { name: "Epoch", text: String, ticks: Array.from({ length: Math.max(1, Math.ceil(epochs.at(-1).epoch / stride)) + 1 }, (_, n) => n * stride) };
  const values = (key) => epochs.flatMap((epoch) => [epoch[key], epoch[`validation_${key}`]]).filter((value) => value != null);
  const series = (key, text) =>
    [["Training", "first", key], ["Validation", "second", `validation_${key}`]].map(([name, style, field]) => ({
      name,
      style,
      points: epochs.filter((each) => field in each).map((each) => [each.epoch, each[field], `Epoch ${each.epoch}: ${text(each[field])}`]),
    }));
  const highest = +(1.06 * Math.max(0.01, ...values("loss"))).toPrecision(2);
  const lowest = Math.min(0.9, Math.floor(10 * Math.min(...values("accuracy"))) / 10);
  return [
    plot("Loss", across, { ticks: [0, highest / 2, highest], text: short }, series("loss", (loss) => loss.toFixed(4))),
    plot("Accuracy", across, { ticks: [lowest, (lowest + 1) / 2, 1], text: roundShare }, series("accuracy", share)),
  ];
}

export function calibration(bins) {
  const axis = { name: "Probability of the best guess", ticks: [0, 0.5, 1], text: roundShare };
  const points = bins.map(({ probability, accuracy, scans }) => [probability, accuracy, `${share(accuracy)} of ${scans} right at about ${share(probability)}`]);
  return plot("Share right", axis, axis, [{ name: "Ideal", style: "ideal", points: [[0, 0], [1, 1]] }, { name: "This version", style: "first", points }]);
}
