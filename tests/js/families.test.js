import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { dragged, knots, response, TOP } from "../../assets/spectral/families.js";
import { assertClose } from "./close.js";

const LIMITS = { widths: [0.04, 2], gains: [-0.25, 1.25] };
const GAINS = Object.freeze([1, 0.2, 0.9, -0.1, 0.5]);
const GRID = Array.from({ length: 41 }, (_, i) => (i * TOP) / 40);

// Frozen, so that a drag that changed its filter in place would throw.
const filter = (family, changes) =>
  Object.freeze({ family, centre: 0.8, width: 0.2, gains: GAINS, ...changes });

describe("response", () => {
  test("a low-pass falls through ½ at its centre", () => {
    const step = GRID.map((at) => (1 - Math.tanh((at - 0.8) / 0.4)) / 2);
    assertClose(GRID.map(response(filter("Low-pass"))), step);
  });

  test("a high-pass keeps what the low-pass removes", () => {
    const low = response(filter("Low-pass"));
    const removed = GRID.map((at) => 1 - low(at));
    assertClose(GRID.map(response(filter("High-pass"))), removed);
  });

  test("a band-pass is a Gaussian whose standard deviation is its width", () => {
    const expected = [-2, -0.5, 0, -0.5, -2].map(Math.exp);
    assertClose([0.4, 0.6, 0.8, 1, 1.2].map(response(filter("Band-pass"))), expected);
  });

  test("heat keeps the constant part, and falls by e with each width", () => {
    assertClose([0, 0.2, 0.4].map(response(filter("Heat"))), [0, -1, -2].map(Math.exp));
  });

  test("a curve by hand passes through its evenly spaced knots", () => {
    const drawn = filter("By hand");
    assert.deepEqual(knots(drawn), [0, 0.5, 1, 1.5, 2]);
    assertClose(knots(drawn).map(response(drawn)), GAINS);
  });

  test("a curve by hand reproduces a line, and a parabola away from its ends", () => {
    const inner = GRID.filter((at) => at >= 0.5 && at <= 1.5);
    for (const [curve, points] of [
      [(at) => 1 - at / 3, GRID],
      [(at) => (at - 0.7) ** 2, inner],
    ]) {
      const gains = knots({ gains: GAINS }).map(curve);
      assertClose(points.map(response(filter("By hand", { gains }))), points.map(curve));
    }
  });

  test("a curve by hand has no corners", () => {
    const [g, h] = [response(filter("By hand")), 1e-7];
    for (const at of [0.5, 1, 1.5]) {
      assertClose([(g(at + h) - g(at)) / h], [(g(at) - g(at - h)) / h], 1e-4);
    }
  });
});

describe("dragged", () => {
  for (const family of ["Low-pass", "High-pass", "Band-pass"]) {
    test(`${family} moves its centre and nothing else`, () => {
      assert.deepEqual(dragged(filter(family), 1.3, 0.1, LIMITS), filter(family, { centre: 1.3 }));
    });
  }

  test("heat passes through the pointer", () => {
    assertClose([response(dragged(filter("Heat"), 0.6, 0.3, LIMITS))(0.6)], [0.3]);
  });

  test("heat keeps a width within its limits where no such curve passes", () => {
    const width = (x, y) => dragged(filter("Heat"), x, y, LIMITS).width;
    assert.deepEqual([width(0, 0.5), width(0, 1), width(1, 1), width(1, 1.25)], [0.04, 0.04, 2, 2]);
    assertClose([width(1, 0), width(1, -0.25)], [1 / Math.log(100), 1 / Math.log(100)]);
  });

  test("by hand, the nearest knot moves, and stays within the limits", () => {
    const gains = (x, y) => dragged(filter("By hand"), x, y, LIMITS).gains;
    assert.deepEqual(gains(0.74, 0.6), [1, 0.6, 0.9, -0.1, 0.5]);
    assert.deepEqual(gains(0.76, 0.6), [1, 0.2, 0.6, -0.1, 0.5]);
    assert.deepEqual(gains(0, -3), [-0.25, 0.2, 0.9, -0.1, 0.5]);
    assert.deepEqual(gains(TOP, 3), [1, 0.2, 0.9, -0.1, 1.25]);
  });
});
