"use strict";

const filters = document.getElementById("filters");
const cases = [...document.querySelectorAll(".case")];
const folded = (text) => text.normalize("NFKC").toLowerCase().replaceAll("ς", "σ");
let texts;

// Only what the case and the systems said, and none of the page's own words.
function dataOf(card) {
  const parts = [...card.querySelectorAll(".data")].map((part) => part.cloneNode(true));
  parts.forEach((part) => part.querySelectorAll(".gap").forEach((gap) => gap.replaceWith(" ")));
  return folded(parts.map((part) => part.textContent).join("\n"));
}

function applyFilters(wanted) {
  const { text = "", check, ...exact } = Object.fromEntries(wanted);
  const words = [...folded(text).matchAll(/"([^"]+)"|(\S+)/g)].map(([, phrase, word]) => phrase ?? word);
  if (words.length) texts ??= cases.map(dataOf);
  cases.forEach((card, index) => {
    card.hidden = !(
      Object.entries(exact).every(([name, value]) => card.dataset[name] === value) &&
      (!check || JSON.parse(card.dataset.checks).includes(check)) &&
      words.every((word) => texts[index].includes(word))
    );
  });
  const narrowed = wanted.size > 0;
  for (const group of document.querySelectorAll(".group")) {
    group.hidden = narrowed && !group.querySelector(".case:not([hidden])");
    group.classList.toggle("narrowed", narrowed);
  }
  const matching = cases.filter((card) => !card.hidden).length;
  filters.querySelector("output").value = narrowed ? `${matching} of the ${cases.length} on this page` : "";
  filters.querySelector("button").hidden = !narrowed;
}

// The address holds the filters, so that a link can set them and Back finds the controls and the list agreed.
function followAddress() {
  const [place, query = ""] = location.hash.slice(1).split("?");
  const wanted = new URLSearchParams(place === "cases" ? query : "");
  const card = place.startsWith("case-") && document.getElementById(place);
  for (const control of filters.querySelectorAll("[name]")) {
    const value = wanted.get(control.name) ?? "";
    if (control.type === "checkbox") control.checked = Boolean(value);
    else control.value = value;
  }
  applyFilters(wanted);
  const rest = document.getElementById("rest");
  if (rest) rest.firstElementChild.hidden = card !== null;
  if (card === null && rest) {
    rest.hidden = false;
    rest.focus();
  } else if (card) {
    if (card.matches(".later")) card.closest(".group").classList.add("unfolded");
    card.open = true;
    card.scrollIntoView();
  } else if (wanted.size) {
    filters.parentElement.scrollIntoView();
    filters.querySelector("button").focus({ preventScroll: true });
  }
}

function followControls() {
  const wanted = new URLSearchParams([...new FormData(filters)].filter(([, value]) => value));
  history.replaceState(null, "", wanted.size ? `#cases?${wanted}` : "#cases");
  applyFilters(wanted);
}

// A long group starts folded, so that the charts are not hundreds of rows away.
function foldLongGroups() {
  for (const [index, group] of document.querySelectorAll(".group").entries()) {
    const rest = [...group.querySelectorAll(".case")].slice(index ? 4 : 10);
    if (rest.length < 3) continue;
    rest.forEach((card) => card.classList.add("later"));
    const more = Object.assign(document.createElement("button"), { className: "more", textContent: `Show ${rest.length} more` });
    more.addEventListener("click", () => {
      group.classList.add("unfolded");
      rest[0].querySelector("summary").focus();
    });
    rest.at(-1).after(more);
  }
}

if (filters) {
  filters.hidden = false;
  filters.addEventListener("input", followControls);
  filters.addEventListener("submit", (event) => event.preventDefault());
  filters.querySelector("button").addEventListener("click", () => {
    location.hash = "cases";
    filters.elements.text.focus();
  });
  foldLongGroups();
  addEventListener("hashchange", followAddress);
  addEventListener("pageshow", followAddress);
  followAddress();
}

for (const link of document.querySelectorAll("[data-beside]")) {
  link.hidden = Boolean(location.search) || !location.pathname.endsWith(link.dataset.beside);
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
