// Points on a canvas. They are written straight into its pixels, which keeps 200,000 fluid.
const SIDE = 65535;
const DEEPEST_ZOOM = 400;
const MARGIN = 0.86;

export class Plot {
  x = [];
  y = [];
  /** For each point: red, green and blue as one little-endian number, and whether it is picked. */
  colours = new Uint32Array();
  picked = null;
  /** The points' indices, in the order in which they are drawn. */
  order = [];
  /** Corners in the map's units, the index of a ringed point, and whether the keyboard's cross shows. */
  lasso = [];
  ringed = -1;
  withCross = false;
  centre = [SIDE / 2, SIDE / 2];
  zoom = 1;

  constructor(canvas) {
    this.canvas = canvas;
    this.context = canvas.getContext("2d");
    new ResizeObserver(() => this.redraw()).observe(canvas);
  }

  /** CSS pixels to a unit of the map. */
  get scale() {
    return (MARGIN * this.zoom * Math.min(this.canvas.clientWidth, this.canvas.clientHeight)) / SIDE;
  }

  toMap(left, top) {
    return [this.centre[0] + (left - this.canvas.clientWidth / 2) / this.scale, this.centre[1] + (top - this.canvas.clientHeight / 2) / this.scale];
  }

  moveTo(place) {
    this.centre = place.map((value) => Math.max(-SIDE / 4, Math.min(value, 1.25 * SIDE)));
    this.redraw();
  }

  moveBy(right, down) {
    this.moveTo([this.centre[0] + right / this.scale, this.centre[1] + down / this.scale]);
  }

  /** `fixed` stays where it is on the screen. */
  zoomBy(factor, fixed = this.centre) {
    const zoom = Math.max(1, Math.min(this.zoom * factor, DEEPEST_ZOOM));
    const shrink = this.zoom / zoom;
    this.zoom = zoom;
    this.moveTo(this.centre.map((value, axis) => fixed[axis] + (value - fixed[axis]) * shrink));
  }

  fit() {
    this.zoom = 1;
    this.moveTo([SIDE / 2, SIDE / 2]);
  }

  /** The index of the nearest point within `reach` pixels, or -1. */
  nearest([px, py], reach) {
    const { x, y } = this;
    let [best, least] = [-1, (reach / this.scale) ** 2];
    for (let index = 0; index < x.length; index++) {
      const distance = (x[index] - px) ** 2 + (y[index] - py) ** 2;
      if (distance < least) [best, least] = [index, distance];
    }
    return best;
  }

  /** The indices of the points inside the lasso. */
  enclosed() {
    const corners = this.lasso;
    const [left, top, right, bottom] = [Math.min, Math.max].flatMap((end) => [0, 1].map((axis) => end(...corners.map((corner) => corner[axis]))));
    const [xs, ys] = [0, 1].map((axis) => Float64Array.from(corners, (corner) => corner[axis]));
    const found = [];
    this.x.forEach((x, index) => {
      const y = this.y[index];
      if (x < left || x > right || y < top || y > bottom) return;
      let inside = false;
      for (let a = 0, b = xs.length - 1; a < xs.length; b = a++) {
        if (ys[a] > y !== ys[b] > y && x < xs[a] + ((xs[b] - xs[a]) * (y - ys[a])) / (ys[b] - ys[a])) inside = !inside;
      }
      if (inside) found.push(index);
    });
    return found;
  }

  /** With `points` false, only what lies over them has changed. */
  redraw(points = true) {
    if (points) this.stale = true;
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      if (this.canvas.clientWidth) this.#draw();
    });
  }

  #draw() {
    const { canvas, context } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
    if (this.image?.width !== width || this.image.height !== height) {
      Object.assign(canvas, { width, height });
      this.image = context.createImageData(width, height);
      this.stale = true;
    }
    const scale = this.scale * devicePixelRatio;
    const origin = [width / 2 - this.centre[0] * scale, height / 2 - this.centre[1] * scale];
    if (this.stale) this.#drawPoints(scale, origin);
    this.stale = false;
    context.putImageData(this.image, 0, 0);

    const onScreen = (place) => place.map((value, axis) => origin[axis] + value * scale);
    const unit = devicePixelRatio;
    Object.assign(context, { strokeStyle: getComputedStyle(canvas).color, lineWidth: 1.5 * unit });
    context.beginPath();
    for (const corner of this.withCross && this.lasso.length ? [...this.lasso, this.centre] : this.lasso) context.lineTo(...onScreen(corner));
    context.closePath();
    if (this.withCross) {
      context.rect(width / 2 - 14 * unit, height / 2, 28 * unit, 0);
      context.rect(width / 2, height / 2 - 14 * unit, 0, 28 * unit);
    }
    context.stroke();
    if (this.ringed < 0) return;
    context.beginPath();
    context.arc(...onScreen([this.x[this.ringed], this.y[this.ringed]]), 8 * unit, 0, 2 * Math.PI);
    context.stroke();
  }

  #drawPoints(scale, [left, top]) {
    const { x, y, colours, picked, order } = this;
    const { width, height, data } = this.image;
    const pixels = new Uint32Array(data.buffer).fill(0);
    const radius = devicePixelRatio * Math.max(0.9, Math.min(4.5, (150 * this.zoom ** 0.7) / Math.sqrt(x.length)));
    const reach = Math.ceil(radius);
    const disc = [];
    for (let down = -reach; down <= reach; down++) {
      for (let right = -reach; right <= reach; right++) if (Math.hypot(right, down) <= radius + 0.2) disc.push(down * width + right);
    }
    // What is picked lies on top, and the rest fades.
    for (const layer of picked ? [0, 1] : [1]) {
      const alpha = (layer ? 0xff : 0x38) << 24;
      for (const index of order) {
        if (picked && picked[index] !== layer) continue;
        const column = Math.round(left + x[index] * scale);
        const row = Math.round(top + y[index] * scale);
        if (column < reach || row < reach || column >= width - reach || row >= height - reach) continue;
        for (let each = 0; each < disc.length; each++) pixels[row * width + column + disc[each]] = colours[index] | alpha;
      }
    }
  }
}
