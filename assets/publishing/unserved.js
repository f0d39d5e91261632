// @ts-check
// A browser loads no module from a file on disk. This is none, so it can say why nothing plays.

if (location.protocol === "file:") document.documentElement.classList.add("site-unserved");
