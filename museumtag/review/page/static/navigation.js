// Going to a place: choosing the items that pass its filters, and handing them to its view.

import { showFilters } from "./filters.js";
import { START, bookmark, here, list, place, remember, ticks, undoable } from "./place.js";
import { allSaved } from "./saving.js";
import { travel } from "./screen.js";
import { ask } from "./server.js";
import { say, showProgress } from "./status.js";
import { byId } from "./widgets.js";

/** By name, a function that fetches and draws the view. */
export const views = {};

/** Call it through `travel`. */
export async function go(wanted) {
  await allSaved();
  const next = { ...START, ...wanted };
  if (next.view !== "overview") {
    const { progress, since, ...chosen } = await ask("selection", {
      ...next.filters,
      since: next.since ?? "",
      key: next.key ?? "",
    });
    Object.assign(list, chosen);
    next.since = since;
    showProgress(progress);
  }
  Object.assign(place, next);
  showFilters();
  byId("undo").ariaDisabled = !undoable.length;
  byId("switch").ariaDisabled = place.view === "overview";
  byId("switch").firstChild.textContent = place.view === "grid" ? "Single" : "Grid";
  await views[place.view]();
  remember();
}

/** Go to the place that `where` gives when its turn comes, leaving a trail for the browser's Back. */
export function visit(where) {
  travel(async () => {
    const [from, to] = [here(), where()];
    if (!to) return;
    say("");
    await go(to);
    history.replaceState(from, "");
    history.pushState(here(), "");
  });
}

export function returnTo(from) {
  for (const [key, ticked] of from.ticks) ticks.set(key, ticked);
  return go(from.place);
}

export const toOverview = () => visit(() => place.view !== "overview" && { before: bookmark() });

export const undo = () =>
  travel(async () => {
    await allSaved();
    const last = undoable.at(-1);
    if (!last) return say("Nothing to undo in this tab. Earlier decisions are under History.");
    await takeBack(last.batch);
    await returnTo(last);
  });

/** Take back what was decided from `time` on, and return to the first of it. Say whether there was anything. */
export async function undoSince(time) {
  await allSaved();
  const made = undoable.filter(each => each.time >= time);
  for (const { batch } of made.toReversed()) await takeBack(batch);
  if (made.length) await returnTo(made[0]);
  return made.length > 0;
}

export async function takeBack(batch) {
  const { stale } = await ask("undo", {}, { batch });
  const at = undoable.findIndex(made => made.batch === batch);
  if (at >= 0) undoable.splice(at, 1);
  if (stale) say(`Taken back, but for ${number(stale)} that had been decided again since.`, "doubt");
  else say("Taken back");
}
