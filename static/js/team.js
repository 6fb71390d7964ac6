// How the team is doing, for reviewers; members and invitations, for admins.
import { call, get } from "./api.js";
import { byId, count, element, onSubmit, ratio, showProblem, when } from "./dom.js";
import { JobBox } from "./job.js";

const { api } = byId("dataset").dataset;
const ROLES = ["annotator", "reviewer", "admin"];
const cells = (...contents) => element("tr", {}, ...contents.map((content) => element("td", {}, content)));

async function drawWork() {
  const [{ conflicts }, { people, agreement }] = await Promise.all([get(api), get(`${api}people/`)]);
  byId("conflicts").textContent = count(conflicts);
  byId("review").hidden = !conflicts;
  byId("agreed").textContent = agreement.scans ? ratio(agreement.agreed, agreement.scans) : "–";
  byId("kappa").textContent = agreement.kappa?.toFixed(2) ?? "–";
  byId("people").replaceChildren(...people.map(({ person, labels, gold, gold_right }) => cells(person, count(labels), gold ? ratio(gold_right, gold) : "–")));
  byId("revert").elements.person.replaceChildren(...people.map(({ person }) => new Option(person)));
}

async function revert(form) {
  const { person, since, until } = Object.fromEntries(new FormData(form));
  const period = { person, since: new Date(since).toISOString(), until: new Date(until || Date.now()).toISOString() };
  const { scans } = await get(`${api}revert/?${new URLSearchParams(period)}`);
  if (!confirm(`Take back ${person}'s labels on ${count(scans)} scans? This cannot be undone, though the history keeps them.`)) return;
  await new JobBox(byId("revert-job")).run(() => call("POST", `${api}revert/`, period));
  await drawWork();
}

const change = (...request) => call(...request).then(() => showProblem(null), showProblem).then(drawMembers);

async function drawMembers() {
  const [members, invitations] = await Promise.all([get(`${api}members/`), get(`${api}invitations/`)]);
  const member = ({ person, role }) => {
    const url = `${api}members/${encodeURIComponent(person)}/`;
    const roles = element("select", { "aria-label": `Role of ${person}`, change: ({ target }) => change("PUT", url, { role: target.value }) }, ...ROLES.map((each) => new Option(each, each, false, each === role)));
    return element("li", {}, element("div", {}, person), roles, element("button", { class: "plain", click: () => change("DELETE", url) }, "Remove"));
  };
  const invitation = ({ id, role, expires }) =>
    element("li", {}, element("div", { class: "quiet" }, `Invited as ${role}, until ${when(expires)}`), element("button", { class: "plain", click: () => change("DELETE", `${api}invitations/${id}/`) }, "Revoke"));
  byId("members").replaceChildren(...members.map(member), ...invitations.map(invitation));
}

async function invite(form) {
  const { link } = await call("POST", `${api}invitations/`, new FormData(form));
  Object.assign(byId("link"), { value: link, hidden: false }).select();
  await drawMembers();
}

onSubmit("revert", revert);
drawWork().catch(showProblem);
if (byId("members")) {
  onSubmit("invite", invite);
  drawMembers().catch(showProblem);
}
