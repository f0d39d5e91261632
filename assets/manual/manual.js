// @ts-check
// What the manual adds to Zensical's pages.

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

// A browser breaks a line after any hyphen, which would cut a flag in two.
for (const code of document.querySelectorAll(".md-typeset :not(pre) > code")) {
  const parts = (code.textContent ?? "").split(/(--[\w.-]+)/);
  if (parts.length === 1) continue;
  code.replaceChildren(
    ...parts.map((textContent, place) =>
      place % 2
        ? Object.assign(document.createElement("span"), { className: "flag", textContent })
        : textContent,
    ),
  );
}
