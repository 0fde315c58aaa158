// Controls that need no server: data-opens="a dialog's id", data-closes, data-copies="text", and the menu.
import { toast } from "./dom.js";

document.addEventListener("click", async ({ target }) => {
  const { opens, copies } = target.closest("[data-opens], [data-copies]")?.dataset ?? {};
  if (opens) document.getElementById(opens).showModal();
  if (target.closest("[data-closes]")) target.closest("dialog").close();
  if (copies) {
    // Browsers have no clipboard on plain HTTP, except on this machine.
    if (navigator.clipboard) await navigator.clipboard.writeText(copies).then(() => toast("Copied."));
    else prompt("Copy this:", copies);
  }
});

// On a phone the menu and the tabs are rows that scroll.
for (const current of document.querySelectorAll(":is(.sidenav, .tabs) [aria-current]")) {
  const row = current.closest(".sidenav, .tabs");
  row.scrollLeft += current.getBoundingClientRect().x - row.getBoundingClientRect().x - (row.clientWidth - current.offsetWidth) / 2;
}
