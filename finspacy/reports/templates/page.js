const items = [...document.querySelectorAll("[data-company]")];
const menu = document.getElementById("company");
const names = new Map();
for (const { dataset } of items) {
  if (dataset.company && !names.get(dataset.company)) names.set(dataset.company, dataset.name);
}
for (const code of [...names.keys()].sort()) menu.add(new Option(`${code} ${names.get(code)}`, code));
menu.parentElement.hidden = names.size === 0;

menu.addEventListener("change", () => {
  // Backwards, so that a link of a chain keeps the links that lead to it.
  let shownDepth = 0;
  for (const item of [...items].reverse()) {
    const depth = Number(item.dataset.depth ?? 1);
    item.hidden = menu.value !== "" && item.dataset.company !== menu.value && depth >= shownDepth;
    if (!item.hidden) shownDepth = depth;
  }
});

// Pointing at a mark lights up the other parts of its relation or forecast.
document.addEventListener("mouseover", ({ target }) => {
  for (const part of document.querySelectorAll(".lit")) part.classList.remove("lit");
  for (const number of target.dataset?.results?.split(" ") ?? []) {
    for (const part of target.closest(".marked").querySelectorAll(`[data-results~="${number}"]`)) {
      part.classList.add("lit");
    }
  }
});
