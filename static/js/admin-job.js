import { API, call } from "./api.js";
import { curves } from "./curves.js";
import { byId } from "./dom.js";
import { JobBox } from "./job.js";

class JobPage extends JobBox {
  draw(job) {
    // Drawing only what is new keeps a point's tooltip open.
    const epochs = JSON.stringify(job.curves ?? []);
    if (epochs !== this.epochs) byId("curves").replaceChildren(...curves(job.curves ?? []));
    this.epochs = epochs;
    const { model, ...result } = job.result ?? {};
    byId("made").hidden = !model;
    byId("made").firstElementChild.href = `/admin/classifier/modelversion/${model}/change/`;
    byId("retry")?.toggleAttribute("hidden", !["failed", "cancelled"].includes(job.state));
    return super.draw({ ...job, result });
  }
}

const { id } = byId("job").dataset;
const page = new JobPage(byId("job"), { withLog: true });
byId("retry")?.addEventListener("click", () => page.run(() => call("POST", `${API}jobs/${id}/retry/`)));
page.follow(id);
