// Turns mouse, pen and touch into hovering, tapping, dragging and pinching.

import { pointerIn } from "../core/dom.js";

const TAP_SLACK = 5;

/**
 * @typedef {{move(x: number, y: number): void, end?(x: number, y: number): void,
 *   cancel?(): void}} Drag
 * @param {HTMLElement} element
 * @param {object} on positions are pixels in `element`
 * @param {(x: number, y: number, event: PointerEvent) => Drag} on.drag a drag has begun here
 * @param {(x: number, y: number) => boolean} on.holds whether a finger here must not scroll the page
 * @param {(x: number, y: number, event: PointerEvent) => void} on.tap
 * @param {(x: number, y: number) => void} on.hover
 * @param {() => void} on.leave
 * @param {(x: number, y: number, factor: number, dx: number, dy: number) => void} on.zoom
 */
export function listen(element, on) {
  const pointers = new Map();
  let pressed = null;
  let drag = null;
  let held = false;

  const place = (event) => pointerIn(element, event);
  const grip = () => {
    const [[ax, ay], [bx, by]] = pointers.values();
    return [(ax + bx) / 2, (ay + by) / 2, Math.hypot(ax - bx, ay - by) || 1];
  };
  const abandon = () => {
    drag?.cancel?.();
    pressed = drag = null;
  };

  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    element.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, place(event));
    if (pointers.size === 1) pressed = place(event);
    else abandon();
    held = !pressed || on.holds(...pressed);
  });

  element.addEventListener(
    "touchmove",
    (event) => held && event.cancelable && event.preventDefault(),
    { passive: false },
  );

  element.addEventListener("pointermove", (event) => {
    const [x, y] = place(event);
    if (!pointers.has(event.pointerId)) return on.hover(x, y);
    const before = pointers.size > 1 && grip();
    pointers.set(event.pointerId, [x, y]);
    if (before) {
      const [cx, cy, spread] = grip();
      return on.zoom(cx, cy, spread / before[2], cx - before[0], cy - before[1]);
    }
    if (pressed && !drag && Math.hypot(x - pressed[0], y - pressed[1]) > TAP_SLACK) {
      drag = on.drag(...pressed, event);
    }
    drag?.move(x, y);
  });

  element.addEventListener("pointerup", (event) => {
    if (!pointers.delete(event.pointerId)) return;
    if (drag) drag.end?.(...place(event));
    else if (pressed) on.tap(...pressed, event);
    pressed = drag = null;
  });

  element.addEventListener("pointercancel", (event) => {
    pointers.delete(event.pointerId);
    abandon();
  });

  element.addEventListener("pointerleave", (event) => {
    if (event.pointerType !== "touch") on.leave();
  });

  element.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
      on.zoom(...place(event), Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), 0, 0);
    },
    { passive: false },
  );
}

/** Whether (x, y) lies inside the polygon with these corners, by counting crossings. */
export function encloses(corners, x, y) {
  let inside = false;
  for (let i = 0, j = corners.length - 1; i < corners.length; j = i++) {
    const [[ax, ay], [bx, by]] = [corners[i], corners[j]];
    if (ay > y !== by > y && x < ax + ((y - ay) / (by - ay)) * (bx - ax)) inside = !inside;
  }
  return inside;
}
