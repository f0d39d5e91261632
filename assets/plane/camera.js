// Maps the plane, with y upwards, to pixels.

export class Camera {
  width = 1;
  height = 1;
  zoom = 1;
  #centre = [0, 0];
  #fitted = { centre: [0, 0], span: [2, 2] };
  margin = 30;

  /** Pixels for one unit of the plane. */
  get scale() {
    const [across, down] = this.#fitted.span;
    const room = (pixels) => Math.max(pixels - 2 * this.margin, pixels / 2);
    return this.zoom * Math.min(room(this.width) / across, room(this.height) / down);
  }

  /** Where the visitor has panned and zoomed to. It suits a frame of any size. */
  get aim() {
    return { centre: [...this.#centre], zoom: this.zoom };
  }

  set aim({ centre, zoom }) {
    this.#centre = [...centre];
    this.zoom = zoom;
  }

  /** Choose what the picture shows before any zoom or pan: all of these x, y pairs. */
  fit(points) {
    const [low, high] = [
      [Infinity, Infinity],
      [-Infinity, -Infinity],
    ];
    for (let i = 0; i < points.length; i++) {
      if (points[i] < low[i & 1]) low[i & 1] = points[i];
      if (points[i] > high[i & 1]) high[i & 1] = points[i];
    }
    if (!Number.isFinite(low[0] + low[1] + high[0] + high[1])) return this.fit([-1, -1, 1, 1]);
    const widest = Math.max(high[0] - low[0], high[1] - low[1]) || 2;
    this.#fitted = {
      centre: [0, 1].map((axis) => (low[axis] + high[axis]) / 2),
      span: [0, 1].map((axis) => Math.max(high[axis] - low[axis], widest / 4)),
    };
    this.reset();
  }

  reset() {
    this.zoom = 1;
    this.#centre = [...this.#fitted.centre];
  }

  pan(dx, dy) {
    this.#centre[0] -= dx / this.scale;
    this.#centre[1] += dy / this.scale;
  }

  /** Zoom so that the pixel (x, y) stays where it is. */
  zoomAt(x, y, factor) {
    const anchor = this.toPlane(x, y);
    this.zoom = Math.max(0.4, Math.min(200, this.zoom * factor));
    const [movedX, movedY] = this.toPixels(anchor);
    this.pan(x - movedX, y - movedY);
  }

  toPlane(x, y) {
    const [cx, cy] = this.#centre;
    return [cx + (x - this.width / 2) / this.scale, cy - (y - this.height / 2) / this.scale];
  }

  /** @returns {Float32Array} the pixels of these x, y pairs */
  toPixels(points) {
    const { scale, width, height } = this;
    const [cx, cy] = this.#centre;
    const pixels = new Float32Array(points.length);
    for (let i = 0; i < points.length; i += 2) {
      pixels[i] = width / 2 + (points[i] - cx) * scale;
      pixels[i + 1] = height / 2 - (points[i + 1] - cy) * scale;
    }
    return pixels;
  }
}
