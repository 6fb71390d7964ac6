// The dialog that shows each field of a scan above what was read from it.
import { markShown, wasSeen } from "../desk.js";
import { byId, element, joined, percent } from "../dom.js";

const form = byId("texts-form");
const CATEGORIES = { A: "passport", B: "card", C: "visa" };

export function editTexts({ zone, texts }, onSave) {
  const kept = Object.entries(zone?.text ?? {}).map(([name, value]) => value && `${name.replaceAll("_", " ")}: ${value}`);
  byId("zone").textContent = zone ? joined(`The MRZ is that of a ${CATEGORIES[zone.category]} of ${zone.issuer}`, ...kept) : "No valid MRZ has been read.";
  const line = ({ field, text, confidence, checked, image }) =>
    element(
      "label",
      { class: "field" },
      element("span", {}, field, element("span", { class: "quiet" }, ` · ${checked ? "checked" : percent(confidence)}`)),
      element("img", { src: image, alt: "" }),
      element("input", { value: text, maxlength: 500, autocomplete: "off", spellcheck: "false" }),
    );
  byId("texts").replaceChildren(...(texts.length ? texts.map(line) : [element("p", {}, "No field has been read. An admin draws a design's fields on the dataset's Text tab.")]));
  byId("save-texts").hidden = !texts.length;
  const inputs = [...byId("texts").querySelectorAll("input")];
  // A held or doubled Enter must not confirm the next scan's text.
  form.onkeydown = (event) => {
    if (event.key === "Enter" && (event.repeat || !wasSeen())) event.preventDefault();
  };
  form.onsubmit = () => void onSave(texts.map(({ field, text }, index) => ({ field, text: inputs[index].value, was: text })));
  byId("reading").showModal();
  markShown();
}
