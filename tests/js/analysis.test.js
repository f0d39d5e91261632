// A ring's eigenvectors are cosines and sines, so what a filter must give is known in closed form.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { ExactAnalysis, PolynomialAnalysis } from "../../assets/spectral/analysis.js";
import { response } from "../../assets/spectral/families.js";
import { assertClose } from "./close.js";

const NODES = 24;
const range = (length) => Array.from({ length }, (_, i) => i);
const sum = (values) => values.reduce((total, value) => total + value, 0);
const squares = (values) => values.map((value) => value ** 2);

const eigenvalue = (k) => 1 - Math.cos((2 * Math.PI * k) / NODES);

/** The eigenvector of length 1 with k waves around the ring. */
function mode(k, phase = 0) {
  const wave = range(NODES).map((node) => Math.cos((2 * Math.PI * k * node) / NODES + phase));
  return wave.map((value) => value / Math.hypot(...wave));
}

/** Every eigenvalue but the first and the last comes twice. `phase` turns each pair's basis. */
function spectrum(phase = 0) {
  const modes = range(NODES / 2 + 1).flatMap((k) =>
    (k % (NODES / 2) ? [phase, phase + Math.PI / 2] : [0]).map((turn) => ({ k, turn })),
  );
  const vectors = Float32Array.from(modes.flatMap(({ k, turn }) => mode(k, turn)));
  return {
    values: Float32Array.from(modes, ({ k }) => eigenvalue(k)),
    vectors: Object.assign(vectors, { shape: [NODES, NODES] }),
  };
}

const ADJACENCY = {
  values: new Float32Array(2 * NODES).fill(0.5),
  columns: Int32Array.from(range(NODES).flatMap((n) => [(n + NODES - 1) % NODES, (n + 1) % NODES])),
  offsets: Int32Array.from(range(NODES + 1), (node) => 2 * node),
};

const WAVES = [
  { k: 0, size: 0.5, phase: 0 },
  { k: 3, size: 2, phase: 0.7 },
  { k: 7, size: 1, phase: 2.1 },
  { k: 12, size: 1.5, phase: 0 },
];

/** The sum of the waves, each scaled by g at its eigenvalue. */
function waves(g = () => 1) {
  return range(NODES).map((node) =>
    sum(WAVES.map(({ k, size, phase }) => g(eigenvalue(k)) * size * mode(k, phase)[node])),
  );
}

const FILTERS = {
  "the identity": () => 1,
  "a low-pass": response({ family: "Low-pass", centre: 0.3, width: 0.1 }),
  "a high-pass": response({ family: "High-pass", centre: 1.2, width: 0.1 }),
  "the narrowest band-pass": response({ family: "Band-pass", centre: 1.23, width: 0.04 }),
  heat: response({ family: "Heat", width: 0.5 }),
};

for (const [Analysis, graph] of [
  [ExactAnalysis, spectrum()],
  [PolynomialAnalysis, ADJACENCY],
]) {
  describe(Analysis.name, () => {
    for (const [name, g] of Object.entries(FILTERS)) {
      test(`${name} scales each wave by its gain`, () => {
        assertClose(new Analysis(graph, waves()).filtered(g), waves(g), 1e-4);
      });
    }

    test("g(λ) = λ applies the Laplacian", () => {
      const impulse = range(NODES).map((node) => Number(node === 5));
      const column = range(NODES).map((node) => ({ 4: -0.5, 5: 1, 6: -0.5 })[node] ?? 0);
      const found = new Analysis(graph, impulse).filtered((at) => at);
      assertClose(found, column, 1e-5);
    });

    test("the energies add up to the signal's", () => {
      const { sizes } = new Analysis(graph, waves());
      assertClose([sum(squares(sizes))], [sum(squares(waves()))], 1e-4);
    });

    test("a zero signal has no energy and stays zero", () => {
      const zeros = new Float32Array(NODES);
      const analysis = new Analysis(graph, zeros);
      assert.equal(sum(analysis.sizes), 0);
      assertClose(analysis.filtered(FILTERS.heat), zeros, 0);
    });
  });
}

test("a repeated eigenvalue has one size, whatever its basis", () => {
  const distinct = range(NODES / 2 + 1);
  const expected = distinct.map((k) => WAVES.find((wave) => wave.k === k)?.size ?? 0);
  for (const phase of [0, 0.4]) {
    const { frequencies, sizes } = new ExactAnalysis(spectrum(phase), waves());
    assertClose(frequencies, distinct.map(eigenvalue), 1e-6);
    assertClose(sizes, expected, 1e-5);
  }
});

test("each wave's energy lies in the bands around its eigenvalue", () => {
  const { frequencies, sizes } = new PolynomialAnalysis(ADJACENCY, waves());
  for (const { k, size } of WAVES) {
    const near = sizes.filter((_, band) => Math.abs(frequencies[band] - eigenvalue(k)) < 0.13);
    assertClose([sum(squares(near))], [size ** 2], 0.005 * size ** 2);
  }
});

test("the bands are centred on the eigenvalue", () => {
  for (const k of [2, 5, 6, 9]) {
    const { frequencies, sizes } = new PolynomialAnalysis(ADJACENCY, mode(k));
    const mean = sum(sizes.map((size, band) => size ** 2 * frequencies[band]));
    assertClose([mean], [eigenvalue(k)], 0.01);
  }
});

test("polynomials need neither equal degrees nor a connected graph", () => {
  // The path 0–1–2 has the eigenvalues 0, 1 and 2. Node 3 is alone, and has 1.
  const adjacency = {
    values: new Float32Array(4).fill(Math.SQRT1_2),
    columns: [1, 0, 2, 1],
    offsets: [0, 1, 3, 4, 4],
  };
  const g = FILTERS.heat;
  const ends = (g(0) + g(2)) / 4;
  const expected = [ends + g(1) / 2, (g(0) - g(2)) / Math.sqrt(8), ends - g(1) / 2, 3 * g(1)];
  assertClose(new PolynomialAnalysis(adjacency, [1, 0, 0, 3]).filtered(g), expected, 1e-5);
});
