// @ts-check
// What the manual's pictures do.

// A screenshot leads to itself, at full size.
for (const image of document.querySelectorAll("img")) {
  if (!image.matches(".md-typeset p > img")) continue;
  const link = Object.assign(document.createElement("a"), { href: image.src });
  image.replaceWith(link);
  link.append(image);
}

// A live figure is as high as its content, which depends on the width that it is given.
for (const frame of document.querySelectorAll("iframe")) {
  const follow = () => {
    const body = frame.contentDocument?.querySelector("body.site-embedded");
    if (!body) return;
    new ResizeObserver(() => {
      frame.style.height = `${Math.ceil(body.getBoundingClientRect().height) + 4}px`;
    }).observe(body);
  };
  frame.addEventListener("load", follow);
  follow();
}
