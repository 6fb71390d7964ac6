// Digits are commands. One that also starts a design's code is so only if no more typing follows.
import { targetOf } from "../desk.js";

const TYPING_GAP_MS = 600;

/** `onTyping(digit)` moves the focus to where the digit, and the key after it, belong. */
export function holdBack(digits, onTyping) {
  let held = null;

  function onKey(event) {
    const elsewhere = targetOf(event).matches("input, select") || document.querySelector("dialog[open]");
    if (!event.isTrusted || elsewhere || event.key === "Shift" || !(held || [...digits].includes(event.key))) return;
    event.stopPropagation();
    if (event.repeat) return;
    if (held) {
      clearTimeout(held.timer);
      if (event.key.length === 1) onTyping(held.key);
      else held.asCommand();
      held = null;
    } else {
      const asCommand = () => document.body.dispatchEvent(new KeyboardEvent("keydown", { key: event.key, bubbles: true }));
      held = { key: event.key, asCommand, timer: setTimeout(() => ((held = null), asCommand()), TYPING_GAP_MS) };
    }
  }

  document.addEventListener("keydown", onKey, { capture: true });
}
