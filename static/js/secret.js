// Shows a link or token that the server gives out only once. The form says which field of the
// answer holds it (data-reveals), and what to say about it (data-heading, data-note).
const ON_THIS_COMPUTER = /^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])[:/]/;
const dialog = document.getElementById("secret");
const box = dialog.querySelector("input");

document.addEventListener("answered", ({ target, detail }) => {
  const { reveals, heading, note } = target.dataset;
  if (!reveals) return;
  dialog.querySelector("h2").textContent = heading;
  dialog.querySelector("p").textContent = note;
  box.value = dialog.querySelector("[data-copies]").dataset.copies = detail[reveals];
  dialog.querySelector(".notice").hidden = !ON_THIS_COMPUTER.test(box.value);
  target.reset();
  dialog.showModal();
});

box.addEventListener("focus", () => box.select());
dialog.addEventListener("close", () => location.reload());
