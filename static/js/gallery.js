import { get } from "./api.js";
import { byId, element, showProblem } from "./dom.js";

/** Returns a function that fills `grid` from a paged list's URL, with "Show more" for the rest. */
export function gallery(grid, tile) {
  let latest;
  return async function load(url, whenEmpty, append = false) {
    const request = (latest = get(url));
    const page = await request.catch(showProblem);
    if (!page || request !== latest) return null;
    if (!append) grid.replaceChildren();
    grid.append(...page.results.map(tile));
    if (!grid.children.length) grid.append(element("p", { class: "empty" }, whenEmpty));
    byId("more").hidden = !page.next;
    byId("more").onclick = () => load(new URL(page.next).pathname + new URL(page.next).search, whenEmpty, true);
    return page;
  };
}

export function tile(tag, attributes, image, heading, ...lines) {
  const notes = lines.map((line) => element("span", { class: "quiet clipped", title: line }, line));
  return element(tag, { class: "tile", ...attributes }, element("img", { src: image, alt: "", loading: "lazy" }), heading, ...notes);
}
