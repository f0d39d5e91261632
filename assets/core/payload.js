// Reads what gnnviz/figures/payload.py writes: a length, a JSON header, then the arrays' bytes.

const TYPES = {
  uint8: Uint8Array,
  uint16: Uint16Array,
  int16: Int16Array,
  int32: Int32Array,
  float32: Float32Array,
};

/** @param {Uint8Array} bytes @returns {any} Arrays are flat, typed, and carry their `shape`. */
export function unpack(bytes) {
  const length = new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  const header = new TextDecoder().decode(bytes.subarray(4, 4 + length));
  const start = bytes.byteOffset + 4 + length;
  return JSON.parse(header, (_, value) => {
    if (!value?.$array) return value;
    // A copy, because the bytes arrive unaligned.
    const stored = new TYPES[value.$array](
      bytes.buffer.slice(start + value.from, start + value.to),
    );
    const array = value.step === undefined ? stored : restore(stored, value.low, value.step);
    return Object.assign(array, { shape: value.shape });
  });
}

/** @param {BufferSource} gzipped @returns {Promise<any>} */
export async function inflated(gzipped) {
  const stream = new Response(gzipped).body.pipeThrough(new DecompressionStream("gzip"));
  return unpack(new Uint8Array(await new Response(stream).arrayBuffer()));
}

function restore(codes, low, step) {
  const values = new Float32Array(codes.length);
  for (let i = 0; i < codes.length; i++) values[i] = low + step * codes[i];
  return values;
}

/** Entry `index` along the first axis, flat and without a copy. */
export function row(array, index) {
  const size = array.length / array.shape[0];
  return array.subarray(index * size, (index + 1) * size);
}

/** The index of the first value that is nearest to `wanted`. */
export function nearest(values, wanted) {
  const gaps = Array.from(values, (value) => Math.abs(value - wanted));
  return gaps.reduce((best, gap, i) => (gap < gaps[best] ? i : best), 0);
}

/** The entry at a fractional `position` along the first axis, blended from its two neighbours. */
export function between(array, position) {
  const index = Math.min(Math.floor(position), array.shape[0] - 1);
  const share = position - index;
  const before = row(array, index);
  if (share === 0 || index === array.shape[0] - 1) return before;
  const after = row(array, index + 1);
  const blend = new Float32Array(before.length);
  for (let i = 0; i < blend.length; i++) blend[i] = before[i] + share * (after[i] - before[i]);
  return blend;
}
