import { get } from "./api.js";
import { element, showProblem } from "./dom.js";

/** Returns a function that fills `grid` from a paged list (a URL, or a promise of one page), with "Show more" for the rest. */
export function gallery(grid, more, tilesOf) {
  let latest;
  return async function load(source, whenEmpty, append = false) {
    const request = (latest = typeof source === "string" ? get(source) : source);
    const page = await request.catch(showProblem);
    if (!page || request !== latest) return null;
    if (!append) grid.replaceChildren();
    grid.append(...page.results.flatMap(tilesOf));
    if (!grid.children.length) grid.append(element("p", { class: "empty" }, whenEmpty));
    more.hidden = !page.next;
    more.onclick = () => load(new URL(page.next).pathname + new URL(page.next).search, whenEmpty, true);
    return page;
  };
}

export function tile(tag, attributes, image, heading, ...lines) {
  const notes = lines.map((line) => element("span", { class: "quiet clipped", title: line }, line));
  return element(tag, { class: "tile", ...attributes }, element("img", { src: image, alt: "", loading: "lazy" }), heading, ...notes);
}
