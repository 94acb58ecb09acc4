"use strict";
// What every page shares. The user's text only ever enters a page as a text node or an attribute's value.

const DATA = JSON.parse(document.getElementById("page-data").textContent);

/** el("p.small.soft", {title: "x", onclick: f}, "text", node, [more]). Empty children are left out. */
function el(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes.filter(Boolean));
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) node.addEventListener(key.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(key, value === true ? "" : value);
  }
  fill(node, children);
  return node;
}

function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(child => child || child === 0));
}

const number = count => count.toLocaleString("en");
// Rounded down, so that nothing claims to be certain or to have reached a threshold that it missed.
const percent = share => (share == null ? "–" : share < 0.01 ? "<1%" : `${Math.min(99, Math.floor(share * 100 + 1e-6))}%`);
const meter = share => el("span.meter", el("i", { style: `width: ${100 * share}%` }));
const badge = (text, tone = "") => el(`span.badge.${tone}`, text); // tone: good, doubt or bad
// Exports have headings such as Production.Place or object_type, which should wrap between their words.
const heading = name => name.split(/(?<=[._])/).map(part => [part, el("wbr")]);
const labelled = (label, control) => el("label", el("span.label", label), control);

function picture(address, description = "") {
  if (!address) return el("div.picture", "No picture");
  const onerror = event => event.target.replaceWith("The picture cannot be shown");
  return el("div.picture", el("img", { src: address, alt: description, loading: "lazy", onerror }));
}

function pager(start, perPage, total, go) {
  return [
    total ? `${number(start + 1)}–${number(Math.min(start + perPage, total))} of ${number(total)}` : "",
    el("button", { "aria-label": "Previous page", disabled: !start, onclick: () => go(start - perPage) }, "←"),
    el("button", { "aria-label": "Next page", disabled: start + perPage >= total, onclick: () => go(start + perPage) }, "→"),
  ];
}

/**
 * Show `items` a page at a time in the element with this id.
 *   card:    item => element
 *   filters: {label: item => text, or a list of texts}, each a drop-down that counts what the others leave
 *   search:  item => text to search in
 *   orders:  {label: item => number to sort by, smallest first, or null to keep the given order}
 */
function gallery(id, items, { card, filters = {}, search, orders = {}, perPage = 48 }) {
  const MOST_CHOICES = 500;
  const root = document.getElementById(id);
  const menus = Object.entries(filters).map(([label, of]) => ({ label, of, node: el("select", { onchange: choose }) }));
  const box = el("input", { type: "search", oninput: choose });
  const order = el("select", { onchange: choose }, Object.keys(orders).map(label => el("option", label)));
  const [cards, above, below] = [el("div.cards"), el("div.pager"), el("div.pager")];
  let shown, texts;

  function choose() {
    const words = box.value.toLowerCase().split(/\s+/).filter(Boolean);
    if (words.length) texts ??= items.map(item => search(item).toLowerCase());
    const chosen = menus.map(menu => menu.node.value);
    const counts = menus.map(() => new Map());
    shown = items.filter((item, at) => {
      if (!words.every(word => texts[at].includes(word))) return false;
      const held = menus.map(menu => menu.of(item)).map(value => (Array.isArray(value) ? [...new Set(value)] : [value]));
      const missed = held.map((values, menu) => chosen[menu] !== "" && !values.includes(chosen[menu]));
      const misses = missed.filter(Boolean).length;
      held.forEach((values, menu) => {
        if (misses > missed[menu]) return;
        for (const value of values) if (value) counts[menu].set(value, (counts[menu].get(value) ?? 0) + 1);
      });
      return !misses;
    });
    menus.forEach(({ node }, menu) => {
      const choices = new Map([...counts[menu]].sort((a, b) => b[1] - a[1]).slice(0, MOST_CHOICES));
      if (chosen[menu]) choices.set(chosen[menu], counts[menu].get(chosen[menu]) ?? 0);
      const options = [...choices].map(([value, count]) => el("option", { value }, `${value} (${number(count)})`));
      fill(node, el("option", { value: "" }, "All"), options);
      node.value = chosen[menu];
    });
    const key = orders[order.value];
    if (key) shown.sort((a, b) => key(a) - key(b));
    show(0);
  }

  function show(start) {
    fill(cards, shown.length ? shown.slice(start, start + perPage).map(item => card(item)) : el("p.empty", "Nothing to show."));
    fill(above, pager(start, perPage, shown.length, show));
    fill(below, shown.length > perPage && pager(start, perPage, shown.length, to => (show(to), root.scrollIntoView())));
  }

  const controls = menus.map(menu => labelled(menu.label, menu.node));
  if (order.length) controls.push(labelled("Order", order));
  if (search) controls.push(labelled("Search", box));
  fill(root, el("div.controls", controls, above), cards, below);
  choose();
}
