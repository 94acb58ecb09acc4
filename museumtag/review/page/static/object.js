// One object at a time: its picture, all that the run suggests for it, and its record.

import { largePicture } from "./boxes.js";
import { fetchAhead, fetchCards, forgetCards, itemAt } from "./cards.js";
import { draft, openEditor } from "./editor.js";
import { ending } from "./ending.js";
import { deliberate } from "./gestures.js";
import { go, returnTo, visit } from "./navigation.js";
import { bookmark, here, list, place, remember } from "./place.js";
import { lookalikes, record } from "./record.js";
import { add, save } from "./saving.js";
import { show, travel } from "./screen.js";
import { siblingRow, suggestion } from "./suggestion.js";
import { loadTerms } from "./terms.js";
import { boxOf, button, byId, clamp, isChosen, isOpen, standing, valueOf } from "./widgets.js";

const DIGITS = 9;
const NEW_BOX = [0.35, 0.35, 0.3, 0.3];

export async function openObject() {
  forgetCards();
  await fetchCards();
  const item = itemAt(list.items[list.at]);
  if (item?.verbs.edited) await loadTerms(item.column);
  present(item);
}

function present(item, viewed = 0) {
  if (place.view !== "object") return; // she left while this move waited its turn
  place.key = itemAt(list.items[list.at])?.key ?? "end";
  show(item ? () => objectView(item, viewed) : () => ending(() => move(-1)));
  byId("view").querySelector(".suggestion .actions")?.scrollIntoView({ block: "nearest" });
  fetchAhead();
  remember();
}

/** At once if the card is at hand, which it nearly always is. */
function arrive(at) {
  list.at = clamp(at, 0, list.items.length);
  const position = list.items[list.at];
  if (position === undefined || itemAt(position)) return present(itemAt(position));
  return fetchCards().then(() => present(itemAt(position)));
}

const move = steps => travel(() => arrive(list.at + steps));

/** After a decision: the next item, passing over those that she has already settled from another item's card. */
function moveOn(decided) {
  let at = list.at + (list.items[list.at] === decided.item ? 1 : 0);
  const isSettled = item => item && !isOpen(item);
  while (place.filters.state === "unreviewed" && isSettled(itemAt(list.items[at]))) at++;
  return arrive(at);
}

/** Go back to `from`, and give the item as it is now. */
async function returnToItem(from, item) {
  await returnTo(from);
  return itemAt(item.item);
}

function decide(item, state, given = {}) {
  const goBack = from =>
    travel(async () => {
      const again = await returnToItem(from, item);
      if (again && state === "edited") edit(again, given);
    });
  save([{ item, state, ...given }], goBack);
  travel(() => (state === "unreviewed" ? show() : moveOn(item)));
}

/** What she accepts is what she sees, which is her own value if she has corrected the run's. */
function accept(item) {
  if (isChosen(item) && item.verbs.edited)
    decide(item, "edited", { value: valueOf(item), box: standing(item)[2], exact: true });
  else decide(item, "accepted");
}

function edit(item, { value = valueOf(item), box = boxOf(item) } = {}, focused) {
  const label = `${item.column || DATA.words.value} of ${item.name}`;
  openEditor({ item, label, value, box, save: given => decide(item, "edited", given) }, focused);
}

function addTo(item, { value = "", box = DATA.boxes ? NEW_BOX : null } = {}) {
  const save = given => {
    add(item, given, from => travel(async () => addTo(await returnToItem(from, item), given)));
    travel(() => go(here()));
  };
  openEditor({ item, label: `${DATA.words.add} to ${item.name}. What does it show?`, value, box, adding: true, save });
}

function toGrid(item) {
  if (place.filters.value || place.filters.search || !item.value) return visit(() => ({ ...here(), view: "grid" }));
  const filters = { ...place.filters, column: item.column, value: item.value };
  visit(() => ({ view: "grid", filters, before: bookmark() }));
}

function objectView(item, viewed) {
  const { card, verbs } = item;
  const when = (allowed, action) => (allowed && !draft ? deliberate(action) : null);
  const turnTo = other => other && travel(() => present(other, viewed));
  const pick = value => when(true, () => decide(item, "edited", { value, box: standing(item)[2], exact: true }));
  // Once she has corrected it, the run's own value is one of the alternatives.
  const original = item.value && item.value !== valueOf(item) ? [[item.value, null]] : [];
  const others = [...original, ...item.alternatives].slice(0, DIGITS);
  const keys = {
    a: when(verbs.accepted || isChosen(item), () => accept(item)),
    r: when(verbs.rejected, () => decide(item, "rejected")),
    d: when(verbs.none, () => decide(item, "none")),
    s: when(verbs.skipped, () => decide(item, "skipped")),
    c: when(standing(item)[0] !== "unreviewed", () => decide(item, "unreviewed")),
    e: when(verbs.edited, () => edit(item)),
    m: when(boxOf(item) && verbs.edited, () => edit(item, {}, "box")),
    b: when(DATA.words.add, () => addTo(item)),
    v: () => travel(() => present(item, (viewed + 1) % (card.views.length || 1))),
    g: () => toGrid(item),
    ArrowLeft: () => move(-1),
    ArrowRight: () => move(1),
    ArrowUp: () => turnTo(card.items[card.items.indexOf(item) - 1]),
    ArrowDown: () => turnTo(card.items[card.items.indexOf(item) + 1]),
    ...Object.fromEntries(others.map(([value], at) => [at + 1, pick(value)])),
  };
  const mouse = { turnTo, mend: box => edit(item, { box }, "box"), add: box => addTo(item, { box }) };
  return {
    name: `object ${item.item}`,
    nodes: el("div.object", stage(item, viewed, keys, mouse), panel(item, others, keys, turnTo)),
    keys,
    locked: draft !== null,
    spoken: [card.name, item.column, item.value || item.heading].filter(Boolean).join(", "),
  };
}

function stage(item, viewed, keys, mouse) {
  const { views } = item.card;
  const mount =
    views.length > 0 &&
    el(
      "div.mount",
      el(
        "div.pictures",
        largePicture(item, views[viewed], mouse),
        item.twin && picture(item.twin, "The same picture on the other row"),
      ),
      views.length > 1 &&
        el("p.views", button("views", `Picture ${viewed + 1} of ${views.length}`, !draft && keys.v, { key: "V" })),
    );
  return el("section.stage.scrolls", el("div.evidence", mount, record(item)), lookalikes(item));
}

const arrow = (name, sign, action) => Object.assign(button(name, sign, !draft && action), { ariaLabel: name });

function panel(item, others, keys, turnTo) {
  const { card } = item;
  const rows = card.items.map(other => siblingRow(other, other === item, !draft && (() => turnTo(other))));
  return el(
    "section.panel.scrolls",
    el(
      "div.spread",
      el("p.name", { dir: "auto" }, card.name),
      el(
        "div.pager",
        `${number(list.at + 1)} of ${number(list.items.length)}`,
        arrow("Previous", "←", list.at > 0 && keys.ArrowLeft),
        arrow("Next", "→", keys.ArrowRight),
      ),
    ),
    card.title && el("h3", { dir: "auto", title: card.title }, card.title),
    suggestion(item, others, keys),
    rows.length > 1 && el("div.blanks", el("h4", "Everything for this object"), rows),
    DATA.words.add && el("p", button("add", DATA.words.add, keys.b, { key: "B" })),
  );
}
