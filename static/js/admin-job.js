import { byId } from "./dom.js";
import { JobBox } from "./job.js";

new JobBox(byId("job"), { withLog: true }).follow(byId("job").dataset.id);
