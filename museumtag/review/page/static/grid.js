// Many suggestions of one value: untick the wrong ones and accept the rest.

import { ending } from "./ending.js";
import { deliberate, isEcho } from "./gestures.js";
import { go, returnTo, visit } from "./navigation.js";
import { here, list, place, remember, ticks } from "./place.js";
import { save } from "./saving.js";
import { focus, screen, show, travel } from "./screen.js";
import { ask } from "./server.js";
import { say } from "./status.js";
import { button, byId, clamp, isOpen, marked, stateBadge, valueOf } from "./widgets.js";

const PER_PAGE = 200;

// A dispute is settled one at a time, where she can read what it is.
const isTickable = item => isOpen(item) && item.standing[0] !== "disputed" && "accepted" in item.verbs;
/** Unless she has said otherwise, those are ticked that the run itself stands behind. */
const isTicked = item => isTickable(item) && (ticks.get(item.key) ?? item.confident);
const pageStart = () => list.at - (list.at % PER_PAGE);

export async function openGrid() {
  if (!list.items.length) return show(ending);
  list.at = clamp(list.at, 0, list.items.length - 1);
  const start = pageStart();
  const { tiles } = await ask("tiles", { items: list.items.slice(start, start + PER_PAGE).join(" ") });
  const page = { start, items: tiles, pictures: tiles.map(preview) };
  place.key = tiles[list.at - start].key;
  show(() => gridView(page));
  if (list.at > start) byId("tiles").children[list.at - start].scrollIntoView({ block: "nearest" });
  remember();
}

/** The next page of this value or, after its last, the next value. */
const turn = step =>
  travel(() => {
    if (place.view !== "grid") return;
    const start = pageStart() + step * PER_PAGE;
    if (start >= 0 && start < list.items.length) {
      list.at = start;
      return openGrid();
    }
    const neighbour = step > 0 ? list.next : list.previous;
    if (neighbour) return go({ ...here(), filters: { ...place.filters, ...neighbour }, key: null });
    say(step > 0 ? "That was the last of these. The overview shows what is left." : "This is the first of these.");
  });

function decide(accepted, rejected) {
  const all = (items, state) => items.map(item => ({ item, state }));
  const choices = [...all(accepted, "accepted"), ...all(rejected, "rejected")];
  save(choices, from => travel(() => returnTo(from)));
  for (const { item } of choices) ticks.delete(item.key);
  show();
}

/** Back in the list that she came from, if that holds all of these. */
function toObject(key) {
  const cameFromList = place.before?.view === "object" && !place.filters.search;
  visit(() => ({ ...(cameFromList ? place.before : here()), view: "object", key }));
}

/** Put the cursor on one of the page's tiles. */
function point({ start, items }, at) {
  if (screen.travelling) return;
  list.at = start + clamp(at, 0, items.length - 1);
  place.key = items[list.at - start].key;
  show();
  focus("tile");
  document.activeElement.scrollIntoView({ block: "nearest" });
  remember();
}

function toggle(page, at) {
  const item = page.items[at];
  if (!screen.travelling && isTickable(item)) ticks.set(item.key, !isTicked(item));
  point(page, at);
}

function tickAll(items, ticked) {
  for (const item of items) ticks.set(item.key, ticked);
  show();
  remember();
}

function gridView(page) {
  const { start, items } = page;
  const cursor = clamp(list.at - start, 0, items.length - 1);
  const tickable = items.filter(isTickable);
  const ticked = tickable.filter(isTicked);
  const unticked = tickable.filter(item => !isTicked(item));
  // Left undecided, these would stay in the run's output although she took them out.
  const refused = unticked.filter(item => item.confident);
  const across = () => getComputedStyle(byId("tiles")).gridTemplateColumns.split(" ").length;
  const keys = {
    Enter: ticked.length > 0 && deliberate(() => decide(ticked, refused)),
    x: unticked.length > 0 && deliberate(() => decide([], unticked)),
    t: tickable.length > 0 && deliberate(() => tickAll(tickable, unticked.length > 0)),
    " ": () => toggle(page, cursor),
    n: () => turn(1),
    p: () => turn(-1),
    g: () => toObject(items[cursor].key),
    ArrowLeft: () => point(page, cursor - 1),
    ArrowRight: () => point(page, cursor + 1),
    ArrowUp: () => point(page, cursor - across()),
    ArrowDown: () => point(page, cursor + across()),
  };
  function onClick(at, { target }) {
    if (isEcho()) return;
    if (isTickable(items[at]) && !target.matches(".name")) toggle(page, at);
    else toObject(items[at].key);
  }
  const tiles = items.map((item, at) => tile(item, page.pictures[at], at === cursor, event => onClick(at, event)));
  const head = gridHeading(page, { ticked, unticked, refused }, keys);
  return {
    name: `grid ${items[0].item}`,
    nodes: el("div.grid", head, el("div.scrolls", { id: "tiles" }, tiles)),
    keys,
  };
}

function gridHeading({ start, items }, { ticked, unticked, refused }, keys) {
  const verb = state => items.find(item => item.verbs[state])?.verbs[state][0];
  const rejectsToo = keys.Enter && refused.length > 0 && `, reject ${refused.length}`;
  const actions = [
    button("accept", [`${verb("accepted") ?? "Accept"} ${ticked.length}`, rejectsToo], keys.Enter, {
      key: "Enter",
      style: "primary",
    }),
    button("reject", `${verb("rejected") ?? "Reject"} ${unticked.length} unticked`, keys.x, { key: "X" }),
    button("tick", unticked.length ? "Tick all" : "Tick none", keys.t, { key: "T" }),
  ];
  const hint = refused.length
    ? el("p.hint.small.remark", "Unticked ones stay in until you reject them.")
    : el("p.hint.small.soft", "Keep ticked only what is right. Click a name to open it.");
  const pager = [
    `${number(start + 1)}–${number(start + items.length)} of ${number(list.items.length)}`,
    button("previous", "Previous", keys.p, { key: "P" }),
    button("next", "Next", keys.n, { key: "N", style: keys.t ? "" : "primary" }),
  ];
  const { column = "", value } = place.filters;
  const title = el("div", el("p.field", heading(column)), el("h2", { dir: "auto" }, value || "All values"));
  return el("div.heading", title, el("div.actions", actions), hint, el("div.pager", pager));
}

/** Made once for a page, so that ticking loads no picture again. */
const preview = item => item.thumbnail && picture(item.thumbnail);

function tile(item, preview, isCursor, onclick) {
  const { name, title, excerpt, old, confidence } = item;
  // The value is named on the tile only where the heading does not give it.
  const value = valueOf(item) === place.filters.value ? "" : valueOf(item) || item.heading;
  const label = [name, title, old && `now ${old}`, valueOf(item), item.status].filter(Boolean).join(" · ");
  const attributes = {
    role: "checkbox",
    "aria-checked": String(isTicked(item)),
    "aria-label": label,
    title: label,
    onclick,
  };
  return el(
    `div.tile.${item.standing[0]}`,
    { ...attributes, tabindex: isCursor ? 0 : -1, "data-focus": isCursor && "tile" },
    el(
      "p.spread",
      isTickable(item) ? el("span.tick") : stateBadge(item),
      el("span.name", name),
      isOpen(item) && confidence !== null && el("span.soft", percent(confidence)),
    ),
    preview,
    (old || value) && el("p.value", { dir: "auto" }, old && `${old} → `, value || (old && item.value)),
    (excerpt || title) &&
      el("p.words", { dir: "auto" }, excerpt ? marked(excerpt.text, [[...excerpt.span, 0]], 0) : title),
  );
}
