// Where she is in the review. The tab keeps it over a reload, and the run folder over a restart.

import { ask, run } from "./server.js";
import { busy } from "./status.js";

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

// A place belongs to one edition of the run. After the job has run again, she starts at the overview.
const stored =
  [JSON.parse(sessionStorage.getItem(STORED)), DATA.place].find(kept => kept?.edition === run.edition) ?? {};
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

let sent = Promise.resolve();
let newest;

export function remember() {
  const lasting = { edition: run.edition, place, ticks: [...ticks] };
  sessionStorage.setItem(STORED, JSON.stringify({ ...lasting, undoable }));
  newest = lasting;
  // Losing her place is no reason to interrupt her: a decision that cannot be saved will say what is wrong.
  sent = busy(sent.then(() => lasting === newest && ask("place", {}, lasting)).catch(() => {}));
}
