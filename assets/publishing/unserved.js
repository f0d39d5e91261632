// @ts-check
// Says why nothing plays, when the page's modules cannot. That is why it is no module itself.

// A browser loads no module from a file on disk, and runs none if a single import is lost.
if (location.protocol === "file:") document.documentElement.classList.add("site-unserved");
else {
  document.querySelector("script[type=module]")?.addEventListener("error", () => {
    document.documentElement.classList.add("site-unloaded");
    document.querySelector(".site-if-unloaded button")?.addEventListener("click", () => {
      location.reload();
    });
  });
}
