// Sending decisions, in the order in which they were made. She need not wait: each already names its items.

import { here, remember, scope, ticks, undoable } from "./place.js";
import { refresh } from "./screen.js";
import { ask } from "./server.js";
import { busy, reportFailure, say, showProgress } from "./status.js";
import { learn } from "./terms.js";
import { byId, pastOf, valueOf } from "./widgets.js";

const MOST_UNDONE = 100;
let queue = Promise.resolve();
let unsaved = 0;

export const allSaved = () => queue;

window.addEventListener("beforeunload", event => unsaved && event.preventDefault());

/** Each choice is {item, state, value, box, exact}. `goBack` is given her place, should they not be saved. */
export function save(choices, goBack) {
  const marks = choices.map(({ item, state, value, box }) => (item.saving = [state, value ?? "", box]));
  const send = async () => {
    const body = choices.map(choice => ({ ...choice, item: choice.item.item, shown: choice.item.standing }));
    const answer = await ask("decide", scope(), body);
    choices.forEach(({ item }, at) => (item.standing = answer.standings[at]));
    if (answer.stale) say(`${number(answer.stale)} had been decided elsewhere meanwhile, and stayed so.`, "doubt");
    else say([describe(choices), answer.remark].filter(Boolean).join(". "), answer.remark ? "doubt" : "");
    for (const { item, state } of choices) if (state === "edited") learn(item.column, valueOf(item));
    return answer;
  };
  const [{ item, value }] = choices;
  const what = choices.length > 1 ? `${number(choices.length)} decisions` : `${item.name}, “${value ?? item.value}”`;
  inOrder(send, what, goBack, () => choices.forEach(({ item }, at) => item.saving === marks[at] && delete item.saving));
}

/** One more tag or box on the picture of `item`. */
export function add(item, { value, box, exact }, goBack) {
  const send = async () => {
    const answer = await ask("add", scope(), { item: item.item, value, box, exact });
    say(
      [`Added to ${item.name}: ${answer.value}`, answer.remark].filter(Boolean).join(". "),
      answer.remark ? "doubt" : "",
    );
    learn(item.column, answer.value);
    return answer;
  };
  inOrder(send, `${item.name}, “${value}”`, goBack);
}

function inOrder(send, what, goBack, finish = () => {}) {
  const from = { place: here(), ticks: [...ticks], time: Date.now() };
  unsaved++;
  queue = busy(
    queue
      .then(send)
      .then(({ batch, progress }) => {
        showProgress(progress);
        if (batch !== null) undoable.push({ batch, ...from });
        undoable.splice(0, undoable.length - MOST_UNDONE);
        byId("undo").ariaDisabled = !undoable.length;
      })
      .catch(error => reportFailure(`Not saved: ${what}. ${error.message}`, () => goBack(from)))
      .finally(() => {
        unsaved--;
        finish();
        refresh();
        remember();
      }),
  );
}

function describe(choices) {
  const [{ item, state }] = choices;
  if (choices.length === 1)
    return `${pastOf(item, state)}: ${item.name}, ${(state === "rejected" && item.old) || item.standing[1] || item.value || item.column}`;
  const byState = Map.groupBy(choices, choice => pastOf(choice.item, choice.state));
  return [...byState].map(([past, some]) => `${past} ${number(some.length)}`).join(" · ");
}
