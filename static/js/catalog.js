import { API, call, searchUrl } from "./api.js";
import { byId, count, element, joined } from "./dom.js";
import { gallery, tile } from "./gallery.js";
import { acceptUploads } from "./upload.js";

const load = gallery(byId("designs"), (design) =>
  tile(
    "div",
    {},
    design.references[0]?.image,
    element("strong", { class: "clipped" }, design.code),
    joined(design.title, design.year),
    design.issuer_name || design.issuer,
  ),
);

async function search() {
  const text = byId("search").value;
  const page = await load(searchUrl(text, 40), text ? "No design matches." : "The catalog is empty.");
  if (page) byId("count").textContent = `${count(page.count)} design${page.count === 1 ? "" : "s"}`;
}

byId("search").addEventListener("input", search);
acceptUploads((upload) => call("POST", `${API}catalog/imports/`, { upload }), search);
search();
