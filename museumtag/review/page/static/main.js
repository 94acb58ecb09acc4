// Starts the page, and passes each key to whatever has the keyboard.

import { draft, onEditorKey } from "./editor.js";
import { focusFilters, focusSearch } from "./filters.js";
import { isEcho, isStray, wordStart } from "./gestures.js";
import { openGrid } from "./grid.js";
import { openHistory } from "./history.js";
import { go, toOverview, undo, undoSince, views } from "./navigation.js";
import { openObject } from "./object.js";
import { openOverview } from "./overview.js";
import { here, place } from "./place.js";
import { screen, travel } from "./screen.js";
import { say } from "./status.js";
import { byId } from "./widgets.js";

Object.assign(views, { overview: openOverview, object: openObject, grid: openGrid });

const KEYS = {
  o: toOverview,
  u: undo,
  h: openHistory,
  f: focusFilters,
  "/": focusSearch,
  "?": () => byId("keys").showModal(),
};

function onKey(event) {
  const { target } = event;
  const command = event.ctrlKey || event.metaKey;
  if (document.querySelector("dialog[open]")) return;
  if (draft) return onEditorKey(event);
  if (target.matches("input, select")) return leaveOnEscape(event);
  const pressed = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const key = command && pressed === "z" ? "u" : pressed;
  if (event.altKey || (command && pressed !== "z")) return;
  // Enter and Space belong to the control that has the keyboard.
  if ((key === "Enter" || key === " ") && !target.matches("#view, .tile")) return;
  if (target.matches(".record") && ["ArrowUp", "ArrowDown"].includes(key)) return;
  if (isStray(event, key in KEYS || key in screen.keys)) return ignoreTyping(event);
  const action = KEYS[key] ?? screen.keys[key];
  if (!action) return;
  event.preventDefault();
  // A key that is held down may move her along, and no more.
  if (event.repeat && (screen.travelling || !key.startsWith("Arrow"))) return;
  // Or a button that she clicked earlier would take her next Enter.
  if (!target.matches(".tile")) byId("view").focus({ preventScroll: true });
  action(event);
}

let ignoredWord;

/** Typing "silver" with no editor open must not leave the question skipped by its S. */
function ignoreTyping(event) {
  event.preventDefault();
  const start = wordStart();
  if (start === ignoredWord) return;
  ignoredWord = start;
  travel(async () => {
    const undone = (await undoSince(start)) ? ", and what its first letters decided was taken back" : "";
    say(
      `Typing was ignored${undone}. ${screen.keys.e ? "To type a value, press E first." : "? lists the keys."}`,
      "doubt",
    );
  });
}

function leaveOnEscape(event) {
  if (event.key !== "Escape") return;
  event.preventDefault();
  byId("view").focus();
}

document.addEventListener("keydown", onKey);
for (const [id, key] of Object.entries({ home: "o", undo: "u", history: "h", help: "?" }))
  byId(id).addEventListener("click", KEYS[key]);
byId("switch").addEventListener("click", event => {
  const isDoubleClick = event.detail && isEcho();
  if (!isDoubleClick) screen.keys.g?.();
});
window.addEventListener("popstate", ({ state }) => {
  if (draft)
    history.pushState(here(), ""); // the browser's Back must not take away what she is typing
  else if (state) travel(() => go(state));
});
// Another tab or a workbook may have decided something meanwhile.
document.addEventListener("visibilitychange", () => {
  if (!document.hidden && !draft) travel(() => go(here()));
});

byId("view").focus();
travel(() => go(place));
