// Palettes that colour-blind readers can tell apart, on light and dark alike.
// A colour is one integer whose bytes are R, G, B, A, as in ImageData.

const pack = (r, g, b, a = 255) => ((a << 24) | (b << 16) | (g << 8) | r) >>> 0;
const channels = (colour) => [0, 8, 16].map((shift) => (colour >>> shift) & 255);
const hex = (code) => pack(code >> 16, (code >> 8) & 255, code & 255);

/** Okabe and Ito's palette, continued with Tol's. */
const CLASSES = [
  0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00, 0x7a5cc6, 0xb5b52e, 0x882255,
  0x44c4b5, 0x8c613c, 0xff9fa8,
].map(hex);

export const NEUTRAL = hex(0xb4b9c2);

/** Grey for a node without a class. Past twelve classes, the colours return in other shades. */
export function classColour(index) {
  if (index < 0) return NEUTRAL;
  const round = Math.floor(index / CLASSES.length) % 3;
  const base = CLASSES[index % CLASSES.length];
  return round ? mix(base, hex(round === 1 ? 0xffffff : 0), 0.4) : base;
}

/** For runs, rules and other curves, far from the first classes' hues and the diverging scale's. */
const SERIES = [0x8e5be8, 0x5b9a1e, 0xd6336c, 0x8b8d98, 0x15b8c4, 0x9c6b3f, 0xc9b400].map(hex);

/** For nodes that are sorted into kinds other than their classes. Grey is for none. */
export const kindColour = (index) => (index < 0 ? NEUTRAL : SERIES[index < 3 ? index : index + 1]);

/** As CSS. */
export const seriesColour = (index) => css(SERIES[index % SERIES.length]);

export function css(colour, opacity = 1) {
  const [r, g, b] = channels(colour);
  return `rgb(${r} ${g} ${b} / ${opacity})`;
}

/** As CSS: the colour of text that can be read on this one. */
export function inkOn(colour) {
  const [r, g, b] = channels(colour);
  return 0.3 * r + 0.59 * g + 0.11 * b > 150 ? "#1a1d24" : "#fff";
}

export function mix(from, to, share) {
  const channel = (shift) => {
    const start = (from >>> shift) & 255;
    return Math.round(start + share * (((to >>> shift) & 255) - start));
  };
  return pack(channel(0), channel(8), channel(16));
}

function ramp(...codes) {
  const stops = codes.map(hex);
  return Uint32Array.from({ length: 256 }, (_, i) => {
    const position = (i / 255) * (stops.length - 1);
    const index = Math.min(Math.floor(position), stops.length - 2);
    return mix(stops[index], stops[index + 1], position - index);
  });
}

export const DIVERGING = ramp(0x1d4fa8, 0x5fa3dc, 0xd3d5d9, 0xf09a4a, 0xc23b12);
export const SEQUENTIAL = ramp(0x46307e, 0x365c8d, 0x277f8e, 0x1fa187, 0x6ccd5a, 0xf2d91f);

/** One colour for each value, along `palette` from `low` to `high`. */
export function shade(values, palette, low, high) {
  const scale = 255 / (high - low || 1);
  const offset = high === low ? 128 : 0.5;
  const colours = new Uint32Array(values.length);
  for (let i = 0; i < values.length; i++) {
    colours[i] = palette[Math.max(0, Math.min(255, (values[i] - low) * scale + offset)) | 0];
  }
  return colours;
}

export function classColours(classes, colourOf = classColour) {
  const known = [];
  return Uint32Array.from(classes, (index) => {
    known[index + 1] ??= colourOf(index);
    return known[index + 1];
  });
}
