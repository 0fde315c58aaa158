// Building and refreshing parts of a page. Text always goes in as text.

/** el("button", {class: "primary", onclick}, "Save"). False and null leave an attribute or child out. */
export function el(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat().filter((child) => child !== false && child != null));
  return node;
}

let toastTimer;

/** Show a short message at the foot of the window, and announce it. */
export function toast(message) {
  const box = document.getElementById("toast");
  box.textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (box.textContent = ""), 5000);
}

// A click is lost if its target is swapped between the press and the release.
const IN_USE = ":active, :is(input, textarea, select):focus, form[aria-busy=true]";

/** Fetch this page again, and swap in the regions (elements with an id) that have changed. */
export async function refresh(regions) {
  const response = await fetch(location.href).catch(() => null);
  if (!response) return toast("The server cannot be reached, so this page may be out of date.");
  if (!response.ok || response.redirected) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const region of regions) {
    const fresh = page.getElementById(region.id);
    if (!fresh) continue;
    for (const open of region.querySelectorAll("details[id][open]")) {
      page.getElementById(open.id)?.setAttribute("open", "");
    }
    if (region.querySelector(IN_USE) || fresh.isEqualNode(region)) continue;
    const focused = region.contains(document.activeElement) && document.activeElement.id;
    region.replaceWith(fresh);
    if (focused) document.getElementById(focused)?.focus();
  }
}
