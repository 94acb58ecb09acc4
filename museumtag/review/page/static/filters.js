// The search box and the filters. A drop-down applies when it changes. What is typed applies on Enter and never on
// leaving the box, or a click on Accept would change the page under itself.

import { visit } from "./navigation.js";
import { bookmark, list, place } from "./place.js";
import { byId } from "./widgets.js";

const form = byId("filters");
const fields = form.elements;
const searchBox = byId("search").elements.words;
const toggle = byId("show-filters");

let unfolded = matchMedia("(min-width: 901px) and (min-height: 720px)").matches;

export function showFilters() {
  for (const [name, listed] of Object.entries(list.choices)) {
    const title = value => (name === "stage" ? DATA.stages[value] : value);
    const options = listed.map(([value, count]) => el("option", { value }, `${title(value)} (${number(count)})`));
    fill(fields[name], el("option", { value: "" }, "All"), options);
  }
  // Tags and boxes have no columns.
  fields.column.parentNode.hidden = fields.column.length < 2 && document.activeElement !== fields.column;
  for (const field of form.querySelectorAll("[name]")) showValue(field, place.filters[field.name]);
  showValue(searchBox, place.filters.search);
  fold();
}

function showValue(field, value = "") {
  const isTyping = field === document.activeElement && field.matches("input");
  if (!isTyping) field.value = value;
}

function fold() {
  const applies = place.view !== "overview";
  form.hidden = !(unfolded && applies);
  Object.assign(toggle, { ariaExpanded: !form.hidden, ariaDisabled: !applies });
}

export function focusFilters() {
  if (place.view === "overview") return;
  unfolded = true;
  fold();
  fields.stage.focus();
}

export function focusSearch() {
  searchBox.focus();
  searchBox.select();
}

function narrow(changes) {
  visit(() => ({
    view: place.view,
    filters: { ...place.filters, ...changes },
    before: place.filters.search ? place.before : null,
  }));
}

/** A search looks through everything, decided or not. Emptying it leads back to where she was. */
function search() {
  const words = searchBox.value.trim();
  visit(() => {
    if (words === (place.filters.search ?? "")) return null;
    const before = place.filters.search ? place.before : bookmark();
    if (!words) return before ?? {};
    return { view: "object", filters: { search: words }, before };
  });
}

byId("search").addEventListener("submit", event => {
  event.preventDefault();
  search();
});
// The cross that empties the box.
searchBox.addEventListener("search", () => searchBox.value || search());

toggle.addEventListener("click", () => {
  if (place.view !== "overview") unfolded = !unfolded;
  fold();
});
form.addEventListener("submit", event => {
  event.preventDefault();
  narrow({ least: fields.least.value, most: fields.most.value });
});

let pointed = false;
form.addEventListener("pointerdown", () => (pointed = true));
form.addEventListener("keydown", () => (pointed = false));
form.addEventListener("change", ({ target }) => {
  if (!target.matches("select")) return;
  narrow({ [target.name]: target.value, ...(target.name === "column" && { value: "" }) });
  // After a choice with the mouse, letters must be the page's keys again and not search the drop-down.
  if (pointed) byId("view").focus();
});
