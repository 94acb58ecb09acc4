// Telling a meant decision from a slip: a double click, a held key, or words typed while no editor was open.

import { screen } from "./screen.js";
import { say } from "./status.js";

const ECHO = 700; // ms within which a second click or Enter belongs to the first
const PAUSE = 700; // ms without a key that ends a run of stray typing

let last = { gesture: "", time: -Infinity };
let echo = false;
let strayAt = -Infinity;

function notice(gesture, time, repeats) {
  echo = repeats && gesture === last.gesture && time - last.time < ECHO;
  if (!echo) last = { gesture, time };
}

document.addEventListener(
  "keydown",
  event => {
    notice(event.key, event.timeStamp, event.key === "Enter");
    echo ||= event.repeat;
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
  if (!typing && (isKey || !/^[\p{L}\p{N}]$/u.test(event.key))) return false;
  strayAt = event.timeStamp;
  say(`Typing was ignored. ${screen.keys.e ? "To type a value, press E first." : "? lists the keys."}`, "doubt");
  return true;
}
