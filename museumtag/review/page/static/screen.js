// What is on screen, and what may be done to it.
//
// A view is a function that returns {name, nodes, keys, locked, spoken}. Its handlers and keys are closures over the very
// items that it drew, and they run at once or not at all. So an action can only reach what she was looking at.

import { busy, say } from "./status.js";
import { byId } from "./widgets.js";

export const screen = { keys: {}, travelling: 0 };
let view;
let drawn = {};
let pressed = false;
let outdated = false;

export function show(next = view) {
  const root = byId("view");
  const before = drawn;
  const focused = root.contains(document.activeElement) && document.activeElement;
  const scrolled = [...root.querySelectorAll(".scrolls")].map(node => node.scrollTop);
  view = next;
  drawn = view();
  outdated = false;
  screen.keys = drawn.keys ?? {};
  fill(root, drawn.nodes);
  if (drawn.name === before.name)
    root.querySelectorAll(".scrolls").forEach((node, at) => (node.scrollTop = scrolled[at] ?? 0));
  else root.scrollTop = 0;
  for (const node of document.querySelectorAll("#bar, #filters, #failures")) node.inert = drawn.locked;
  const spoken = drawn.spoken ?? "";
  if (byId("spoken").textContent !== spoken) byId("spoken").textContent = spoken;
  if (focused && focused !== root) focus(focused.dataset.focus);
}

/** Show what has changed meanwhile, but not under a pressed mouse button or while she types. */
export function refresh() {
  outdated = true;
  if (view && !pressed && !drawn.locked && !screen.travelling) show();
}

export function focus(name) {
  const named = [...byId("view").querySelectorAll("[data-focus]")].find(node => node.dataset.focus === name);
  (named ?? byId("view")).focus({ preventScroll: true });
}

document.addEventListener("pointerdown", () => (pressed = true), true);
// The click comes after the button is let go, and must find the same page.
for (const type of ["pointerup", "pointercancel"]) document.addEventListener(type, () => setTimeout(release), true);

function release() {
  pressed = false;
  if (outdated) refresh();
}

let journey = Promise.resolve();
/** Go somewhere. Moves wait their turn; until the last has arrived, nothing on the old screen can be decided. */
export function travel(step) {
  const arrival = screen.travelling ? journey.then(step) : step();
  if (!(arrival instanceof Promise)) return;
  countMoves(1);
  journey = busy(arrival.catch(error => say(error.message, "bad")).finally(() => countMoves(-1)));
}

function countMoves(change) {
  screen.travelling += change;
  byId("view").classList.toggle("leaving", screen.travelling > 0);
  if (outdated) refresh();
}
