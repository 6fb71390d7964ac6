// Look for new designs among the unknown scans, and name the groups.
import { call, get } from "./api.js";
import { byId, count, element, fileName, onSubmit, show, showProblem } from "./dom.js";
import { gallery } from "./gallery.js";
import { JobBox } from "./job.js";

const { api, page } = byId("dataset").dataset;
const job = new JobBox(byId("discovery-job"), { withLog: true });
const scansOf = (number) => `${count(number)} scan${number === 1 ? "" : "s"}`;

function card(group) {
  const node = byId("group").content.firstElementChild.cloneNode(true);
  const part = (selector) => node.querySelector(selector);
  const url = `${api}discoveries/${group.id}/`;
  part("h2").textContent = `${group.design ?? `Group ${group.id}`}: ${scansOf(group.size)}`;
  part("figure img").src = group.picture;
  part("figcaption").textContent =
    group.holders > 1 ? `Its reference: ${group.holders} holders, with what differs between them blanked.` : "Its reference: the best scan, which only this dataset sees.";
  part(".members").append(...group.scans.map((scan) => element("img", { src: `${scan.straightened ?? scan.image}?size=240`, alt: fileName(scan), loading: "lazy" })));
  part(".list")?.addEventListener("click", () =>
    call("POST", `${url}pile/`).then(({ pile }) => location.assign(`${page}scans/?pile=${pile}`), showProblem),
  );
  if (group.design) {
    part("form").remove();
    part(".named .primary").href = `${page}grid/?${new URLSearchParams({ suggested: group.design })}`;
    return node;
  }
  part(".named").remove();
  const problem = part("form").insertAdjacentElement("afterend", element("p", { class: "notice bad", role: "alert", hidden: "" }));
  part("[name=label]").oninput = ({ target }) => offerDesigns(target.value).catch(showProblem);
  part("form").onsubmit = async (event) => {
    event.preventDefault();
    const fields = { ...Object.fromEntries(new FormData(event.target)), new: event.submitter.value === "new" };
    try {
      const started = await call("PUT", `${url}design/`, fields);
      // In place, so that what is typed into other groups stays.
      const named = card({ ...group, design: fields.label });
      node.replaceWith(named);
      await check(named, started.id);
    } catch (error) {
      show(problem, error.message);
    }
  };
  return node;
}

/** In the group's own card, since several can be checked at once. Until then, its grid is empty. */
async function check(node, id) {
  const next = node.querySelector(".named");
  next.hidden = true;
  await new JobBox(node.querySelector(".job")).follow(id);
  next.hidden = false;
}

async function offerDesigns(text) {
  const { results } = await get(`${api}designs/?${new URLSearchParams({ q: text, limit: 8 })}`);
  byId("designs").replaceChildren(...results.map(({ code, title }) => element("option", { value: code }, title)));
}

const fill = gallery(byId("groups"), byId("more"), card);

async function load() {
  const found = await fill(`${api}discoveries/`, "No groups. A search puts together the unknown scans that show one design.");
  if (found) byId("unknown").textContent = `${scansOf(found.unknown)} of no known design`;
  return found;
}

async function follow(start) {
  byId("search").querySelector("button").disabled = true;
  await job.run(start);
  byId("search").querySelector("button").disabled = false;
  await load();
}

onSubmit("search", (form) => follow(() => call("POST", `${api}discoveries/`, { k: form.elements.k.valueAsNumber || null })));
load().then((found) => found?.job && follow(async () => ({ id: found.job })));
