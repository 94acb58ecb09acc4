// Many suggestions of one value: untick the wrong ones and accept the rest.

import { ending } from "./ending.js";
import { deliberate, isEcho } from "./gestures.js";
import { go, returnTo, visit } from "./navigation.js";
import { here, list, place, remember, ticks } from "./place.js";
import { save } from "./saving.js";
import { focus, screen, show, travel } from "./screen.js";
import { ask } from "./server.js";
import { say } from "./status.js";
import { button, byId, clamp, isChosen, isOpen, marked, stateBadge, valueOf } from "./widgets.js";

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
const turn = step => travel(() => {
  if (place.view !== "grid") return;
  const start = pageStart() + step * PER_PAGE, neighbour = step > 0 ? list.next : list.previous;
  if (start >= 0 && start < list.items.length) return (list.at = start), openGrid();
  if (neighbour) return go({ ...here(), filters: { ...place.filters, ...neighbour }, key: null });
  say(step > 0 ? "That was the last of these. The overview shows what is left." : "This is the first of these.");
});

function decide(choices) {
  save(choices, from => travel(() => returnTo(from)));
  for (const { item } of choices) ticks.delete(item.key);
  show();
}

/** Back in the list that she came from, if that holds all of these. */
function toObject(key) {
  const cameFromList = place.before?.view === "object" && !place.before.filters.search && !place.filters.search;
  visit(() => ({ ...(cameFromList ? place.before : here()), view: "object", key }));
}

function gridView(page) {
  const { start, items } = page;
  const all = state => item => ({ item, state });
  const ticked = items.filter(isTicked), unticked = items.filter(item => isTickable(item) && !isTicked(item));
  // Left undecided, these would stay in the run's output although she took them out.
  const refused = unticked.filter(item => item.confident);

  function point(at) {
    if (screen.travelling) return;
    list.at = start + clamp(at, 0, items.length - 1);
    place.key = items[list.at - start].key;
    show();
    focus("tile");
    document.activeElement.scrollIntoView({ block: "nearest" });
    remember();
  }
  function toggle(at) {
    if (screen.travelling) return;
    if (isTickable(items[at])) ticks.set(items[at].key, !isTicked(items[at]));
    point(at);
  }
  const cursor = list.at - start;
  const across = () => getComputedStyle(byId("tiles")).gridTemplateColumns.split(" ").length;
  const accept = ticked.length > 0 && deliberate(() => decide([...ticked.map(all("accepted")), ...refused.map(all("rejected"))]));
  const keys = {
    Enter: accept,
    x: unticked.length > 0 && deliberate(() => decide(unticked.map(all("rejected")))),
    t: ticked.length + unticked.length > 0 && deliberate(() => {
      for (const item of [...ticked, ...unticked]) ticks.set(item.key, unticked.length > 0);
      show();
      remember();
    }),
    " ": () => toggle(cursor),
    n: () => turn(1),
    p: () => turn(-1),
    g: () => toObject(items[cursor].key),
    ArrowLeft: () => point(cursor - 1),
    ArrowRight: () => point(cursor + 1),
    ArrowUp: () => point(cursor - across()),
    ArrowDown: () => point(cursor + across()),
  };
  const verb = (some, state) => [...new Set((some.length ? some : items).map(item => item.verbs[state]?.[0]))].filter(Boolean).join(" or ");
  const head = el("div.heading",
    el("div", el("p.field", heading(place.filters.column ?? "")), el("h2", { dir: "auto" }, place.filters.value || "All values")),
    el("div.actions",
      button("accept", [`${verb(ticked, "accepted") || "Accept"} ${ticked.length}`, accept && refused.length > 0 && `, reject ${refused.length}`], accept, { key: "Enter", style: "primary" }),
      button("reject", `${verb(unticked, "rejected") || "Reject"} ${unticked.length} unticked`, keys.x, { key: "X" }),
      button("tick", unticked.length ? "Tick all" : "Tick none", keys.t, { key: "T" })),
    el("p.hint.small.soft", "Keep ticked only what is right. Click a name to open it."),
    el("div.pager",
      `${number(start + 1)}–${number(start + items.length)} of ${number(list.items.length)}`,
      button("previous", "Previous", keys.p, { key: "P" }),
      button("next", "Next", keys.n, { key: "N", style: keys.t ? "" : "primary" })));
  const onClick = at => ({ target }) => {
    if (isEcho()) return;
    if (isTickable(items[at]) && !target.matches(".name")) toggle(at);
    else toObject(items[at].key);
  };
  const tiles = el("div.scrolls", { id: "tiles" }, items.map((item, at) => tile(item, page.pictures[at], at === cursor, onClick(at))));
  return { name: `grid ${items[0].item}`, nodes: el("div.grid", head, tiles), keys };
}

/** Made once for a page, so that ticking loads no picture again. */
const preview = item => item.thumbnail && picture(item.thumbnail);

function tile(item, preview, isCursor, onclick) {
  const { name, title, excerpt, old, confidence } = item;
  const value = (isChosen(item) && valueOf(item) !== item.value) || !place.filters.value ? valueOf(item) || item.heading : "";
  const label = [name, title, old && `now ${old}`, valueOf(item), item.status].filter(Boolean).join(" · ");
  const attributes = { role: "checkbox", "aria-checked": String(isTicked(item)), "aria-label": label, title: label, onclick };
  return el(`div.tile.${item.standing[0]}`, { ...attributes, tabindex: isCursor ? 0 : -1, "data-focus": isCursor && "tile" },
    el("p.spread", isTickable(item) ? el("span.tick") : stateBadge(item), el("span.name", name), isOpen(item) && confidence !== null && el("span.soft", percent(confidence))),
    preview,
    (old || value) && el("p.value", { dir: "auto" }, old && `${old} → `, value || (old && item.value)),
    (excerpt || title) && el("p.words", { dir: "auto" }, excerpt ? marked(excerpt.text, [[...excerpt.span, 0]], 0) : title));
}
