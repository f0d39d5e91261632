// Turns part of a view into a picture that stands by itself.

import { el, svg } from "../core/dom.js";

const THEME = ["primary-color", "background-color", "text-color"].map((name) => `--st-${name}`);
const DRAWN = [
  ...["fill", "fill-opacity", "stroke", "stroke-width", "stroke-dasharray", "stroke-linecap"],
  ...["stroke-linejoin", "opacity", "font-size", "font-weight", "image-rendering", "paint-order"],
];
const FONT = '"Source Sans 3", "Source Sans Pro", Calibri, Helvetica, Arial, sans-serif';
const KEY_HEIGHT = 18;

const written = (element) => new XMLSerializer().serializeToString(element);
const paperOf = (element) =>
  getComputedStyle(element).getPropertyValue("--st-background-color") || "white";

function pairs(original, copy) {
  const copies = [copy, ...copy.querySelectorAll("*")];
  return [original, ...original.querySelectorAll("*")].map((node, i) => [node, copies[i]]);
}

/**
 * A canvas with `element` as it looks now, less its controls, at `scale` times the size.
 * Text and charts are drawn through an SVG. Safari often leaves out the images that an SVG embeds,
 * so bitmaps are drawn by themselves, underneath.
 */
export async function raster(element, scale) {
  const size = { width: element.offsetWidth, height: element.offsetHeight };
  // Even, as video encoders need.
  const [width, height] = Object.values(size).map((side) => 2 * Math.round((scale * side) / 2));
  const canvas = el("canvas", { width, height });
  const context = canvas.getContext("2d");
  context.fillStyle = paperOf(element);
  context.fillRect(0, 0, width, height);
  context.scale(width / size.width, height / size.height);

  const planes = [...element.querySelectorAll("canvas")].flatMap((one) => one.plane ?? []);
  for (const plane of planes) plane.resize(scale);
  await null; // planes draw in a microtask
  const { frame, twins } = copied(element, size);
  const bitmaps = takeBitmaps(frame, twins);
  const isCanvas = ({ node }) => node instanceof HTMLCanvasElement;
  for (const bitmap of bitmaps.filter(isCanvas)) stamp(context, bitmap.node, bitmap);
  for (const plane of planes) plane.resize();
  for (const bitmap of bitmaps.filter((one) => !isCanvas(one))) {
    stamp(context, await loaded(bitmap.node.getAttribute("href")), bitmap);
  }

  const source = written(svg("svg", size, svg("foreignObject", size, frame)));
  const words = await loaded(`data:image/svg+xml,${encodeURIComponent(source)}`);
  context.drawImage(words, 0, 0, size.width, size.height);
  return canvas;
}

async function loaded(src) {
  const image = el("img", { src });
  await image.decode();
  return image;
}

/** A copy that brings its own styles, and each original beside its twin. */
function copied(element, { width, height }) {
  const copy = element.cloneNode(true);
  const twins = pairs(element, copy);
  for (const [node, twin] of twins) {
    if (node instanceof HTMLSelectElement) twin.replaceWith(el("b", node.value));
    if (node instanceof HTMLInputElement) twin.setAttribute("value", node.value);
    if (node.matches(".gv-needs-python") && !node.checkVisibility()) twin.style.display = "none";
  }
  const [view, style] = [element.closest(".gv-view"), getComputedStyle(element)];
  const { gridTemplateColumns } = style;
  copy.classList.remove("gv-projected");
  copy.removeAttribute("popover");
  Object.assign(copy.style, { width: `${width}px`, height: `${height}px`, gridTemplateColumns });
  const frame = el("div.gv-captured", {
    style: { color: style.color, fontFamily: FONT, width: `${width}px` },
  });
  for (const name of [...THEME, "--gv-text", "--gv-above"])
    frame.style.setProperty(name, style.getPropertyValue(name));
  const around = { "data-view": view.dataset.view, style: { display: "block" } };
  frame.append(el("style", ownRules()), view === element ? copy : el("div.gv-view", around, copy));
  return { frame, twins };
}

/** Leaves holes in the copy where its bitmaps were, and gives the places of those that show. */
function takeBitmaps(frame, twins) {
  const found = twins.filter(([node]) => node.matches("canvas, image"));
  // The copy has other fonts and no controls, so it is measured itself, away from the page's styles.
  const stage = el("div", { style: { cssText: "all: initial; position: fixed; top: 0; left: 0" } });
  stage.attachShadow({ mode: "open" }).append(frame);
  document.body.append(stage);
  const bitmaps = found.flatMap(([node, twin]) => {
    const { visibility, imageRendering } = getComputedStyle(twin);
    const box = twin.getBoundingClientRect();
    if (visibility !== "visible" || !box.width || !box.height) return [];
    const clips = [];
    for (let around = twin.parentElement; around; around = around.parentElement) {
      if (getComputedStyle(around).overflow !== "visible")
        clips.push(around.getBoundingClientRect());
    }
    return [{ node, box, clips, smooth: imageRendering !== "pixelated" }];
  });
  stage.remove();
  for (const [, twin] of found) {
    // Nothing that was behind it may now cover it.
    twin.parentElement.style.background = "none";
    for (const line of twin.parentElement.querySelectorAll(".gv-grid")) line.remove();
    twin.remove();
  }
  return bitmaps;
}

function stamp(context, image, { box, clips, smooth }) {
  context.save();
  for (const { x, y, width, height } of clips) {
    context.beginPath();
    context.rect(x, y, width, height);
    context.clip();
  }
  context.imageSmoothingEnabled = smooth;
  context.drawImage(image, box.x, box.y, box.width, box.height);
  context.restore();
}

/** Rules must not take the picture for the screen: none for narrow ones, and `vh` as it is now. */
function ownRules() {
  const rules = [...document.styleSheets].flatMap((sheet) => [...sheet.cssRules]);
  const own = rules.filter(
    (rule) => rule.selectorText?.includes(".gv-") || rule instanceof CSSContainerRule,
  );
  const text = own.map((rule) => rule.cssText).join("");
  return text.replaceAll(/([\d.]+)d?vh\b/g, (_, share) => `${(share * innerHeight) / 100}px`);
}

/** A chart and its legend as the text of an SVG file, which needs no style sheet. */
export function vector(picture) {
  const { width, height } = picture.getBoundingClientRect();
  const copy = picture.cloneNode(true);
  for (const [node, twin] of pairs(picture, copy)) {
    const style = getComputedStyle(node);
    twin.removeAttribute("style");
    for (const name of DRAWN) twin.setAttribute(name, plain(style.getPropertyValue(name)));
  }
  const box = picture.getBoundingClientRect();
  const keys = [...(picture.closest(".gv-chart")?.querySelectorAll(".gv-key") ?? [])];
  const legend = keys.flatMap((key) => {
    const { left, top } = key.getBoundingClientRect();
    const [x, y] = [left - box.left, top - box.top + KEY_HEIGHT / 2];
    const [mark, ink] = [key.firstChild, key].map((node) => plain(getComputedStyle(node).color));
    return [
      svg("rect", { x, y: y - 2, width: 14, height: 4, fill: mark }),
      svg("text", { x: x + 19, y: y + 4, fill: ink, "font-size": 11.5 }, key.textContent),
    ];
  });
  const bottom = Math.max(
    height,
    ...keys.map((k) => k.getBoundingClientRect().bottom - box.top + 4),
  );
  const paper = svg("rect", { width: "100%", height: "100%", fill: paperOf(picture) });
  copy.setAttribute("width", width);
  copy.setAttribute("height", height);
  return written(svg("svg", { width, height: bottom, "font-family": FONT }, paper, copy, legend));
}

/** Drawing programs know rgba(), but not the color() that a mixed colour is computed as. */
function plain(value) {
  return value.replace(
    /color\(srgb (\S+) (\S+) ([^ )]+)(?: \/ ([^)]+))?\)/,
    (_, r, g, b, a = 1) => {
      return `rgba(${[r, g, b].map((share) => Math.round(255 * share))},${a})`;
    },
  );
}
