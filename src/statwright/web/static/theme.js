// Not a module, so that it runs before the first paint and the wrong theme never flashes.
{
  const root = document.documentElement;
  root.dataset.theme = localStorage.getItem("theme") ?? "";

  addEventListener("click", ({ target }) => {
    if (!target.closest("[data-theme-switch]")) return;
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const chosen = (root.dataset.theme || system) === "dark" ? "light" : "dark";
    // Choosing the system's own theme goes back to following it.
    root.dataset.theme = chosen === system ? "" : chosen;
    localStorage.setItem("theme", root.dataset.theme);
  });
}
