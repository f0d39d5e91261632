// Chart series that the spectral views share.

export const FREQUENCY = { label: "Eigenvalue λ", depicts: "frequency", range: [0, 2] };

/** Bars of equal width from 0 to `top`, as one outline. */
export function bars(heights, top, look) {
  const width = top / heights.length;
  const x = Array.from(heights).flatMap((_, i) => [i * width, (i + 1) * width]);
  return { x, y: Array.from(heights).flatMap((height) => [height, height]), ...look };
}

/** The eigenvalues' density as a backdrop along the foot of the y range. It has no axis. */
export function backdrop(density, [low, high]) {
  if (!density) return [];
  const tallest = Math.sqrt(Math.max(...density));
  const heights = Array.from(
    density,
    (share) => low + (0.35 * (high - low) * Math.sqrt(share)) / tallest,
  );
  return [bars(heights, 2, { name: "Eigenvalue density", kind: "area", opacity: 0.12 })];
}

/** An upright line from zero to each value. */
export function stems(x, y, look) {
  return {
    x: Array.from(x).flatMap((at) => [at, at, at]),
    y: Array.from(y).flatMap((height) => [0, height, null]),
    ...look,
  };
}
