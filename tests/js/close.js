import assert from "node:assert/strict";

export function assertClose(found, expected, tolerance = 1e-12) {
  assert.equal(found.length, expected.length);
  expected.forEach((value, i) => {
    assert.ok(Math.abs(found[i] - value) <= tolerance, `entry ${i} is ${found[i]}, not ${value}`);
  });
}
