// The cards around her place, fetched ahead so that the next object is on screen before her next key.

import { list } from "./place.js";
import { ask } from "./server.js";
import { loadTerms } from "./terms.js";

const [BEHIND, AHEAD, FETCHED] = [2, 15, 30]; // items
const PICTURES_AHEAD = 2;
const MOST_HELD = 1000;

let held = new Map();
let fetching = false;

/** The item at this position in the run, with its `card`, if it is at hand. */
export const itemAt = position => held.get(position);
export const forgetCards = () => void (held = new Map());

export async function fetchCards() {
  const into = held;
  const wanted = list.items.slice(Math.max(list.at - BEHIND, 0), list.at + FETCHED);
  const { cards } = await ask("cards", { items: wanted.filter(position => !held.has(position)).join(" ") });
  const near = new Set(wanted.map(position => into.get(position)?.card));
  if (into.size > MOST_HELD) for (const [position, item] of into) if (!near.has(item.card)) into.delete(position);
  for (const card of cards) {
    // A card at hand may have been decided since this one was asked for.
    if (into.has(card.items[0].item)) continue;
    for (const item of card.items) into.set(item.item, Object.assign(item, { card }));
  }
}

export function fetchAhead() {
  const coming = list.items.slice(list.at, list.at + AHEAD).map(itemAt);
  const cards = [...new Set(coming.filter(Boolean).map(item => item.card))].slice(0, 1 + PICTURES_AHEAD);
  for (const { views, items } of cards) {
    if (views.length) new Image().src = views[0];
    for (const item of items) if (item.verbs.edited) loadTerms(item.column);
  }
  if (fetching || coming.every(Boolean)) return;
  fetching = true;
  // Should it fail, it is asked for again when she gets there, and then the reason is shown.
  fetchCards()
    .catch(() => {})
    .finally(() => (fetching = false));
}
