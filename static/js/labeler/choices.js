// The list of designs to choose from, and which of them Enter stands for.
import { get } from "../api.js";
import { byId, element, isSecondClick, joined, labelName, percent, show, showProblem } from "../dom.js";
import { searchUrl, sidesOf } from "../explorer.js";

const METHOD_NAMES = { matcher: "Matcher", cnn: "CNN" };
const OTHER_SIDE = { recto: "verso", verso: "recto" };
const note = (text) => element("p", { class: "empty" }, text);

export const isSuggested = (scan) => Object.keys(scan.methods).length > 0;
// Declined, yet more likely its nearest design than missing from the catalog.
const fitsWeakly = (scan) => !scan.suggested && scan.suggestions[0]?.probability >= 0.5;

export class Choices {
  options = [];
  #box = byId("search");
  #searching = Promise.resolve();
  #scan = null;
  #selected = -1;
  #side = null;

  constructor(onChoose) {
    this.onChoose = onChoose;
    this.#box.addEventListener("input", () => {
      if (!this.#scan) return;
      this.#selected = -1; // where the search fails, Enter must not take what was offered before
      this.#searching = this.#search().catch(showProblem);
    });
  }

  get isSearching() {
    return this.#box.value.trim() !== "";
  }

  /** The design whose reference is on screen. */
  get shown() {
    return this.options[Math.max(this.#selected, 0)];
  }

  startSearch(typed = "") {
    this.#box.focus();
    this.#box.value += typed;
  }

  offerFor(scan) {
    [this.#scan, this.#side, this.#box.value] = [scan, null, ""];
    this.#box.blur();
    if (!scan) return;
    const given = fromPeople(scan).filter(({ label }) => !scan.suggestions.some((each) => each.label === label));
    const options = [...new Map(given.map((each) => [each.label, each])).values(), ...scan.suggestions];
    const likely = scan.opinions.length ? null : (scan.label ?? scan.suggested ?? partnerLabel(scan));
    this.#offer(options, options.findIndex(({ label }) => label === likely));
  }

  move(by) {
    this.#select(Math.max(0, Math.min(this.#selected + by, this.options.length - 1)));
  }

  switchSide() {
    this.#side = OTHER_SIDE[this.sideFor(this.#onEnter() ?? {})] ?? "recto";
    this.#select(this.#selected);
  }

  /** A side that a person gave comes before the reference's. */
  sideFor({ label, side }) {
    const scan = this.#scan;
    return this.#side ?? ((label === scan.label && scan.side) || side || scan.side);
  }

  /** Enter may come before the answer to the last letter typed. It counts only for that very search. */
  async accepted() {
    const [scan, text] = [this.#scan, this.#box.value];
    await this.#searching;
    return scan === this.#scan && text === this.#box.value ? this.#onEnter() : undefined;
  }

  #onEnter() {
    const scan = this.#scan;
    if (!scan || this.options[this.#selected] || this.isSearching) return this.options[this.#selected];
    if (scan.label) return { label: scan.label };
    return isSuggested(scan) && !scan.twins && !fitsWeakly(scan) && !scan.opinions.length ? { label: "noprado" } : undefined;
  }

  async #search() {
    const [scan, text] = [this.#scan, this.#box.value];
    if (!this.isSearching) return this.offerFor(scan);
    const { results } = await get(searchUrl({ q: text, limit: 20 }));
    if (scan !== this.#scan || text !== this.#box.value) return;
    this.#offer(results.flatMap((design) => sidesOf(design, scan.side || scan.suggested_side)), 0);
  }

  #offer(options, selected) {
    const [scan, searching] = [this.#scan, this.isSearching];
    const row = (option, index) =>
      element(
        "div",
        { class: "option", role: "option", id: `option-${index}`, click: (event) => isSecondClick(event) || this.onChoose(option) },
        element("kbd", {}, !searching && index < 5 && `${index + 1}`),
        option.thumbnail ? element("img", { src: option.thumbnail, alt: "" }) : element("span"),
        element(
          "span",
          { class: "names" },
          element("span", { class: "clipped" }, element("strong", {}, labelName(option.label)), option.side && ` ${option.side}`),
          element("span", { class: "quiet clipped" }, joined(option.title, option.issuer_name || option.issuer, option.year)),
        ),
        element("span", { class: "methods" }, ...(searching ? [] : methodAnswers(scan, option))),
        element("strong", { class: "probability" }, "probability" in option && percent(option.probability)),
      );
    this.options = options;
    show(byId("verdict"), searching ? !options.length && "No design matches." : verdict(scan));
    byId("options").replaceChildren(...options.map(row));
    byId("options").hidden = !options.length;
    this.#select(selected);
  }

  #select(selected) {
    this.#selected = selected;
    const rows = [...byId("options").children];
    rows.forEach((row, index) => row.setAttribute("aria-selected", index === selected));
    rows[selected]?.scrollIntoView({ block: "nearest" });
    this.#box.setAttribute("aria-activedescendant", rows[selected]?.id ?? "");
    const { shown } = this;
    const reference = () => element("img", { src: shown.thumbnail, alt: "The reference" });
    byId("reference").replaceChildren(shown?.thumbnail ? reference() : note("No reference to show."));
    byId("flicked").replaceChildren(shown?.thumbnail ? Object.assign(reference(), { alt: "" }) : "");
    byId("reference-name").textContent = shown ? joined(selected < 0 && !this.#scan.opinions.length && "Nearest", labelName(shown.label), shown.side, shown.title) : "";
    const offered = this.#onEnter();
    byId("accept-text").textContent = offered?.label === "noprado" ? labelName("noprado") : joined("Accept", offered && this.sideFor(offered));
  }
}

const partnerLabel = (scan) => scan.partners.find(({ paired, label }) => paired && scan.others.concat(scan.suggestions).some((each) => each.label === label))?.label;

/** The scan's own label, the opinions in a conflict, and the label of the document's other side. */
function fromPeople(scan) {
  const otherSides = scan.partners.filter(({ paired }) => paired).map(({ label, side }) => ({ label, side: OTHER_SIDE[side] ?? "" }));
  const described = ({ label, side }) => {
    const pictures = scan.others.filter((each) => each.label === label);
    return { ...(pictures.find((each) => each.side === side) ?? pictures[0]), label, side };
  };
  const designs = [scan, ...otherSides].map(described).filter((each) => "title" in each);
  return [...scan.opinions.map(described), ...designs];
}

function verdict(scan) {
  if (scan.opinions.length) return `People disagree. ${scan.opinions.map(({ person, label, side }) => `${person}: ${joined(labelName(label), side)}`).join("; ")}.`;
  const partner = partnerLabel(scan);
  if (partner && !scan.label) return `Another scan of this document is labelled ${partner}.`;
  if (!isSuggested(scan)) return "No suggestions yet. You can already search the catalog.";
  if (scan.twins) return "Nothing visible tells the first designs apart. Press = if the version cannot be told.";
  if (fitsWeakly(scan)) return "The scan fits too weakly to be named. Compare it with the nearest designs.";
  return scan.suggested ? "" : `No design fits well, so this may be missing from the catalog.${scan.suggestions.length ? " These are the nearest." : ""}`;
}

/** Each method's own probability, once there is more than one to compare. */
function methodAnswers(scan, option) {
  const methods = Object.keys(scan.methods).filter((name) => name !== "mix").sort().reverse();
  if (methods.length < 2) return [];
  return methods.map((name) => {
    const guess = scan.methods[name].candidates.find(({ label }) => label === option.label);
    return element("span", {}, `${METHOD_NAMES[name] ?? name} ${guess ? percent(guess.probability) : "–"}`);
  });
}
