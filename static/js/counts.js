import { get } from "./api.js";
import { byId, count, pause, showProblem } from "./dom.js";

let watching = false;
let importing = false;

/** Follows a dataset's counts for as long as scans or suggestions are still coming. */
export async function watchCounts(api, importEnded) {
  importing ||= Boolean(importEnded);
  importEnded?.then(() => ((importing = false), watchCounts(api)));
  if (watching) return;
  for (watching = true; watching; ) {
    const [asked, mayGrow] = [performance.now(), importing];
    const counts = await get(api).catch(showProblem);
    watching = Boolean(counts) && (mayGrow || importing || counts.suggested < counts.scans);
    if (!counts) return;
    for (const name of ["scans", "suggested", "labelled", "automatic"]) byId(`count-${name}`).textContent = count(counts[name]);
    for (const name of ["suggested", "labelled"]) byId(`share-${name}`).value = counts[name] / (counts.scans || 1);
    byId("automatic").hidden = !counts.automatic;
    byId("no-scans").hidden = importing || counts.scans + counts.excluded > 0;
    // Counting millions of scans must not keep the database busy.
    if (watching) await pause(Math.max(1000, 10 * (performance.now() - asked)));
  }
}
