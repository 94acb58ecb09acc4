// Telling a meant decision from a slip: a double click, a held key, or words typed while no editor was open.

import { screen } from "./screen.js";
import { say } from "./status.js";

const ECHO = 700; // ms within which a second click or Enter belongs to the first
const BETWEEN_LETTERS = 350; // ms, which is too short to look at the next object
const PAUSE = 700; // ms without a key that ends a run of stray typing

let last = { gesture: "", time: -Infinity };
let echo = false;
let strayAt = -Infinity;
const word = { start: Infinity, last: -Infinity };

const isLetter = key => /^[\p{L}\p{N}]$/u.test(key);

function notice(gesture, time, repeats) {
  echo = repeats && gesture === last.gesture && time - last.time < ECHO;
  if (!echo) last = { gesture, time };
}

document.addEventListener(
  "keydown",
  event => {
    notice(event.key, event.timeStamp, event.key === "Enter");
    echo ||= event.repeat;
    if (event.timeStamp - word.last > BETWEEN_LETTERS) word.start = Date.now();
    word.last = isLetter(event.key) && !event.target.matches("input") ? event.timeStamp : -Infinity;
  },
  true,
);
// A click without a count comes from a key, which has been noticed already.
document.addEventListener("click", event => event.detail && notice("click", event.timeStamp, event.detail > 1), true);

/** The second click or Enter of a pair lands on whatever the first one brought up, which she has not yet seen. */
export const isEcho = () => echo;

/** Wrap whatever decides or opens the editor. */
export const deliberate = action => event => {
  if (echo) return;
  if (!screen.travelling) return action();
  if (event.type === "keydown") strayAt = event.timeStamp; // the rest of the word must not reach the next object
  say("That was not taken, as the page was still loading.", "doubt");
};

/** A letter that is no key means that she is typing a word. Its other letters are then no keys either. */
export function isStray(event, isKey) {
  if (event.key.length > 1 && event.key !== "Enter") return false;
  const typing = event.timeStamp - strayAt < PAUSE;
  if (!typing && (isKey || !isLetter(event.key))) return false;
  strayAt = event.timeStamp;
  return true;
}

/** When the present run of letters began, by the clock. Until one of them was no key, they were taken for keys. */
export const wordStart = () => word.start;
