"use strict";

const filters = document.getElementById("filters");
const cases = [...document.querySelectorAll(".case")];
const folded = (text) => text.normalize("NFKC").toLowerCase();
let texts;

function applyFilters() {
  const { text, kind, check, category } = Object.fromEntries(new FormData(filters));
  const words = folded(text).split(/\s+/).filter(Boolean);
  const narrowed = Boolean(words.length || kind || check || category);
  texts ??= cases.map((card) => folded(card.textContent));
  cases.forEach((card, index) => {
    card.hidden = !(
      (!kind || card.dataset.kind === kind) &&
      (!check || JSON.parse(card.dataset.checks).includes(check)) &&
      (!category || card.dataset.category === category) &&
      words.every((word) => texts[index].includes(word))
    );
  });
  for (const group of document.querySelectorAll(".group")) {
    group.hidden = narrowed && !group.querySelector(".case:not([hidden])");
    group.classList.toggle("narrowed", narrowed);
  }
  const matching = cases.filter((card) => !card.hidden).length;
  filters.querySelector("output").value = narrowed ? `${matching} of the ${cases.length} on this page` : "";
}

// A long group starts folded, so that the charts are not hundreds of rows away.
function foldLongGroups() {
  for (const [index, group] of document.querySelectorAll(".group").entries()) {
    const rest = [...group.querySelectorAll(".case")].slice(index ? 4 : 10);
    if (rest.length < 3) continue;
    rest.forEach((card) => card.classList.add("later"));
    const more = Object.assign(document.createElement("button"), { className: "more", textContent: `Show ${rest.length} more` });
    more.addEventListener("click", () => group.classList.add("unfolded"));
    rest.at(-1).after(more);
  }
}

function openLinkedCase() {
  const card = document.getElementById(location.hash.slice(1));
  if (!card?.matches(".case")) return;
  if (card.hidden) {
    filters.reset();
    applyFilters();
  }
  if (card.matches(".later")) card.closest(".group").classList.add("unfolded");
  card.open = true;
  card.scrollIntoView();
}

if (filters) {
  filters.hidden = false;
  filters.addEventListener("input", applyFilters);
  filters.addEventListener("submit", (event) => event.preventDefault());
  foldLongGroups();
  addEventListener("hashchange", openLinkedCase);
  openLinkedCase();
}

// There is no clipboard on a page that is served without TLS.
for (const button of navigator.clipboard ? document.querySelectorAll(".sql button") : []) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    const query = button.parentElement.querySelector("code").textContent;
    await navigator.clipboard.writeText(`passline sql '${query.replaceAll("'", "'\\''")}'`);
    button.textContent = "Copied";
  });
}
