// Draws thousands of small nodes straight into pixels, where canvas paths would drop frames.

const DIMMED = 0.14;
const SAMPLES = 4;

/** Whether a point, in units of the radius, is inside each shape. */
const SHAPES = {
  disc: (x, y) => x * x + y * y <= 1,
  square: (x, y) => Math.max(Math.abs(x), Math.abs(y)) <= 1.15,
  frame: (x, y) => Math.max(Math.abs(x), Math.abs(y)) <= 1.5,
  cross: (x, y) => Math.abs(Math.abs(x) - Math.abs(y)) < 0.6 && Math.hypot(x, y) < 1.9,
};

export class Dots {
  #image = null;
  #stamps = null;
  #stampsFor = "";

  draw(context, pixels, { colours, squares, crosses, selection, radius, ink }) {
    const { width, height } = context.canvas;
    if (this.#image?.width !== width || this.#image.height !== height) {
      this.#image = context.createImageData(width, height);
    }
    const ratio = context.canvas.density;
    const size = Math.round(4 * radius * ratio) / 4;
    if (this.#stampsFor !== `${size} ${width}`) {
      this.#stampsFor = `${size} ${width}`;
      this.#stamps = Object.fromEntries(
        Object.entries(SHAPES).map(([name, inside]) => [name, stamp(inside, size, width)]),
      );
    }
    const { disc, square, frame, cross } = this.#stamps;
    const canvas = new Uint32Array(this.#image.data.buffer).fill(0);
    const reach = Math.ceil(2 * size);
    const outline = Number(ink.match(/\d+/)[0]) > 128 ? 0xf0f0f0 : 0x303030;

    // From the back: dimmed nodes, plain ones, then those with a mark.
    for (let layer = selection ? 0 : 1; layer < 3; layer++) {
      for (let node = 0; node < colours.length; node++) {
        const marked = squares?.[node] || crosses?.[node];
        if ((selection && !selection[node] ? 0 : marked ? 2 : 1) !== layer) continue;
        const x = Math.floor(pixels[2 * node] * ratio);
        const y = Math.floor(pixels[2 * node + 1] * ratio);
        if (!(x >= reach && y >= reach && x < width - reach && y < height - reach)) continue;
        const [at, colour] = [y * width + x, colours[node]];
        if (layer === 0) press(canvas, at, disc, colour, DIMMED);
        else if (crosses?.[node]) press(canvas, at, cross, colour, 1);
        else if (squares?.[node]) {
          press(canvas, at, frame, outline, 0.85);
          press(canvas, at, square, colour, 1);
        } else press(canvas, at, disc, colour, (colour >>> 24) / 255);
      }
    }
    context.putImageData(this.#image, 0, 0);
  }
}

/** The pixels that a shape touches, as offsets from its centre, and how much of each it covers. */
function stamp(inside, radius, width) {
  const [offsets, cover] = [[], []];
  const reach = Math.ceil(2 * radius);
  const within = (index) => (index + 0.5) / SAMPLES - 0.5;
  for (let y = -reach; y <= reach; y++) {
    for (let x = -reach; x <= reach; x++) {
      let hits = 0;
      for (let i = 0; i < SAMPLES ** 2; i++) {
        const [dx, dy] = [within(i % SAMPLES), within(Math.floor(i / SAMPLES))];
        hits += inside((x + dx) / radius, (y + dy) / radius);
      }
      if (!hits) continue;
      offsets.push(y * width + x);
      cover.push((255 * hits) / SAMPLES ** 2);
    }
  }
  return { offsets: Int32Array.from(offsets), cover: Uint8Array.from(cover) };
}

function press(canvas, at, { offsets, cover }, colour, opacity) {
  const rgb = colour & 0xffffff;
  for (let i = 0; i < offsets.length; i++) {
    const index = at + offsets[i];
    const alpha = (cover[i] * opacity) | 0;
    const under = canvas[index];
    if (alpha === 255 || under === 0) {
      canvas[index] = (alpha << 24) | rgb;
      continue;
    }
    const total = alpha + (((under >>> 24) * (255 - alpha)) >> 8);
    const share = ((alpha << 8) / (total || 1)) | 0;
    const redBlue = ((rgb & 0xff00ff) * share + (under & 0xff00ff) * (256 - share)) >>> 8;
    const green = ((rgb & 0xff00) * share + (under & 0xff00) * (256 - share)) >>> 8;
    canvas[index] = (total << 24) | (redBlue & 0xff00ff) | (green & 0xff00);
  }
}
