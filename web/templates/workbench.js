
// A key does what the element that names it would do. Typing in a field is left alone.
addEventListener("keydown", (event) => {
  const field = event.target.closest("input:not([type=checkbox]), textarea, select");
  if (event.key === "Escape") field?.blur();
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.target.form?.querySelector("details[open] button")?.click();
  }
  // A key that is held down must not label one answer after another.
  if (field || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const target = [...document.querySelectorAll("[data-key]")].find((element) => element.dataset.key === event.key);
  if (!target) return;
  event.preventDefault();
  if (target.matches("input, textarea")) target.focus();
  else target.click();
  if (target.matches("summary") && target.parentElement.open) target.closest("form").elements.note.focus();
});

// A choice that is made with the mouse takes effect at once. With the keyboard, each arrow would load a page.
for (const form of document.querySelectorAll("[role=search][action]")) {
  let byPointer = false;
  form.addEventListener("pointerdown", () => (byPointer = true));
  form.addEventListener("keydown", (event) => {
    byPointer = false;
    if (event.key === "Enter" && event.target.matches("select")) {
      event.preventDefault();
      form.requestSubmit();
    }
  });
  form.addEventListener("change", (event) => byPointer && event.target.type !== "search" && form.requestSubmit());
}

// After Back, a browser would show what was typed for the next page above this page's list.
addEventListener("pageshow", () => document.querySelectorAll("form[autocomplete=off]:not(#filters)").forEach((form) => form.reset()));

// A control that is left empty stays out of the address.
for (const form of document.querySelectorAll("form:not([method]):not(#filters)")) {
  form.addEventListener("formdata", ({ formData }) => [...formData].forEach(([name, value]) => value || formData.delete(name)));
}
