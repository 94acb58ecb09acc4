// Small pieces that several views draw.

export const byId = id => document.getElementById(id);
export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const sum = counts => Object.values(counts).reduce((total, count) => total + count, 0);
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
export const toReview = counts => (counts.unreviewed ?? 0) + (counts.disputed ?? 0);

const TONES = { accepted: "good", edited: "good", none: "plain", rejected: "bad", skipped: "plain", disputed: "doubt" };

/** [state, value chosen or dispute, box], as far as this tab knows, counting a decision that is on its way. */
export const standing = item => item.saving ?? item.standing;
export const isOpen = item => ["unreviewed", "disputed"].includes(standing(item)[0]);
export const isChosen = item => ["accepted", "edited"].includes(standing(item)[0]);
/** The value that the item has now: hers if she chose one, or else the run's. */
export const valueOf = item => (isChosen(item) && standing(item)[1]) || item.value;
export const boxOf = item => standing(item)[2] ?? item.box;
export const pastOf = (item, state) =>
  item.verbs[state]?.[1] ?? { unreviewed: "Cleared", disputed: "Disputed" }[state] ?? state;

/** Says nothing of a decision until it is on disk. */
export function stateBadge(item) {
  const [state] = item.standing;
  if (item.saving) return badge("Saving…");
  return state !== "unreviewed" && badge(pastOf(item, state), TONES[state]);
}

/** `name` finds the button again after a redraw. It is never `disabled`, which would take the keyboard from it. */
export function button(name, label, action, { key, style = "" } = {}) {
  const attributes = { "data-focus": name, "aria-disabled": action ? null : "true", onclick: action || null };
  return el(`button.${style}`, attributes, label, key && [" ", el("kbd", key)]);
}

export function track(counts) {
  const states = Object.keys(TONES).filter(state => counts[state]);
  return el(
    "div.track",
    states.map(state => el(`i.${TONES[state]}`, { style: `width: ${(100 * counts[state]) / sum(counts)}%` })),
  );
}

export function counted(counts, left = true) {
  const decided = Object.keys(TONES)
    .filter(state => counts[state])
    .map(state => `${number(counts[state])} ${DATA.states[state]}`);
  if (!left) return decided.join(" · ") || "Nothing decided yet";
  return [...decided, `${number(counts.unreviewed ?? 0)} to review`].join(" · ");
}

/** `text` with its `spans` marked. Each is [start, end, item], in order and counting characters as Python does. */
export function marked(text, spans, current) {
  const characters = [...text];
  const part = (start, end) => characters.slice(start, end).join("");
  const parts = spans.map(([start, end, item], at) => [
    part(spans[at - 1]?.[1] ?? 0, start),
    el(item === current ? "mark" : "mark.other", part(start, end)),
  ]);
  return [parts, part(spans.at(-1)?.[1] ?? 0)];
}

export const applyCommand = () => el("p", el("code.command", DATA.apply));
