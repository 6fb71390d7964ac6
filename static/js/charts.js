// Plain plots made of elements, so that they follow the theme and can be read aloud.
import { count, element } from "./dom.js";

function bar(dimension, share) {
  const node = element("i");
  node.style[dimension] = `${100 * share}%`;
  return node;
}

/** Rows of [name, share from 0 to 1, text]. */
export function rows(entries, whenEmpty) {
  if (!entries.length) return element("p", { class: "quiet" }, whenEmpty);
  const cells = entries.flatMap(([name, share, text]) => [element("span", { class: "clipped" }, name), element("span", {}, bar("width", share)), element("span", { class: "quiet" }, text)]);
  return element("div", { class: "bars", tabindex: 0 }, ...cells);
}

export function columns(values, describe, first, last) {
  const highest = Math.max(1, ...values);
  const plot = element("div", { class: "columns", role: "img", "aria-label": `${count(values.reduce((a, b) => a + b))} in all, at most ${count(highest)} at once` });
  plot.append(...values.map((value, index) => element("span", { title: describe(value, index) }, bar("height", value / highest))));
  return element("div", {}, element("p", { class: "quiet" }, count(highest)), plot, element("p", { class: "heading quiet" }, element("span", {}, first), element("span", {}, last)));
}
