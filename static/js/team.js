// A role is saved when it is chosen, and shares are typed as percentages.
document.addEventListener("change", ({ target }) => {
  if ("submits" in target.dataset) target.form.requestSubmit();
});

document.addEventListener("input", ({ target }) => {
  const share = target.form?.elements[target.dataset.percentOf];
  if (share) share.value = target.value / 100;
});
