import assert from "node:assert/strict";
import { test } from "node:test";
import { aligned } from "../../assets/links/decoder.js";

test("points that were turned or mirrored are laid back as they were", () => {
  const earlier = Float32Array.of(1, 0, 2, 3, -1, 0.5);
  for (const mirror of [1, -1]) {
    const moved = earlier.map((value, i) =>
      i % 2 ? mirror * (0.8 * earlier[i - 1] + 0.6 * value) : 0.6 * value - 0.8 * earlier[i + 1],
    );
    assert.ok(aligned(moved, earlier).every((value, i) => Math.abs(value - earlier[i]) < 1e-5));
  }
});
