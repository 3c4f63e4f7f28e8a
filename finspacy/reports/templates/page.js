// The address holds all that the reader has chosen, as in #company=6301&sort=-sales&at=d3-120,
// so that Back, reloading and a copied address all give the same view.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const items = all("[data-company]");
const menu = document.getElementById("company");
const search = document.getElementById("search");
const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });
const plain = (text) => text.normalize("NFKC").toLowerCase();
const firstOrder = new Map(all("[data-sort]").map((th) => th.closest("table").tBodies[0]).map((body) => [body, [...body.rows]]));
const searched = all("[data-search]").map((row) => [row.dataset.card, plain(`${row.textContent} ${row.dataset.search}`)]);
let sortedBy = "";

function readAddress() {
  const hash = location.hash.slice(1);
  return new URLSearchParams(!hash || hash.includes("=") ? hash : { at: hash });
}

function change(choices, how = "pushState") {
  const state = readAddress();
  for (const [name, value] of Object.entries({ at: "", ...choices })) {
    if (value) state.set(name, value);
    else state.delete(name);
  }
  const address = `#${state}`;
  history[address === location.hash ? "replaceState" : how](null, "", address);
  show();
}

function show() {
  const state = readAddress();
  menu.value = state.get("company") ?? "";
  if (menu.selectedIndex < 0) menu.value = "";
  if (search && search.value !== (state.get("q") ?? "")) search.value = state.get("q") ?? "";
  filter(menu.value, plain(search?.value ?? "").split(/\s+/));
  sort(state.get("sort") ?? "");
  for (const old of all(".target")) old.classList.remove("target");
  if (state.get("at")) reveal(state.get("at"));
}

function filter(company, words) {
  const missed = new Set(searched.filter(([, text]) => !words.every((word) => text.includes(word))).map(([card]) => card));
  // Backwards, so that a link of a chain keeps the links that lead to it.
  let shownDepth = 0;
  for (const item of [...items].reverse()) {
    const depth = Number(item.dataset.depth ?? 1);
    const hidden = missed.has(item.dataset.card) || (company !== "" && item.dataset.company !== company && depth >= shownDepth);
    if (item.hidden !== hidden) item.hidden = hidden;
    if (!hidden) shownDepth = depth;
  }
  document.getElementById("nothing")?.toggleAttribute("hidden", all("[data-search]").some((row) => !row.hidden));
}

// `order` is a column's name, after a minus for the largest first. Empty cells come last either way.
function sort(order) {
  if (order === sortedBy) return;
  sortedBy = order;
  const sign = order.startsWith("-") ? -1 : 1;
  const header = all("[data-sort]").find((th) => th.dataset.sort === order.replace(/^-/, ""));
  for (const th of all("[aria-sort]")) th.removeAttribute("aria-sort");
  header?.setAttribute("aria-sort", sign < 0 ? "descending" : "ascending");
  for (const [body, rows] of firstOrder) {
    if (body.parentElement !== header?.closest("table")) {
      body.append(...rows);
      continue;
    }
    const keyed = rows.map((row) => {
      const { dataset, textContent } = row.cells[header.cellIndex];
      return { row, key: dataset.order ? Number(dataset.order) : (dataset.order ?? textContent.trim()) };
    });
    const compare = (a, b) => (typeof a === "number" && typeof b === "number" ? a - b : collator.compare(a, b));
    keyed.sort((a, b) => (a.key === "") - (b.key === "") || sign * compare(a.key, b.key));
    body.append(...keyed.map(({ row }) => row));
  }
}

function unfold(details) {
  const waiting = details.querySelector("noscript");
  if (waiting) waiting.outerHTML = waiting.textContent;
  details.open = true;
}

// A place is an element's id. One in a card's text, such as d3-120, starts with the card's.
function reveal(place) {
  const [card, offset] = place.split("-");
  const text = offset && document.getElementById(`${card}-text`);
  if (text) unfold(text);
  const found = document.getElementById(place);
  if (!found) return;
  const sentence = found.closest(".sentence");
  const target = sentence ?? found;
  target.classList.add("target");
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  // Cards off the screen have guessed heights, which settle only once the browser has drawn them.
  const scroll = () => target.scrollIntoView({ block: sentence ? "center" : "start" });
  scroll();
  requestAnimationFrame(() => requestAnimationFrame(() => target.classList.contains("target") && scroll()));
}

const names = new Map();
for (const { dataset } of items) {
  if (dataset.company && !names.get(dataset.company)) names.set(dataset.company, dataset.name);
}
for (const code of [...names.keys()].sort(collator.compare)) menu.add(new Option(`${code} ${names.get(code)}`, code));
menu.hidden = names.size < 2;
if (search) search.hidden = false;

menu.addEventListener("change", () => {
  change({ company: menu.value });
  scrollTo(0, 0);
});
search?.addEventListener("input", () => {
  change({ q: search.value }, "replaceState");
  scrollTo(0, 0);
});
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  const header = event.target.closest("[data-sort]");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    change({ at: link.hash.slice(1) });
  } else if (header) {
    const name = header.dataset.sort;
    const first = header.matches(".number, .ranked") ? `-${name}` : name;
    change({ sort: sortedBy === first ? (first === name ? `-${name}` : name) : first }, "replaceState");
  }
});
document.addEventListener("toggle", ({ target }) => target.open && unfold(target), true);
// A browser refills the menu on its own after Back, and only then sends pageshow.
addEventListener("pageshow", show);
addEventListener("popstate", show);

let foldedBeforePrinting = [];
addEventListener("beforeprint", () => {
  foldedBeforePrinting = all("details:not([open])").filter((details) => !details.closest("[hidden]"));
  foldedBeforePrinting.forEach(unfold);
});
addEventListener("afterprint", () => foldedBeforePrinting.forEach((details) => (details.open = false)));

// Pointing at a mark lights up the other parts of its relation or forecast.
let lit = [];
document.addEventListener("mouseover", ({ target }) => {
  for (const part of lit) part.classList.remove("lit");
  const numbers = target.dataset?.results?.split(" ") ?? [];
  lit = numbers.flatMap((number) => all(`[data-results~="${number}"]`, target.closest(".marked")));
  for (const part of lit) part.classList.add("lit");
});
