// Our animations go by the clock, so they need not be drawn 60 times a second without a GPU.
// A frame that is asked for from within another waits. Any other is drawn at once.

const request = window.requestAnimationFrame.bind(window);
let drawing = false;

window.requestAnimationFrame = (draw) => {
  const marked = (now) => {
    drawing = true;
    try {
      draw(now);
    } finally {
      drawing = false;
    }
  };
  const ours = /\/_gnnviz\/|data:text/.test(new Error().stack.split("\n")[2]);
  return ours && drawing ? setTimeout(() => request(marked), 80) : request(ours ? marked : draw);
};
