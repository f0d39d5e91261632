// @ts-check
// Streamlit calls this with an equation that gnnviz/figures/equations.py has typeset.

/** @param {{data: {latex: string, svg: string}, parentElement: HTMLElement}} component */
export default function mount({ data, parentElement }) {
  const old = parentElement.querySelector(".gv-equation");
  if (old?.ariaLabel === data.latex) return; // a rerun must not take the focus away
  const equation = document.createElement("div");
  Object.assign(equation, { className: "gv-equation", role: "math", ariaLabel: data.latex });
  equation.innerHTML = data.svg; // outlines and the glossary's words, never a visitor's
  old?.remove();
  parentElement.append(equation);
}
