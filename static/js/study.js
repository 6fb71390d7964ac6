// While a study runs, its page follows the job.
import { byId } from "./dom.js";
import { JobBox } from "./job.js";

const box = byId("study-job");
if (box) {
  await new JobBox(box, { withLog: true }).follow(box.dataset.job);
  if (box.dataset.state === "done") location.reload();
}
