// Clicks every cell, and reads what is written and what is lit.
() =>
  [...document.querySelectorAll("[data-cell]")].map((cell) => {
    cell.click();
    const all = (selector) => [...document.querySelectorAll(selector)];
    const tokens = all(".gv-term > *").map((one) => (one.querySelector("b") ?? one).textContent);
    const quoted = all("[data-of]").map((one) => [one.dataset.of, one.firstChild.textContent]);
    const lit = all(".gv-cell:is(.gv-used, .gv-target)").map((c) => [
      c.dataset.cell,
      c.textContent,
    ]);
    const edges = all(".gv-full-size .gv-message").map(({ dataset }) => [
      +dataset.from,
      +dataset.to,
    ]);
    return { cell: cell.dataset.cell, tokens, quoted, lit, edges };
  });
