// The lines at the foot of the page, and the progress at its head. They have their own room, so they cover nothing.

import { byId, counted, track } from "./widgets.js";

export function say(text, tone = "") {
  const line = byId(byId("batches").open ? "taken-back" : "message");
  Object.assign(line, { textContent: text, className: tone });
}

/** A decision that was not saved. It stays on show until she has dealt with it. */
export function reportFailure(text, goBack) {
  function close(then) {
    line.remove();
    byId("view").focus();
    then?.();
  }
  const line = el(
    "p",
    el("span", text),
    el("button", { onclick: () => close(goBack) }, "Go back to it"),
    el("button", { onclick: () => close() }, "Dismiss"),
  );
  byId("failures").append(line);
}

export function showProgress({ name, counts }, { left = true } = {}) {
  fill(
    byId("progress"),
    track(counts),
    el("p.small.soft", name && [el("b", { dir: "auto" }, name), ": "], counted(counts, left)),
  );
}

let waiting = 0;
/** Tell assistive software that the page is at work until `work` is done. */
export function busy(work) {
  document.body.ariaBusy = ++waiting > 0;
  return work.finally(() => (document.body.ariaBusy = --waiting > 0));
}
