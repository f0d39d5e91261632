// Builds elements. Text only ever becomes a text node, so users' names cannot be markup.
// It imports nothing, since export/graph.html includes it as it is.

/** `el("div.a.b", { title: "x", onclick }, child, "text")`. The attributes are optional. */
export function el(selector, ...content) {
  return fill((tag) => document.createElement(tag), selector, content);
}

/** Like `el`, for the inside of an SVG. */
export function svg(selector, ...content) {
  const create = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  return fill(create, selector, content);
}

function fill(create, selector, content) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = content[0]?.constructor === Object ? content.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value !== undefined) element.setAttribute(name, value);
  }
  element.append(...content.flat().filter((child) => child || child === 0));
  return element;
}
