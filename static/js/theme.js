// A classic script, so that the remembered theme is set before the first paint.
if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;

document.addEventListener("click", (event) => {
  if (!event.target.closest("[data-switch-theme]")) return;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (localStorage.theme ?? system) === "dark" ? "light" : "dark";
  localStorage.theme = document.documentElement.dataset.theme = next;
});
