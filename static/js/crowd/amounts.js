// People type dollars or pounds; the hidden field that `data-cents` names sends whole cents.
for (const typed of document.querySelectorAll("[data-cents]")) {
  const cents = typed.form.elements[typed.dataset.cents];
  typed.value = cents.value && (cents.value / 100).toFixed(2);
  typed.addEventListener("input", () => (cents.value = typed.value && Math.round(typed.value * 100)));
}
