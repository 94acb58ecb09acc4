// One suggestion in the panel: in full if it is the one to decide, and in a line if it is another of the object's.

import { draft, editor } from "./editor.js";
import { button, isChosen, standing, stateBadge, valueOf } from "./widgets.js";

const KEYS = { accepted: "a", edited: "e", rejected: "r", none: "d", skipped: "s" };

/** The cell as it will be. What is struck through is what will not be in it. */
function outcome(item) {
  const [state] = standing(item);
  if (state === "none" && !item.heading) return el("span.soft", "Does not apply");
  if (!valueOf(item)) return item.heading ? el("span", item.heading) : el("span.soft", "No suggestion");
  if (state === "rejected") return item.old ? el("span", item.old) : el("del", item.value);
  return [item.old && [el(isChosen(item) ? "del" : "span.old", item.old), " →\u00a0"], valueOf(item)];
}

function badgeOf(item) {
  if (item.saving || item.standing[0] !== "unreviewed") return stateBadge(item);
  if (item.question) return badge("Question", "doubt");
  return item.status !== item.heading && badge(item.status, item.confident ? "good" : "");
}

export function siblingRow(item, isCurrent, turnTo) {
  const label = [
    item.column && el("span.field", heading(item.column)),
    el("span.value", { dir: "auto" }, outcome(item)),
    badgeOf(item),
  ];
  return Object.assign(button(`item ${item.item}`, label, turnTo, { style: "sibling" }), { ariaCurrent: isCurrent });
}

export function suggestion(item, others, keys) {
  const [state, detail] = standing(item);
  const isTheRuns = valueOf(item) === item.value && state !== "none";
  return el(
    "div.suggestion",
    el(
      "div.spread",
      el("span.field", heading(item.column || (item.heading ? "Picture" : DATA.words.value))),
      badgeOf(item),
    ),
    !draft?.adding && el("h2", { dir: "auto" }, outcome(item)),
    draft
      ? editor
      : [
          // The figure and the reasons are about the run's value, so they are not shown beside hers.
          isTheRuns && figure(item),
          actions(item, keys),
          state === "disputed" && el("p.remark.small", `${detail}. Decide again to settle it.`),
          isTheRuns && grounds(item),
          others.length > 0 &&
            el(
              "div.choices",
              el("h4", "Or"),
              others.map(([value, share], at) => {
                const chance = share !== null && el("span.number.soft", percent(share));
                return button(
                  `other ${at}`,
                  [el("kbd", at + 1), el("span.value", { dir: "auto" }, value), chance],
                  keys[at + 1],
                );
              }),
            ),
        ],
  );
}

function figure({ confidence }) {
  return (
    confidence !== null && el("p", meter(confidence), ` ${percent(confidence)} `, el("span.soft", DATA.words.figure))
  );
}

function grounds({ question, basis, reason, quote }) {
  return [
    quote && el("p.small", { dir: "auto" }, el("span.soft", "The record says "), el("mark", quote)),
    [basis, question || reason].map(text => text && el("p.small.soft", text)),
  ];
}

function actions(item, keys) {
  const verbs = { ...(isChosen(item) && { accepted: ["Accept"] }), ...item.verbs };
  const first = Object.keys(KEYS).find(state => verbs[state]);
  return el(
    "div.actions",
    Object.entries(KEYS).map(
      ([state, key]) =>
        verbs[state] &&
        button(state, verbs[state][0], keys[key], { key: key.toUpperCase(), style: state === first ? "primary" : "" }),
    ),
    keys.m && button("move", "Move", keys.m, { key: "M" }),
    keys.c && button("clear", "Clear", keys.c, { key: "C" }),
  );
}
