// Pages are built from nodes, never from HTML strings, so users' text stays text.

export const byId = (id) => document.getElementById(id);

export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value != null) node.setAttribute(name, value);
  }
  node.append(...children.filter(Boolean));
  return node;
}

export function show(node, text) {
  node.textContent = text ?? "";
  node.hidden = !text;
}

export const showProblem = (error) => show(byId("problem"), error?.message);
// A double click must not act on the next scan too.
export const isSecondClick = (event) => event.detail === 2;
export const count = (number) => number.toLocaleString("en");
export const joined = (...parts) => parts.filter(Boolean).join(" · ");
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
export const fileName = (scan) => joined(scan.file.split("/").at(-1), scan.page > 1 && `page ${scan.page}`);

export function percent(probability) {
  if (probability > 0.99) return ">99%";
  return probability < 0.01 ? "<1%" : `${Math.round(probability * 100)}%`;
}

const SPECIAL_LABELS = { noprado: "Not in the catalog", nodocument: "Not a document" };
export const isSpecial = (label) => Object.hasOwn(SPECIAL_LABELS, label);
export const labelName = (label) => (isSpecial(label) ? SPECIAL_LABELS[label] : label);

/** Calls back with the DataTransfer. The whole page takes drops, or a near miss would leave it. */
export function whenDropped(target, take) {
  const bringsFiles = (event) => event.dataTransfer.types.includes("Files");
  document.addEventListener("dragstart", (event) => event.preventDefault());
  document.addEventListener("dragleave", () => target.classList.remove("over"));
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    target.classList.toggle("over", bringsFiles(event));
  });
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    target.classList.remove("over");
    if (bringsFiles(event)) take(event.dataTransfer);
  });
}

/** `handle` gets the form; what it throws is shown. */
export function onSubmit(id, handle) {
  byId(id)?.addEventListener("submit", (event) => {
    event.preventDefault();
    showProblem(null);
    handle(event.target).catch(showProblem);
  });
}

export const when = (moment) => new Date(moment).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
export const ratio = (part, whole) => `${((100 * part) / whole).toFixed(1)}% of ${count(whole)}`;

for (const button of document.querySelectorAll("[data-close]")) button.onclick = () => button.closest("dialog").close();
