import { get } from "./api.js";
import { columns, rows } from "./charts.js";
import { byId, count, element, ratio, showProblem } from "./dom.js";
import { watchCounts } from "./counts.js";

const { api, page } = byId("dataset").dataset;

function duration(hours) {
  return hours < 1 ? `${Math.ceil(hours * 60)} min` : `${count(Number(hours.toFixed(hours < 10 ? 1 : 0)))} h`;
}

function draw([counts, { labels_by_hour: hours, labels_per_hour: pace, classes, methods }]) {
  const left = counts.scans - counts.labelled - counts.automatic;
  byId("pace").textContent = pace ? count(Math.round(pace)) : "–";
  byId("time-left").textContent = !left && counts.scans ? "Done" : pace ? duration(left / pace) : "–";
  const plot = hours.some(Boolean) && columns(hours, (labels, index) => `${count(labels)} labels, ${hours.length - index} h ago`, `${hours.length} hours ago`, "now");
  byId("hours").replaceChildren(plot || element("p", { class: "quiet" }, `None in the last ${hours.length} hours.`));
  const link = (label) => element("a", { href: `${page}scans/?${new URLSearchParams({ label })}` }, label);
  const size = ({ scans, automatic }) => scans + automatic;
  const sizes = ({ scans, automatic }) => count(scans) + (automatic ? ` + ${count(automatic)} automatic` : "");
  byId("classes").replaceChildren(rows(classes.map((each) => [link(each.label), size(each) / size(classes[0]), sizes(each)]), "No scan has a design yet."));
  byId("methods").replaceChildren(rows(methods.map(({ method, hits, scans }) => [method, hits / scans, ratio(hits, scans)]), "Nothing to compare yet."));
}

Promise.all([get(api), get(`${api}dashboard/`)]).then(draw, showProblem);
watchCounts(api);
