// Where she is in the review. The tab keeps it over a reload, and the run folder over a restart.

import { ask } from "./server.js";

const SAVE_AFTER = 250; // ms without a move
const STORED = `museumtag ${location.pathname}`;

/**
 * view:    "overview", "object" or "grid"
 * filters: as in the form
 * since:   how many batches there were when she chose the filters. What was decided after that stays in the list,
 *          so nothing jumps under her hand and "183 of 289" is the same tomorrow.
 * key:     the item that she is at, by a name that outlasts the run
 * before:  the place to go back to from the overview, a search or one value's grid
 */
export const START = { view: "overview", filters: {}, since: null, key: null, before: null };

const stored = JSON.parse(sessionStorage.getItem(STORED)) ?? DATA.place;
export const place = { ...START, ...stored.place };
/** By key, the tiles that she has ticked or unticked and not yet decided. */
export const ticks = new Map(stored.ticks);
/** This tab's batches, each with the place and the ticks to go back to. Those of other tabs are under History. */
export const undoable = stored.undoable ?? [];

/** The items that pass the filters, with the server's counts for them. `at` may be one past the last. */
export const list = { items: [], at: 0, choices: {}, next: null, previous: null };

export const here = () => ({ ...place });
/** The present place, as something to come back to. */
export const bookmark = () => ({ ...place, before: null });
export const scope = () => ({ stage: place.filters.stage ?? "", column: place.filters.column ?? "" });

let timer;
export function remember() {
  const lasting = { place, ticks: [...ticks] };
  sessionStorage.setItem(STORED, JSON.stringify({ ...lasting, undoable }));
  clearTimeout(timer);
  // Losing her place is no reason to interrupt her: a decision that cannot be saved will say what is wrong.
  timer = setTimeout(() => ask("place", {}, lasting).catch(() => {}), SAVE_AFTER);
}
