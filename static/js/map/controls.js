// Pointer and keys on the map. Whatever one does, the other does too.
import { byId } from "../dom.js";

const REACH = 12;
const STEP = 24;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** `point`, `choose` and `pick` get an index, an index, and indices; `step` gets 1 or -1. */
export function bindControls(plot, { point, choose, pick, step, open }) {
  const { canvas } = plot;
  const under = (event) => plot.toMap(event.offsetX, event.offsetY);
  let drag = null;

  function closeLasso() {
    const inside = plot.enclosed();
    plot.lasso = [];
    pick(inside);
  }

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button === 2) return;
    canvas.setPointerCapture(event.pointerId);
    drag = { last: event, pans: event.shiftKey || event.button === 1 || byId("tool").value === "pan" };
    Object.assign(plot, { withCross: false, lasso: drag.pans ? [] : [under(event)] });
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!drag) return point(plot.nearest(under(event), REACH));
    const [right, down] = [event.clientX - drag.last.clientX, event.clientY - drag.last.clientY];
    if (Math.hypot(right, down) < 5) return;
    Object.assign(drag, { last: event, moved: true });
    if (drag.pans) return plot.moveBy(-right, -down);
    plot.lasso.push(under(event));
    plot.redraw(false);
  });
  canvas.addEventListener("pointerup", (event) => {
    if (drag?.moved && !drag.pans) closeLasso();
    else if (drag && !drag.moved) choose(plot.nearest(under(event), REACH));
  });
  canvas.addEventListener("lostpointercapture", () => {
    [drag, plot.lasso] = [null, []];
    plot.redraw(false);
  });
  const wheel = (event) => {
    event.preventDefault();
    plot.zoomBy(2 ** (-event.deltaY / (event.deltaMode ? 9 : 300)), under(event));
  };
  canvas.addEventListener("wheel", wheel, { passive: false });

  const atCross = () => plot.nearest(plot.centre, 2 * REACH);
  const keys = {
    "+": () => plot.zoomBy(1.6),
    "=": () => plot.zoomBy(1.6),
    "-": () => plot.zoomBy(1 / 1.6),
    0: () => plot.fit(),
    " ": () => plot.lasso.push(plot.centre),
    Enter: () => (plot.lasso.length ? (plot.lasso.push(plot.centre), closeLasso()) : choose(plot.ringed < 0 ? atCross() : plot.ringed)),
    Escape: () => ((plot.lasso = []), pick([])),
    n: () => step(1),
    p: () => step(-1),
    g: open,
  };
  canvas.addEventListener("keydown", (event) => {
    const arrow = ARROWS[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey || !(arrow || keys[event.key])) return;
    event.preventDefault();
    plot.withCross = true;
    if (arrow) {
      plot.moveBy(...arrow.map((sign) => sign * STEP * (event.shiftKey ? 4 : 1)));
      point(atCross());
    } else keys[event.key]();
    plot.redraw(false);
  });
  byId("zoom-in").addEventListener("click", keys["+"]);
  byId("zoom-out").addEventListener("click", keys["-"]);
  byId("fit").addEventListener("click", keys[0]);
}
