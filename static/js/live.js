// Keeps regions fresh: <section id="…" data-live="2"> is fetched again every 2 seconds, for as
// long as the server keeps giving it that attribute.
import { refresh } from "./dom.js";

async function watch() {
  const regions = [...document.querySelectorAll("[data-live]")];
  if (!regions.length) return;
  const seconds = Math.min(...regions.map((region) => Number(region.dataset.live)));
  await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
  if (!document.hidden) await refresh(regions);
  watch();
}

watch();
